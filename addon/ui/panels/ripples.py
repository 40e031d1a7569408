"""The settings of water, membranes and the screen ripple."""

from typing import Any

import bpy

from ...scene import compositor, record
from ..settings import ripples
from .base import EffectPanel, paragraph


def _membrane(column: Any, given: Any) -> None:
    column.prop(given, "classic")
    physical = column.column()
    physical.active = not given.classic
    for name in ("speed", "lifetime", "wobble", "edges"):
        physical.prop(given, name)


class PETRICHOR_PT_water(EffectPanel):
    bl_label = "Water"
    effect = "WATER"

    def draw(self, context: Any) -> None:
        given, column = context.object.petrichor.ripples, self.column()
        for name in ("depth", "lifetime", "edges", "caustics"):
            column.prop(given, name)
        if given.caustics:
            column.prop(given, "light")
            if given.caustics_group:
                hint = f'Pass the floor\'s colour through the node group "{given.caustics_group.name}"'
                paragraph(column, context, hint)
        header, body = column.panel("petrichor_liquid", default_closed=True)
        header.label(text="Advanced")
        for name in ("viscosity", "surface_tension", "substeps") if body else ():
            body.prop(given, name)


class PETRICHOR_PT_membrane(EffectPanel):
    bl_label = "Membrane"
    effect = "MEMBRANE"

    def draw(self, context: Any) -> None:
        _membrane(self.column(), context.object.petrichor.ripples)


class PETRICHOR_PT_screen_ripple(EffectPanel):
    bl_label = "Screen Ripple"
    effect = "SCREEN"

    def draw(self, context: Any) -> None:
        column, shown = self.column(), record.of(context.object).maps.get("ripple")
        for node in compositor.nodes_of(context.scene, shown.image)[:1] if shown else ():
            for name in ("Strength", "Radial", "Shading"):
                if name in node.inputs:
                    column.prop(node.inputs[name], "default_value", text=name)
        _membrane(column, context.object.petrichor.screen)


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
        layout.prop(item, "frame", emboss=False)
        layout.prop(item, "strength", emboss=False)


class PETRICHOR_PT_ripple_sources(EffectPanel):
    bl_label = "Sources"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and context.object.petrichor.effect in ripples.EFFECTS

    def draw(self, context: Any) -> None:
        settings, given, column = context.object.petrichor, ripples.of(context.object), self.column()
        if settings.effect != "SCREEN":
            column.prop(settings, "bodies")
            column.prop(given, "body_strength")
            column.prop(given, "rain")
            raining = (
                ("rain_strength", "seed", "loop") if settings.effect == "WATER" else ("rain_strength", "seed")
            )
            for name in raining if given.rain else ():
                column.prop(given, name)
        column.label(text="Touches")
        row = column.row()
        row.template_list("PETRICHOR_UL_touches", "", given, "touches", given, "active_touch", rows=2)
        buttons = row.column(align=True)
        buttons.operator("petrichor.add_touch", text="", icon="ADD")
        buttons.operator("petrichor.remove_touch", text="", icon="REMOVE")
        if 0 <= given.active_touch < len(given.touches):
            touch = given.touches[given.active_touch]
            for name in ("frame", "duration", "object", "location", "size", "strength"):
                if name != "location" or not touch.object:
                    column.prop(touch, name)


CLASSES = (
    PETRICHOR_PT_water,
    PETRICHOR_PT_membrane,
    PETRICHOR_PT_screen_ripple,
    PETRICHOR_UL_touches,
    PETRICHOR_PT_ripple_sources,
)
