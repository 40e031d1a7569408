"""The first panel: the Add buttons, or the active object's effect."""

from typing import Any

from ...bake import effects
from ...scene import record
from .. import refresh
from .base import Panel, paragraph, subject

_ADD = {
    "petrichor.add_rain_glass": "MATFLUID",
    "petrichor.add_wet_surface": "MOD_FLUIDSIM",
    "petrichor.add_footprints": "MOD_DYNAMICPAINT",
}


class PETRICHOR_PT_main(Panel):
    bl_label = "Petrichor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj = subject(context)
        if obj and record.has_effect(obj):
            row = layout.row()
            row.label(text=f"{effects.of(obj).label}: {obj.name}", icon="OBJECT_DATA")
            row.operator("petrichor.remove", text="", icon="X")
            if obj.session_uid in refresh.faults:
                paragraph(layout.box(), context, refresh.faults[obj.session_uid], "ERROR")
            if obj.petrichor.effect == "RAIN" and not record.has_lens(obj):
                layout.operator("petrichor.add_lens", icon="VIEWZOOM")
            return
        if obj and record.has_lens(obj):
            row = layout.row()
            row.label(text=f"Lens: {obj.name}", icon="OBJECT_DATA")
            row.operator("petrichor.remove", text="", icon="X")
            layout.operator("petrichor.add_rain_glass", icon=_ADD["petrichor.add_rain_glass"])
            return
        column = layout.column()
        column.scale_y = 1.4
        column.enabled = not obj or obj.type == "MESH"
        for operator, icon in _ADD.items():
            column.operator(operator, icon=icon)
        column.operator_menu_enum("petrichor.add_ripples", "medium", icon="MOD_WAVE")
        column.operator("petrichor.add_lens", icon="VIEWZOOM")
        row = layout.row()
        row.scale_y = 1.4
        row.operator("petrichor.add_screen_ripple", icon="NODE_COMPOSITING")
        if not obj:
            paragraph(layout, context, "Nothing is selected, so these add a new mesh")
        elif obj.type != "MESH":
            paragraph(layout, context, "Select a mesh, or nothing")


CLASSES = (PETRICHOR_PT_main,)
