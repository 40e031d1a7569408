"""What was saved stays until the artist deletes it. What never was goes by itself, or is given back."""

import contextlib
import json
import shutil
from pathlib import Path

import bpy
import pytest

import effects
import studio
import takes
from bl_ext.user_default.petrichor.addon.bake import batch, runner
from bl_ext.user_default.petrichor.addon.bake.cache import blend_files, cleaning, index, links, paths, usage
from bl_ext.user_default.petrichor.addon.ui import cli
from takes import bake, free, on_disk, ops, push, reopen, save, shown


@pytest.fixture
def shot(scene, tmp_path):
    """A saved file that shows take 0."""
    takes.start()
    bake(0)
    return save(tmp_path / "project" / "shot.blend")


def count(shot):
    return len(on_disk(shot.parent))


def wait_a_month(shot):
    """Moves the times in the index back."""
    with index.editing(shot.parent / "petrichor_cache") as found:
        for entry in found.unsaved.values():
            entry.since -= usage.GRACE * bool(entry.since)


def test_every_saved_bake_stays_until_clean_cache(shot):
    first = takes.ground().petrichor.effects[-1].uid
    for take in range(1, 3):
        bake(6), bake(take), save()
        ops.remove(), takes.add()
        bake(take + 3), save()
    wait_a_month(shot), reopen(shot), save()
    assert count(shot) == 5 and not list(Path(bpy.app.tempdir).rglob(f"*{first}*"))
    older = on_disk(shot.parent) - {studio.folder_of(takes.ground())}
    assert sorted(cleaning.superseded(links.homes(str(shot)))) == sorted(
        sum(path.stat().st_size for path in folder.glob("*.exr")) for folder in older
    )
    ops.clean_cache()
    assert count(shot) == 1 and shown() == 5 and cleaning.superseded(links.homes(str(shot))) == []


def test_unsaved_bakes_that_undo_needs_go_when_the_file_is_closed(shot):
    for take in range(1, 5):
        push(), bake(take)
    save()
    assert count(shot) == 5
    takes.close()
    assert count(shot) == 2


def test_bakes_go_as_clicks_push_them_out_of_the_undo_history(shot):
    edit = bpy.context.preferences.edit
    steps, edit.undo_steps = edit.undo_steps, 3
    try:
        push()
        for take in [1, 2, 3, 4, 5, 6, 1, 2]:
            bpy.data.objects["Ball"].delta_location.y = takes.LANES[take]
            list(batch.bake(bpy.context, [studio.effect(takes.ground())], range(1, 3), is_undo_step=True))
            push()
        assert count(shot) == 5  # The saved one, the one that is shown, and three steps back.
        seen = []
        while bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo()
            seen.append(shown())
        assert len(seen) >= 2 and seen == [1, 6, 5][: len(seen)]
    finally:
        edit.undo_steps = steps


@pytest.mark.parametrize("is_removed", [False, True])
def test_free_bake_and_a_save_free_the_disk(shot, is_removed):
    for take in (1, 2):
        push(), bake(take), save()
    free(), push()
    if is_removed:
        ops.remove()
    assert count(shot) == 3
    save()
    assert not count(shot)


def test_a_free_bake_that_was_undone_frees_nothing(shot):
    push(), bake(1), push(), free(), push()
    bpy.ops.ed.undo()
    bake(2), push(), save()
    assert [(bpy.ops.ed.undo(), shown())[1] for _ in range(2)] == [1, 0]


def test_a_copy_of_a_freed_file_holds_no_bake_by_stale_bytes(shot):
    bpy.ops.wm.save_mainfile(compress=False)
    folder = studio.folder_of(takes.ground())
    assert blend_files.named_in(shot) == {paths.key(folder)}
    bpy.context.scene["scrap"] = str(folder / "height_0001.exr")
    free(), save()
    assert blend_files.named_in(shot) == set()


@pytest.mark.parametrize("ending", ["returned", "cleaned"])
def test_the_bake_of_a_file_that_has_gone_waits_for_clean_cache(shot, tmp_path, ending):
    bake(1)
    other = save(shot.with_name("v002.blend"))
    away = shot.rename(tmp_path / "in the bin")
    save(), wait_a_month(shot), reopen(other)
    if ending == "returned":
        assert reopen(away.rename(shot)) == 0
        return
    assert count(shot) == 2
    ops.clean_cache()
    assert count(shot) == 1 and shown() == 1


def test_a_file_on_a_drive_that_is_not_there_keeps_its_bake(scene, tmp_path):
    for name in ("drive/a", "work/b"):
        takes.close(), takes.start()
        takes.ground().petrichor.cache_folder = str(tmp_path / "shared" / "cache")
        save(tmp_path / name / "shot.blend"), bake(0), save()
    shutil.rmtree(tmp_path / "drive")
    ops.clean_cache(history=True)
    assert len(on_disk(tmp_path)) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "bakes": {"a": 3}}', None])
def test_a_lost_index_loses_no_bake(shot, text):
    approved = shutil.copy(shot, shot.with_name("approved.blend"))
    bake(1), save(), takes.close()
    path = shot.parent / "petrichor_cache" / index.NAME
    path.unlink() if text is None else path.write_text(text)
    shot.with_name("damaged.blend").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(range(200)))
    reopen(shot), bake(2), save(), save(), ops.clean_cache()
    assert count(shot) == 2 and (reopen(approved), reopen(shot)) == (0, 2)


def test_clean_lists_what_is_unused_and_then_deletes_that_alone(shot, capsys):
    def clean(*words):
        capsys.readouterr()
        assert cli.main(["clean", *words]) == 0
        return capsys.readouterr().out

    before = bake(1)
    save(), ops.clean_cache(history=True)
    saved = bake(2)
    save()
    unsaved = bake(3)
    reopen(shot)
    theirs = saved.with_name("renders-20261230")
    theirs.mkdir()
    (theirs / "frame_0001.exr").write_text("mine")
    warning = "Copies of a .blend file elsewhere may still need these"
    assert clean("--dry-run").split() == f"1 MB {unsaved} {warning} Unused bakes: 1, of 1 MB".split()
    assert unsaved.exists() and "deleted: 1" in clean()
    assert on_disk(shot.parent) == {before, saved, theirs}
    assert "deleted: 1" in clean("--history") and on_disk(shot.parent) == {saved, theirs}


def test_clean_cache_spares_undo_unless_told(shot):
    push(), bake(1), push(), bake(2), push()
    ops.clean_cache()
    assert count(shot) == 3
    ops.clean_cache(history=True)
    assert count(shot) == 2 and shown() == 2


def steps_taken(monkeypatch):
    taken, take = [], runner.Runner.step
    monkeypatch.setattr(runner.Runner, "step", lambda run, step: (taken.append(step), take(run, step))[1])
    return taken


@pytest.mark.slow
def test_a_finished_bake_is_used_again_after_a_crash(shot, monkeypatch):
    script = f"""
bpy.data.objects["Ball"].delta_location.y = {takes.LANES[4]}
bpy.ops.petrichor.bake()
os.kill(os.getpid(), 9)
"""
    assert effects.in_another_process(shot.parent, script).returncode
    assert reopen(shot) == 0
    save()
    (lost,) = on_disk(shot.parent) - {studio.folder_of(takes.ground())}
    bpy.data.objects["Ball"].delta_location.y = takes.LANES[4]
    assert studio.status(takes.ground()).resumable_frames == 2
    taken = steps_taken(monkeypatch)
    assert bake(4) == lost and not taken and shown() == 4


def test_a_crash_before_the_first_save_loses_no_bake(scene, monkeypatch):
    takes.start()
    bake(3), takes.close()
    temporary = Path(bpy.app.tempdir)
    left = shutil.move(
        temporary / "petrichor_cache", temporary.with_name("blender_crashed") / "petrichor_cache"
    )
    takes.start()
    taken = steps_taken(monkeypatch)
    bake(3)
    shutil.rmtree(Path(left).parent)
    assert not taken and shown() == 3


@pytest.mark.parametrize("name", effects.NAMES)
def test_a_bake_that_is_taken_up_shows_what_it_did(scene, tmp_path, monkeypatch, name):
    effects.make(name, last=3)
    file = save(tmp_path / "shot.blend")
    studio.bake(bpy.context.object)
    folder, census = studio.folder_of(bpy.context.object), studio.census()[1]["Surface"]
    points = None if name == "screen" else studio.evaluated_points(bpy.context.object, 3)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    taken = steps_taken(monkeypatch)
    studio.bake(bpy.context.object)
    assert not taken and (studio.folder_of(bpy.context.object), studio.census()[1]["Surface"]) == (
        folder,
        census,
    )
    assert points is None or (studio.evaluated_points(bpy.context.object, 3) == points).all()


def test_an_unsaved_bake_is_not_used_if_a_mask_was_repainted(scene, tmp_path):
    obj = effects.make("rain", last=2)
    mask = obj.petrichor.rain.mask_image = bpy.data.images.new("Mask", 4, 4)
    mask.generated_color = (1, 1, 1, 1)
    file = save(tmp_path / "shot.blend")
    studio.bake(obj)
    first = studio.folder_of(obj)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    bpy.data.images["Mask"].generated_color = (0.2, 0.2, 0.2, 1)
    studio.bake(bpy.context.object)
    assert on_disk(tmp_path) == {studio.folder_of(bpy.context.object)} != {first}


def test_work_that_is_never_saved_does_not_pile_up(shot):
    for take in (1, 2, 3):
        bake(take), reopen(shot)
    with contextlib.closing(batch.bake(bpy.context, [studio.effect(takes.ground())], range(1, 9))) as steps:
        while next(steps).done < 3:
            pass
    assert count(shot) == 3
    wait_a_month(shot), reopen(shot)
    assert count(shot) == 1


def test_an_index_of_a_later_format_is_refused_and_left_alone(shot):
    path = shot.parent / "petrichor_cache" / index.NAME
    path.write_text(text := json.dumps({"format": index.FORMAT + 1}))
    for operator in (ops.bake, ops.clean_cache):
        with pytest.raises(RuntimeError, match="later Petrichor"):
            operator()
    save()
    assert path.read_text() == text and reopen(shot) == 0
