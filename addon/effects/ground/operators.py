"""Add Footprints, and its material."""

import bpy

from ...bake import actions
from ...blender import kinds, records
from ...blender.read import units
from ...blender.records import active
from ...blender.write import primitives
from ...props import BoolProperty, EnumProperty, FloatProperty
from ...text import say
from ...ui.operators.adding import AddSimulated
from ...ui.operators.base import Operator
from .effect import Footprints
from .settings import GROUND


class PETRICHOR_OT_add_footprints(AddSimulated):
    bl_idname = "petrichor.add_footprints"
    bl_label = "Add Footprints"
    bl_description = (
        "Lay snow, sand or mud on the selected meshes. After a bake, whatever touches them leaves tracks"
    )

    ground = EnumProperty(**GROUND)
    depth = FloatProperty(
        name="Depth (m)",
        description="The thickness of the layer in metres, whatever the scene's units",
        default=0.1,
        min=1e-4,
        soft_max=1,
        max=1000,
        step=1,
        precision=3,
    )
    replace_material = BoolProperty(
        name="Replace Material",
        description="Use Petrichor's material even if the ground has one of its own",
    )

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        return primitives.rectangle(context, "Ground", 5, 5)

    def effect_on(self, obj: bpy.types.Object) -> Footprints:
        return Footprints(obj)

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        super().configure(context, obj)
        effect = Footprints(obj)
        effect.props.depth = self.depth / units.metres(context.scene)
        effect.props.ground, effect.record.replaces_material = self.ground, self.replace_material

    def advice(self, context: bpy.types.Context, obj: bpy.types.Object) -> str:
        if Footprints(obj).record.slots:
            return say("Bake to make tracks")
        return say("It keeps its material. Bake to make tracks")


class PETRICHOR_OT_use_ground_material(Operator):
    bl_idname = "petrichor.use_ground_material"
    bl_label = "Use Petrichor's Material"
    bl_description = "Shade the ground as snow, sand or mud. Remove brings its own material back"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not active(context) or Footprints.spec.id not in records.get_records(active(context)):
            return say("The active object has no Footprints. Add them first")
        effect = Footprints(active(context))
        has_it = effect.record.replaces_material and kinds.look_of(effect).slots()
        return say("The ground already has it") if has_it else super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        actions.replace_material(context, Footprints(active(context)))
        return say(
            '"{}" now has the material "{}"', active(context).name, active(context).active_material.name
        )


CLASSES = (PETRICHOR_OT_add_footprints, PETRICHOR_OT_use_ground_material)
