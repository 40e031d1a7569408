"""Presets that artists save themselves, by Blender's own mechanism. Each opens from its panel's header."""

from typing import Any

import bpy
from bl_operators.presets import AddPresetBase  # type: ignore[import-not-found,unused-ignore]
from bl_ui.utils import PresetPanel  # type: ignore[import-not-found,unused-ignore]

from .settings import GROUPS

_OF_THIS_FILE = {"active_touch", "mask_group", "depth_group", "foot_width"}


def _values(group: str) -> list[str]:
    declared = GROUPS[group].__annotations__.items()
    plain = [name for name, prop in declared if "type" not in prop.keywords and name not in _OF_THIS_FILE]
    return [f"settings.{name}" for name in plain]


def _classes(group: str) -> tuple[type, type]:
    folder, panel, operator = f"petrichor/{group}", f"PETRICHOR_PT_{group}_presets", f"{group}_preset_add"
    menu = {
        "bl_label": "Presets",
        "preset_subdir": folder,
        "preset_operator": "script.execute_preset",
        "preset_add_operator": f"petrichor.{operator}",
    }
    adder = {
        "bl_idname": f"petrichor.{operator}",
        "bl_label": "Add Preset",
        "bl_description": "Save these settings as a preset, or delete one",
        "preset_menu": panel,
        "preset_subdir": folder,
        "preset_defines": [f"settings = bpy.context.object.petrichor.{group}"],
        "preset_values": _values(group),
    }
    return (
        type(panel, (PresetPanel, bpy.types.Panel), menu),
        type(f"PETRICHOR_OT_{operator}", (AddPresetBase, bpy.types.Operator), adder),
    )


def draw_menu(layout: Any, group: str) -> None:
    getattr(bpy.types, f"PETRICHOR_PT_{group}_presets").draw_panel_header(layout)


CLASSES = tuple(cls for group in GROUPS for cls in _classes(group))
