"""An export finds its place, spares other files, and leaves nothing behind when it fails."""

import contextlib
import json
import sys
import threading

import bpy
import pytest

import studio
from bl_ext.user_default.petrichor.addon.bake import disk
from bl_ext.user_default.petrichor.addon.bake.export import delivery, job
from exports import Export, dented

ops = bpy.ops.petrichor


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_export_replaces_its_own_files_and_no_others(scene, tmp_path):
    dented(frames=4)
    folder = tmp_path / "game"
    Export(folder)
    (tmp_path / "outside.png").write_bytes((folder / "maps_height_0002.png").read_bytes())
    facts = json.loads((folder / "maps.json").read_text())
    facts["checksums"]["../outside.png"] = facts["checksums"]["maps_height_0002.png"]
    (folder / "maps.json").write_text(json.dumps(facts))
    (folder / "maps_normal_0003.png").write_text("painted over")
    Export(folder, frame_end=2)
    assert len(contents(folder)) == 6 and (folder / "maps_normal_0003.png").read_text() == "painted over"
    assert (tmp_path / "outside.png").exists()

    (folder / "level.json").write_text("[]")
    before = contents(folder)
    for name, blocking in (("maps", "maps_normal_0003.png"), ("level", "level.json")):
        with pytest.raises(RuntimeError, match=f'{blocking}" is in the way'):
            Export(folder, name)
    assert contents(folder) == before


@pytest.mark.parametrize("damage", ["deleted", "cut short"])
def test_a_damaged_bake_is_named_and_the_last_export_kept(scene, tmp_path, damage):
    path = studio.folder_of(dented(frames=3)) / "height_0003.exr"
    Export(tmp_path)
    before, whole = contents(tmp_path), path.read_bytes()
    path.unlink()
    if damage == "cut short":
        path.write_bytes(whole[:-200])
    with pytest.raises(RuntimeError, match=r"Frame 3 .* Bake it again"):
        Export(tmp_path)
    assert contents(tmp_path) == before


def test_bad_input_gets_one_clear_error(scene, tmp_path):
    obj = dented()
    (tmp_path / "file").write_text("")
    cases = {
        "not saved": {},
        "Choose from those baked, 1 to 2": {"filepath": str(tmp_path), "frame_end": 3},
        "Or export elsewhere": {"filepath": str(tmp_path / "file" / "maps.json")},
    }
    for message, options in cases.items():
        with pytest.raises(RuntimeError, match=message) as error:
            ops.export(**options)
        assert "Traceback" not in str(error.value)
    studio.shown(obj).modifiers.clear()
    with pytest.raises(RuntimeError, match="Bake it again"):
        Export(tmp_path)
    ops.free_bake()
    with pytest.raises(RuntimeError, match="Bake first"):
        Export(tmp_path)
    assert list(contents(tmp_path)) == ["file"]


def test_with_no_arguments_it_goes_beside_the_file_under_a_safe_name(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    dented().name = "../鏡 #1"
    assert ops.export() == {"FINISHED"}
    names = sorted(contents(tmp_path / "petrichor_export"))
    assert names[:2] == ["鏡_1.json", "鏡_1_height_0000.png"] and len(names) == 5


def test_files_and_objects_do_not_take_each_other_s_default_export(scene, tmp_path):
    def exported():
        ops.export()
        facts = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("*/*.json")}
        return {name: (each["blend_file"], each["object"]) for name, each in facts.items() if name[0] != "."}

    obj = dented()
    obj.name = "Wet ground"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "day.blend"))
    exported()
    first = contents(tmp_path / "petrichor_export")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "night.blend"))
    exported()
    obj.name = "Wet.ground"
    assert (
        exported()
        == exported()
        == {
            "Wet_ground.json": ("day.blend", "Wet ground"),
            "night_Wet_ground.json": ("night.blend", "Wet ground"),
            "night_Wet_ground_2.json": ("night.blend", "Wet.ground"),
        }
    )
    assert first.items() <= contents(tmp_path / "petrichor_export").items()


def test_maps_are_written_where_others_have_the_folder_s_own_rights(scene, tmp_path):
    """On Windows a file keeps the rights of the folder that it was made in."""
    (tmp_path / "usual").mkdir()
    with delivery.delivering(tmp_path / "maps.json", [], {}) as staging:
        assert staging.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to move an open file")
def test_a_map_that_another_program_holds_is_waited_for_and_then_named(scene, tmp_path):
    dented(frames=3)
    Export(tmp_path)
    before = contents(tmp_path)
    with (tmp_path / "maps_normal_0001.png").open("rb") as held:
        with pytest.raises(RuntimeError, match=r"Another program has .*maps_normal_0001"):
            Export(tmp_path, frame_end=2)
        assert contents(tmp_path) == before
        threading.Timer(0.2, held.close).start()
        disk.retry((tmp_path / "maps_normal_0001.png").unlink)
    assert len(contents(tmp_path)) == len(before) - 1


def test_an_export_that_is_stopped_writes_nothing(scene, tmp_path):
    ops.add_footprints(resolution=32)
    studio.bake(bpy.context.object, 6)
    options = job.Options(str(tmp_path / "a.json"), range(1, 7), False, False, 0, "")
    with contextlib.closing(job.export(bpy.context, studio.effect(bpy.context.object), options)) as steps:
        assert next(share for share in steps if share > 0.5) < 1 and list(tmp_path.rglob("*.png"))
    assert not list(tmp_path.iterdir())
