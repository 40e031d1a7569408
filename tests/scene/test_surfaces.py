"""However the ground is made, a ball leaves the same round dent at the contact."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix

import studio
from stage import activate, box, terrain

RING = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(8) * math.pi / 4])
SPOT = np.array([0.3, 0.2])


def check_dent(ground, level=0.0, origin=(0, 0), unit=1.0):
    """A ball of radius 0.2 m rests on the mesh, under a layer 0.1 m deep."""
    centre = np.array(origin) + SPOT / unit
    studio.sphere(0.2 / unit, location=(*centre, (level + 0.2) / unit))
    activate(ground)
    bpy.ops.petrichor.add_footprints(resolution=256)
    ground.petrichor.footprints.crumble = 0
    studio.bake(ground, 1)
    for radius, height in ((0, 0), (0.12, 0.04), (0.24, 0.1)):
        found = studio.heights_at(ground, centre + RING * radius / unit, 1) * unit
        assert found == pytest.approx(level + height, abs=0.006)


def edited(obj, edit):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    edit(mesh)
    mesh.to_mesh(obj.data)
    return obj


def with_modifier(obj, kind, **settings):
    modifier = obj.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    return obj


def scaled(scale):
    ground = studio.plane()
    ground.data.transform(Matrix.Diagonal((*(1 / abs(each) for each in scale), 1)))
    ground.scale = scale
    return ground


def n_gon():
    bpy.ops.mesh.primitive_circle_add(vertices=12, fill_type="NGON")
    return bpy.context.object


def y_up():
    ground = studio.plane(rotation=(math.pi / 2, 0, 0.4))
    ground.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X"))
    return ground


def grid():
    return terrain("Grid", 2, 2, 4, lambda x, y: 0)


GROUNDS = {
    "plane": studio.plane,
    "no UVs": grid,
    "n-gon": n_gon,
    "slab": lambda: box("Slab", (0, 0, -0.1), (2, 2, 0.2)),
    "cube": lambda: box("Cube", (0, 0, -1), (2, 2, 2)),
    "flipped": lambda: edited(grid(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces)),
    "half flipped": lambda: edited(
        grid(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::2])
    ),
    "loose tiles": lambda: edited(grid(), lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges)),
    "unapplied scale": lambda: scaled((4, 1, 0.5)),
    "mirrored": lambda: scaled((1, 1, -1)),
    "Y up": y_up,
    "solidified": lambda: with_modifier(studio.plane(), "SOLIDIFY", thickness=0.05),
    "levels differ": lambda: with_modifier(grid(), "SUBSURF", levels=1, render_levels=2),
}


@pytest.mark.parametrize("kind", GROUNDS)
def test_the_dent_is_the_same(scene, kind):
    check_dent(GROUNDS[kind]())


def test_in_centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    check_dent(studio.plane(200), unit=0.01)


def test_a_kilometre_from_the_origin(scene):
    check_dent(studio.plane(location=(1000, -1000, 5)), level=5, origin=(1000, -1000))


def test_a_shared_mesh_leaves_the_other_object_alone(scene):
    ground = studio.plane()
    twin = ground.copy()
    twin.location.z = -3
    scene.collection.objects.link(twin)
    check_dent(ground)
    assert not twin.modifiers and not any(slot.material for slot in twin.material_slots)
    assert [layer.name for layer in ground.data.uv_layers] == ["UVMap"]


def test_hills_print_at_the_contact(scene):
    def hill(x, y):
        return 0.25 * math.sin(2 * x) * math.cos(2 * y)

    box("Post", (*SPOT, 0), (0.2, 0.2, 2))
    ground = terrain("Hills", 2, 2, 48, hill)
    bpy.ops.petrichor.add_footprints(resolution=256)
    studio.bake(ground, 1)
    for radius, layer in ((0.06, 0), (0.2, 0.1)):
        places = SPOT + RING * radius
        found = studio.heights_at(ground, places, 1) - [hill(*place) for place in places]
        assert found == pytest.approx(layer, abs=0.004)


def test_a_moving_ground_is_ploughed_by_a_still_ball(scene):
    studio.sphere(location=(0, 0, 0.15))
    ground = studio.plane()
    studio.key(ground, "location", {1: (0.5, 0, 0), 3: (-0.5, 0, 0)})
    bpy.ops.petrichor.add_footprints(resolution=128)
    studio.bake(ground, 3)
    assert studio.heights_at(ground, [(-1, 0), (-0.5, 0), (0, 0)], 3).max() < 0.006
    assert studio.heights_at(ground, [(0.3, 0)]) == pytest.approx(0.1, abs=1e-3)


def test_a_round_planet_prints_where_it_is_touched(scene):
    way = np.array([1, 1, -0.9]) / np.linalg.norm([1, 1, -0.9])
    studio.sphere(0.2, location=way * 1.2)
    planet = studio.sphere(1, segments=96, ring_count=48)
    bpy.ops.petrichor.add_footprints(resolution=384)
    studio.bake(planet, 1)
    points = studio.evaluated_points(planet, 1)
    radii = np.linalg.norm(points, axis=1)
    off = np.linalg.norm(points / radii[:, None] - way, axis=1)
    assert radii[off < 0.03].max() < 1.012
    assert radii[off > 0.25] == pytest.approx(1.1, abs=0.004)


@given(
    st.sampled_from(["plane", "cube", "monkey", "torus", "cone", "ico_sphere"]),
    st.tuples(*[st.floats(-3, 3)] * 3),
    st.tuples(*[st.sampled_from([-2, -1, 0, 0.01, 1, 30])] * 3),
    st.sampled_from(["add_footprints", "add_rain_glass"]),
)
def test_any_mesh_gives_a_finite_bake_or_a_clear_refusal(primitive, rotation, scale, operator):
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(rotation=rotation)
    obj = bpy.context.object
    obj.scale = scale
    before = studio.census()
    try:
        getattr(bpy.ops.petrichor, operator)(resolution=160)
    except RuntimeError as error:
        assert "Traceback" not in str(error) and 0 in scale
        assert studio.census() == before
        return
    studio.bake(obj, 1)
    assert all(np.isfinite(studio.read(path)).all() for path in studio.folder_of(obj).glob("*.exr"))
