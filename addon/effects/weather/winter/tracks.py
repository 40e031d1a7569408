"""Add Tracks: gives Footprints to the ground that things move over."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ....blender import kinds, records
from ....blender.read import rendered, timeline, units
from ....errors import PetrichorError
from ....text import say, sentences
from ....ui.operators.base import Operator
from .. import exposure, roles
from ..effect import SceneWeather

_FRAMES, _MAX_MOVERS = 9, 200
_REACH = 0.3  # m, that a thing may be above or below the ground which it marks
_LEAST_WIDTH = 1.0  # m


def _grounds(context: bpy.types.Context, left_out: roles.LeftOut) -> set[Object]:
    """Returns the wide, solid meshes that lie just under what moves, in some of the frames."""
    scene, metres, guesser, met = context.scene, units.metres(context.scene), roles.Guesser(), set[Object]()
    shown = sorted(rendered.objects(scene) - left_out.objects, key=lambda obj: obj.name_full)
    shown = [obj for obj in shown if not records.is_ours(obj) and not obj.hide_render]
    moving = [
        obj for obj in shown if (obj.type == "MESH" or obj.instance_collection) and exposure.may_move(obj)
    ]
    wide = [
        obj
        for obj in set(shown) - set(moving)
        if obj.type == "MESH" and sorted(obj.dimensions[:])[1] * metres > _LEAST_WIDTH
        if guesser.role(obj, (slot.material for slot in obj.material_slots)) == "SOLID"
    ]
    boxes = np.reshape([_box(obj) for obj in wide], (-1, 2, 3))
    with timeline.restoring_frame(scene):
        for frame in set(np.linspace(scene.frame_start, scene.frame_end, _FRAMES).astype(int).tolist()):
            scene.frame_set(frame)
            depsgraph, reach = context.evaluated_depsgraph_get(), _REACH / metres
            for obj in moving[:_MAX_MOVERS]:
                low, high = _box(obj.evaluated_get(depsgraph))
                start = np.append((low + high)[:2] / 2, low[2] + reach)
                is_near = ((boxes[:, 0] < start) & (boxes[:, 1] > start - (0, 0, 2 * reach))).all(1)
                drops = {wide[each]: _drop(wide[each], start, depsgraph) for each in np.flatnonzero(is_near)}
                met.update(
                    sorted((each for each in drops if drops[each] < 2 * reach), key=drops.__getitem__)[:1]
                )
    return met


def _box(obj: Object) -> np.ndarray:
    corners = np.array([obj.matrix_world @ Vector(each) for each in obj.bound_box])
    return np.array([corners.min(0), corners.max(0)])


def _drop(ground: Object, start: np.ndarray, depsgraph: bpy.types.Depsgraph) -> float:
    """Returns how far under a place the ground lies."""
    to_own = ground.matrix_world.inverted_safe()
    evaluated, down = ground.evaluated_get(depsgraph), to_own.to_3x3() @ Vector((0, 0, -1))
    is_hit, place, *_ = evaluated.ray_cast(to_own @ Vector(start.tolist()), down, depsgraph=depsgraph)
    return float(start[2] - (ground.matrix_world @ place).z) if is_hit else np.inf


class PETRICHOR_OT_add_tracks(Operator):
    bl_idname = "petrichor.add_tracks"
    bl_label = "Add Tracks"
    bl_description = (
        "Let whatever moves leave tracks in the snow, by giving Footprints to the ground under it"
    )
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        weather = kinds.weather(context.scene)
        is_snowy = weather and SceneWeather(weather.object).is_snow
        return super().obstacle(context) if is_snowy else say("The scene has no snowy weather")

    def run(self, context: bpy.types.Context) -> str:
        grounds = _grounds(context, SceneWeather(kinds.weather(context.scene).object).left_out)
        if not grounds:
            raise PetrichorError("Nothing moves on the ground. Animate something first")
        new = sorted((obj for obj in grounds if not records.get_records(obj)), key=lambda obj: obj.name_full)
        if not new:
            return say("The ground under all that moves has an effect already")
        with context.temp_override(object=new[0], active_object=new[0], selected_objects=new):  # type: ignore[attr-defined]
            try:
                bpy.ops.petrichor.add_footprints(selected=True)  # type: ignore[attr-defined]
            except RuntimeError as error:
                raise PetrichorError("{}", str(error).removeprefix("Error: ").strip()) from error
        names = ", ".join(f'"{obj.name}"' for obj in new if records.get_records(obj))
        return sentences(say("Added {} to {}", say("Footprints"), names), say("Bake to make tracks"))
