"""How much of the weather reaches another effect's surface, past what stands round it."""

import bpy
import numpy as np

from ...arrays import Array, transform, unit
from ...blender.read import digest, units
from ...blender.read.scene import SceneReader, scene_of
from ...blender.read.surface import Surface
from ...surface.rainfall import Exposure
from . import statics
from .sim.shelter import Shelter

_TEXEL = 0.03  # m, as long as the map has from 256 to 1,024 of them on a side


def of_surface(surface: Surface, shears: Array, left_out: statics.LeftOut) -> Exposure:
    """One that is keyed to move is in the open."""
    if _moves(surface.object):
        return lambda points, _: np.ones(len(points))
    reader, metres = SceneReader(surface.scene, surface.depsgraph), surface.metres
    to_world, thickness = np.linalg.inv(surface.from_world), surface.layout.thickness
    whole = transform(to_world, surface.points) * metres
    origin = (whole.min(0) + whole.max(0)) / 2
    from_world = statics.space_about(origin, metres)
    reach = np.abs(whole - origin).max(0)
    width = 2.5 * float(reach[:2].max() + reach[2] * np.abs(shears).max()) + 1.0
    solids = statics.solid_bodies(reader, metres, left_out)
    still = statics.read(reader, solids, from_world, width, lambda body: not _moves(body.owner))
    side = int(np.clip(width / _TEXEL, 256, 1024))
    found = Shelter.of_mesh(still.points, still.triangles, shears, width, side, 1)

    def exposure(points: Array, normals: Array) -> Array:
        places, facing = transform(to_world, points) * metres - origin, unit(normals @ to_world[:3, :3].T)
        # A pane does not know which side is outdoors.
        return np.maximum(
            found.exposure(places, facing), found.exposure(places - facing * thickness, -facing)
        )

    return exposure


def at(depsgraph: bpy.types.Depsgraph, place: Array, shears: Array, left_out: statics.LeftOut) -> float:
    """What moves shelters too, as a car's roof does a camera in it."""
    scene = scene_of(depsgraph)
    reader, metres = SceneReader(scene, depsgraph), units.metres(scene)
    low, high = reader.bodies.low - place, reader.bodies.high - place
    is_over = np.maximum(low, -high)[:, :2].max(1) <= high[:, 2] * np.abs(shears).max()
    over = [index for index in statics.solid_bodies(reader, metres, left_out) if is_over[index]]
    from_world = statics.space_about(place * metres, metres)
    still = statics.read(reader, over, from_world, 0.0, lambda _: True)
    found = Shelter.of_mesh(still.points, still.triangles, shears, 8 * _TEXEL, 8, 1)
    return float((found.tops < 0).mean())


def _moves(obj: bpy.types.Object | None) -> bool:
    """By keys, physics, a rig or a constraint."""
    if not obj:
        return False
    leaders = [
        obj.parent,
        *(each.object for each in obj.modifiers if isinstance(each, bpy.types.ArmatureModifier)),
    ]
    return (
        bool(digest.motion_curves(obj))
        or bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        or any(each.type == "FOLLOW_PATH" for each in obj.constraints)
        or any(map(_moves, leaders))
    )
