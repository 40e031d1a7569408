"""Bake, Bake All and Free Bake."""

import bpy

from ...bake import actions, showing
from ...bake.cache import links
from ...blender import kinds
from ...props import IntProperty
from ...text import say
from ..progress import Baking, quoted_names
from .base import OnSelection, Result
from .modal import LongOperator


class _Bakes(LongOperator):
    bl_options = {"UNDO"}

    frame_start = IntProperty(
        name="Start", description="The first frame, if not the scene's", options={"SKIP_SAVE"}
    )
    frame_end = IntProperty(
        name="End", description="The last frame, if not the scene's", options={"SKIP_SAVE"}
    )

    def effects(self, context: bpy.types.Context) -> list[kinds.Simulated]:
        raise NotImplementedError

    def make_task(self, context: bpy.types.Context, is_clicked: bool) -> Baking:
        first, last = (
            getattr(self if self.properties.is_property_set(name) else context.scene, name)
            for name in ("frame_start", "frame_end")
        )
        return Baking(self.effects(context), range(first, last + 1), is_undo_step=is_clicked)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        return self.begin(context)


class PETRICHOR_OT_bake(OnSelection, _Bakes):
    bl_idname = "petrichor.bake"
    bl_label = "Bake"
    bl_description = "Simulate the scene's frame range, and write it as an image sequence"


class PETRICHOR_OT_bake_all(_Bakes):
    bl_idname = "petrichor.bake_all"
    bl_label = "Bake All"
    bl_description = "Bake every effect in the scene, in one pass over the timeline"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return (
            super().obstacle(context)
            if kinds.editable(context.view_layer.objects)
            else say("The scene has no effect to bake")
        )

    def effects(self, context: bpy.types.Context) -> list[kinds.Simulated]:
        return kinds.editable(context.view_layer.objects)


class PETRICHOR_OT_free_bake(OnSelection):
    bl_idname = "petrichor.free_bake"
    bl_label = "Free Bake"
    bl_description = "Show a still again. The baked files are deleted when you next save"

    def run(self, context: bpy.types.Context) -> str:
        effects = self.effects(context)
        baked = [effect for effect in effects if effect.record.baked]
        for effect in effects:
            showing.check(context, effect)
            links.check_format(effect.record)
        for effect in effects:
            actions.free(context, effect)
        return (
            say("Freed the bake of {}", quoted_names(baked))
            if baked
            else say("{} has no bake", quoted_names(effects))
        )


CLASSES = (PETRICHOR_OT_bake, PETRICHOR_OT_bake_all, PETRICHOR_OT_free_bake)
