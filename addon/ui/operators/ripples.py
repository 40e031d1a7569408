"""The operators that add ripples, and their touches."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from mathutils import Vector

from ...bake import actions
from ...errors import PetrichorError
from ...scene import compositor, primitives, record, screen
from .. import settings
from ..settings import ripples
from .adding import Add
from .base import OnEffect, Operator, carrier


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

    def configure(self, given: Any, context: Any) -> None:
        if self.classic and self.medium == "WATER":
            raise PetrichorError("Classic is a kind of membrane. Choose Membrane, or turn Classic off")
        given.ripples.classic = self.classic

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
        def configure(given: Any) -> None:
            given.resolution, given.screen.classic = self.resolution, self.classic

        scene = context.scene
        if known := screen.holder(scene):
            raise PetrichorError(f'The scene already has a screen ripple. Select "{known.name}" to change it')
        compositor.check(scene)
        radial = self.bend == "RADIAL" if self.properties.is_property_set("bend") else self.classic
        obj = screen.new_holder(scene, "Screen Ripple")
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
        return f'Added a ripple to the compositor, with its settings on "{obj.name}". Add a touch, and Bake'


class _OnTouches(OnEffect):
    @classmethod
    def obstacle(cls, context: Any) -> str:
        obj = carrier(context)
        if not obj or obj.petrichor.effect not in ripples.EFFECTS:
            return "The active object has no ripples. Add them first"
        return super().obstacle(context) if obj.is_editable else "The object is linked from another file"


class PETRICHOR_OT_add_touch(_OnTouches):
    bl_idname = "petrichor.add_touch"
    bl_label = "Add Touch"
    bl_description = "Start ripples on this frame: at the 3D cursor, or in the middle of the picture"

    frame: IntProperty(name="Frame", description="When it lands, if not now", options={"SKIP_SAVE"})
    duration: IntProperty(
        name="Duration", description="Frames it stays down", default=1, min=1, options={"SKIP_SAVE"}
    )
    location: FloatVectorProperty(
        name="Location",
        description="In the world; or for a screen ripple, from 0 to 1 across and up the picture",
        options={"SKIP_SAVE"},
    )
    object: StringProperty(name="Object", description="An object to touch at, by name", options={"SKIP_SAVE"})
    size: FloatProperty(
        name="Size",
        description="The width of the dent, or 0 to suit the surface",
        min=0,
        options={"SKIP_SAVE"},
    )
    strength: FloatProperty(
        name="Strength", description="How deep it presses", default=1, options={"SKIP_SAVE"}
    )

    def run(self, context: Any) -> str:
        obj, scene, is_set = carrier(context), context.scene, self.properties.is_property_set
        if self.object and self.object not in scene.objects:
            raise PetrichorError(f'The scene has no object named "{self.object}". Check the name')
        given = ripples.of(obj)
        touch, given.active_touch = given.touches.add(), len(given.touches) - 1
        touch.frame = self.frame if is_set("frame") else scene.frame_current
        touch.duration, touch.strength, touch.object = (
            self.duration,
            self.strength,
            scene.objects.get(self.object),
        )
        if obj.petrichor.effect == "SCREEN":
            touch.location = self.location[:2] if is_set("location") else touch.location
            touch.size = self.size or touch.size
        else:
            place = self.location if is_set("location") else scene.cursor.location
            touch.location = obj.matrix_world.inverted_safe() @ Vector(place)
            touch.size = self.size or max(obj.dimensions) / 20
        record.of(obj).stale = record.of(obj).baked
        return f"Added a touch on frame {touch.frame}. Bake to see its ripples"


class PETRICHOR_OT_remove_touch(_OnTouches):
    bl_idname = "petrichor.remove_touch"
    bl_label = "Remove Touch"
    bl_description = "Delete the touch that is chosen in the list"

    def run(self, context: Any) -> str:
        obj = carrier(context)
        given = ripples.of(obj)
        if not 0 <= given.active_touch < len(given.touches):
            raise PetrichorError("No touch is chosen. Click one in the list")
        given.touches.remove(given.active_touch)
        given.active_touch = max(given.active_touch - 1, 0)
        record.of(obj).stale = record.of(obj).baked
        return "Removed the touch"


CLASSES = (
    PETRICHOR_OT_add_ripples,
    PETRICHOR_OT_add_screen_ripple,
    PETRICHOR_OT_add_touch,
    PETRICHOR_OT_remove_touch,
)
