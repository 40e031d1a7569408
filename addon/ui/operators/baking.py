"""Bake and Free Bake. From a script a bake blocks; from a click it keeps the window alive."""

import sys
import time
from typing import Any

import bpy
from bpy.props import IntProperty

from ...bake import actions, effects
from ...errors import PetrichorError
from ...scene import record
from .base import OnEffect, carrier, running

_SLICE = 0.1  # s of baking between redraws
_LOOKING = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class Job:
    """A bake under way."""

    def __init__(self, context: Any, frames: range) -> None:
        self.name, self.total, self.done = carrier(context).name, len(frames), 0
        self.steps = actions.bake(bpy.context, carrier(context), frames)
        self._object = carrier(context)
        self._began = time.monotonic()

    def advance(self, seconds: float) -> bool:
        """Bakes for about that long. Returns whether there is more to do."""
        until = time.monotonic() + seconds
        for done in self.steps:
            self.done = done
            if time.monotonic() >= until:
                return True
        return False

    @property
    def progress(self) -> str:
        left = (time.monotonic() - self._began) * (self.total - self.done) / max(self.done, 1)
        return f"Frame {self.done} of {self.total}" + (f", {left:.0f} s left" if self.done > 1 else "")

    @property
    def outcome(self) -> str:
        baked = f'Baked {self.total} frames of "{self.name}" in {time.monotonic() - self._began:.1f} s'
        return ". ".join(filter(None, (baked, effects.of(self._object).warning(self._object))))


def stop() -> None:
    """Ends a bake in a window, keeping the one before it."""
    while running:
        running.pop().steps.close()


class PETRICHOR_OT_bake(OnEffect):
    bl_idname = "petrichor.bake"
    bl_label = "Bake"
    bl_description = "Simulate the scene's frame range, and write it as an image sequence"

    frame_start: IntProperty(
        name="Start", description="The first frame, if not the scene's", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="The last frame, if not the scene's", options={"SKIP_SAVE"}
    )

    def _job(self, context: Any) -> Job:
        first, last = (
            getattr(self if self.properties.is_property_set(name) else context.scene, name)
            for name in ("frame_start", "frame_end")
        )
        return Job(context, range(first, last + 1))

    def run(self, context: Any) -> str:
        job, at_terminal = self._job(context), sys.stdout.isatty()
        try:
            while job.advance(0.2 if at_terminal else 3.0):
                print(f"Baking {job.name}: {job.progress}   ", end="\r" if at_terminal else "\n", flush=True)
        finally:
            job.steps.close()
        return job.outcome

    def invoke(self, context: Any, event: Any) -> set[str]:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        running.append(self._job(context))
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if not running or event.type == "ESC":
            return self._end(context, "WARNING", "The bake was stopped, and nothing has changed")
        if event.type != "TIMER":
            # An edit in mid-bake would be baked in, so the artist may only look around.
            return {"PASS_THROUGH" if event.type in _LOOKING else "RUNNING_MODAL"}
        job = running[0]
        try:
            if not job.advance(_SLICE):
                return self._end(context, "INFO", job.outcome)
        except PetrichorError as error:
            return self._end(context, "ERROR", str(error))
        except BaseException:
            self.cancel(context)
            raise
        context.workspace.status_text_set(f"Baking {job.name}: {job.progress}. Esc stops it")
        return {"RUNNING_MODAL"}

    def _end(self, context: Any, kind: Any, message: str) -> set[str]:
        self.cancel(context)
        self.report({kind}, message)
        return {"FINISHED" if kind == "INFO" else "CANCELLED"}

    def cancel(self, context: Any) -> None:
        stop()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


class PETRICHOR_OT_free_bake(OnEffect):
    bl_idname = "petrichor.free_bake"
    bl_label = "Free Bake"
    bl_description = "Delete the baked files, and show a still again"

    def run(self, context: Any) -> str:
        if not record.of(carrier(context)).baked:
            return f'"{carrier(context).name}" has no bake'
        actions.free(context, carrier(context))
        return f'Freed the bake of "{carrier(context).name}"'


CLASSES = (PETRICHOR_OT_bake, PETRICHOR_OT_free_bake)
