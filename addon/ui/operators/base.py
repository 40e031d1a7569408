"""What every operator shares."""

from typing import Literal

import bpy

from ...blender import kinds, records
from ...blender.kinds import Simulated
from ...blender.records import active
from ...errors import PetrichorError
from ...gpu import recycling
from ...props import BoolProperty, HasProperties, Options, StringProperty
from ...text import say
from .. import catching_up, live, notices, refresh, status_cache
from ..progress import Task

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

SELECTED: Options = {
    "name": "Selected",
    "description": "Work on every selected mesh, and not only the active one",
    "options": {"SKIP_SAVE", "HIDDEN"},
}

running: list[Task] = []  # the bake or the export that is under way in a window, if any


def active_effects(context: bpy.types.Context) -> list[Simulated]:
    """The active object's effects that have maps; or if it has none, the scene's own."""
    return kinds.simulated_on(active(context)) or kinds.scene_effects(context.scene)


def named_of_scene(context: bpy.types.Context, name: str) -> list[Simulated]:
    """An effect that covers the scene can be named whatever is selected."""
    return [effect for effect in kinds.scene_effects(context.scene) if effect.spec.id == name]


def newest(effects: list[kinds.Chosen]) -> kinds.Chosen:
    """Of one object's effects, the one that `object.petrichor.effect` names, or else the highest."""
    name = records.object_props(effects[0].object).effect
    return next((effect for effect in effects if effect.spec.id == name), effects[-1])


class Operator(HasProperties, bpy.types.Operator):
    """One undo step. A PetrichorError from `run` becomes the report, with no traceback."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        """Why the operator cannot run now, or nothing."""
        if running:
            return say("A bake or an export is under way. Wait for it, or press Esc")
        return "" if context.mode == "OBJECT" else say("Switch to Object Mode first")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obstacle = cls.obstacle(context)
        if obstacle:
            cls.poll_message_set(obstacle)
        return not obstacle

    def run(self, context: bpy.types.Context) -> str:
        """Does the work, and returns the report."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Result:
        live.end()
        status_cache.forget()
        notices.after_add.clear()
        try:
            with refresh.held():
                catching_up.tidy()
                context.view_layer.update()
                self.report({"INFO"}, self.run(context))
        except PetrichorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            recycling.release()
            catching_up.forget()
        live.faults.clear()
        return {"FINISHED"}


class OnEffects(Operator):
    """Acts on effects that have maps."""

    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if active_effects(context) or cls.can_use_selection(context):
            return super().obstacle(context)
        if kinds.effects_on(active(context)):
            return say("A lens needs no bake")
        return say("The active object has no Petrichor effect. Add one first")

    @classmethod
    def can_use_selection(cls, context: bpy.types.Context) -> bool:
        return False


class HasEffectArgument(HasProperties):
    effect = StringProperty(
        name="Effect",
        description="One effect of several, by its id, such as RAIN",
        options={"SKIP_SAVE", "HIDDEN"},
    )


class OnSelection(OnEffects, HasEffectArgument):
    """Acts on every effect of the active object, unless its arguments choose others."""

    selected = BoolProperty(**SELECTED)

    @classmethod
    def can_use_selection(cls, context: bpy.types.Context) -> bool:
        return bool(kinds.simulated_on(*context.selected_objects))

    def effects(self, context: bpy.types.Context) -> list[Simulated]:
        if named := named_of_scene(context, self.effect):
            return list(named)
        found = kinds.editable(selection(context)) if self.selected else []
        found = found or active_effects(context)
        if not found:
            raise PetrichorError("The active object has no Petrichor effect. Add one first")
        return kinds.choose(found, self.effect) if self.effect else found


def selection(context: bpy.types.Context) -> list[bpy.types.Object]:
    """With the active object, whose settings the panel shows, first."""
    chosen = sorted(set(map(records.subject, context.selected_objects)), key=lambda obj: obj.name)
    return sorted(chosen, key=lambda obj: obj != active(context))
