"""The list of an effect's touches."""

from typing import Any

import bpy

from ...blender.read import touches
from .base import EffectPanel, subject


class PETRICHOR_UL_touches(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        is_stroke = len(item.path) > 1 or item.duration > 1
        layout.label(text="Stroke" if is_stroke else "Tap", icon="STROKE" if is_stroke else "DOT")
        layout.prop(item, "frame", emboss=False)


class PETRICHOR_PT_touches(EffectPanel):
    bl_label = "Touches"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        props, column = touches.owner(subject(context)), self.column()
        row = column.row()
        row.template_list("PETRICHOR_UL_touches", "", props, "touches", props, "active_touch", rows=2)
        buttons = row.column(align=True)
        buttons.operator("petrichor.add_touch", text="", icon="ADD")
        buttons.operator("petrichor.remove_touch", text="", icon="REMOVE")
        if 0 <= props.active_touch < len(props.touches):
            touch = props.touches[props.active_touch]
            hidden = {"duration", "object"} if touch.path else {"location"} if touch.object else set()
            for name in ("frame", "duration", "object", "location", "size", "strength"):
                if name not in hidden:
                    column.prop(touch, name)


CLASSES = (PETRICHOR_UL_touches, PETRICHOR_PT_touches)
