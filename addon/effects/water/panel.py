"""The settings of water, and of floats."""

import bpy

from ...text import say
from ...ui.panels.widgets import draw_following, draw_props, paragraph, section
from ..waves.panel import draw_sources
from .effect import WaterRipples
from .floating.effect import Float


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: WaterRipples) -> None:
    props = effect.props
    follows = draw_following(layout, context, effect)
    draw_props(layout, props, "breeze", *["breeze_direction"] * bool(props.breeze and not follows))
    draw_props(layout, props, "spray", "foam")
    if body := section(layout, effect, "Water"):
        draw_props(
            body, props, "wet_band", "depth", "lifetime", "edges", "caustics", *["light"] * props.caustics
        )
        if props.caustics and props.caustics_group:
            hint = say('Pass the floor\'s colour through the node group "{}"', props.caustics_group.name)
            paragraph(body, context, hint)
    draw_sources(layout, effect, props, follows, "loop")
    draw_props(section(layout, effect, "Advanced"), props, "viscosity", "surface_tension", "substeps")


def draw_float(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Float) -> None:
    draw_props(layout, effect.props, "density", "rocking")
    if not effect.record.guide:
        paragraph(layout, context, say("Bake the water, so that each moves the other"))
