"""Add Camera Rain."""

import bpy

from ....blender import records
from ....blender.look import LookState
from ....props import IntProperty
from ....text import say, sentences
from ....ui.operators.adding import add_to_picture
from ....ui.operators.base import Operator
from .effect import CameraRain


class PETRICHOR_OT_add_camera_rain(Operator):
    bl_idname = "petrichor.add_camera_rain"
    bl_label = "Add Camera Rain"
    bl_description = "Put drops on the camera's lens, by a node group at the end of the scene's compositor"

    resolution = IntProperty(**records.RESOLUTION | {"default": CameraRain.spec.resolution})

    def run(self, context: bpy.types.Context) -> str:
        shown = add_to_picture(context, CameraRain, self.resolution, LookState())
        return sentences(say("Added {}", say(CameraRain.spec.label)), shown)
