"""Drops run downhill in the world, however the pane stands. tests/nodes/ covers how they look."""

import math

import bpy
import numpy as np
import pytest

import grounds
import studio
from bl_ext.user_default.petrichor.addon.blender.read import unwrapped
from stage import activate
from subjects import RAIN

UPRIGHT = math.pi / 2, 0, 0
PANES = {
    "upright": {"rotation_euler": UPRIGHT},
    "seen from the other side": {"rotation_euler": (math.pi / 2, 0, math.pi)},
    "tilted and turned": {"rotation_euler": (0.9, 0.5, 2.0)},
    "overhanging": {"rotation_euler": (2.0, 1.0, 0)},
    "scale -1": {"rotation_euler": UPRIGHT, "scale": (-1, -1, -1)},
    "mirrored": {"rotation_euler": UPRIGHT, "scale": (1, -1, 1)},
    "solid": {"rotation_euler": (math.pi / 2, 0.7, 0)},
    "UVs turned": {"rotation_euler": UPRIGHT},
    "level": {},
}


@pytest.mark.parametrize("kind", PANES)
def test_water_that_lands_in_the_middle_runs_down(scene, kind):
    bpy.ops.mesh.primitive_grid_add(size=0.1, x_subdivisions=10, y_subdivisions=10)
    pane = bpy.context.object
    middle = [vertex.index for vertex in pane.data.vertices if vertex.co.length < 0.015]
    pane.vertex_groups.new(name="Middle").add(middle, 1, "REPLACE")
    for name, value in PANES[kind].items():
        setattr(pane, name, value)
    if kind == "solid":
        grounds.with_modifier(pane, "SOLIDIFY", thickness=0.004)
    if kind == "UVs turned":
        grounds.with_uv(pane, lambda u, v: (v, 1 - u))
    RAIN.add(pane, 96, mask_group="Middle", rate=1000, gusts=8, wetness=0, wander=0, drop_scale=1)
    scene.render.fps = 4
    studio.bake(pane, 8)

    faces = unwrapped.read(bpy.context, studio.effect(pane).record)
    on_map = np.column_stack([faces.chart_uv.reshape(-1, 2), np.ones(faces.chart_uv.size // 2)])
    to_world = np.linalg.lstsq(on_map, faces.points.reshape(-1, 3), rcond=None)[0]
    wet = np.any([studio.baked(pane, "drops", frame)[..., 3] > 0 for frame in range(1, 9)], 0)
    spots = (np.argwhere(wet)[:, ::-1] + 0.5) / wet.shape[::-1]
    places = np.column_stack([spots, np.ones(len(spots))]) @ to_world
    run = places[np.linalg.norm(places, axis=1) > 0.03]
    assert len(places) > 100
    if kind == "level":
        assert not len(run)
    else:
        normal = np.array(pane.matrix_world.col[2][:3])
        down = normal * normal[2] - (0, 0, 1)
        assert len(run) > 20 and (run @ down / np.linalg.norm(down)).min() > 0.015


@pytest.mark.eevee
def test_in_blender_s_own_first_scene_the_cube_shows_through(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scene = bpy.context.scene
    assert scene.render.engine == studio.EEVEE and "Cube" in scene.objects
    bare = studio.render(studio.EEVEE, 48)
    pane = studio.plane(1)
    pane.parent, pane.location = scene.camera, (0, 0, -1)
    activate(pane)
    bpy.ops.petrichor.add_rain_glass(resolution=64, preset="CLASSIC")
    picture = studio.render(studio.EEVEE, 48)
    assert np.corrcoef(picture.ravel(), bare.ravel())[0, 1] > 0.7 and np.abs(picture - bare).max() > 0.05
    assert picture.mean() == pytest.approx(bare.mean(), rel=0.15)
