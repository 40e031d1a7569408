"""An operator whose long task blocks a script, and keeps a window alive."""

import contextlib
from typing import Literal

import bpy

from ...errors import PetrichorError
from ...gpu import recycling
from ...text import say
from .. import catching_up, live, notices, status_cache
from ..progress import Task
from .base import Operator, Result, running

_SLICE = 0.1  # s of work between redraws
_LOOKING = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


def stop() -> None:
    """Ends the task in a window. A bake keeps the one before it."""
    while running:
        with contextlib.suppress(PetrichorError, ReferenceError):  # At worst, there is no checkpoint.
            running.pop().close()


class LongOperator(Operator):
    def make_task(self, context: bpy.types.Context, is_clicked: bool) -> Task:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> str:
        with contextlib.closing(self.make_task(context, False)) as task:
            task.run_through()
            return task.finish()

    def begin(self, context: bpy.types.Context) -> Result:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        live.end()
        notices.after_add.clear()
        catching_up.tidy()
        context.view_layer.update()
        try:
            running.append(self.make_task(context, True))
        except PetrichorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        if not running or event.type == "ESC":
            return self._end(context, "WARNING", running[0].stopped if running else say("It was stopped"))
        if event.type != "TIMER":
            # An edit in mid-bake would be baked in, so the artist may only look around.
            return {"PASS_THROUGH" if event.type in _LOOKING else "RUNNING_MODAL"}
        task = running[0]
        try:
            if not task.advance(_SLICE):
                return self._end(context, "INFO", task.finish())
        except PetrichorError as error:
            return self._end(context, "ERROR", str(error))
        except ReferenceError:
            return self._end(context, "ERROR", say("It was stopped, as something that it read was deleted"))
        except BaseException:
            self.cancel(context)
            raise
        context.workspace.status_text_set(say("{}. {}. Esc stops it", task.title, task.progress))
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
        """Blender also calls this when a file browser is closed, before any task has begun."""
        if not hasattr(self, "_timer"):
            return
        stop()
        recycling.release()
        status_cache.forget()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
