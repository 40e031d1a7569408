"""How much of the weather reaches another effect's surface, past what stands round it."""

from collections.abc import Callable

import bpy
import numpy as np

from ...arrays import Array, bounds, transform, unit
from ...blender.read import digest, units
from ...blender.read.scene import Body, SceneReader, scene_of
from ...blender.read.surface import Surface
from ...surface.rainfall import Exposure
from . import roles, statics, zones
from .sim.scenery import Scenery
from .sim.shelter import Shelter
from .sim.snowfield import Fall, Snowfield
from .sim.ways import Ways
from .sim.windows import Pages, Window

_TEXEL = 0.04  # m, as long as the map has up to 1,024 of them on a side
_AROUND = 1.0  # m


def _shelter(
    reader: SceneReader, box: Array, ways: Ways, left_out: roles.LeftOut, counts: Callable[[Body], bool]
) -> tuple[Shelter, Array, list[statics.Part]]:
    """Returns the shelter round a box in the world, the matrix from the world to that, and what gives it."""
    metres, every = units.metres(reader.scene), reader.bodies
    from_world = statics.space_about(box.mean(0) * metres, metres)
    low, high = transform(from_world, box)
    window = Window.around(low - (_AROUND, _AROUND, 0), high + _AROUND)
    least, most = transform(from_world, every.low), transform(from_world, every.high)
    reach = window.width / 2 + np.abs(ways.shears).max() * (most[:, 2] - low[2]).clip(0)
    body_roles = statics.roles_of(reader, metres, left_out)
    near = np.flatnonzero((np.maximum(least, -most)[:, :2].max(1) <= reach) & statics.is_present(body_roles))
    parts = statics.read(
        reader, body_roles, [index for index in near.tolist() if counts(every.items[index])], from_world
    )
    batches = [*(part.batch for part in parts), *statics.hidden_shelters(reader, from_world)]
    side = int(np.clip(window.width / _TEXEL, 32, 1024))
    return Shelter.find(Scenery(batches), Pages.of_one(window), ways, side), from_world, parts


def _around(
    surface: Surface, ways: Ways, left_out: roles.LeftOut
) -> tuple[Shelter, Array, list[statics.Part]]:
    """Returns `_shelter` for a surface, from what stands still."""
    reader, box = (
        SceneReader(surface.scene, surface.depsgraph),
        bounds(transform(np.linalg.inv(surface.from_world), surface.points)),
    )
    return _shelter(reader, box, ways, left_out, lambda body: not may_move(body.owner))


def of_surface(surface: Surface, ways: Ways, left_out: roles.LeftOut) -> Exposure:
    """Returns its exposure. One that is keyed to move is in the open."""
    if may_move(surface.object):
        return lambda points, _: np.ones(len(points))
    to_world = np.linalg.inv(surface.from_world)
    shelter, from_world, _ = _around(surface, ways, left_out)
    thickness, directed = surface.layout.thickness, zones.now(surface.scene, surface.depsgraph, ways.is_snow)

    def exposure(points: Array, normals: Array) -> Array:
        in_world, facing = transform(to_world, points), unit(normals @ to_world[:3, :3].T)
        places = transform(from_world, in_world)
        # A pane does not know which side is outdoors.
        sides = shelter.exposure(places, facing), shelter.exposure(places - facing * thickness, -facing)
        return directed(in_world, np.maximum(*sides))

    return exposure


def snow_on(surface: Surface, ways: Ways, left_out: roles.LeftOut, fall: Fall) -> Callable[[Array], Array]:
    """Returns the share of the snow's depth at its points. One that is keyed to move has all of it."""
    if may_move(surface.object):
        return lambda points: np.ones(len(points))
    to_world = np.linalg.inv(surface.from_world)
    shelter, from_world, parts = _around(surface, ways, left_out)
    water = [part.batch for part in parts if part.is_water]
    snow = Snowfield(shelter, fall, -from_world[:3, 3], [part.batch for part in parts], water)
    directed = zones.now(surface.scene, surface.depsgraph, True)

    def shares(points: Array) -> Array:
        in_world = transform(to_world, points)
        return directed(in_world, snow.shares(transform(from_world, in_world)))

    return shares


def at(depsgraph: bpy.types.Depsgraph, place: Array, ways: Ways, left_out: roles.LeftOut) -> float:
    """Returns the exposure of one place. What moves shelters too, as a car's roof does a camera in it."""
    scene = scene_of(depsgraph)
    shelter, _, _ = _shelter(
        SceneReader(scene, depsgraph), np.array([place, place]), ways, left_out, lambda _: True
    )
    in_the_air = shelter.exposure(np.zeros((1, 3)), np.zeros((1, 3)))
    return float(zones.now(scene, depsgraph, ways.is_snow)(place[None], in_the_air)[0])


def may_move(obj: bpy.types.Object | None) -> bool:
    """Tells whether keys, physics, a rig or a constraint may move it."""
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
        or any(map(may_move, leaders))
    )
