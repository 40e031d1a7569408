"""Each effect's settings."""

from typing import Any

from .base import EffectPanel


class PETRICHOR_PT_rain(EffectPanel):
    bl_label = "Rain"
    effect = "RAIN"

    def draw(self, context: Any) -> None:
        column = self.column()
        for name in ("coverage", "drop_size", "lifetime", "irregularity", "seed"):
            column.prop(context.object.petrichor.rain, name)


CLASSES = (PETRICHOR_PT_rain,)
