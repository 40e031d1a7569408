"""The operators that add and remove effects."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, IntProperty
from mathutils import Euler

from ...bake import actions, effects
from ...effects.lens import actions as lenses
from ...text import say
from .. import settings
from .base import OnEffect, Operator, carrier, only_lens


class OnMesh(Operator):
    """Works on the active mesh, or on a new one when nothing is selected."""

    new_object: BoolProperty(
        name="New Object",
        description="Put the effect on a new mesh at the 3D cursor",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def make_object(self, context: Any) -> Any:
        raise NotImplementedError

    def apply(self, context: Any, obj: Any) -> list[str]:
        """Does the work, and returns the report's sentences."""
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[str]:
        # A click on empty space leaves an object active. Only a script means that one.
        self.new_object = not context.selected_objects
        return self.execute(context)

    def run(self, context: Any) -> str:
        active = context.object
        is_new = self.new_object or not active or (active.type != "MESH" and not context.selected_objects)
        obj = self.make_object(context) if is_new else active
        try:
            notes = self.apply(context, obj)
        except BaseException:
            if is_new:
                bpy.data.batch_remove([obj, obj.data])
            raise
        if is_new:
            context.view_layer.objects.active = obj
            obj.select_set(True)
            _look_at(context, obj)
        return ". ".join(filter(None, notes))


class Add(OnMesh):
    """Adds an effect."""

    effect: str

    resolution: IntProperty(**settings.RESOLUTION)

    def configure(self, props: Any, context: Any) -> None:
        """Copies the operator's arguments to `object.petrichor`."""

    def dress_options(self) -> dict[str, Any]:
        return {}

    def advice(self, obj: Any) -> str:
        return ""

    def apply(self, context: Any, obj: Any) -> list[str]:
        def configure(props: Any) -> None:
            props.resolution = self.resolution
            self.configure(props, context)

        changes = actions.add(context, obj, self.effect, configure, **self.dress_options())
        # Solid shading shows displacement, but no material.
        shown = "" if effects.of(obj).displaced else show_material(context)
        return [say('Added {} to "{}"', effects.of(obj).label, obj.name), changes, self.advice(obj), shown]


def show_material(context: Any) -> str:
    """Solid shading shows no material."""
    view = context.space_data
    if not view or view.type != "VIEW_3D" or view.shading.type not in {"SOLID", "WIREFRAME"}:
        return ""
    view.shading.type = "MATERIAL"
    # Against plain grey, glass has nothing to show.
    view.shading.studiolight_background_alpha = 1
    return "Switched the viewport to Material Preview, with its world showing"


def _look_at(context: Any, obj: Any) -> None:
    """Brings the view near a new object that would be a speck in it, and faces one that stands upright."""
    view, size = getattr(context.space_data, "region_3d", None), obj.dimensions.length
    if view and view.view_perspective != "CAMERA" and view.view_distance > 8 * size:
        view.view_location, view.view_distance = obj.location, 0.7 * size
        extent = np.abs(np.array(obj.matrix_world.to_3x3().normalized())) @ np.array(obj.dimensions)
        if extent.argmin() == 1:
            view.view_rotation = Euler((math.pi / 2, 0, 0)).to_quaternion()


class PETRICHOR_OT_remove(OnEffect):
    bl_idname = "petrichor.remove"
    bl_label = "Remove"
    bl_description = (
        "Put the object back as it was before the effect. Baked files stay; Free Bake deletes them"
    )

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return Operator.obstacle(context) if only_lens(context) else super().obstacle(context)

    def run(self, context: Any) -> str:
        if only_lens(context):
            lenses.remove(context, context.object)
            return say('Removed the lens from "{}"', context.object.name)
        obj = carrier(context)
        label, name = effects.of(obj).label, obj.name
        actions.remove(context, obj)
        return say('Removed {} from "{}"', label, name)


CLASSES = (PETRICHOR_OT_remove,)
