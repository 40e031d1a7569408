"""The part of an effect's panel that bakes it, and tells the state of its bake."""

import bpy

from ...blender import kinds
from ...blender.kinds import Simulated
from ...text import say
from .. import faults, live, status_cache
from .widgets import button, paragraph, section


def draw_bake(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Simulated) -> None:
    record, scene, status = effect.record, context.scene, status_cache.last_status(context, effect)
    count = sum(each.spec.id == effect.spec.id for each in kinds.editable(context.selected_objects))
    row = layout.row(align=True)
    row.scale_y = 1.4
    text = say("Bake {} Selected", count) if count > 1 else None
    button(row, "bake", text, "RENDER_ANIMATION", effect=effect.spec.id, selected=True)
    if record.baked or (status and status.resumable_frames):
        button(row, "free_bake", "", "TRASH", effect=effect.spec.id, selected=True)
    if record.baked and effect.spec.export_map:
        button(row, "export", "", "EXPORT", effect=effect.spec.id)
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


def draw_map(layout: bpy.types.UILayout, effect: Simulated) -> None:
    body = section(layout, effect, "Map")
    if not body:
        return
    body.use_property_decorate = False
    texel = body.column()
    texel.enabled = False
    texel.prop(effect.record, "texel")
    if effect.spec.export_map and (icon := status_cache.icon(effect)):
        body.template_icon(icon, scale=6)
    if effect.record.layer:
        button(body, "select_layer", icon="MODIFIER")
