"""Add Tracks: gives Footprints to the ground that things move over."""

import functools

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ....arrays import Array
from ....blender import kinds, records
from ....blender.read import timeline, units
from ....blender.read.scene import SceneReader
from ....errors import PetrichorError
from ....text import say, sentences
from ....ui.operators.base import Operator
from .. import exposure, statics
from ..effect import SceneWeather

_FRAMES, _MAX_MOVERS = 7, 200
_REACH = 0.3  # m, that a thing may be above or below the ground which it marks
_LEAST_WIDTH = 1.0  # m


def _grounds(context: bpy.types.Context, weather: SceneWeather) -> set[Object]:
    """Returns the wide, solid meshes that lie just under what moves, in some of the frames."""
    scene, metres, met = context.scene, units.metres(context.scene), set[Object]()
    under, over, may_move = (
        _REACH / metres,
        _REACH / metres + weather.props.snow_depth,
        functools.cache(exposure.may_move),
    )
    with timeline.restoring_frame(scene):
        for frame in set(np.linspace(scene.frame_start, scene.frame_end, _FRAMES).astype(int).tolist()):
            scene.frame_set(frame)
            reader = SceneReader(scene, context.evaluated_depsgraph_get())
            every, is_solid = reader.bodies, statics.roles_of(reader, metres, weather.left_out) == "SOLID"
            moves, is_whole = (
                np.reshape([(may_move(each.owner), each.kind == "SELF") for each in every.items], (-1, 2)).T
                > 0
            )
            is_wide = (
                is_solid
                & is_whole
                & ~moves
                & ((every.high - every.low)[:, :2].min(1) * metres > _LEAST_WIDTH)
            )
            for index in np.flatnonzero(moves & is_solid)[:_MAX_MOVERS]:
                start = np.append((every.low + every.high)[index, :2] / 2, every.low[index, 2] + under)
                is_near = ((every.low < start) & (every.high > start - (0, 0, under + over))).all(1)
                near = (every.items[each].owner for each in np.flatnonzero(is_near & is_wide))
                drops = {obj: _drop(obj, start, reader.depsgraph) for obj in near if obj.type == "MESH"}
                met.update(
                    sorted((obj for obj in drops if drops[obj] < under + over), key=drops.__getitem__)[:1]
                )
    return met


def _drop(ground: Object, start: Array, depsgraph: bpy.types.Depsgraph) -> float:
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
        grounds = _grounds(context, SceneWeather(kinds.weather(context.scene).object))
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
