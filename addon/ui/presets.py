"""Presets that artists save themselves, by Blender's own mechanism. Each opens from its panel's header."""

from typing import cast

import bpy
from bl_operators.presets import AddPresetBase  # type: ignore[import-not-found,unused-ignore]
from bl_ui.utils import PresetPanel  # type: ignore[import-not-found,unused-ignore]

from ..blender import kinds
from ..blender.effect import SimulatedEffect, Spec
from ..props import declarations


def _values(settings: type) -> list[str]:
    declared = declarations(settings).items()
    plain = [
        name
        for name, keys in declared
        if "type" not in keys and "SKIP_PRESET" not in cast(set[str], keys.get("options", ()))
    ]
    return [f"settings.{name}" for name in plain]


def _classes(spec: Spec) -> tuple[type, type]:
    group, settings = spec.settings_name, spec.settings_type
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
        "preset_defines": [
            f"settings = bpy.context.{'scene' if spec.on_scene else 'object'}.petrichor.{group}"
        ],
        "preset_values": _values(settings),
    }
    return (
        type(panel, (PresetPanel, bpy.types.Panel), menu),
        type(f"PETRICHOR_OT_{operator}", (AddPresetBase, bpy.types.Operator), adder),
    )


def draw_menu(layout: bpy.types.UILayout, group: str) -> None:
    getattr(bpy.types, f"PETRICHOR_PT_{group}_presets").draw_panel_header(layout)


def make_classes() -> list[type]:
    specs = (kind.effect.spec for kind in kinds.KINDS.values() if issubclass(kind.effect, SimulatedEffect))
    groups = {spec.settings_name: spec for spec in specs}
    return [cls for spec in groups.values() for cls in _classes(spec)]
