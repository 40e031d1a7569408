"""What every panel is made of."""

import textwrap
import unicodedata
from typing import Any

import bpy

from ...blender import kinds, records
from ...blender.kinds import AnyEffect

UILayout = bpy.types.UILayout


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Petrichor"


def subject(context: bpy.types.Context) -> bpy.types.Object | None:
    """The object that the panels show. A click on empty space leaves one active, but means none."""
    return records.active(context) if context.selected_objects else None


def settings_column(layout: UILayout) -> UILayout:
    column = layout.column()
    column.use_property_split = True
    return column


def section(layout: UILayout, effect: AnyEffect, label: str, is_closed: bool = True) -> UILayout | None:
    """A subpanel. Gives its column, or None while it is closed."""
    header, body = layout.panel(f"petrichor_{effect.spec.id}_{label}", default_closed=is_closed)
    header.label(text=label)
    return body and settings_column(body)


def draw_props(layout: UILayout | None, data: bpy.types.bpy_struct, *names: str) -> None:
    for name in names if layout else ():
        layout.prop(data, name)


def button(
    layout: UILayout,
    operator: str,
    text: str | None = None,
    icon: str = "NONE",
    emboss: bool = True,
    **arguments: object,
) -> None:
    """For one of Petrichor's operators."""
    options: dict[str, Any] = {"icon": icon, "emboss": emboss} | ({} if text is None else {"text": text})
    made = layout.operator(f"petrichor.{operator}", **options)
    for name, value in arguments.items():
        setattr(made, name, value)


def paragraph(layout: UILayout, context: bpy.types.Context, text: str, icon: str = "INFO") -> None:
    """`text` comes from `say`. If it is empty, nothing is drawn."""
    column = layout.column(align=True) if text else None
    width = int(context.region.width / context.preferences.system.ui_scale / 6.4) - 9
    # Japanese is twice as wide, and has no spaces to break at.
    is_wide = any(unicodedata.east_asian_width(letter) == "W" for letter in text)
    for index, line in enumerate(textwrap.wrap(text, max(width * 5 // 9, 6) if is_wide else max(width, 12))):
        options: dict[str, Any] = {"icon": "BLANK1" if index else icon}
        column.label(text=line, translate=False, **options)


def draw_following(layout: UILayout, context: bpy.types.Context, effect: AnyEffect) -> bool:
    """Gives whether the effect follows a weather."""
    if not kinds.weather(context.scene):
        return False
    layout.prop(effect.props, "follow_weather")
    return bool(effect.props.follow_weather)
