"""Each saved file and each undo step shows the bake that it was made with, whatever happens afterwards."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import pytest

import effects
import environment
import studio
import takes
from bl_ext.user_default.petrichor.addon.ui import cli, faults
from takes import bake, free, moved, on_disk, ops, push, reopen, save, shown

on_windows = pytest.mark.skipif(
    sys.platform != "win32", reason="only Windows has drives, and holds open files"
)


@pytest.fixture
def shot(scene, tmp_path):
    """A saved file that shows take 0."""
    takes.start()
    bake(0)
    return save(tmp_path / "project" / "shot.blend")


def twice_more():
    for take in (1, 2):
        bake(take)
        save()


def test_baking_again_and_saving_as_spares_the_first_version(shot):
    bake(1)
    second = save(shot.with_name("v002.blend"))
    assert (reopen(shot), reopen(second)) == (0, 1)


@pytest.mark.parametrize(
    "change", [lambda: bake(1), free, lambda: ops.remove()], ids=["bake", "free", "remove"]
)
def test_revert_brings_the_saved_bake_back(shot, change):
    takes.ground().name = "Ground renamed"
    change()
    bpy.ops.wm.revert_mainfile()
    assert shown() == 0


def test_a_finished_bake_is_never_changed(shot):
    def state():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}

    folder = studio.folder_of(takes.ground())
    before = state()
    assert bake(0) != folder != bake(1)
    free()
    save(shot.with_name("other.blend"))
    assert state() == before


def test_each_undo_and_redo_step_shows_its_own_bake(shot):
    push()
    for step in (lambda: bake(1), lambda: bake(2), free, lambda: bake(3)):
        step()
        push()
    assert [(bpy.ops.ed.undo(), shown())[1] for _ in range(4)] == [None, 2, 1, 0]
    assert studio.status(takes.ground()).out_of_date == []
    assert [(bpy.ops.ed.redo(), shown())[1] for _ in range(4)] == [1, 2, None, 3]


@pytest.mark.parametrize("is_new", [True, False], ids=["first save", "save as"])
@pytest.mark.parametrize("steps", [1, 2])
def test_undo_past_a_save_in_another_folder(scene, tmp_path, is_new, steps):
    takes.start()
    if not is_new:
        save(tmp_path / "old" / "deep" / "first.blend")
    for take in (0, 1):
        bake(take)
        push()
    bpy.ops.object.empty_add()
    push()
    file = save(tmp_path / "project" / "shot.blend")
    push()
    for _ in range(steps + 1):
        bpy.ops.ed.undo()
    assert shown() == 2 - steps
    save()
    project = moved(file.parent)
    shutil.rmtree(tmp_path / "old", ignore_errors=True)
    assert reopen(project / file.name) == 2 - steps
    assert all(Path(path).resolve().is_relative_to(project) for path in bpy.utils.blend_paths(absolute=True))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("copy", [shutil.copy, shutil.copy2])
def test_a_copy_made_in_the_file_manager_keeps_its_bake(shot, copy, compress):
    bpy.ops.wm.save_mainfile(compress=compress)
    approved = copy(shot, shot.with_name("approved.blend"))
    twice_more()
    free()
    save()
    ops.clean_cache(history=True)
    assert len(on_disk(shot.parent)) == 1 and reopen(approved) == 0


def test_a_copy_in_an_archive_folder_can_be_brought_back(shot):
    (shot.parent / "old").mkdir()
    archived = shutil.copy(shot, shot.parent / "old")
    twice_more()
    assert reopen(shutil.move(archived, shot.with_name("back.blend"))) == 0


@pytest.mark.parametrize("name", ["final.blend", "Shot.blend"])
def test_a_file_that_was_renamed_keeps_its_bake_and_leaves_none_behind(shot, name):
    takes.close()
    assert reopen(shot.rename(shot.with_name(name))) == 0
    save()
    assert shown() == 0
    twice_more()
    ops.clean_cache()
    assert len(on_disk(shot.parent)) == 2


def test_the_backup_shows_the_bake_before(shot):
    twice_more()
    assert (reopen(shot.with_suffix(".blend1")), reopen(shot)) == (1, 2)


@pytest.mark.parametrize("place", ["project/set.blend", "far/away/set.blend"])
def test_an_appended_object_keeps_its_bake_when_the_asset_moves_on(shot, tmp_path, place):
    takes.append(shot)
    other = save(tmp_path / place)
    reopen(shot)
    twice_more()
    assert reopen(other) == 0


def test_a_copy_of_a_project_keeps_its_bake_in_a_cache_that_they_share(scene, tmp_path):
    takes.start()
    takes.ground().petrichor.cache_folder = str(tmp_path / "fast" / "disk" / "cache")
    file = save(tmp_path / "work" / "project" / "shot.blend")
    bake(0)
    save()
    copy = shutil.copytree(file.parent, tmp_path / "work" / "project copy")
    twice_more()
    assert reopen(copy / file.name) == 0


@pytest.mark.parametrize("options", [{}, {"relative_remap": False}, {"copy": True}], ids=str)
def test_a_file_saved_in_another_folder_stands_alone(shot, tmp_path, options):
    other = save(tmp_path / "far" / "away" / "take.blend", **options)
    assert shown() == 0 and not other.with_suffix(".blend1").exists()
    project = moved(other.parent)
    shutil.rmtree(shot.parent)
    with bpy.data.libraries.load(str(project / other.name), link=True) as (there, wanted):
        wanted.images = there.images  # Linked, they are as they would be without the extension.
    held = [image.filepath_raw for image in wanted.images if not image.packed_file]
    assert held and all(Path(bpy.path.abspath(path, start=str(project))).exists() for path in held)
    assert reopen(project / other.name) == 0


def test_save_copy_of_a_file_that_was_never_saved(scene, tmp_path):
    takes.start()
    bake(3)
    copy = save(tmp_path / "copy.blend", copy=True)
    assert shown() == 3 and reopen(copy) == 3


def test_saving_keeps_an_offset_that_the_artist_set(shot):
    bake(1)
    takes.ground().petrichor.frame_offset = 10
    save(shot.with_name("later.blend"))
    depths = [studio.heights_at(takes.ground(), [(0, takes.LANES[1])], frame)[0] for frame in (2, 12)]
    assert depths[1] < 0.05 < depths[0]


def test_a_save_that_fails_leaves_the_open_file_its_bake(shot):
    (shot.parent / "taken.blend@").mkdir()  # Blender writes under this name first.
    with pytest.raises(RuntimeError):
        save(shot.with_name("taken.blend"))
    assert shown() == 0 and on_disk(shot.parent) == {studio.folder_of(takes.ground())}


@on_windows
def test_save_as_to_another_drive(shot):
    if environment.ROOT.drive == shot.drive:
        pytest.skip("the clone and the temporary folder are on one drive")
    (environment.ROOT / "out").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=environment.ROOT / "out") as folder:
        other = save(Path(folder, "project", "shot.blend"))
        assert all(path.startswith("//petrichor_cache") for path in bpy.utils.blend_paths())
        project = moved(other.parent)
        shutil.rmtree(shot.parent)
        assert reopen(project / other.name) == 0
        takes.close()


def test_a_frame_that_another_program_holds_stops_no_bake(shot):
    old = studio.folder_of(takes.ground())
    with (old / "height_0002.exr").open("rb"):
        twice_more()
        assert shown() == 2
    ops.clean_cache()
    assert not old.exists()


@on_windows
def test_a_held_frame_is_named_as_the_cause(shot, capsys):
    with (studio.folder_of(takes.ground()) / "height_0002.exr").open("rb"):
        free()
        save()
        assert "Another program has" in capsys.readouterr().out
        with pytest.raises(RuntimeError, match=r"Another program has .*height_0002"):
            ops.clean_cache(history=True)
    ops.clean_cache(history=True)
    assert not on_disk(shot.parent)


@pytest.mark.slow
def test_what_another_blender_has_open_is_kept(shot, tmp_path):
    script = """
ball = bpy.data.objects["Ball"]
for _ in range(2):
    ball.delta_location.y += 0.25
    bpy.ops.petrichor.bake()
    bpy.ops.wm.save_mainfile()
bpy.ops.petrichor.clean_cache(history=True)
os._exit(0)
"""
    done = effects.in_another_process(shot.parent, script)
    assert done.returncode == 0, done.stdout + done.stderr
    assert shown() == 0 and reopen(shot) == 2
    ops.clean_cache(history=True)
    assert len(on_disk(tmp_path)) == 1


def test_a_bake_of_a_later_format_is_refused_and_left_alone(shot, capsys):
    folder = studio.folder_of(takes.ground())
    (folder / "manifest.json").write_text(json.dumps({"format": 4, "tiles": []}))
    before = set(folder.iterdir())
    for operator in (ops.bake, ops.free_bake, ops.export):
        with pytest.raises(RuntimeError, match=r"made by a later Petrichor\. Update the extension"):
            operator()
    assert "later Petrichor" in " ".join(
        faults.describe(studio.status(takes.ground()), studio.effect(takes.ground()), bpy.context.scene)
    )
    assert cli.main(["status"]) == 1 and '"is_later_format": true' in capsys.readouterr().out
    ops.remove()
    save(), save()
    ops.clean_cache(history=True)
    assert set(folder.iterdir()) == before
