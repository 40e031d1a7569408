"""The settings of water, membranes and the screen ripple."""

from typing import Any

from ...blender import records
from ...text import say
from ...ui.panels.base import EffectPanel, paragraph
from ..membrane import compositor


def _membrane(column: Any, props: Any) -> None:
    column.prop(props, "classic")
    physical = column.column()
    physical.active = not props.classic
    for name in ("speed", "lifetime", "wobble", "edges"):
        physical.prop(props, name)


class PETRICHOR_PT_water(EffectPanel):
    bl_label = "Water"
    effect = "WATER"
    presets = "ripples"

    def draw(self, context: Any) -> None:
        props, column = context.object.petrichor.ripples, self.column()
        for name in ("depth", "lifetime", "edges", "caustics"):
            column.prop(props, name)
        if props.caustics:
            column.prop(props, "light")
            if props.caustics_group:
                hint = say('Pass the floor\'s colour through the node group "{}"', props.caustics_group.name)
                paragraph(column, context, hint)
        body = self.section("Advanced")
        for name in ("viscosity", "surface_tension", "substeps") if body else ():
            body.prop(props, name)


class PETRICHOR_PT_membrane(EffectPanel):
    bl_label = "Membrane"
    effect = "MEMBRANE"
    presets = "ripples"

    def draw(self, context: Any) -> None:
        _membrane(self.column(), context.object.petrichor.ripples)


class PETRICHOR_PT_screen_ripple(EffectPanel):
    bl_label = "Screen Ripple"
    effect = "SCREEN"
    presets = "screen"

    def draw(self, context: Any) -> None:
        column, shown = self.column(), records.of(context.object).maps.get("ripple")
        for node in compositor.nodes_of(context.scene, shown.image)[:1] if shown else ():
            for name in ("Strength", "Radial", "Shading"):
                if name in node.inputs:
                    column.prop(node.inputs[name], "default_value", text=name)
        _membrane(column, context.object.petrichor.screen)


class PETRICHOR_PT_ripple_sources(EffectPanel):
    bl_label = "Sources"
    effect = "WATER MEMBRANE"

    def draw(self, context: Any) -> None:
        settings, column = context.object.petrichor, self.column()
        column.prop(settings, "bodies")
        column.prop(settings.ripples, "body_strength")
        column.prop(settings.ripples, "rain")
        raining = ["rain_strength", "seed"] + ["loop"] * (settings.effect == "WATER")
        for name in raining if settings.ripples.rain else ():
            column.prop(settings.ripples, name)


CLASSES = (
    PETRICHOR_PT_water,
    PETRICHOR_PT_membrane,
    PETRICHOR_PT_screen_ripple,
    PETRICHOR_PT_ripple_sources,
)
