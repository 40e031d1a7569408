"""Add Ripples, for water and for membranes."""

import bpy

from ...blender import kinds
from ...blender.effect import Effect
from ...blender.write import primitives
from ...errors import PetrichorError
from ...props import (
    BoolProperty,
    EnumProperty,
)
from ...text import say
from ...ui.operators.adding import AddSimulated
from .settings import CLASSIC, PetrichorRipples


class PETRICHOR_OT_add_ripples(AddSimulated):
    bl_idname = "petrichor.add_ripples"
    bl_label = "Add Ripples"
    bl_description = (
        "Make the selected meshes ripple. After a bake, bodies, particles, touches and rain make waves"
    )

    medium = EnumProperty(
        name="Medium",
        description="What ripples",
        items=[
            ("WATER", "Water", "Trains of rings and feathered wakes, on a flat surface", 0),
            ("MEMBRANE", "Membrane", "Rings of one speed on any mesh, for mirrors, portals and skins", 1),
        ],
    )
    classic = BoolProperty(**CLASSIC, options={"SKIP_SAVE"})
    replace_material = BoolProperty(
        name="Replace Material",
        description="Use Petrichor's material even if the mesh has one of its own. Remove brings that back",
        default=True,
    )

    def effect_on(self, obj: bpy.types.Object) -> Effect[PetrichorRipples]:
        return kinds.KINDS[self.medium].effect(obj)

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        if self.medium == "WATER":
            return primitives.rectangle(context, "Water", 4, 4)
        return primitives.rectangle(context, "Mirror", 1.0, 1.6, upright=True)

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        super().configure(context, obj)
        if self.classic and self.medium == "WATER":
            raise PetrichorError("Classic is a kind of membrane. Choose Membrane, or turn Classic off")
        effect = self.effect_on(obj)
        effect.record.replaces_material = self.replace_material
        if self.medium == "MEMBRANE":
            effect.props.classic = self.classic

    def advice(self, context: bpy.types.Context, obj: bpy.types.Object) -> str:
        return say("Move something through it, or add a touch or rain, and then Bake")
