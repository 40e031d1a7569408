"""What every operator shares."""

from typing import Any

import bpy

from ...blender import records
from ...effects.membrane import screen_surface
from ...errors import PetrichorError
from .. import language, live, refresh, status_cache

running: list[Any] = []  # the bake that is under way in a window, if any


def carrier(context: Any) -> Any:
    """The active object if it has an effect; otherwise the scene's screen ripple, or None."""
    return (
        context.object
        if context.object and records.has_effect(context.object)
        else screen_surface.holder(context.scene)
    )


def only_lens(context: Any) -> bool:
    """Whether the active object is a lens with no rain on it."""
    return (
        bool(context.object) and records.has_lens(context.object) and not records.has_effect(context.object)
    )


class Operator(bpy.types.Operator):
    """One undo step. A PetrichorError from `run` becomes the report, with no traceback."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        """Why the operator cannot run now, or nothing."""
        if running:
            return "A bake is under way. Wait for it, or press Esc"
        return "" if context.mode == "OBJECT" else "Switch to Object Mode first"

    @classmethod
    def poll(cls, context: Any) -> bool:
        obstacle = cls.obstacle(context)
        if obstacle:
            cls.poll_message_set(language.say(obstacle))
        return not obstacle

    def run(self, context: Any) -> str:
        """Does the work, and returns the report."""
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        live.end()
        status_cache.forget()
        try:
            with refresh.held():
                self.report({"INFO"}, language.say(self.run(context)))
        except PetrichorError as error:
            self.report({"ERROR"}, language.say(str(error)))
            return {"CANCELLED"}
        live.faults.clear()
        return {"FINISHED"}


class OnEffect(Operator):
    """Acts on the active object's effect."""

    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if not carrier(context) and only_lens(context):
            return "A lens needs no bake"
        if not carrier(context):
            return "The active object has no Petrichor effect. Add one first"
        return super().obstacle(context)
