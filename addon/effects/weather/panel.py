"""The weather's settings."""

import bpy

from ... import compat
from ...ui.panels.widgets import button, draw_props, section
from .effect import SceneWeather


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: SceneWeather) -> None:
    props = effect.props
    draw_props(
        layout,
        props,
        "preset",
        "kind",
        "rate",
        "wind",
        "gusts",
        "snow_depth" if effect.is_snow else "puddles",
        "leave_out",
    )
    if body := section(layout, effect, "In the Air"):
        for entry in effect.record.outputs:
            for modifier in entry.object.modifiers[:1] if entry.object else ():
                compat.draw_modifier_input(body, modifier, "Opacity", entry.name)
    if body := section(layout, effect, "Advanced"):
        draw_props(body, props, "pace", "seed")
        draw_props(body, effect.object_props, "run_up", "cache_folder")
        button(body, "add_masks", icon="RENDERLAYERS")
