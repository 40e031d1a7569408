"""Saved presets, and the menus."""

from pathlib import Path

import bpy
import pytest

import effects
from bl_ext.user_default.petrichor.addon.blender import kinds


@pytest.mark.parametrize(
    ("name", "group", "setting"),
    [
        ("rain", "rain", "rate"),
        ("sand", "footprints", "repose"),
        ("water", "ripples", "lifetime"),
        ("screen", "screen", "speed"),
    ],
)
def test_a_saved_preset_brings_its_settings_back(scene, name, group, setting):
    settings = getattr(effects.make(name).petrichor, group)
    setattr(settings, setting, 0.75)
    getattr(bpy.ops.petrichor, f"{group}_preset_add")(name="My own")
    setattr(settings, setting, 0.25)
    (file,) = Path(bpy.utils.preset_paths(f"petrichor/{group}")[0]).glob("My_own.py")
    bpy.ops.script.execute_preset(filepath=str(file), menu_idname=f"PETRICHOR_PT_{group}_presets")
    assert getattr(settings, setting) == 0.75


def test_each_effect_is_in_the_add_menu():
    adders = {name for name in dir(bpy.ops.petrichor) if name.startswith("add_")} - {
        "add_touch",
        "add_node",
        "add_masks",
        "add_zone",
        "add_air_layer",
        "add_tracks",
    }
    assert {kind.effect.spec.add_operator for kind in kinds.KINDS.values()} == adders
    assert any("petrichor" in draw.__module__ for draw in bpy.types.VIEW3D_MT_add.draw._draw_funcs)


def test_a_greyed_out_button_gives_its_reason(scene):
    greyed = [
        each for name in dir(bpy.ops.petrichor) if not (each := getattr(bpy.ops.petrichor, name)).poll()
    ]
    assert len(greyed) > 5
    for operator in greyed:
        with pytest.raises(RuntimeError) as error:
            operator()
        assert "context is incorrect" not in str(error.value)
