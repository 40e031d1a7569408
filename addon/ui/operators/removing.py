"""Remove, and the small operators that act on what an effect has added."""

import bpy

from ...bake import actions, showing
from ...blender import kinds, records
from ...blender.kinds import AnyEffect
from ...blender.records import active
from ...errors import PetrichorError
from ...props import BoolProperty
from ...text import say, sentences
from .. import layers
from ..progress import quoted_names
from .base import SELECTED, HasEffectArgument, Operator, active_effects, named_of_scene, newest, selection


def _of_active(context: bpy.types.Context) -> list[AnyEffect]:
    return kinds.effects_on(active(context)) or list(active_effects(context))


def _protected() -> list[bpy.types.ID]:
    blocks = (*bpy.data.materials, *bpy.data.node_groups, *bpy.data.images, *bpy.data.textures)
    return [block for block in blocks if block.use_fake_user]


class _OnAnyEffect(Operator, HasEffectArgument):
    bl_options = {"UNDO"}

    selected = BoolProperty(**SELECTED)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if _of_active(context) or any(map(kinds.effects_on, context.selected_objects)):
            return super().obstacle(context)
        return say("The active object has no Petrichor effect. Add one first")

    def effects(self, context: bpy.types.Context) -> list[AnyEffect]:
        """The one that is named, or else the newest, of each object."""
        if named := named_of_scene(context, self.effect):
            return list(named)
        objects = filter(records.is_editable, selection(context) if self.selected else ())
        lists = list(filter(None, map(kinds.effects_on, objects))) or [_of_active(context)]
        if not lists[0]:
            raise PetrichorError("The active object has no Petrichor effect. Add one first")
        if self.effect:
            return kinds.choose([effect for each in lists for effect in each], self.effect)
        return list(map(newest, lists))


class PETRICHOR_OT_remove(_OnAnyEffect):
    bl_idname = "petrichor.remove"
    bl_label = "Remove"
    bl_description = "Take the effect off the selected objects. Baked files stay; Free Bake deletes them"

    def run(self, context: bpy.types.Context) -> str:
        effects = self.effects(context)
        labels = ", ".join(dict.fromkeys(say(effect.spec.label) for effect in effects))
        report = say("Removed {} from {}", labels, quoted_names(effects))
        for effect in effects:
            showing.check(context, effect)
        before = _protected()
        for effect in effects:
            actions.remove(context, effect)
        names = ", ".join(f'"{block.name}"' for block in _protected() if block not in before)
        return sentences(report, say("Kept in the file, with your edits: {}", names) if names else "")


class PETRICHOR_OT_unshare_look(_OnAnyEffect):
    bl_idname = "petrichor.unshare_look"
    bl_label = "Make Look Single"
    bl_description = "Give the active object a look of its own, with the values that it has now"

    def run(self, context: bpy.types.Context) -> str:
        effects = self.effects(context)
        for effect in effects:
            actions.unshare_look(context, effect)
        return say("{} no longer shares a look", quoted_names(effects))


class PETRICHOR_OT_select_layer(Operator):
    bl_idname = "petrichor.select_layer"
    bl_label = "Select Layer"
    bl_description = "Select the child object that shows the displacement, to reach its modifiers"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        shown = active(context) and records.get_layer(active(context))
        return (
            super().obstacle(context)
            if shown and shown.visible_get()
            else say("The active object has no layer in view")
        )

    def run(self, context: bpy.types.Context) -> str:
        obj = active(context)
        shown = context.view_layer.objects.active = records.get_layer(obj)
        obj.select_set(False)
        shown.select_set(True)
        layers.inspected.add(shown.session_uid)
        return say('Selected "{}"', shown.name)


CLASSES = (PETRICHOR_OT_remove, PETRICHOR_OT_unshare_look, PETRICHOR_OT_select_layer)
