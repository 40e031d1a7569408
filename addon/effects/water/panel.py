"""The settings of water."""

import bpy

from ...text import say
from ...ui.panels.widgets import draw_following, draw_props, paragraph, section
from ..waves.panel import draw_sources
from .effect import WaterRipples


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: WaterRipples) -> None:
    props = effect.props
    draw_props(layout, props, "depth", "lifetime", "edges", "caustics")
    if props.caustics:
        layout.prop(props, "light")
        if props.caustics_group:
            hint = say('Pass the floor\'s colour through the node group "{}"', props.caustics_group.name)
            paragraph(layout, context, hint)
    draw_sources(layout, effect, props, draw_following(layout, context, effect), "loop")
    draw_props(section(layout, effect, "Advanced"), props, "viscosity", "surface_tension", "substeps")
