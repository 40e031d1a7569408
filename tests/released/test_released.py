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
    assert not list(tmp_path.rglob("petrichor_cache/**/*.exr"))
