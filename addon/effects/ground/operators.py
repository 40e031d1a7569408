"""Add Footprints, and its material."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...bake import actions
from ...blender.read import units
from ...blender.write import materials, primitives
from ...text import say
from ...ui.operators.adding import Add
from ...ui.operators.base import OnEffect, carrier
from . import settings as footprints


class PETRICHOR_OT_add_footprints(Add):
    bl_idname = "petrichor.add_footprints"
    bl_label = "Add Footprints"
    bl_description = (
        "Lay snow, sand or mud on the active mesh. After a bake, whatever touches it leaves tracks"
    )
    effect = "FOOTPRINTS"

    ground: EnumProperty(**footprints.GROUND)
    depth: FloatProperty(
        name="Depth (m)",
        description="The thickness of the layer in metres, whatever the scene's units",
        default=0.1,
        min=1e-4,
        soft_max=1,
        max=1000,
        step=1,
        precision=3,
    )
    replace_material: BoolProperty(
        name="Replace Material",
        description="Use Petrichor's material even if the ground has one of its own",
    )

    def make_object(self, context: Any) -> Any:
        return primitives.rectangle(context, "Ground", 5, 5)

    def configure(self, props: Any, context: Any) -> None:
        props.footprints.depth = self.depth / units.metres(context.scene)
        props.footprints.ground = self.ground

    def dress_options(self) -> dict[str, Any]:
        return {"replace_material": self.replace_material}

    def advice(self, obj: Any) -> str:
        return "Bake to make tracks" if materials.ours(obj) else "It keeps its material. Bake to make tracks"


class PETRICHOR_OT_use_ground_material(OnEffect):
    bl_idname = "petrichor.use_ground_material"
    bl_label = "Use Petrichor's Material"
    bl_description = "Shade the ground as snow, sand or mud. Remove brings its own material back"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        obj = carrier(context)
        if not obj or obj.petrichor.effect != "FOOTPRINTS":
            return "The active object has no Footprints. Add them first"
        return "The ground already has it" if materials.our_slots(obj) else super().obstacle(context)

    def run(self, context: Any) -> str:
        actions.dress(context, context.object, replace_material=True)
        return say('"{}" now has the material "{}"', context.object.name, context.object.active_material.name)


CLASSES = (PETRICHOR_OT_add_footprints, PETRICHOR_OT_use_ground_material)
