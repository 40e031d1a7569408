"""Bake, Bake All and Free Bake. From a script a bake blocks; from a click it keeps the window alive."""

import contextlib
from typing import Literal

import bpy

from ...bake import actions, showing
from ...bake.cache import links
from ...blender import kinds
from ...errors import PetrichorError
from ...props import IntProperty
from ...text import say
from .. import live, status_cache
from ..progress import Baking, quoted_names
from .base import OnSelection, Operator, Result, running

_SLICE = 0.1  # s of baking between redraws
_LOOKING = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


def stop() -> None:
    """Ends a bake in a window, keeping the one before it."""
    while running:
        with contextlib.suppress(PetrichorError, ReferenceError):  # At worst, there is no checkpoint.
            running.pop().steps.close()


class _Bakes(Operator):
    bl_options = {"UNDO"}

    frame_start = IntProperty(
        name="Start", description="The first frame, if not the scene's", options={"SKIP_SAVE"}
    )
    frame_end = IntProperty(
        name="End", description="The last frame, if not the scene's", options={"SKIP_SAVE"}
    )

    def effects(self, context: bpy.types.Context) -> list[kinds.Simulated]:
        raise NotImplementedError

    def _baking(self, context: bpy.types.Context, is_undo_step: bool = False) -> Baking:
        first, last = (
            getattr(self if self.properties.is_property_set(name) else context.scene, name)
            for name in ("frame_start", "frame_end")
        )
        return Baking(self.effects(context), range(first, last + 1), is_undo_step)

    def run(self, context: bpy.types.Context) -> str:
        with contextlib.closing(self._baking(context)) as baking:
            baking.simulate()
            return baking.finish()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        live.end()
        try:
            running.append(self._baking(context, is_undo_step=True))
        except PetrichorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        if not running or event.type == "ESC":
            return self._end(context, "WARNING", say("The bake was stopped. Bake again to go on from there"))
        if event.type != "TIMER":
            # An edit in mid-bake would be baked in, so the artist may only look around.
            return {"PASS_THROUGH" if event.type in _LOOKING else "RUNNING_MODAL"}
        baking = running[0]
        try:
            if not baking.advance(_SLICE):
                return self._end(context, "INFO", baking.finish())
        except PetrichorError as error:
            return self._end(context, "ERROR", str(error))
        except ReferenceError:
            return self._end(
                context, "ERROR", say("The bake was stopped, as something that it read was deleted")
            )
        except BaseException:
            self.cancel(context)
            raise
        context.workspace.status_text_set(say("{}. {}. Esc stops the bake", baking.title, baking.progress))
        for region in status_cache.sidebars(context):
            region.tag_redraw()
        return {"RUNNING_MODAL"}

    def _end(
        self, context: bpy.types.Context, kind: Literal["INFO", "WARNING", "ERROR"], message: str
    ) -> Result:
        self.cancel(context)
        self.report({kind}, message)
        return {"FINISHED" if kind == "INFO" else "CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        stop()
        status_cache.forget()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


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
