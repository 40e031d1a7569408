"""The list of an object's touches."""

import bpy

from ...blender import kinds
from ...blender.records import active
from ...blender.touch_settings import StoredTouch
from .widgets import Panel, settings_column, subject


class PETRICHOR_UL_touches(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        item: StoredTouch,
        icon: int,
        active_data: object,
        active_property: str,
        index: int,
        flt_flag: int,
    ) -> None:
        is_stroke = len(item.path) > 1 or item.duration > 1
        layout.label(text="Stroke" if is_stroke else "Tap", icon="STROKE" if is_stroke else "DOT")
        layout.prop(item, "frame", emboss=False)


class PETRICHOR_PT_touches(Panel):
    bl_label = "Touches"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return any(effect.spec.takes_touches for effect in kinds.simulated_on(subject(context)))

    def draw(self, context: bpy.types.Context) -> None:
        props, column = kinds.simulated_on(active(context))[0].touch_list, settings_column(self.layout)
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
