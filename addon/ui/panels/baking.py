"""The Bake panel."""

from typing import Any

import bpy

from ...bake import effects, estimates
from ...blender import records
from ...text import say
from .. import faults, language, live, status_cache
from ..operators.base import running
from .base import EffectPanel, paragraph, subject


def progress(layout: Any, context: Any) -> None:
    row = layout.row()
    row.scale_y = 1.4
    row.progress(factor=running[0].done / max(running[0].total, 1), text=language.say(running[0].progress))
    paragraph(layout, context, "Esc stops the bake")


class PETRICHOR_PT_bake(EffectPanel):
    bl_label = "Bake"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj, scene = subject(context), context.scene
        if running:
            progress(layout, context)
            return
        kept, (status, icon) = records.of(obj), status_cache.of(context, obj)
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.operator("petrichor.bake", icon="RENDER_ANIMATION")
        if kept.baked or (status and status.resumable_frames):
            row.operator("petrichor.free_bake", text="", icon="TRASH")
        if sum(map(records.has_effect, scene.objects)) > 1:
            layout.operator("petrichor.bake_all")

        if kept.baked:
            paragraph(
                layout, context, say("Baked frames {} to {}", kept.frame_start, kept.frame_end), "CHECKMARK"
            )
            if not bpy.data.filepath:
                paragraph(layout, context, "Save the file to keep this bake")
        else:
            row = layout.row()
            row.prop(scene.petrichor, "live_preview")
            row.operator("wm.tool_set_by_id", text="Touch", icon="VIEW_PAN").name = "petrichor.touch_tool"
            preview = live.previews.get(obj.session_uid)
            hint = (
                "Press play, and touch it or move something through it. Bake to render it"
                if scene.petrichor.live_preview
                else "Bake to see it move"
            )
            paragraph(layout, context, (preview and preview.note) or hint)
        if status and status.resumable_range == [scene.frame_start, scene.frame_end]:
            stopped = say(
                "A stopped bake has done {} frames. Bake goes on from there", status.resumable_frames
            )
            is_finished = status.resumable_frames > scene.frame_end - scene.frame_start
            unsaved = "A finished bake was never saved. Bake brings it back"
            paragraph(layout, context, unsaved if is_finished else stopped)
        of_bake = faults.of(status, scene) if status and kept.baked else ()
        for fault in filter(None, (*of_bake, effects.of(obj).warning(obj))):
            paragraph(layout.box(), context, fault, "ERROR")

        if body := self.section("Map", is_closed=False):
            body.use_property_split, body.use_property_decorate = True, False
            body.prop(obj.petrichor, "resolution")
            texel = body.column()
            texel.enabled = False
            texel.prop(kept, "texel")
            if icon:
                body.template_icon(icon, scale=6)
        if body := self.section("Cache"):
            body.prop(obj.petrichor, "cache_folder", text="")
            count = scene.frame_end - scene.frame_start + 1
            disk, memory = map(estimates.figure, (estimates.disk(obj, count), estimates.memory(obj)))
            paragraph(body, context, say("A bake takes about {} of disk and {} of GPU memory", disk, memory))
            body.operator("petrichor.clean_cache", icon="BRUSH_DATA")


CLASSES = (PETRICHOR_PT_bake,)
