"""However a surface is made, stacked and scaled, a ball that dips into it leaves the same round mark.

Marks are read from renders, so they are what a finished picture would show.
"""

import math

import bpy
import numpy as np
import pytest

import grounds
import studio
from bl_ext.user_default.petrichor.addon.nodes.builder import Out, Tree
from stage import activate, box, mesh, paint
from subjects import (
    MEMBRANE,
    ON_MESHES,
    PIXELS,
    RAIN,
    SNOW,
    WATER,
    apart,
    clean,
    each,
    look_down,
    new_file,
)

SPOT = np.array([0.1, 0.05, 0])
UP = np.array([0, 0, 1])
SIDE = 1.1  # of the square round the spot that is looked at
ACROSS = ((np.arange(PIXELS) + 0.5) / PIXELS - 0.5) * SIDE


def dipped(subject, surface, origin=(0, 0, 0), **options):
    """Bakes three frames, in which the ball comes down, and leaves a camera over the place."""
    metres = bpy.context.scene.unit_settings.scale_length
    centre = np.add(origin, SPOT / metres)
    ball = studio.sphere(0.5 / metres)
    studio.key(ball, "location", {1: centre + UP * 0.61 / metres, 3: centre + UP * 0.41 / metres})
    subject.add(surface, **options)
    studio.bake(surface, 3)
    look_down(centre, SIDE / metres)
    subject.wire(surface, origin[2])
    return surface


def mark(subject, make=studio.plane, **options):
    dipped(subject, make(), **options)
    return subject.picture(3)


clean_mark = clean(mark)


def in_the_viewport(subject, surface, frame=3):
    places = [(x + SPOT[0], y + SPOT[1]) for y in ACROSS for x in ACROSS]
    return studio.heights_at(surface, places, frame).reshape(PIXELS, PIXELS) - subject.at_rest


def assert_alike(found, expected):
    """Another layout has other texels, so outlines differ by about one."""
    assert apart(found, expected) < 0.3
    for marks in (found, expected):
        weights = marks**2 / np.sum(marks**2)
        assert [ACROSS @ weights.sum(axis) for axis in (0, 1)] == pytest.approx([0, 0], abs=0.015)
    spreads = [
        [math.sqrt(ACROSS**2 @ np.sum(marks**2, axis) / np.sum(marks**2)) for axis in (0, 1)]
        for marks in (found, expected)
    ]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.08)


@each(ON_MESHES)
@pytest.mark.parametrize("kind", grounds.KINDS)
def test_the_mark_is_the_same_and_the_mesh_untouched(subject, kind):
    expected = clean_mark(subject)
    surface = grounds.KINDS[kind]()
    before = grounds.contents(surface.data)
    # A skin covers every side of a solid, so it needs more texels to have them as fine.
    is_covered = kind in grounds.SOLID and (subject is MEMBRANE or (subject is RAIN and kind == "cube"))
    dipped(subject, surface, resolution=(200 if kind == "cube" else 144) if is_covered else 64)
    assert_alike(subject.picture(3), expected)
    assert grounds.contents(surface.data) == before
    if kind in grounds.STACKED and subject is not RAIN:
        assert_alike(in_the_viewport(subject, surface), expected)


@each(ON_MESHES)
def test_in_centimetres(subject):
    expected = clean_mark(subject)
    bpy.context.scene.unit_settings.scale_length = 0.01
    assert apart(mark(subject, lambda: studio.plane(200)), expected) < 0.02


@each(ON_MESHES)
def test_a_kilometre_from_the_origin(subject):
    expected, origin = clean_mark(subject), (1000, -1000, 5)
    assert apart(mark(subject, lambda: studio.plane(location=origin), origin=origin), expected) < 0.02


@each(ON_MESHES)
def test_a_mesh_that_two_objects_share(subject):
    expected = clean_mark(subject)
    surface = studio.plane()
    twin = surface.copy()
    twin.location.x = 5
    bpy.context.collection.objects.link(twin)
    dipped(subject, surface)
    assert apart(subject.picture(3), expected) < 0.02
    assert not twin.modifiers and not any(slot.material for slot in twin.material_slots)
    assert len(studio.evaluated_points(twin)) == 4


def test_rain_on_one_slot_of_a_larger_mesh():
    expected = clean_mark(RAIN)
    wall = grounds.grid(6, 3)
    for material in (paint("Wall", (1, 0, 0)), paint("Pane", (1, 1, 1))):
        wall.data.materials.append(material)
    wall.data.polygons[4].material_index = 1
    dipped(RAIN, wall, slot=1)
    assert apart(RAIN.picture(3), expected) < 0.02
    assert wall.material_slots[0].name == "Wall"


def by_keys(surface):
    studio.key(surface, "location", {1: (0, 0, -0.2), 3: (0, 0, 0)})


def by_a_bone(surface):
    bpy.ops.object.armature_add()
    rig = surface.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    surface.vertex_groups.new(name=rig.data.bones[0].name).add(range(4), 1, "REPLACE")
    studio.key(rig.pose.bones[0], "location", {1: (0, -0.2, 0), 3: (0, 0, 0)})


@each(ON_MESHES)
@pytest.mark.parametrize("rise", [by_keys, by_a_bone])
def test_a_surface_that_rises_to_a_still_ball(subject, rise):
    expected = clean_mark(subject)
    studio.sphere(0.5, location=SPOT + UP * 0.41)
    surface = studio.plane()
    rise(surface)
    studio.bake(subject.add(surface), 3)
    look_down(SPOT, SIDE)
    subject.wire(surface)
    assert_alike(subject.picture(3), expected)


@each([RAIN, WATER, MEMBRANE])
def test_a_frame_on_the_same_bone_rides_along_and_leaves_no_mark(scene, subject):
    frame, surface = box("Frame", (0, 0, 0), (0.4, 0.4, 0.4)), studio.plane()
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    for obj in (frame, surface):
        obj.modifiers.new("Rig", "ARMATURE").object = rig
        obj.vertex_groups.new(name=rig.data.bones[0].name).add(range(len(obj.data.vertices)), 1, "REPLACE")
    studio.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 3: (0.5, 0.1, 0)})
    studio.key(rig.pose.bones[0], "rotation_quaternion", {1: (1, 0, 0, 0), 3: (1, 0.1, 0.2, 0)})
    studio.bake(subject.add(surface), 3)
    assert np.abs(subject.marks(surface, 3)).max() < 1e-5


@each(ON_MESHES)
def test_a_surface_that_later_shrinks_to_nothing(subject):
    expected = clean_mark(subject)
    surface = studio.plane()
    studio.key(surface, "scale", {3: (1, 1, 1), 5: (0, 0, 0)})
    bpy.context.scene.frame_set(1)
    studio.bake(dipped(subject, surface), 6)
    assert apart(subject.picture(3), expected) < 0.02
    assert np.isfinite(subject.marks(surface, 6)).all()


@each(ON_MESHES)
def test_a_strip_narrower_than_a_texel_is_refused(scene, subject):
    with pytest.raises(RuntimeError, match="narrower than a texel"):
        subject.add(mesh("Ditch", [(0, 0, 0), (20, 0, 0), (20, 0.05, 0), (0, 0.05, 0)], [(0, 1, 2, 3)]))


@each([SNOW, WATER, MEMBRANE])
def test_ours_adds_to_an_ocean_in_the_viewport_and_the_render(subject):
    def sea():
        made = grounds.grid(2, 32)
        settings = {"geometry_mode": "DISPLACE", "spatial_size": 2, "wave_scale": 0.015, "choppiness": 0}
        return grounds.with_modifier(made, "OCEAN", **settings, resolution=4, viewport_resolution=4)

    expected = clean_mark(subject)
    surface = sea()
    swell = in_the_viewport(subject, surface) + subject.at_rest
    activate(surface).location.z = lowered = -float(swell[PIXELS // 2, PIXELS // 2])
    assert np.ptp(swell) > 0.005
    dipped(subject, surface)
    assert surface.modifiers[0].type == "OCEAN"
    for show in (subject.picture, lambda frame: in_the_viewport(subject, surface, frame)):
        untouched = show(0)
        assert apart(untouched - lowered, swell) < 0.1
        assert_alike(show(3) - untouched, expected)


@each([WATER, MEMBRANE])
@pytest.mark.parametrize("side", [0.2, 20])
def test_rings_travel_at_their_true_speed_on_any_pond(scene, subject, side):
    """Shallow water, like a membrane, has one speed for long waves."""
    depth = side / 400
    speed, frames = math.sqrt(9.81 * depth), 7
    scene.render.fps, scene.render.fps_base = 10, 10 * (0.3 * side / speed) / (frames - 1)
    pond = subject.add(studio.plane(side), 96)
    given = pond.petrichor.ripples
    given.depth, given.speed, given.wobble, given.surface_tension, given.lifetime = depth, speed, 0, 0, 1e3
    bpy.ops.petrichor.add_touch(frame=1, location=(0, 0, 0), size=side / 12, strength=0.05)
    studio.bake(pond, frames)
    energy = subject.marks(pond, frames) ** 2
    radii = np.hypot(*(np.indices(energy.shape) + 0.5 - 45)) / 90
    assert np.average(radii, weights=energy) == pytest.approx(0.3, rel=0.08)


def with_eight_uv_maps():
    made = studio.plane()
    while len(made.data.uv_layers) < 8:
        made.data.uv_layers.new()
    return made


@pytest.mark.eevee
@each(ON_MESHES)
def test_eevee_finds_the_maps_on_a_mesh_with_eight_uv_maps(subject):
    def pictures(make):
        """What the material reads of a map, and of the artist's last UV map."""
        new_file()
        surface = make()
        before, last = grounds.contents(surface.data), surface.data.uv_layers[-1].name
        dipped(subject, surface)
        assert grounds.contents(surface.data) == before
        names = (
            studio.shown(surface).evaluated_get(bpy.context.evaluated_depsgraph_get()).data.uv_layers.keys()
        )
        assert "petrichor_uv" in names
        assert studio.EEVEE == "BLENDER_EEVEE" or set(surface.data.uv_layers.keys()) <= set(names[:8])
        t = Tree(surface.active_material.node_tree)
        name = {SNOW: "Height", RAIN: "Fog"}.get(subject)  # These two have groups that read their maps.
        value = next(
            Out(t, node.outputs[name or "Color"])
            for node in t.tree.nodes
            if (name in node.outputs if name else subject.map in image_name(node))
        )
        theirs = t.add("ShaderNodeUVMap", options={"uv_map": last}).parts()
        t.feed(t.tree.get_output_node("ALL").inputs["Surface"], t.vector(value, *theirs[:2]) + 1.0)
        bpy.context.scene.frame_set(3)
        picture = studio.render(studio.EEVEE, PIXELS) - 1
        return picture[..., 0] - subject.at_rest, picture[..., 1:]

    def image_name(node):
        return node.image.filepath.rpartition("/")[2] if node.type == "TEX_IMAGE" else ""

    for found, expected in zip(pictures(with_eight_uv_maps), pictures(studio.plane), strict=True):
        assert np.ptp(expected) > 0.005 and apart(found, expected) < 0.02
