"""What earlier releases stored still opens, and what scripts could call is still there."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import studio
from released.record import public_names

RELEASES = pytest.mark.parametrize(
    "release",
    [path.parent for path in Path(__file__).parent.glob("*/shot.blend")],
    ids=lambda path: path.name,
)


@RELEASES
def test_public_names_are_kept(release):
    assert not set(json.loads((release / "names.json").read_text(encoding="utf-8"))) - set(public_names())


@RELEASES
def test_a_stored_file_renders_as_it_did_and_can_be_worked_on(release, tmp_path):
    shutil.copytree(release, tmp_path / "project")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "project" / "shot.blend"))
    objects = [bpy.data.objects[name] for name in ("rain", "sand", "water", "membrane", "screen")]
    for obj in objects:
        status = studio.status(obj)
        assert (status.frames, status.missing_frames, status.out_of_date) == ([1, 3], [], [])
    then = studio.read(release / "frame_3.exr")[..., :3]
    assert np.abs(studio.render(size=48, samples=32) - then).mean() < 0.03 * then.mean()

    for obj in objects:
        studio.bake(obj, 2)
        bpy.ops.petrichor.free_bake()
        bpy.ops.petrichor.remove()
    assert not [image.name for image in bpy.data.images if image.type == "IMAGE"]
    assert len(list(tmp_path.rglob("manifest.json"))) >= len(objects)
    bpy.ops.wm.save_mainfile()
    assert not {path.parent.name for path in tmp_path.rglob("petrichor_cache/**/*.exr")}


@RELEASES
def test_a_stored_bake_goes_once_nothing_names_it(release, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(release, tmp_path / "project") / "shot.blend"))
    stored = studio.folder_of(bpy.data.objects["sand"])
    studio.bake(bpy.data.objects["sand"], 1)
    assert [(bpy.ops.wm.save_mainfile(), stored.exists())[1] for _ in range(2)] == [True, False]


@RELEASES
def test_stored_bakes_outlast_new_ones_while_a_file_names_them(release, tmp_path):
    def frames(obj):
        return {path.name: path.read_bytes() for path in studio.folder_of(obj).glob("*.exr")}

    project = shutil.copytree(release, tmp_path / "project")
    shutil.copy(project / "shot.blend", project / "approved.blend")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    stored = frames(bpy.data.objects["sand"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "elsewhere.blend"), copy=True)
    for last in (1, 2):
        studio.bake(bpy.data.objects["sand"], last)
        bpy.ops.wm.save_mainfile()
    bpy.ops.petrichor.clean_cache(history=True)
    for file in (project / "approved.blend", tmp_path / "elsewhere.blend"):
        bpy.ops.wm.open_mainfile(filepath=str(file))
        assert stored and frames(bpy.data.objects["sand"]) == stored
