"""Shows the clumps of snow on trees: an object for each mesh of them, which instances it.

A hidden object holds the instances' poses, a point for each in each frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import NodeTree, Object

from ....blender.effect import Findings
from ....blender.read.mesh import mesh_of
from ....blender.records import PetrichorRecord
from ....blender.write import outputs
from ....nodes import snow
from ....nodes.builder import Out, Tree
from ....nodes.chart import named, sample, store, switch
from ....nodes.group import Socket
from ....nodes.points import number
from .. import zones
from ..maps import Maps
from ..sim import snowpack, table
from . import parts

NAME, POSES = "Clumps", "Clump Poses"  # among the weather's outputs. The first goes before a number
INPUTS = [
    Socket("Material", "Material", "For the snow"),
    Socket("Poses", "Object", "Where the trees stand in each frame"),
    Socket("First", "Int", "The first of those points that is this tree's", 0),
    Socket("Count", "Int", "How many instances it has", 0),
    Socket("Frames", "Int", "How many frames have poses", 1),
    Socket("First Frame", "Int", "The first that has", 0),
    Socket("Bends With", "Object", "The mesh that the clumps follow as it bends"),
    Socket("Vertices", "Int", "How many vertices that had when it was read", 0),
    parts.SOCKET,
]

_AXES = "x_axis", "y_axis", "z_axis"
_POSE = np.dtype([*((name, "f4", 3) for name in (*_AXES, "place")), (parts.OWNER, "f4")])
_COLUMNS = {"place": "points", "middle": "middles", "size": "sizes"}
_BINDING = {"corners": "corners", "weights": "weights", "root": "roots"}


def _bent(t: Tree, inputs: Out) -> Out:
    """Returns how far the place that each vertex lies on has moved."""
    source = t.add("GeometryNodeObjectInfo", inputs["Bends With"])["Geometry"]
    first, second, third = (
        sample(t, source, "POINT", t.add("GeometryNodeInputPosition"), corner) * weight
        for corner, weight in zip(named(t, "corners").parts(), named(t, "weights").parts(), strict=True)
    )
    count = t.add("GeometryNodeAttributeDomainSize", source)["Point Count"]
    is_alike = t.math("COMPARE", count, inputs["Vertices"], 0.5) * (count > 0.5)
    return switch(t, "VECTOR", is_alike, (0.0, 0.0, 0.0), first + second + third - named(t, "root"))


@dataclass(frozen=True)
class Needs:
    """Blender works a group out again in each frame only if it has nodes for one of these."""

    changes: bool  # whether clumps grow or thaw
    bends: bool
    sways: bool


def _shaped(t: Tree, maps: Maps, inputs: Out, needs: Needs) -> Out:
    mesh = t.add("GeometryNodeSetMaterial", inputs["Geometry"], material=inputs["Material"])
    if needs.changes:
        with t.frame("They swell as snow gathers. In a thaw the small ones go first"):
            now, middle = maps.texel(table.SNOW), named(t, "middle")
            _, lost, wet = now.parts()
            shed = lost * number(t, "size").mapped(0.05, 0.5, 2.6, 0.8)
            size = ((now["Alpha"] - shed) / (maps["Depth"] * snowpack.LADEN)).clamped() ** 0.5
            place = (t.add("GeometryNodeInputPosition") - middle).times_plus(size, middle)
            mesh = t.add("GeometryNodeSetPosition", mesh, position=place)
            mesh = store(t, mesh, "POINT", snow.STATE, t.vector(0.0, 0.0, wet), "FLOAT_VECTOR")
            mesh = switch(t, "GEOMETRY", now["Alpha"] > 1e-3, None, mesh)
    if needs.bends:
        with t.frame("They bend with the tree"):
            bent = t.add("GeometryNodeSetPosition", mesh, offset=_bent(t, inputs))
            mesh = switch(t, "GEOMETRY", inputs["Vertices"], mesh, bent)
    return mesh


def clumps(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object], needs: Needs) -> Out:
    mesh = _shaped(t, maps, inputs, needs)
    with t.frame("The poses of this frame"):
        poses, last = t.add("GeometryNodeObjectInfo", inputs["Poses"])["Geometry"], inputs["Frames"] - 1
        now = t.add("GeometryNodeInputSceneTime")["Frame"] / maps["Step"] if needs.sways else last
        frame = (now - inputs["First Frame"]).mapped(0.0, last, 0.0, last)
        own = t.add("GeometryNodeInputIndex") + inputs["First"]
        rows = [t.math(each, frame).times_plus(inputs["Count"], own) for each in ("FLOOR", "CEIL")]
        share = t.math("FRACT", frame)

        def posed(name: str) -> Out:
            return t.mix(share, *(sample(t, poses, "POINT", named(t, name), row) for row in rows))

        x, y, z, place = map(posed, (*_AXES, "position"))
        matrix = t.add(
            "FunctionNodeCombineMatrix",
            *(each for axis in (x, y, z, place) for each in (*axis.parts(), None)),
        )
    with t.frame("On each tree of this object's part, unless a zone clears it"):
        points = t.add("GeometryNodePoints", inputs["Count"], place)
        points = store(t, points, "POINT", "pose", matrix, "FLOAT4X4")
        is_shown = parts.is_own(t, inputs, sample(t, poses, "POINT", number(t, parts.PART), own).parts()[0])
        if direction := zones.direct(t, directors):
            is_shown *= direction.parts()[2] > -0.5 * float(zones.FULL[2])
        placed = t.add("GeometryNodeInstanceOnPoints", points, is_shown, mesh)
        return t.add("GeometryNodeSetInstanceTransform", placed, transform=named(t, "pose", "FLOAT4X4"))


def show(
    record: PetrichorRecord, crowns: Sequence[Findings], tree: NodeTree, material: object
) -> list[Object]:
    """Returns the objects that measure in the weather's space."""
    every = np.concatenate([crown["poses"].reshape(-1, 3, 4) for crown in crowns])
    rows = np.zeros(len(every), _POSE)
    for column, name in enumerate((*_AXES, "place")):
        rows[name] = every[:, :, column]
    rows[parts.OWNER] = np.concatenate([np.tile(crown["tags"], len(crown["poses"])) for crown in crowns])
    poses, first, shown = outputs.show(record, POSES, rows, None), 0, []
    poses.hide_viewport = poses.hide_render = True
    by_name = {obj.name_full: obj for obj in bpy.data.objects}
    for index, crown in enumerate(crowns, 1):
        columns = {name: crown[key] for name, key in (_COLUMNS | _BINDING).items() if key in crown}
        rows = np.zeros(
            len(crown["points"]), [(name, "f4", each.shape[1:]) for name, each in columns.items()]
        )
        for name in columns:
            rows[name] = columns[name]
        obj = outputs.show(record, f"{NAME} {index}", rows, tree, crown["triangles"])
        mesh_of(obj).shade_smooth()
        parts.note(obj, crown["tags"])
        frames, count = crown["poses"].shape[:2]
        values = {"Material": material, "Poses": poses, "First": first, "Count": count, "Frames": frames}
        if "roots" in crown:
            values |= {"Bends With": by_name.get(crown["source"].item()), "Vertices": int(crown["vertices"])}
        outputs.set_inputs(obj.modifiers[0], values | {"First Frame": int(crown["first frame"])})
        first += frames * count
        shown.append(obj)
    return shown
