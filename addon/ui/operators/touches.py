"""The operators that add a touch to an effect's list, and delete one."""

import bpy
from mathutils import Vector

from ...errors import PetrichorError
from ...props import FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from ...text import say
from .base import OnEffects, active_effects


class _OnTouches(OnEffects):
    """The effects of one mesh share its touches."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if any(not effect.object.is_editable for effect in active_effects(context)):
            return say("The object is linked from another file")
        if not all(effect.spec.takes_touches for effect in active_effects(context)[:1]):
            return say("The active object has no Petrichor effect. Add one first")
        return super().obstacle(context)


class PETRICHOR_OT_add_touch(_OnTouches):
    bl_idname = "petrichor.add_touch"
    bl_label = "Add Touch"
    bl_description = "Touch the surface on this frame: at the 3D cursor, or in the middle of the picture"

    frame = IntProperty(name="Frame", description="When it lands, if not now", options={"SKIP_SAVE"})
    duration = IntProperty(
        name="Duration", description="Frames it stays down", default=1, min=1, options={"SKIP_SAVE"}
    )
    location = FloatVectorProperty(
        name="Location",
        description="In the world; or for a screen ripple, from 0 to 1 across and up the picture",
        options={"SKIP_SAVE"},
    )
    object = StringProperty(
        name="Object", description="An object to touch at, by name", options={"SKIP_SAVE"}
    )
    size = FloatProperty(
        name="Size",
        description="The width of the dent, or 0 to suit the surface",
        min=0,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )
    strength = FloatProperty(
        name="Strength", description="How deep it presses", default=1, options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> str:
        effect, scene, is_set = active_effects(context)[0], context.scene, self.properties.is_property_set
        if self.object and self.object not in scene.objects:
            raise PetrichorError('The scene has no object named "{}". Check the name', self.object)
        obj, props = effect.object, effect.touch_list
        touch, props.active_touch = props.touches.add(), len(props.touches) - 1
        touch.frame = self.frame if is_set("frame") else scene.frame_current
        touch.duration, touch.strength, touch.object = (
            self.duration,
            self.strength,
            scene.objects.get(self.object),
        )
        if not effect.spec.on_mesh:
            touch.location = self.location[:2] if is_set("location") else touch.location
            touch.size = self.size or touch.size
        else:
            place = self.location[:] if is_set("location") else scene.cursor.location[:]
            touch.location = (obj.matrix_world.inverted_safe() @ Vector(place))[:]
            touch.size = self.size or max(obj.dimensions[:]) / 20
        return say("Added a touch on frame {}. Play or bake to see it", touch.frame)


class PETRICHOR_OT_remove_touch(_OnTouches):
    bl_idname = "petrichor.remove_touch"
    bl_label = "Remove Touch"
    bl_description = "Delete the touch that is chosen in the list"

    def run(self, context: bpy.types.Context) -> str:
        props = active_effects(context)[0].touch_list
        if not 0 <= props.active_touch < len(props.touches):
            raise PetrichorError("No touch is chosen. Click one in the list")
        props.touches.remove(props.active_touch)
        props.active_touch = max(props.active_touch - 1, 0)
        return say("Removed the touch")


CLASSES = (PETRICHOR_OT_add_touch, PETRICHOR_OT_remove_touch)
