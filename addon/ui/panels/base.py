"""What every panel shares."""

import textwrap
from typing import Any

import bpy

from ...blender import records
from .. import language, presets


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Petrichor"

    def column(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split = True
        return layout.column()

    def section(self, label: str, is_closed: bool = True) -> Any:
        """A subpanel. Gives its column, or None while it is closed."""
        layout: Any = self.layout
        header, body = layout.panel(f"{type(self).__name__}_{label}", default_closed=is_closed)
        header.label(text=label)
        return body and body.column()


class EffectPanel(Panel):
    """Shown for a selected object that has one of the effects named, or any effect if none is."""

    effect = ""
    presets = ""  # the group of settings whose saved presets open from the header

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = subject(context)
        if not obj or not records.has_effect(obj):
            return False
        return not cls.effect or obj.petrichor.effect in cls.effect.split()

    def draw_header_preset(self, context: Any) -> None:
        if self.presets:
            presets.draw_menu(self.layout, self.presets)


def subject(context: Any) -> Any:
    return context.object if context.selected_objects else None


def paragraph(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    width = int(context.region.width / context.preferences.system.ui_scale / 6.4) - 9
    said = language.say(text)
    # Japanese is twice as wide, and has no spaces to break at.
    width = max(width, 12) if said == text else max(width * 5 // 9, 6)
    for index, line in enumerate(textwrap.wrap(said, width)):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)
