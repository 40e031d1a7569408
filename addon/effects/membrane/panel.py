"""The settings of a membrane, and of the screen ripple."""

import bpy

from ...blender.write import compositor
from ...ui.panels.widgets import draw_props
from ..waves.panel import draw_sources
from ..waves.settings import PetrichorRipples
from .effect import MembraneRipples, ScreenRipple
from .screen_settings import PetrichorScreen


def _draw_waves(layout: bpy.types.UILayout, props: PetrichorRipples | PetrichorScreen) -> None:
    layout.prop(props, "classic")
    physical = layout.column()
    physical.active = not props.classic
    draw_props(physical, props, "speed", "lifetime", "wobble", "edges")


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: MembraneRipples) -> None:
    _draw_waves(layout, effect.props)
    draw_sources(layout, effect, effect.props, False)


def draw_screen(layout: bpy.types.UILayout, context: bpy.types.Context, effect: ScreenRipple) -> None:
    shown = effect.record.maps.get("ripple")
    for node in compositor.nodes_of(context.scene, shown.image)[:1] if shown else ():
        for name in ("Strength", "Radial", "Shading"):
            if name in node.inputs:
                layout.prop(node.inputs[name], "default_value", text=name)
    _draw_waves(layout, effect.props)
