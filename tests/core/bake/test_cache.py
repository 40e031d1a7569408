"""A bake is never lost, and is never another object's or another file's."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

import studio
from stage import activate, camera, sky, sun

TRACK = [(-0.5, 0), (0, 0), (0.5, 0)]


def tracked_ground(first=1, name="Ground"):
    """A ball reaches each place of TRACK in turn, one a frame."""
    studio.key(studio.sphere(), "location", {first: (-0.5, 0, 0.15), first + 2: (0.5, 0, 0.15)})
    ground = studio.plane()
    ground.name = name
    bpy.ops.petrichor.add_footprints(resolution=64)
    studio.bake(ground, frame_start=first, frame_end=first + 2)
    return ground


def places_pressed(ground, frame):
    return int((studio.heights_at(ground, TRACK, frame) < 0.05).sum())


def save(path, **options):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return activate(bpy.data.objects["Ground"])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("first", [-5, -1, 0, 1001, 9999])
def test_each_frame_shows_its_own_map(scene, first):
    ground = tracked_ground(first)
    assert [places_pressed(ground, first + step) for step in (2, -3, 0, 1, 7)] == [3, 0, 1, 2, 3]


def test_the_manifest_describes_the_folder(scene):
    folder = studio.folder_of(tracked_ground())
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["frames"], manifest["size"]) == (3, [1, 3], [64, 64])
    assert {*manifest["files"], "manifest.json", "findings.npz"} == set(contents(folder))


def test_a_bake_follows_the_first_save_and_a_moved_project(scene, tmp_path):
    tracked_ground()
    save(tmp_path / "a" / "shot.blend")
    shutil.move(tmp_path / "a", tmp_path / "b")
    ground = reopen(tmp_path / "b" / "shot.blend")
    assert studio.folder_of(ground).is_relative_to(tmp_path / "b")
    assert places_pressed(ground, 2) == 2


@pytest.mark.parametrize("as_copy", [False, True])
def test_files_saved_from_one_another_do_not_share_a_bake(scene, tmp_path, as_copy):
    first, second = tmp_path / "a" / "shot.blend", tmp_path / "b" / "take2.blend"
    save(first)
    tracked_ground()
    save(first)
    save(second, copy=as_copy)
    bpy.ops.petrichor.free_bake()
    assert places_pressed(reopen(second if as_copy else first), 3) == 3


def test_a_new_cache_folder_is_for_the_next_bake_and_strands_none(scene, tmp_path):
    ground = tracked_ground()
    ground.petrichor.cache_folder = "//elsewhere"
    save(tmp_path / "shot.blend")
    assert studio.folder_of(ground).is_relative_to(tmp_path / "petrichor_cache")
    bpy.ops.petrichor.free_bake()
    bpy.ops.wm.save_mainfile()
    assert not list(tmp_path.rglob("*.exr"))


def test_freeing_a_duplicate_spares_the_original(scene):
    ground = tracked_ground()
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    twin.location.y = 5
    bpy.ops.petrichor.free_bake()
    assert places_pressed(ground, 3) == 3
    studio.bake(twin, 3)
    assert studio.folder_of(twin) != studio.folder_of(ground)
    assert studio.baked(twin, "height", 3).min() > 0.09
    bpy.ops.petrichor.remove()
    assert places_pressed(ground, 3) == 3


def test_free_deletes_only_what_the_bake_wrote(scene, tmp_path):
    save(tmp_path / "shot.blend")
    ground = tracked_ground()
    folder = studio.folder_of(ground)
    (folder / "notes.txt").write_text("mine")
    outside = tmp_path / "texture.exr"
    outside.write_text("mine")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"] += ["../../../texture.exr", str(outside)]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    bpy.ops.petrichor.free_bake()
    bpy.ops.wm.save_mainfile()
    assert list(contents(folder)) == ["notes.txt"] and outside.exists()
    assert studio.heights_at(ground, [(0, 0.6)]) == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("name", ["../../up", "雪 の/地面", "a#{frame}%d", ".."])
def test_any_name_stays_inside_the_cache(scene, tmp_path, name):
    save(tmp_path / "雪 1" / "shot #2.blend")
    ground = tracked_ground(name=name)
    assert studio.folder_of(ground).parents[1] == tmp_path / "雪 1" / "petrichor_cache"
    assert places_pressed(ground, 2) == 2


def test_a_renamed_object_leaves_no_old_bake_behind(scene):
    ground = tracked_ground()
    old = studio.folder_of(ground)
    ground.name = "Field"
    studio.bake(ground, 3)
    assert not old.exists() and places_pressed(ground, 3) == 3


def test_an_unwritable_folder_keeps_the_last_bake(scene, tmp_path):
    ground = tracked_ground()
    (tmp_path / "file").write_text("")
    ground.petrichor.cache_folder = str(tmp_path / "file" / "cache")
    before = studio.census()
    with pytest.raises(RuntimeError, match="choose another Cache Folder"):
        bpy.ops.petrichor.bake()
    assert studio.census() == before and places_pressed(ground, 3) == 3


def test_a_file_renders_alike_without_the_extension(scene, tmp_path):
    tracked_ground()
    studio.plane(1, location=(0.5, 0.5, 0.5))
    bpy.ops.petrichor.add_rain_glass(resolution=128)
    sky((1, 1, 1), 0.3)
    sun(20, 0, 3)
    camera((0, -0.1, 3), (0, 0, 0))
    scene.frame_set(2)
    here = studio.render()
    scene.render.filepath = "//farm"
    save(tmp_path / "shot.blend")
    script = (
        "import bpy, os; bpy.ops.wm.read_factory_settings();"
        "assert not hasattr(bpy.types.Object, 'petrichor');"
        "bpy.ops.wm.open_mainfile(filepath=os.path.abspath('shot.blend'));"
        "bpy.ops.render.render(write_still=True); os._exit(0)"
    )
    blender = (
        [bpy.app.binary_path, "-b", "-Y", "--python-expr"] if bpy.app.binary_path else [sys.executable, "-c"]
    )
    subprocess.run([*blender, script], cwd=tmp_path, check=True, timeout=120)
    assert np.abs(studio.read(Path(tmp_path, "farm.exr"))[..., :3] - here).mean() < 1e-3
