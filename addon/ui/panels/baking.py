"""The Bake panel."""

from typing import Any

import bpy

from ...bake import effects
from ...scene import record
from ..operators.base import running
from .base import EffectPanel, paragraph


class PETRICHOR_PT_bake(EffectPanel):
    bl_label = "Bake"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        given, kept, scene = context.object.petrichor, record.of(context.object), context.scene
        row = layout.row(align=True)
        row.scale_y = 1.4
        if running:
            row.progress(factor=running[0].done / running[0].total, text=running[0].progress)
            paragraph(layout, context, "Esc stops the bake")
            return
        row.operator("petrichor.bake", icon="RENDER_ANIMATION")
        if kept.baked:
            row.operator("petrichor.free_bake", text="", icon="TRASH")
            paragraph(layout, context, f"Baked frames {kept.frame_start} to {kept.frame_end}", "CHECKMARK")
            if kept.stale:
                paragraph(layout, context, "Settings have changed. Bake again to see them", "ERROR")
            if not bpy.data.filepath:
                paragraph(layout, context, "Save the file to keep this bake")
        else:
            paragraph(
                layout, context, f"A still. Bake to animate frames {scene.frame_start} to {scene.frame_end}"
            )
        column = self.column()
        column.use_property_decorate = False
        column.prop(given, "resolution")
        texel = column.column()
        texel.enabled = False
        texel.prop(kept, "texel")
        if warning := effects.of(context.object).warning(context.object):
            paragraph(column, context, warning, "ERROR")
        column.prop(given, "cache_folder")


CLASSES = (PETRICHOR_PT_bake,)
