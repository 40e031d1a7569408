"""Snow with thickness on what moves and stays upright, such as a vehicle, in that object's own space."""

import bpy
import numpy as np

from ...arrays import Array, transform
from ...blender.effect import Findings
from ...blender.read.scene import Bodies, BodyKey, SceneReader
from ...surface.state import nested
from . import statics
from .sim import snow
from .sim.shelter import Shelter

MAX_CARRIERS = 64  # The largest are chosen. Others get a dusting.

_TILT = 0.25  # radians


def unsteady(before: Bodies, after: Bodies) -> set[BodyKey]:
    """The bodies that have tipped or bent, and particles and the like, which leave their owner."""
    found = set()
    for index, body in enumerate(after.items):
        then = before.index.get(body.key)
        is_loose = body.kind != "SELF" and body.owner.instance_type != "COLLECTION"
        if then is None or is_loose or not np.allclose(before.boxes[then], after.boxes[index], atol=1e-5):
            found.add(body.key)
        elif not np.array_equal(old := before.matrices[then], new := after.matrices[index]):
            up = new[:3, :3] @ np.linalg.pinv(old[:3, :3])[:, 2]
            found.update([body.key] * bool(np.abs(up - (0, 0, 1)).max() > _TILT))
    return found


def findings(
    reader: SceneReader,
    indices: list[int],
    metres: float,
    carriers: dict[bpy.types.Object, list[int]],
    shears: Array,
    depth: float,
) -> Findings:
    """`indices` are those of all moving bodies, which shelter each other. `carriers` has the steady ones."""
    every, found = reader.bodies, dict[str, Findings]()
    sizes = (every.high - every.low)[:, :2].prod(1)
    for obj in sorted(carriers, key=lambda each: -sizes[carriers[each]].sum())[:MAX_CARRIERS]:
        low, high = every.low[carriers[obj]].min(0), every.high[carriers[obj]].max(0)
        around = statics.space_about((low + high) / 2 * metres, metres)
        width = 2.5 * float((high - low).max() * metres)
        near = [
            i for i in indices if (every.low[i, :2] < high[:2]).all() and (every.high[i, :2] > low[:2]).all()
        ]
        own, all_near = (
            statics.read(reader, each, around, width, lambda _: True) for each in (carriers[obj], near)
        )
        cover = Shelter.of_mesh(all_near.points, all_near.triangles, shears, width, 256, 1)
        points, triangles, shares = snow.cover(own.points, own.snowy, cover, np.zeros(3), depth, 0)
        if len(triangles):
            to_own = np.linalg.pinv(around @ np.array(obj.evaluated_get(reader.depsgraph).matrix_world))
            found[f"riding {len(found)}"] = {
                "name": np.array(obj.name_full),
                "points": transform(to_own, points),
                "triangles": triangles,
                "shares": shares,
            }
    return nested(**found)
