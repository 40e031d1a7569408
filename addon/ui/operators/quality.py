"""Draft and Final, which stand for a resolution."""

import bpy

from ...blender.kinds import Simulated
from ...errors import PetrichorError
from ...props import EnumProperty
from .base import OnSelection, Result

QUALITIES = [
    ("DRAFT", "Draft", "Half the detail. It bakes sooner, and takes about a quarter of the disk", 0),
    ("FINAL", "Final", "Full detail", 1),
]


def resolution_of(effect: Simulated, quality: str) -> int:
    return effect.spec.resolution // (2 if quality == "DRAFT" else 1)


class PETRICHOR_OT_set_quality(OnSelection):
    bl_idname = "petrichor.set_quality"
    bl_label = "Set Quality"
    bl_description = "Choose how fine the next bake is. Map has the exact resolution"

    quality = EnumProperty(
        name="Quality", description="How fine the maps are", items=QUALITIES, default="FINAL"
    )

    def execute(self, context: bpy.types.Context) -> Result:
        """A change of setting must not be held back, or no new still would come."""
        try:
            effects = self.effects(context)
        except PetrichorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for effect in effects:
            effect.resolution_holder.resolution = resolution_of(effect, self.quality)
        return {"FINISHED"}


CLASSES = (PETRICHOR_OT_set_quality,)
