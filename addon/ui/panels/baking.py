"""The part of an effect's panel that bakes it, and tells the state of its bake."""

import bpy

from ...bake import estimates
from ...blender import kinds
from ...blender.kinds import Simulated
from ...blender.read import units
from ...text import say
from .. import faults, live, notices, status_cache
from ..operators import quality
from .widgets import button, paragraph, section


def draw_bake(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Simulated) -> None:
    record, scene, status = effect.record, context.scene, status_cache.last_status(context, effect)
    count = sum(each.spec.id == effect.spec.id for each in kinds.editable(context.selected_objects))
    if note := notices.after_add.get(effect.key):
        paragraph(layout.box(), context, note)
    row = layout.row(align=True)
    for name, label, _, _ in quality.QUALITIES:
        is_chosen = effect.resolution == quality.resolution_of(effect, name)
        made = row.operator("petrichor.set_quality", text=label, depress=is_chosen)
        made.quality, made.effect, made.selected = name, effect.spec.id, True
    row = layout.row(align=True)
    row.scale_y = 1.4
    text = say("Bake {} Selected", count) if count > 1 else None
    button(row, "bake", text, "RENDER_ANIMATION", effect=effect.spec.id, selected=True)
    if record.baked or (status and status.resumable_frames):
        button(row, "free_bake", "", "TRASH", effect=effect.spec.id, selected=True)
    if record.baked and effect.spec.export_map:
        button(row, "export", "", "EXPORT", effect=effect.spec.id)
    seconds, size = estimates.cost(effect, scene.frame_end - scene.frame_start + 1)
    paragraph(
        layout, context, say("About {} and {}", estimates.duration(seconds), estimates.figure(size)), "TIME"
    )
    if record.baked:
        paragraph(
            layout, context, say("Baked frames {} to {}", record.frame_start, record.frame_end), "CHECKMARK"
        )
        if not bpy.data.filepath:
            paragraph(layout, context, say("Save the file to keep this bake"))
    if status and status.resumable_range == [scene.frame_start, scene.frame_end]:
        stopped = say("A stopped bake has done {} frames. Bake goes on from there", status.resumable_frames)
        is_finished = status.resumable_frames > scene.frame_end - scene.frame_start
        unsaved = say("A finished bake was never saved. Bake brings it back")
        paragraph(layout, context, unsaved if is_finished else stopped)
    of_bake = faults.describe(status, effect, scene) if status and record.baked else ()
    for fault in filter(None, (live.faults.get(effect.key), *of_bake, kinds.look_of(effect).warning())):
        paragraph(layout.box(), context, fault, "ERROR")


def draw_map(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Simulated) -> None:
    body = section(layout, effect, "Map")
    if not body:
        return
    body.use_property_decorate = False
    body.prop(effect.resolution_holder, "resolution")
    if effect.spec.has_bodies:
        millimetres = 1000 * effect.record.texel * units.metres(context.scene)
        digits = 0 if millimetres >= 10 else 1 if millimetres >= 1 else 2
        paragraph(body, context, say("The finest detail is {} mm", f"{millimetres:.{digits}f}"))
    if effect.spec.export_map and (icon := status_cache.icon(effect)):
        body.template_icon(icon, scale=6)
    if effect.record.layer:
        button(body, "select_layer", icon="MODIFIER")
