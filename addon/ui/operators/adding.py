"""What the operators that add an effect to meshes share."""

import itertools
import math

import bpy
import numpy as np
from mathutils import Euler

from ...bake import actions
from ...blender import kinds, records
from ...blender.kinds import AnyEffect
from ...blender.look import LookState
from ...blender.records import active
from ...blender.write import compositor
from ...errors import PetrichorError
from ...props import BoolProperty, IntProperty
from ...text import say, sentences
from .. import catching_up, notices
from ..progress import quoted_names
from .base import SELECTED, Operator, Result, selection

_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_MAX_FAULTS = 3  # that a report spells out


class Add(Operator):
    """Works on the active mesh or the selected ones, or on a new mesh when nothing is selected."""

    selected = BoolProperty(**SELECTED)
    new_object = BoolProperty(
        name="New Object",
        description="Put the effect on a new mesh at the 3D cursor",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def effect_on(self, obj: bpy.types.Object) -> AnyEffect:
        raise NotImplementedError

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        raise NotImplementedError

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        """Copies the operator's arguments to the effect's settings."""

    def look_state(self, context: bpy.types.Context, obj: bpy.types.Object) -> LookState:
        return LookState()

    def advice(self, context: bpy.types.Context, obj: bpy.types.Object) -> str:
        return ""

    def summary(self, added: list[AnyEffect], notes: list[str]) -> str:
        return sentences(say("Added {} to {}", say(added[0].spec.label), quoted_names(added)), *notes)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        # A click on empty space leaves an object active. Only a script means that one.
        self.new_object = not context.selected_objects
        return self.execute(context)

    def run(self, context: bpy.types.Context) -> str:
        obj, chosen = active(context), selection(context) if self.selected and not self.new_object else []
        if chosen:
            surfaces = [obj for obj in chosen if obj.type in _WITH_FACES or obj.instance_type == "COLLECTION"]
            return self._add_to(context, surfaces or chosen[:1])
        if obj and not self.new_object and (obj.type == "MESH" or context.selected_objects):
            return self._add_to(context, [obj])
        obj = self.make_object(context)
        try:
            report = self._add_to(context, [obj])
        except BaseException:
            bpy.data.batch_remove([obj, obj.data])
            raise
        context.view_layer.objects.active = obj
        obj.select_set(True)
        _look_at(context, obj)
        return report

    def _add_to(self, context: bpy.types.Context, objects: list[bpy.types.Object]) -> str:
        """An object that is refused does not hold up the others."""
        added, notes, faults = [], [], []
        for effect in map(self.effect_on, objects):
            try:
                notes.append(self._add(context, effect))
                added.append(effect)
            except PetrichorError as error:
                faults.append(error)
        if not added:
            raise faults[0]
        notes += [self.advice(context, effect.object) for effect in added[:1]]
        if actions.share_look(added):
            notes.append(say("They share one look"))
        if not added[0].spec.displaces:  # Solid shading shows displacement, but no material.
            notes.append(show_material(context))
        if added[0].object != active(context) and added[0].object.select_get():
            context.view_layer.objects.active = added[0].object  # So that the panel shows the effect.
        report = self.summary(added, notes)
        if faults:
            left_out = say("Objects left out: {}", len(faults))
            self.report({"WARNING"}, sentences(left_out, *map(str, faults[:_MAX_FAULTS])))
            report = sentences(report, left_out, str(faults[0]))
        notices.after_add.update({effect.key: sentences(*notes, *map(str, faults[:1])) for effect in added})
        catching_up.catch_up(context.scene)
        return report

    def _add(self, context: bpy.types.Context, effect: AnyEffect) -> str:
        def configure() -> None:
            self.configure(context, effect.object)
            if self.selected and hasattr(effect.props, "seed") and not kinds.shares_settings(effect):
                effect.props.seed = _unused_seed(context.scene, effect)

        return actions.add(context, effect, configure, self.look_state(context, effect.object))


class AddSimulated(Add):
    resolution = IntProperty(**records.RESOLUTION)

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        self.effect_on(obj).record.resolution = self.resolution


def add_to_picture(
    context: bpy.types.Context, kind: type[AnyEffect], resolution: int, state: LookState, **settings: object
) -> str:
    """On a new empty, which becomes the active object. Says what it changed in the viewport."""
    scene, spec = context.scene, kind.spec
    for known in [each for each in kinds.scene_effects(scene) if each.spec.id == spec.id]:
        raise PetrichorError(
            'The scene already has {}. Select "{}" to change it', say(spec.label), known.object.name
        )
    compositor.check(scene)
    obj = bpy.data.objects.new(spec.label, None)
    obj.empty_display_type, obj.empty_display_size = "CIRCLE", 0.1
    scene.collection.objects.link(obj)
    effect = kind(obj)

    def configure() -> None:
        effect.record.resolution = resolution
        for name, value in settings.items():
            setattr(effect.props, name, value)

    try:
        context.view_layer.update()
        actions.add(context, effect, configure, state)
    except BaseException:
        bpy.data.objects.remove(obj)
        raise
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
    if not isinstance(view := context.space_data, bpy.types.SpaceView3D):
        return ""
    if view.shading.use_compositor == "DISABLED":
        view.shading.use_compositor = "CAMERA"
    return sentences(show_material(context), say("It shows in camera view"))


def _unused_seed(scene: bpy.types.Scene, effect: AnyEffect) -> int:
    others = (each for each in kinds.simulated_on(*scene.objects) if each.object != effect.object)
    used = {each.props.seed for each in others if each.spec.settings_name == effect.spec.settings_name}
    return next(seed for seed in itertools.count() if seed not in used)


def show_material(context: bpy.types.Context) -> str:
    """Solid shading shows no material."""
    view = context.space_data
    if not isinstance(view, bpy.types.SpaceView3D) or view.shading.type not in {"SOLID", "WIREFRAME"}:
        return ""
    view.shading.type = "MATERIAL"
    # Against plain grey, glass has nothing to show.
    view.shading.studiolight_background_alpha = 1
    return say("Switched the viewport to Material Preview, with its world showing")


def _look_at(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    """Brings the view near a new object that would be a speck in it, and faces one that stands upright."""
    view, size = getattr(context.space_data, "region_3d", None), obj.dimensions.length
    if view and view.view_perspective != "CAMERA" and view.view_distance > 8 * size:
        view.view_location, view.view_distance = obj.location, 0.7 * size
        extent = np.abs(np.array(obj.matrix_world.to_3x3().normalized())) @ np.array(obj.dimensions)
        if extent.argmin() == 1:
            view.view_rotation = Euler((math.pi / 2, 0, 0)).to_quaternion()
