"""The first panel: the Add buttons, or the active object's effect."""

from typing import Any

from ...bake import effects
from ...blender import records
from ...text import say
from .. import language, live, menus
from ..operators.base import running
from .baking import progress
from .base import Panel, paragraph, subject


class PETRICHOR_PT_main(Panel):
    bl_label = "Petrichor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj = subject(context)
        if running and not (obj and records.has_effect(obj)):
            progress(layout, context)
            return
        if obj and records.has_effect(obj):
            row = layout.row()
            row.label(
                text=f"{language.say(effects.of(obj).label)}: {obj.name}", icon="OBJECT_DATA", translate=False
            )
            if obj.petrichor.effect == "RAIN" and not records.has_lens(obj):
                row.operator("petrichor.add_lens", text="", icon="VIEWZOOM")
            row.operator("petrichor.remove", text="", icon="X")
            if obj.session_uid in live.faults:
                paragraph(layout.box(), context, live.faults[obj.session_uid], "ERROR")
            return
        if obj and records.has_lens(obj):
            row = layout.row()
            row.label(text=f"{language.say('Lens')}: {obj.name}", icon="OBJECT_DATA", translate=False)
            row.operator("petrichor.remove", text="", icon="X")
            layout.operator("petrichor.add_rain_glass", icon="MATFLUID")
            return
        column = layout.column()
        column.scale_y = 1.4
        menus.draw_adds(column)
        if not obj:
            paragraph(layout, context, "Nothing is selected, so these add a new mesh")
        elif obj.type != "MESH":
            paragraph(layout, context, "Select a mesh, or nothing")
        else:
            paragraph(layout, context, say('These change "{}". Deselect it to add a new mesh', obj.name))
        if any(map(records.has_effect, context.scene.objects)):
            layout.separator()
            layout.operator("petrichor.bake_all", icon="RENDER_ANIMATION")


CLASSES = (PETRICHOR_PT_main,)
