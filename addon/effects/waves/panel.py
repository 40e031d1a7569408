"""The settings that make waves."""

import bpy

from ...blender.kinds import Simulated
from ...ui.panels.widgets import draw_props, section
from .settings import PetrichorRipples


def draw_sources(
    layout: bpy.types.UILayout,
    effect: Simulated,
    props: PetrichorRipples,
    follows_weather: bool,
    *of_rain: str,
) -> None:
    if body := section(layout, effect, "Sources", is_closed=False):
        body.prop(effect.object_props, "bodies")
        draw_props(body, props, "body_strength", *["rain"] * (not follows_weather))
        if props.rain or follows_weather:
            draw_props(body, props, "rain_strength", "seed", *of_rain)
