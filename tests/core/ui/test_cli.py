"""The command line: in the executable by `-c`, and with the wheel by scripts/cli.py."""

import json
import os
import subprocess
import sys

import bpy
import pytest

import build
import effects
import environment
import studio
from bl_ext.user_default.petrichor.addon.ui import cli


def command(file, *words):
    if not bpy.app.binary_path:
        return [sys.executable, str(environment.ROOT / "scripts" / "cli.py"), str(file), *words]
    return [
        bpy.app.binary_path,
        "-b",
        *effects.backend(),
        "--addons",
        build.MODULE,
        str(file),
        "-c",
        "petrichor",
        *words,
    ]


@pytest.fixture
def shot(scene, tmp_path):
    for name, label in (("water", "池 1"), ("sand", "-dune; $HOME")):
        effects.make(name).name = label
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "my shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    return tmp_path / "my shot.blend"


def test_bake_status_and_free(shot, capsys):
    def states():
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        capsys.readouterr()
        assert cli.main(["status"]) == 0
        return {each["object"]: each["frames"] for each in json.loads(capsys.readouterr().out)["objects"]}

    assert cli.main(["bake", "--object", "-dune; $HOME", "--frames", "-2-3"]) == 0
    assert states() == {"池 1": None, "-dune; $HOME": [-2, 3]}
    assert cli.main(["bake"]) == 0
    assert states() == {"池 1": [1, 8], "-dune; $HOME": [1, 8]}
    assert cli.main(["free"]) == 0
    assert states() == {"池 1": None, "-dune; $HOME": None} and not list(shot.parent.rglob("*.exr"))


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--help"], 0, "--frames A-B"),
        (["melt"], 2, "invalid choice"),
        (["bake", "--frames", "1..5"], 2, "as 1-250"),
        (["bake", "--frames", "9-2"], 1, "with the start first"),
        (["bake", "--frames", f"1-{10**30}"], 1, "Blender's own run from"),
        (["free", "--frames", "1-2"], 2, "free takes no --frames"),
        (["free", "--dry-run"], 2, "free takes no --dry-run"),
        (["clean", "--object", "池 1"], 2, "clean takes no --object"),
        (["bake", "--object", "Ball"], 1, "Those that do"),
    ],
)
def test_bad_arguments_leave_the_file_alone(shot, capsys, words, code, message):
    before = shot.read_bytes()
    assert cli.main(words) == code
    assert message in "".join(capsys.readouterr()) and shot.read_bytes() == before


@pytest.mark.slow
def test_surfaces_of_one_file_bake_at_once(shot):
    names = "池 1", "-dune; $HOME"
    # scripts/cli.py installs the zip, so each run of it needs scratch preferences of its own.
    apart = None if bpy.app.binary_path else os.environ | {"PETRICHOR_SCRATCH": ""}
    bakes = [subprocess.Popen(command(shot, "bake", "--object", name), env=apart) for name in names]
    assert [bake.wait(180) for bake in bakes] == [0, 0]
    found = json.loads(effects.run(command(shot, "status"), env=apart).stdout)["objects"]
    assert [(each["frames"], each["missing_frames"], each["out_of_date"]) for each in found] == [
        ([1, 8], [], [])
    ] * 2
    assert effects.run(command(shot, "bake", "--object", "Ball"), env=apart).returncode == 1

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    for obj in map(bpy.data.objects.get, names):
        theirs = effects.files(obj)
        studio.bake(obj)
        assert effects.same(effects.files(obj), theirs)


def test_a_file_that_was_saved_in_edit_mode_bakes(shot):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert [cli.main([word]) for word in ("bake", "status")] == [0, 0]
    assert studio.status(bpy.context.object).baked


@pytest.mark.parametrize("is_saved_meanwhile", [False, True])
def test_baking_another_scene_leaves_the_file_opening_where_it_did(shot, is_saved_meanwhile):
    window, baked = bpy.context.window, bpy.context.scene.name
    window.scene = bpy.data.scenes.new("Edit")
    window.view_layer = window.scene.view_layers.new("Titles")
    bpy.ops.wm.save_mainfile()
    if bpy.app.binary_path and not is_saved_meanwhile:
        words = command(shot, "bake")
        assert effects.run([*words[:-3], "-S", baked, *words[-3:]]).returncode == 0
    else:
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        bpy.context.window.scene = bpy.data.scenes[baked]
        if is_saved_meanwhile:
            os.utime(shot, (0, 0))
        assert cli.main(["bake"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert bpy.data.objects["池 1"].petrichor.effects[-1].baked
    assert (bpy.context.scene.name, bpy.context.view_layer.name) == ("Edit", "Titles")


def test_a_bake_joins_a_file_that_was_saved_meanwhile(shot, capsys):
    other = shot.with_name("other.blend")
    bpy.data.texts.new("Saved by another command")
    bpy.ops.wm.save_as_mainfile(filepath=str(other), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    other.replace(shot)
    assert cli.main(["bake", "--object", "池 1"]) == 0
    assert "came from a finished bake" in capsys.readouterr().out
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert len(bpy.data.texts) == 1 and studio.status(bpy.data.objects["池 1"]).baked
