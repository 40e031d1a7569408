"""The layer's settings, and treads, in whole scenes."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

import studio
import tyre
import walker
from stage import activate, box, terrain


def added(ground, kind="SNOW", resolution=128, depth=0.1, **settings):
    activate(ground)
    bpy.ops.petrichor.add_footprints(ground=kind, resolution=resolution, depth=depth)
    for name, value in settings.items():
        setattr(ground.petrichor.footprints, name, value)
    return ground


def graded(size):
    """Its group Depth goes from 0 at the left edge to 1 at the right."""
    ground = terrain("Ground", size, size, 4, lambda x, y: 0)
    group = ground.vertex_groups.new(name="Depth")
    for vertex in ground.data.vertices:
        group.add([vertex.index], vertex.co.x / size + 0.5, "REPLACE")
    return ground


@pytest.mark.parametrize("size", [2, 40])
@pytest.mark.parametrize("mesh_is_top", [False, True])
def test_a_vertex_group_scales_the_depth(scene, size, mesh_is_top):
    box("Post", (size / 4, 0, 0), (0.2, 0.2, 1))
    ground = added(graded(size), "CLASSIC", depth_group="Depth", mesh_is_top=mesh_is_top)
    studio.bake(ground, 1)
    x = np.concatenate([np.linspace(-0.49, 0.49, 21) * size, size / 4 + np.linspace(-0.45, 0.45, 19)])
    untouched = 0.1 * (x / size + 0.5) * (not mesh_is_top)
    assert studio.heights_at(ground, [(each, 0.17) for each in x], 1) == pytest.approx(untouched, abs=3e-4)
    assert studio.heights_at(ground, [(size / 4, 0)]) == pytest.approx(-0.075 * mesh_is_top, abs=3e-4)


def test_a_missing_vertex_group_gets_a_clear_error(scene):
    ground = added(studio.plane(), depth_group="Gone")
    with pytest.raises(RuntimeError, match='no vertex group "Gone"'):
        studio.bake(ground, 1)


def test_under_a_mesh_that_is_the_top_only_what_sinks_in_prints(scene):
    box("Sunk", (-0.5, 0, -0.03), (0.3, 0.3, 0.04))
    box("Resting", (0.5, 0, 0.1), (0.3, 0.3, 0.2))
    ground = added(studio.plane(), mesh_is_top=True)
    studio.bake(ground, 1)
    assert studio.heights_at(ground, [(-0.5, 0), (0, 0), (0.5, 0)], 1) == pytest.approx(
        [-0.05, 0, 0], abs=5e-4
    )


@pytest.mark.slow
def test_a_keyed_depth_lifts_ground_that_is_off_the_map(scene):
    box("Post", (0, 0, 0), (0.2, 0.2, 1))
    ground = added(studio.plane(50), drifts=0)
    studio.key(ground.petrichor.footprints, "depth", {1: 0.1, 3: 0.2})
    studio.bake(ground, 3)
    assert studio.heights_at(ground, [(0, 0), (0.4, 0), (20, 20)], 3) == pytest.approx(
        [0, 0.2, 0.2], abs=1e-3
    )


def test_a_track_runs_off_the_edge_of_a_slab_and_leaves_its_sides_whole(scene):
    studio.key(studio.sphere(), "location", {1: (0.5, 0, 0.15), 2: (1.5, 0, 0.15)})
    ground = added(box("Slab", (0, 0, -0.25), (2, 2, 0.5)), "CLASSIC")
    studio.bake(ground, 2)
    assert studio.heights_at(ground, [(0.999, 0), (0.999, 0.5)], 2) == pytest.approx([0, 0.1], abs=2e-3)
    slab = studio.shown(ground).evaluated_get(bpy.context.evaluated_depsgraph_get())
    for y, z, is_solid in [(0, 0.03, False), (0, -0.01, True), (0.2, 0.09, True), (0.7, 0.09, True)]:
        hit, place, _, _ = slab.ray_cast((2, y, z + 0.25), (-1, 0, 0))
        assert (hit and place.x > 0.999) == is_solid


def test_a_boot_prints_its_tread(scene):
    scene.frame_end = 1
    walker.walk(lambda walked: Vector((0, walked - 0.35, 0)))
    boot = bpy.data.objects["Left Boot"]
    ground = added(studio.plane(0.8), resolution=256, depth=0.05)
    studio.bake(ground, 1)
    rows = np.arange(5, 9) * 0.031 - 0.03
    lugs, gaps = ([(boot.matrix_world @ Vector((0.028, y, 0))).xy for y in rows + off] for off in (0, 0.0155))
    assert studio.heights_at(ground, lugs, 1) == pytest.approx(0, abs=0.002)
    assert studio.heights_at(ground, gaps) == pytest.approx(0.016, abs=0.003)


@pytest.mark.slow
@pytest.mark.parametrize("metres_a_frame", [0.1, 0.5])
def test_a_rolling_wheel_does_not_smear_its_tread(scene, metres_a_frame):
    scene.frame_end = 1 + round(1.5 / metres_a_frame)
    tyre.roll(tyre.make(), lambda frame: Vector((0, (frame - 1) * metres_a_frame - 0.75, 0)))
    ground = added(terrain("Mud", 0.6, 1.6, 1, lambda x, y: 0), "MUD", 256, 0.05, throw=0)
    studio.bake(ground)
    pitch = math.tau * tyre.RADIUS / tyre.LUGS
    along = np.linspace(-4, 4, 256, endpoint=False) * pitch
    floor = studio.heights_at(ground, [(0.04, y) for y in along], scene.frame_end)
    assert np.abs(np.fft.rfft(floor - floor.mean())).argmax() == 8
    assert np.ptp(floor.reshape(8, -1), axis=1) == pytest.approx(tyre.LUG_HEIGHT, rel=0.15)
    assert (floor > 0.7 * tyre.LUG_HEIGHT).mean() > 0.35  # The gaps are half of the tread.


def test_a_steep_hill_prints_at_the_contact_and_keeps_its_sand(scene):
    def hill(x, y):
        return 1.2 * math.exp(-2 * (x * x + y * y))  # 55° at its steepest

    normal = Vector((4 * 0.5 * hill(0.5, 0), 0, 1)).normalized()
    studio.sphere(0.4, segments=64, ring_count=32, location=Vector((0.5, 0, hill(0.5, 0))) + normal * 0.4)
    ground = added(terrain("Hill", 3, 3, 60, hill), "SAND", 192)
    studio.bake(ground, 12)
    places = [(0.5, 0), (-0.5, 0), (0, 0.5), (0, 0)]
    layer = studio.heights_at(ground, places, 12) - [hill(*place) for place in places]
    assert layer == pytest.approx([0, 0.1, 0.1, 0.1], abs=0.006)


def test_sand_on_a_planet_slumps_towards_it(scene):
    way = np.array([0.1, 0.15, -1]) / np.linalg.norm([0.1, 0.15, -1])
    studio.key(studio.sphere(0.15), "location", {1: way * 1.15, 2: way * 1.5})
    planet = added(studio.sphere(1, segments=64, ring_count=32), "SAND", 384)
    assert planet.petrichor.footprints.own_gravity
    studio.bake(planet, 20)
    points = studio.evaluated_points(planet, 20)
    radii = np.linalg.norm(points, axis=1)
    off = np.linalg.norm(points / radii[:, None] - way, axis=1)
    wall = (off > 0.04) & (off < 0.12)
    slope = math.degrees(math.atan(np.polyfit(off[wall], np.log(radii[wall]), 1)[0]))
    assert slope == pytest.approx(34, abs=3)
    assert radii.max() > 1.11 and radii[off > 0.45] == pytest.approx(1.1, abs=0.004)


def test_a_groove_crosses_a_planets_seams_with_no_spike(scene):
    def place(frame):
        return Vector((math.sin(frame / 8), -math.cos(frame / 8), 0.5 + frame / 20)).normalized() * 1.2

    studio.key(studio.sphere(0.2), "location", {frame: place(frame) for frame in range(1, 11)})
    planet = added(studio.sphere(1, segments=64, ring_count=32), "SAND", 320)
    studio.bake(planet, 10)
    assert 0.12 < studio.baked(planet, "height", 10).max() < 0.25


def test_choosing_a_ground_sets_its_material_to_suit_the_depth(scene):
    given = added(studio.plane(), "SAND", 64, 0.2).petrichor.footprints
    assert math.degrees(given.repose) == pytest.approx(34) and given.rim_width == pytest.approx(0.16)
    given.ground = "CLASSIC"
    assert given.compaction == 1
