"""Add Screen Ripple."""

import bpy

from ...bake import actions
from ...blender import kinds, records
from ...blender.look import LookState
from ...errors import PetrichorError
from ...props import BoolProperty, EnumProperty, IntProperty
from ...text import say, sentences
from ...ui.operators.adding import show_material
from ...ui.operators.base import Operator
from ..waves.settings import CLASSIC
from . import compositor
from .effect import ScreenRipple


class PETRICHOR_OT_add_screen_ripple(Operator):
    bl_idname = "petrichor.add_screen_ripple"
    bl_label = "Add Screen Ripple"
    bl_description = "Ripple the finished picture, by a node group at the end of the scene's compositor"

    resolution = IntProperty(**records.RESOLUTION | {"default": 512})
    bend = EnumProperty(
        name="Bend",
        description="How the ripples move the picture",
        items=[
            ("SLOPE", "By Slope", "As if it lay behind rippling glass", 0),
            ("RADIAL", "Radially", "Along the line from its centre, by the height: the classic look", 1),
        ],
        options={"SKIP_SAVE"},
    )
    classic = BoolProperty(**CLASSIC, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> str:
        scene = context.scene
        if known := kinds.screen_effect(scene):
            raise PetrichorError(
                'The scene already has a screen ripple. Select "{}" to change it', known.object.name
            )
        compositor.check(scene)
        is_classic_bend = self.classic and not self.properties.is_property_set("bend")
        obj = bpy.data.objects.new("Screen Ripple", None)
        obj.empty_display_type, obj.empty_display_size = "CIRCLE", 0.1
        scene.collection.objects.link(obj)
        effect = ScreenRipple(obj)

        def configure() -> None:
            effect.record.resolution, effect.props.classic = self.resolution, self.classic

        try:
            context.view_layer.update()
            actions.add(
                context, effect, configure, LookState(variant="RADIAL" if is_classic_bend else self.bend)
            )
        except BaseException:
            bpy.data.objects.remove(obj)
            raise
        for other in context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
        notes = [
            say('Added a ripple to the compositor, with its settings on "{}"', obj.name),
            show_material(context),
        ]
        if isinstance(view := context.space_data, bpy.types.SpaceView3D):
            if view.shading.use_compositor == "DISABLED":
                view.shading.use_compositor = "CAMERA"
            notes.append(say("It shows in camera view"))
        return sentences(*notes, say("Add a touch, and Bake"))
