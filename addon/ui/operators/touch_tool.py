"""The Touch tool: a click or a drag in the viewport marks the surface under it, and is recorded."""

import time
from typing import cast

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...blender import kinds, records
from ...blender.read import units
from ...errors import PetrichorError
from ...surface.simulation import Touch
from ...text import say, sentences
from .. import live, refresh, status_cache
from ..scene_settings import scene_props
from .base import Operator, Result

Spot = tuple[Vector, float]  # a stored touch's location and size


class _OnMesh:
    def __init__(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        self.object = obj
        self._tree = BVHTree.FromObject(records.get_layer(obj) or obj, context.evaluated_depsgraph_get())  # type: ignore[arg-type]

    def spot(self, context: bpy.types.Context, pixel: Vector) -> Spot | None:
        view, matrix = (context.region, context.region_data), self.object.matrix_world
        inverse = matrix.inverted_safe()
        origin = view3d_utils.region_2d_to_origin_3d(
            *view, pixel[:], clamp=cast(bpy.types.SpaceView3D, context.space_data).clip_end
        )
        way = view3d_utils.region_2d_to_vector_3d(*view, pixel[:])
        place = self._tree.ray_cast(inverse @ origin, (inverse.to_3x3() @ way).normalized())[0]
        if place is None:
            return None
        self.distance = (matrix @ place - origin).length
        aside = pixel + Vector((scene_props(context.scene).touch_size, 0))
        return place, (
            view3d_utils.region_2d_to_location_3d(*view, aside[:], matrix @ place) - matrix @ place
        ).length


class _OnScreen:
    def __init__(self, obj: bpy.types.Object) -> None:
        self.object = obj

    def spot(self, context: bpy.types.Context, pixel: Vector) -> Spot | None:
        scene, view = context.scene, (context.region, context.region_data)
        corners = [
            scene.camera.matrix_world.normalized() @ c
            for c in cast(bpy.types.Camera, scene.camera.data).view_frame(scene=scene)
        ]
        pixels = np.array([view3d_utils.location_3d_to_region_2d(*view, corner) for corner in corners])
        across, up = (np.array(pixel) - pixels.min(0)) / np.ptp(pixels, axis=0)
        size = scene_props(scene).touch_size / np.ptp(pixels, axis=0).max()
        return (Vector((across, up, 0)), size) if 0 <= across <= 1 and 0 <= up <= 1 else None


def _target(context: bpy.types.Context, pixel: Vector) -> _OnMesh | _OnScreen | None:
    """The nearest surface with an effect. In camera view, the screen ripple if it is active or alone."""
    screen = kinds.screen_effect(context.scene)
    holder = screen.object if screen else None
    in_camera = holder and context.scene.camera and context.region_data.view_perspective == "CAMERA"
    on_screen = _OnScreen(holder) if in_camera else None
    if on_screen and context.object == holder:
        return on_screen
    meshes = [obj for obj in context.visible_objects if obj.type == "MESH" and kinds.simulated_on(obj)]
    hit = [target for target in (_OnMesh(context, obj) for obj in meshes) if target.spot(context, pixel)]
    return min(hit, key=lambda target: target.distance) if hit else on_screen


class PETRICHOR_OT_touch(Operator):
    bl_idname = "petrichor.touch"
    bl_label = "Touch"
    bl_description = "Click or drag on a surface to start ripples, write in fog or draw in snow"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        target = _target(context, Vector((event.mouse_region_x, event.mouse_region_y)))
        if not target:
            return self._refuse(say("Nothing under the pointer has an effect. Add one in the Petrichor tab"))
        obj, self._target = target.object, target
        if not obj.is_editable:
            return self._refuse(say("The object is linked from another file"))
        self._effects = kinds.simulated_on(obj)
        if (
            all(effect.record.baked for effect in self._effects)
            and not scene_props(context.scene).record_touches
        ):
            return self._refuse(say("This shows a bake. Free it to try touches, or turn on Record"))
        try:
            for effect in filter(live.can_preview, self._effects):
                live.start(context, effect)
        except PetrichorError as error:
            return self._refuse(str(error))
        self._first, self._began, self._stroke = (
            context.scene.frame_current,
            time.monotonic(),
            -time.monotonic_ns(),
        )
        self._path: list[tuple[int, Spot, float]] = []
        self._press(context, event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _refuse(self, reason: str) -> Result:
        self.report({"WARNING"}, reason)
        return {"CANCELLED"}

    def _press(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        scene, target = context.scene, self._target
        spot = target.spot(context, Vector((event.mouse_region_x, event.mouse_region_y)))
        if not spot:
            return
        pressure = event.pressure if event.is_tablet else 1.0
        if context.screen.is_animation_playing:
            since = scene.frame_current - self._first
        else:
            since = int((time.monotonic() - self._began) / units.frame_seconds(scene))
        # If playback comes round in mid-stroke, the rest is put on the last frame.
        self._path.append((max(since, self._path[-1][0] if self._path else 0), spot, pressure))
        strength = scene_props(scene).touch_strength * pressure
        for key in [effect.key for effect in self._effects if effect.key in live.previews]:
            surface = live.previews[key].surface
            live.touch(
                key, Touch(surface.locate(spot[0][:]), spot[1] * surface.metres, strength, self._stroke)
            )

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        try:
            if event.type == "MOUSEMOVE":
                self._press(context, event)
            elif event.type == "ESC" or (event.type == "LEFTMOUSE" and event.value == "RELEASE"):
                for effect in self._effects:
                    live.touch(effect.key, None)
                is_kept = event.type != "ESC" and self._path and scene_props(context.scene).record_touches
                return self._keep(context) if is_kept else {"CANCELLED"}
        except ReferenceError:
            return {"CANCELLED"}
        return {"PASS_THROUGH" if event.type.startswith("TIMER") else "RUNNING_MODAL"}

    def _keep(self, context: bpy.types.Context) -> Result:
        obj, (_, (start, size), _) = self._target.object, self._path[0]
        owner = self._effects[0].touch_list
        with refresh.held():
            touch, owner.active_touch = owner.touches.add(), len(owner.touches) - 1
            touch.frame, touch.duration = self._first, self._path[-1][0] + 1
            touch.location, touch.size = start[: len(touch.location)], size
            touch.strength = scene_props(context.scene).touch_strength
        for since, (place, _), pressure in self._path:
            point = touch.path.add()
            point.frame, point.offset, point.pressure = since, (place - start)[:], pressure
        status_cache.forget()
        notes = [
            say('Recorded a touch on "{}" at frame {}', obj.name, touch.frame),
            say("Bake again to see it") * any(effect.record.baked for effect in self._effects),
        ]
        self.report({"INFO"}, sentences(*notes))
        return {"FINISHED"}


class Tool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = "petrichor.touch_tool"
    bl_label = "Touch"
    bl_description = PETRICHOR_OT_touch.bl_description
    bl_icon = "brush.paint_texture.smear"
    bl_cursor = "PAINT_CROSS"
    bl_keymap = (("petrichor.touch", {"type": "LEFTMOUSE", "value": "PRESS"}, None),)

    def draw_settings(  # type: ignore[misc]
        context: bpy.types.Context, layout: bpy.types.UILayout, tool: bpy.types.WorkSpaceTool
    ) -> None:
        for name in ("touch_size", "touch_strength", "record_touches"):
            layout.prop(scene_props(context.scene), name)


CLASSES = (PETRICHOR_OT_touch,)
