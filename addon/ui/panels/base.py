"""What every panel shares."""

import textwrap
from typing import Any

import bpy

from ...scene import record


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Petrichor"

    def column(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split = True
        return layout.column()


class EffectPanel(Panel):
    """Shown for a selected object that has this effect, or any effect if none is named."""

    effect = ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = subject(context)
        return bool(obj) and record.has_effect(obj) and cls.effect in {"", obj.petrichor.effect}


def subject(context: Any) -> Any:
    return context.object if context.selected_objects else None


def paragraph(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    width = int(context.region.width / context.preferences.system.ui_scale / 6.4) - 9
    for index, line in enumerate(textwrap.wrap(text, max(width, 12))):
        column.label(text=line, icon="BLANK1" if index else icon)
