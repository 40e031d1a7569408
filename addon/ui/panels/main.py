"""The first panel: the Add buttons or their menu, and what concerns all of an object's effects."""

import bpy

from ...blender import kinds
from ...text import say
from .. import live, menus
from ..operators.base import running
from ..scene_settings import scene_props
from .widgets import Panel, button, draw_props, paragraph, settings_column, subject


class PETRICHOR_PT_main(Panel):
    bl_label = "Petrichor"

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, subject(context)
        if running:
            row = layout.row()
            row.scale_y = 1.4
            row.progress(factor=running[0].share, text=running[0].progress)
            paragraph(layout, context, say("Esc stops it"))
            return
        own = kinds.simulated_on(obj)
        if kinds.effects_on(obj):
            others = len(context.selected_objects) - obj.select_get()
            name = say("{} and {} more", obj.name, others) if others else obj.name
            layout.label(text=name, icon="OBJECT_DATA", translate=False)
        if kinds.effects_on(obj) or kinds.weather(context.scene):  # Their panels need the room.
            layout.menu("PETRICHOR_MT_add", text="Add Effect", icon="ADD")
        else:
            _draw_adds(layout, context)
            _draw_before_adding(layout, context)
        if len(kinds.editable(context.view_layer.objects)) > min(len(own), 1):
            button(layout, "bake_all", icon="RENDER_ANIMATION")
        if unbaked := [effect for effect in own if not effect.record.baked]:
            _draw_preview(layout, context, unbaked)


def _draw_adds(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    column = layout.column()
    column.scale_y = 1.4
    menus.draw_adds(column, context)
    meshes = [obj for obj in context.selected_objects if obj.type == "MESH"]
    if not context.selected_objects:
        hint = say("Nothing is selected, so these add a new mesh")
    elif len(meshes) > 1:
        hint = say("These change the {} selected meshes", len(meshes))
    elif meshes:
        hint = say('These change "{}". Deselect it to add a new mesh', meshes[0].name)
    elif any(obj.instance_type == "COLLECTION" for obj in context.selected_objects):
        hint = say("For an instance of a collection, first use Object > Apply > Make Instances Real")
    else:
        hint = say("Select a mesh, or nothing")
    paragraph(layout, context, hint)


def _draw_before_adding(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """An effect that covers the scene may need settings before it can be added at all."""
    for spec in (kind.effect.spec for kind in kinds.KINDS.values() if kind.effect.spec.set_before_adding):
        header, body = layout.panel(f"petrichor_before_{spec.id}", default_closed=True)
        header.label(text=say("Before Adding {}", say(spec.label)), translate=False)
        props = getattr(scene_props(context.scene), spec.settings_name)
        draw_props(body and settings_column(body), props, *spec.set_before_adding)


def _draw_preview(
    layout: bpy.types.UILayout, context: bpy.types.Context, effects: list[kinds.Simulated]
) -> None:
    props, row = scene_props(context.scene), layout.row()
    row.prop(props, "live_preview")
    tool = row.operator("wm.tool_set_by_id", text="Touch", icon="VIEW_PAN")
    setattr(tool, "name", "petrichor.touch_tool")  # noqa: B010 (Its arguments have no types.)
    notes = (live.previews[effect.key].note for effect in effects if effect.key in live.previews)
    if props.live_preview and any(effect.spec.displaces for effect in effects):
        hint = say("Press play, and touch it or move something through it. Bake to render it")
    elif props.live_preview:
        hint = say("Press play to see it move. Bake to render it")
    else:
        hint = say("Bake to see it move")
    paragraph(layout, context, next(filter(None, notes), hint))
