"""The settings of Footprints."""

from typing import Any

from .base import EffectPanel


class PETRICHOR_PT_footprints(EffectPanel):
    bl_label = "Footprints"
    effect = "FOOTPRINTS"

    def draw(self, context: Any) -> None:
        column = self.column()
        for name in ("ground", "depth", "softness", "crumble"):
            column.prop(context.object.petrichor.footprints, name)
        column.prop(context.object.petrichor, "bodies")


CLASSES = (PETRICHOR_PT_footprints,)
