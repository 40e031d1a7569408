"""The drops that fall from a surface's lower edges, as points."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Array, basis, transform
from ...blender.effect import Findings
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.records import PetrichorRecord
from ...blender.write import outputs
from ...blender.write.flights import Flights
from ...nodes import points
from ...props import owner
from ...surface.births import BIRTH

_DRIPS = Flights("Drips", opacity=0.7, shutter=0.02)
_BELOW = 0.02  # m under an edge, where more of the mesh would have caught the drop
_LONGEST = 6.0  # m of fall
_SIZE = 0.005  # m


def findings(surface: Surface, fallen: Array, run_up: int) -> Findings:
    """`fallen` has a place and a frame's index in each row. The drips' own space is upright, in metres."""
    if not len(fallen) or not surface.gravity.any():
        return {}
    tree = BVHTree.FromPolygons(surface.points.tolist(), surface.faces.triangles.tolist())
    under = fallen[:, :3] - surface.up * _BELOW
    fallen = fallen[[tree.find_nearest(place, 0.5 * _BELOW)[0] is None for place in under]]
    upright = np.eye(4)
    upright[:3, :3] = basis(surface.up).T
    return {
        "drips": np.column_stack([fallen[:, :3] @ upright[:3, :3], fallen[:, 3] - run_up]),
        "drips_to_object": np.linalg.inv(surface.from_object) @ upright,
    }


def show(record: PetrichorRecord, found: Findings, scene: bpy.types.Scene) -> None:
    if not len(found.get("drips", ())):
        outputs.drop(record, _DRIPS.name)
        return
    parent, seconds, table = owner(record), units.step_seconds(scene), np.zeros(len(found["drips"]), BIRTH)
    table["place"], table["birth"] = found["drips"][:, :3], (found["drips"][:, 3] - 0.5) * seconds
    starts = transform(
        np.array(parent.matrix_world) @ found["drips_to_object"], table["place"] - (0, 0, _BELOW)
    )
    depsgraph, metres = bpy.context.evaluated_depsgraph_get(), units.metres(scene)
    hits = (scene.ray_cast(depsgraph, start, (0, 0, -1), distance=_LONGEST / metres) for start in starts)
    falls = [
        (start[2] - hit[1].z) * metres if hit[0] else _LONGEST
        for start, hit in zip(starts, hits, strict=True)
    ]
    table["life"] = np.sqrt(2 * (np.array(falls).clip(0) + _BELOW) / -points.GRAVITY[2])
    table["size"] = _SIZE
    _DRIPS.show(record, table, found["drips_to_object"], seconds)
