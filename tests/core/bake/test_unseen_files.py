"""A .blend file finds its bake, even if Petrichor never saw it being saved, copied or moved."""

import contextlib
import shutil

import bpy
import pytest

import build
import takes
from takes import bake, close, free, reopen, save


@pytest.fixture
def shot(scene, tmp_path):
    """A saved file that shows take 0."""
    takes.start()
    bake(0)
    return save(tmp_path / "anim" / "shot.blend")


@contextlib.contextmanager
def without_the_extension():
    bpy.ops.preferences.addon_disable(module=build.MODULE)
    try:
        yield
    finally:
        bpy.ops.preferences.addon_enable(module=build.MODULE)


def move_on():
    for take in (1, 2):
        bake(take), save()
    close()


def test_an_older_version_is_checked_out_and_the_newer_again(shot):
    def check_out(contents):
        close(), shot.unlink(), shot.write_bytes(contents)
        return reopen(shot)

    free(), save()
    older = shot.read_bytes()
    bake(3), save()
    newer = shot.read_bytes()
    shot.with_suffix(".blend1").unlink()
    assert [check_out(each) for each in (older, newer, older, newer)] == [None, 3, None, 3]


@pytest.mark.parametrize("place", ["anim/shot.blend.bak", "backups/2027-01-02/anim/shot.blend"])
def test_a_backup_is_put_back(shot, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(shot, tmp_path / place)
    move_on()
    assert reopen(shutil.copy2(tmp_path / place, shot)) == 0


def test_a_colleague_without_the_extension_saves_the_shot_as_theirs(shot, tmp_path):
    close()
    with without_the_extension():
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        theirs = save(tmp_path / "light" / "shot.blend")
    reopen(shot), move_on()
    assert reopen(theirs) == 0
    free(), save(), takes.ops.clean_cache(history=True)
    assert len(takes.on_disk(shot.parent)) == 3, "their file has no say over this project's bakes"


def test_a_file_is_saved_while_the_extension_is_off(shot, tmp_path):
    bake(4)
    with without_the_extension():
        save()
    kept = shutil.copy(shot, tmp_path / "kept")
    move_on()
    assert reopen(shutil.copy(kept, shot)) == 4


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_shot_is_moved_away_from_its_cache_folder(shot, tmp_path, is_absolute):
    if is_absolute:
        takes.ground().petrichor.cache_folder = str(tmp_path / "fast" / "cache")
    bake(3), save(), close()
    (tmp_path / "far" / "away").mkdir(parents=True)
    moved = shutil.copy(shot, tmp_path / "far" / "away")
    reopen(shot), move_on()
    assert reopen(moved) == 3
    save()
    assert reopen(moved) == 3


def test_freeing_spares_a_file_above_that_has_its_cache_in_this_folder(shot, tmp_path):
    takes.ground().petrichor.cache_folder = "//anim/petrichor_cache"
    above = save(tmp_path / "layout.blend")
    bake(5), save(), reopen(shot)
    free(), save(), takes.ops.clean_cache(history=True)
    assert reopen(above) == 5
