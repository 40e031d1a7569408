"""Add Screen Ripple."""

import bpy

from ...blender import records
from ...blender.look import LookState
from ...props import BoolProperty, EnumProperty, IntProperty
from ...text import say, sentences
from ...ui.operators.adding import add_to_picture
from ...ui.operators.base import Operator
from ..waves.settings import CLASSIC
from .effect import ScreenRipple


class PETRICHOR_OT_add_screen_ripple(Operator):
    bl_idname = "petrichor.add_screen_ripple"
    bl_label = "Add Screen Ripple"
    bl_description = "Ripple the finished picture, by a node group at the end of the scene's compositor"

    resolution = IntProperty(**records.RESOLUTION | {"default": ScreenRipple.spec.resolution})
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
        is_classic_bend = self.classic and not self.properties.is_property_set("bend")
        state = LookState(variant="RADIAL" if is_classic_bend else self.bend)
        shown = add_to_picture(context, ScreenRipple, self.resolution, state, classic=self.classic)
        added = say('Added a ripple to the compositor, with its settings on "{}"', context.object.name)
        return sentences(added, shown, say("Add a touch, and Bake"))
