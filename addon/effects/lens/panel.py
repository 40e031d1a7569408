"""The values of a lens, which are the inputs of its material's node."""

import bpy

from ...text import say
from ...ui.panels.widgets import draw_props, paragraph
from . import fitting
from . import nodes as lens
from .effect import Lens

_HEADINGS = {"Left": "Left Eye", "Right": "Right Eye"}
_UNITS = {"Sphere": "Sphere (D)", "Cylinder": "Cylinder (D)", "Axis": "Axis (°)"}


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Lens) -> None:
    node = fitting.node_of(effect.object)
    if not node:
        paragraph(layout, context, say("No material here has a lens node any more"), "ERROR")
        return
    if fitting.have_moved(effect.props):
        paragraph(layout, context, say("The material slots have changed. Click Fit Again"), "ERROR")
    heading = ""
    for socket in [each for each in node.inputs if not each.is_linked and each.name != "Unit Scale"]:
        eye, _, name = socket.name.partition(" ")
        if (eye if eye in lens.EYES else "") != heading:
            heading = eye if eye in lens.EYES else ""
            layout.label(text=_HEADINGS[heading]) if heading else layout.separator()
        layout.prop(socket, "default_value", text=_UNITS[name] if heading else socket.name)
    layout.separator()
    draw_props(layout, effect.props, "flip", "hide_frame")
    layout.operator("petrichor.fit_lens", icon="FILE_REFRESH")
