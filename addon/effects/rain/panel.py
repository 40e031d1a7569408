"""The settings of rain."""

import bpy

from ...blender import kinds
from ...text import say
from ...ui.panels.widgets import draw_following, draw_props, paragraph, section
from .effect import RainGlass

_CLASSIC = ("coverage", "drop_size", "lifetime", "irregularity", "seed")
_FIRST = ("rate", "wetness", "fog", "frost")
_SECTIONS = {
    "Drops": ("droplets", "drop_scale", "drips", "loop"),
    "Wind": ("wind", "slipstream", "gusts"),
    "Glass": ("advancing_angle", "receding_angle", "wander", "seed", "whole_maps"),
    "Timing": ("drying_time", "fog_time", "droplet_time", "frost_time"),
}


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: RainGlass) -> None:
    props, is_shared = effect.props, kinds.shares_settings(effect)
    if is_shared:
        paragraph(layout, context, say("Rain Glass and Wet Surface share these settings"), "LINKED")
    taken = {"rate", "gusts"} if not props.classic and draw_following(layout, context, effect) else set()
    taken |= set() if effect.is_glass else {"frost", "frost_time"}
    draw_props(
        layout,
        props,
        "preset",
        *(name for name in (_CLASSIC if props.classic else _FIRST) if name not in taken),
    )
    if not props.classic and (is_shared or getattr(props, effect.own_scale) != 1):
        layout.prop(props, effect.own_scale)
    draw_props(layout, props, *["solid", "backdrop"] * effect.is_glass)
    paragraph(layout, context, effect.advice(context.scene))
    if not props.classic:
        for label, names in _SECTIONS.items():
            draw_props(section(layout, effect, label), props, *(name for name in names if name not in taken))
        if body := section(layout, effect, "Wipers"):
            body.prop(effect.object_props, "bodies")
            body.prop(props, "touch_distance")
    if body := section(layout, effect, "Mask"):
        body.prop_search(props, "mask_group", effect.object, "vertex_groups")
        body.template_ID(props, "mask_image", open="image.open", text="Image")
