"""The settings of rain."""

from typing import Any

from ...ui.panels.base import EffectPanel, paragraph
from . import effect as rain_glass

_CLASSIC = ("coverage", "drop_size", "lifetime", "irregularity", "seed")
_FIRST = ("rate", "wetness", "fog", "droplets", "drop_scale", "loop")
_SECTIONS = {
    "Wind": ("wind", "slipstream", "gusts"),
    "Glass": ("advancing_angle", "receding_angle", "wander", "seed"),
    "Timing": ("drying_time", "fog_time", "droplet_time"),
}


class PETRICHOR_PT_rain(EffectPanel):
    bl_label = "Rain"
    effect = "RAIN WET"
    presets = "rain"

    def draw(self, context: Any) -> None:
        obj, column = context.object, self.column()
        props = obj.petrichor.rain
        column.prop(props, "preset")
        for name in _CLASSIC if props.classic else _FIRST:
            column.prop(props, name)
        if advice := rain_glass.advice(obj, context.scene):
            paragraph(column, context, advice)
        if not props.classic:
            for label, names in _SECTIONS.items():
                body = self.section(label)
                for name in names if body else ():
                    body.prop(props, name)
            if body := self.section("Wipers"):
                body.prop(obj.petrichor, "bodies")
                body.prop(props, "touch_distance")
        if body := self.section("Mask"):
            body.prop_search(props, "mask_group", obj, "vertex_groups")
            body.template_ID(props, "mask_image", open="image.open", text="Image")


CLASSES = (PETRICHOR_PT_rain,)
