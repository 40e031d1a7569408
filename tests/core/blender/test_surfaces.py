"""However the ground is made, a ball leaves the same round dent at the contact."""

import math

import bpy
import numpy as np
import pytest

import grounds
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


@pytest.mark.parametrize("kind", grounds.KINDS)
def test_the_dent_is_the_same(scene, kind):
    check_dent(grounds.KINDS[kind]())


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
