"""The Export panel."""

from typing import Any

from ...blender import records
from .base import EffectPanel, paragraph


class PETRICHOR_PT_export(EffectPanel):
    bl_label = "Export"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and records.of(context.object).baked

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator("petrichor.export", text="Export Maps...", icon="EXPORT")
        paragraph(layout, context, "Height and normal maps, for a game engine")


CLASSES = (PETRICHOR_PT_export,)
