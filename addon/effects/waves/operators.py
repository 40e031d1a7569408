"""The operators that add ripples."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    IntProperty,
)

from ...bake import actions
from ...blender.write import primitives
from ...errors import PetrichorError
from ...text import say
from ...ui import settings
from ...ui.operators.adding import Add, show_material
from ...ui.operators.base import Operator
from ..membrane import compositor, screen_surface
from . import settings as ripples


class PETRICHOR_OT_add_ripples(Add):
    bl_idname = "petrichor.add_ripples"
    bl_label = "Add Ripples"
    bl_description = (
        "Make the active mesh ripple. After a bake, bodies, particles, touches and rain make waves"
    )

    medium: EnumProperty(
        name="Medium",
        description="What ripples",
        items=[
            ("WATER", "Water", "Trains of rings and feathered wakes, on a flat surface", 0),
            ("MEMBRANE", "Membrane", "Rings of one speed on any mesh, for mirrors, portals and skins", 1),
        ],
    )
    classic: BoolProperty(**ripples.CLASSIC, options={"SKIP_SAVE"})
    replace_material: BoolProperty(
        name="Replace Material",
        description="Use Petrichor's material even if the mesh has one of its own. Remove brings that back",
        default=True,
    )

    @property
    def effect(self) -> str:
        return str(self.medium)

    def make_object(self, context: Any) -> Any:
        if self.medium == "WATER":
            return primitives.rectangle(context, "Water", 4, 4)
        return primitives.rectangle(context, "Mirror", 1.0, 1.6, upright=True)

    def configure(self, props: Any, context: Any) -> None:
        if self.classic and self.medium == "WATER":
            raise PetrichorError("Classic is a kind of membrane. Choose Membrane, or turn Classic off")
        props.ripples.classic = self.classic

    def dress_options(self) -> dict[str, Any]:
        return {"replace_material": self.replace_material}

    def advice(self, obj: Any) -> str:
        return "Move something through it, or add a touch or rain, and then Bake"


class PETRICHOR_OT_add_screen_ripple(Operator):
    bl_idname = "petrichor.add_screen_ripple"
    bl_label = "Add Screen Ripple"
    bl_description = "Ripple the finished picture, by a node group at the end of the scene's compositor"

    resolution: IntProperty(**settings.RESOLUTION | {"default": 512})
    bend: EnumProperty(
        name="Bend",
        description="How the ripples move the picture",
        items=[
            ("SLOPE", "By Slope", "As if it lay behind rippling glass", 0),
            ("RADIAL", "Radially", "Along the line from its centre, by the height: the classic look", 1),
        ],
        options={"SKIP_SAVE"},
    )
    classic: BoolProperty(**ripples.CLASSIC, options={"SKIP_SAVE"})

    def run(self, context: Any) -> str:
        def configure(props: Any) -> None:
            props.resolution, props.screen.classic = self.resolution, self.classic

        scene = context.scene
        if known := screen_surface.holder(scene):
            raise PetrichorError(
                'The scene already has a screen ripple. Select "{}" to change it', known.name
            )
        compositor.check(scene)
        radial = self.bend == "RADIAL" if self.properties.is_property_set("bend") else self.classic
        obj = screen_surface.new_holder(scene, "Screen Ripple")
        try:
            context.view_layer.update()
            actions.add(context, obj, "SCREEN", configure, scene=scene, radial=radial)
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
        view = context.space_data
        if view and view.type == "VIEW_3D":
            if view.shading.use_compositor == "DISABLED":
                view.shading.use_compositor = "CAMERA"
            notes.append("It shows in camera view")
        return ". ".join(filter(None, (*notes, "Add a touch, and Bake")))


CLASSES = (PETRICHOR_OT_add_ripples, PETRICHOR_OT_add_screen_ripple)
