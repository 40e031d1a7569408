"""A shot with every effect goes to a farm: moved, packed by Blender Asset Tracer, or run by openjd-cli."""

import json
import os
import shutil
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

import build
import environment
import studio
from effects import on_a_bare_machine, succeed
from stage import activate, sky, sun
from subjects import ON_MESHES, SCREEN, WATER, apart, crossed, look_down

TEMPLATE = environment.ROOT / "farm" / "job.yaml"
BLENDER = bpy.app.binary_path

pytestmark = pytest.mark.skipif("vulkan" in sys.argv, reason="the run on OpenGL covers the farm")


def tool(name):
    """From the dependency group `farm`, in .venv-farm or on the PATH."""
    if not BLENDER:
        pytest.skip(f"{name} drives Blender's executable, and this is the wheel")
    folders = [str(environment.ROOT / ".venv-farm" / "bin"), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found or pytest.skip(f"{name} is not installed; docs/farms.md says how to install it")


def shot(subjects):
    """Side by side, with a ball that crosses each in frames 1 to 3. Gives the objects with the effects."""
    look_down(side=4.2)
    sky((1, 1, 1), 0.3)
    sun(20, 30, 3)
    studio.plane(5, location=(0, 0, -0.3))
    made = []
    for subject, (x, y) in zip(subjects, [(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)], strict=False):
        ball = studio.sphere(segments=12, ring_count=6)
        studio.key(ball, "location", {1: (x - 0.6, y, 0.1), 3: (x + 0.6, y, 0.1)})
        ball.visible_camera = False
        surface = None if subject is SCREEN else studio.plane(1.9, location=(x, y, 0))
        made.append(subject.add(surface, 48, follows=ball, **{"caustics": True} if subject is WATER else {}))
    return made


def picture(frame):
    bpy.context.scene.frame_set(frame)
    return studio.render(size=48, samples=2)


def save(path):
    path.parent.mkdir(exist_ok=True)
    bpy.context.scene.render.filepath = "//frame_"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def baked_shot(path, cache_folder="//petrichor_cache"):
    """Gives its picture at frame 2, having made sure that the bakes show in it."""
    objects = shot([*ON_MESHES, SCREEN])
    objects[0].petrichor.cache_folder = str(cache_folder)
    bpy.ops.petrichor.add_weather(resolution=64)
    still = picture(2)
    for obj in (*objects, bpy.data.objects["Weather"]):
        studio.bake(obj, 3)
    here = picture(2)
    assert np.abs(here - still).mean() > 3e-3
    save(path)
    return here


@pytest.mark.slow
def test_a_moved_project_renders_alike_without_the_extension(scene, tmp_path):
    here = baked_shot(tmp_path / "studio" / "shot.blend")
    shutil.move(tmp_path / "studio", tmp_path / "farm")
    assert np.abs(on_a_bare_machine(tmp_path / "farm" / "shot.blend", 2) - here).max() < 1e-3


@pytest.mark.slow
def test_blender_asset_tracer_packs_every_frame(scene, tmp_path):
    bat, file = tool("bat"), tmp_path / "雨 1" / "shot.blend"
    here = baked_shot(file, tmp_path / "scratch disk")  # One bake lies outside the project.
    activate(studio.plane(location=(0, 0, -5)))
    bpy.ops.petrichor.add_ripples(resolution=32)  # Its still is inside the file.
    save(file)
    said = succeed([bat, "pack", file, tmp_path / "pack"], BAT_BLENDER=BLENDER, VIRTUAL_ENV="")

    def frames_in(folder):
        return {path.parts[-2:]: path.read_bytes() for path in folder.rglob("*.exr")}

    written = frames_in(file.parent) | frames_in(tmp_path / "scratch disk")
    # Sixteen maps, each with three frames and the untouched surface, and rain's base.
    assert len(written) == 65 and frames_in(tmp_path / "pack") == written and "MISSING" not in said
    shutil.rmtree(file.parent)
    shutil.rmtree(tmp_path / "scratch disk")
    assert np.abs(on_a_bare_machine(tmp_path / "pack" / "shot.blend", 2) - here).max() < 1e-3
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pack" / "shot.blend"))
    baked = [
        studio.status(obj) for obj in bpy.data.objects if any(each.baked for each in obj.petrichor.effects)
    ]
    assert [each.missing_frames for each in baked] == [[]] * 6


def test_blender_s_own_file_tools_find_nothing_amiss(scene, tmp_path):
    crossed(WATER)
    save(tmp_path / "shot.blend")
    paths = [Path(path) for path in bpy.utils.blend_paths(absolute=True)]
    assert studio.folder_of(bpy.context.object) in paths and all(path.exists() for path in paths)
    expected = WATER.picture(2)
    assert bpy.ops.file.pack_all() == {"FINISHED"}
    assert apart(WATER.picture(2), expected) == 0


@pytest.mark.slow
def test_the_job_template_bakes_each_surface_and_then_renders(scene, tmp_path):
    openjd, names = tool("openjd"), ['-雪 "1"; $(touch x)', "{{Param.Blender}} it's", "Left alone"]
    for obj, name in zip(shot([*ON_MESHES[:2], WATER]), names, strict=True):
        obj.name = name
    still = picture(3)
    file, output = save(tmp_path / "a b; $c" / "shot #1.blend"), tmp_path / "out {blend_name} #"
    worker = {"BLENDER_USER_RESOURCES": tmp_path / "worker"}
    install = ["extension", "install-file", "--repo", "user_default", "--enable", build.build(tmp_path)]
    succeed([BLENDER, "--command", *install], **worker)

    succeed([openjd, "check", TEMPLATE])
    given = {"BlendFile": str(file), "Surfaces": names[:2], "OutputFolder": str(output), "Blender": BLENDER}
    parameters = json.dumps(given | {"LastFrame": 3, "FramesPerTask": 2})
    log = succeed([openjd, "run", TEMPLATE, "--job-param", parameters], **worker)
    assert log.count("Baked 3 frames") == 2 and "Chunks run: 4" in log, log

    bpy.ops.wm.open_mainfile(filepath=str(file))
    found = [studio.status(bpy.data.objects[name]) for name in names]
    assert [(each.frames, each.missing_frames) for each in found] == [([1, 3], []), ([1, 3], []), (None, [])]
    assert sorted(path.name for path in output.iterdir()) == [f"frame_000{frame}.exr" for frame in (1, 2, 3)]
    for frame in (1, 2, 3):
        assert (
            np.abs(studio.read(Path(output, f"frame_000{frame}.exr"))[..., :3] - picture(frame)).max() < 1e-3
        )
    assert np.abs(picture(3) - still).mean() > 1e-3
