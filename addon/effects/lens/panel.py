"""The values of a lens, which are the inputs of its material's node."""

from typing import Any

from ...blender import records
from ...ui.panels.base import Panel, paragraph, subject
from . import fitting
from . import nodes as lens

_HEADINGS = {"Left": "Left Eye", "Right": "Right Eye"}
_UNITS = {"Sphere": "Sphere (D)", "Cylinder": "Cylinder (D)", "Axis": "Axis (°)"}


class PETRICHOR_PT_lens(Panel):
    bl_label = "Lens"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(subject(context)) and records.has_lens(context.object)

    def draw(self, context: Any) -> None:
        obj, column = context.object, self.column()
        node = fitting.node_of(obj)
        if not node:
            paragraph(column, context, "No material here has a lens node any more", "ERROR")
            return
        if fitting.have_moved(obj):
            paragraph(column, context, "The material slots have changed. Click Fit Again", "ERROR")
        heading = ""
        for socket in node.inputs:
            eye, _, name = socket.name.partition(" ")
            if (eye if eye in lens.EYES else "") != heading:
                heading = eye if eye in lens.EYES else ""
                column.label(text=_HEADINGS[heading]) if heading else column.separator()
            if not socket.is_linked and socket.name != "Unit Scale":
                column.prop(socket, "default_value", text=_UNITS[name] if heading else socket.name)
        column.separator()
        column.prop(obj.petrichor.lens, "flip")
        column.prop(obj.petrichor.lens, "hide_frame")
        column.operator("petrichor.fit_lens", icon="FILE_REFRESH")


CLASSES = (PETRICHOR_PT_lens,)
