"""The packed patterns that stand in for Noise and Voronoi nodes."""

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon.effects.ground import nodes
from bl_ext.user_default.petrichor.addon.nodes import material, tiles
from stage import activate, sun
from subjects import look_down

PIXELS = 160


def glowing(values):
    """Makes a plane 2 m wide show three numbers that follow its place."""

    def glow(t):
        return t.add("ShaderNodeEmission", values(t, t.add("ShaderNodeNewGeometry")["Position"]) + 9.0)

    studio.plane().data.materials.append(material.new("Glow", (1, 1, 1), glow))
    look_down()


def seen(engine="CYCLES"):
    return studio.render(engine, PIXELS, 1) - 9


def packed():
    return [image for image in bpy.data.images if image.get("petrichor_tile")]


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)])
def test_a_noise_s_slope_is_its_gradient_in_a_file_that_was_saved(scene, engine, tmp_path):
    def values(t, place):
        found = tiles.noise(place, (1.0, 0.6, 0.6))
        return t.vector(*found.slope.parts()[:2], found.height * 10.0)

    glowing(values)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.revert_mainfile()
    found = seen(engine).reshape(PIXELS // 4, 4, PIXELS // 4, 4, 3).mean((1, 3))
    for slope, steps in zip(found.T[:2], np.gradient(found.T[2] / 10, 8 / PIXELS), strict=True):
        assert np.corrcoef(slope.ravel(), steps.ravel())[0, 1] > 0.95
        assert slope.std() == pytest.approx(steps.std(), rel=0.15)


def test_noise_is_as_high_and_as_steep_as_blender_s(scene):
    def values(t, place):
        ours, place = tiles.noise(place, (0.08, 0.08, 0.08)), place + 0.03  # Off Perlin's lattice.
        theirs = t.add("ShaderNodeTexNoise", place, scale=12.5, detail=2.0, roughness=0.55) - 0.5
        return t.vector(ours.height, theirs, 0.0)

    glowing(values)
    ours, theirs, _ = seen().T
    assert abs(ours.mean()) < 0.01 and ours.std() == pytest.approx(theirs.std(), rel=0.12)
    for axis in (0, 1):
        assert np.diff(ours, axis=axis).std() == pytest.approx(np.diff(theirs, axis=axis).std(), rel=0.15)


def test_walls_are_as_far_as_a_voronoi_texture_s_and_have_no_seam(scene):
    def values(t, place):
        options = {"voronoi_dimensions": "2D", "feature": "DISTANCE_TO_EDGE"}
        theirs = t.add("ShaderNodeTexVoronoi", place, scale=8.0, options=options)
        return t.vector(tiles.to_wall(place, 8.0, "Linear"), theirs, 0.0)

    glowing(values)
    ours, theirs, _ = seen().T
    assert np.percentile(ours, (10, 50, 90)) == pytest.approx(np.percentile(theirs, (10, 50, 90)), abs=0.02)
    assert max(np.abs(np.diff(ours, axis=axis)).max() for axis in (0, 1)) < 1.1 * 16 / PIXELS


@pytest.mark.parametrize("is_renamed", [False, True])
def test_grounds_share_one_tile_which_goes_with_the_last_unless_it_is_the_artist_s(scene, is_renamed):
    grounds = []
    for kind in ("SNOW", "MUD"):
        grounds.append(studio.plane())
        bpy.ops.petrichor.add_footprints(ground=kind, resolution=32)
    (tile,) = packed()
    assert tile.packed_file and not tile.is_dirty
    if is_renamed:
        tile.name = "Mine"
    counts = []
    for ground in grounds:
        activate(ground)
        bpy.ops.petrichor.remove()
        counts.append(len(packed()))
    assert counts == [1, is_renamed]


def test_relief_turns_with_its_object_and_is_not_stretched_with_it(scene):
    def mud(t):
        return t.group(nodes.mud(), place=t.add("ShaderNodeTexCoord")["Object"] * scale)

    pictures = []
    look_down()
    scene.camera.data.ortho_scale = 0.2
    for quarters, scale in enumerate([(1.0, 1.0, 1.0), (5.0, 1.0, 2.0)]):
        ground = studio.plane()
        ground.scale, ground.rotation_euler.z = scale, quarters * np.pi / 2
        ground.data.materials.append(material.new("Mud", (1, 1, 1), mud))
        sun(20, 90 * quarters, 9)
        pictures.append(np.rot90(studio.render(samples=4)[..., 0], quarters))
        bpy.data.batch_remove([ground, bpy.data.objects["Sun"]])
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.2 * pictures[0].std()
