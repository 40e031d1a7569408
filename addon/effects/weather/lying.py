"""Lying snow: one mesh over all that stands still, and one on each thing that carries its own.

Snow renders as what it lies on does. So where its owners differ, in view layers or light links, several
objects share the mesh and each shows a *part*.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Object

from ... import compat
from ...arrays import Array, lengths, transform
from ...blender.read import mesh
from ...blender.records import PetrichorRecord
from ...blender.write import layering, outputs
from ...nodes import group, material
from ...nodes.builder import Out, Tree
from ...nodes.chart import named, switch
from ...nodes.group import Socket
from ...nodes.points import number
from ...props import owner
from . import paint, zones
from .maps import Maps
from .sim import snow, table
from .sim.scenery import joined
from .statics import Part

NAME, RIDING = "Snow", "Snow: "  # among the weather's outputs. The second goes before a carrier's name
INPUTS = [
    Socket("Material", "Material", "For the snow"),
    Socket("Source", "Object", "The object that carries this snow"),
    Socket("Row", "Int", "Which of the moving things it is", 0),
    Socket("Part", "Int", "Which part of the mesh to show, or 0 for all", 0),
]

_MORE = "Snow Part "
_OWNERS = "petrichor_owners"  # on the mesh: their names, in the order of the attribute `owner`
_PARTS = "petrichor_parts"  # and the part of each
_MAX_TRIANGLES = 1_500_000  # that are looked at. What is small and far off gets only a dusting
_SUNK = 0.004  # m, so that snow of no depth is hidden in the surface
_ROW = np.dtype([("place", "f4", 3), ("share", "f4")])


def nearest(parts: Sequence[Part], eyes: Array) -> list[tuple[Part, int]]:
    """Returns the instances that look largest from the cameras, as many as a mesh of snow can cover."""
    parts, eyes = [part for part in parts if len(part.snowy)], eyes[:: 1 + len(eyes) // 16]
    if not parts:
        return []
    low, high = np.concatenate([part.batch.boxes for part in parts], 1)
    distances = np.min([lengths(np.maximum(low - eye, eye - high).clip(0)) for eye in eyes], 0)
    looks = (high - low).max(1) / (distances + 10)
    order = np.argsort(-looks, kind="stable")
    every = [(part, number) for part in parts for number in range(len(part.bodies))]
    counts = np.array([len(part.snowy) for part, _ in every])[order]
    return [
        every[index]
        for index in order[(np.cumsum(counts) - counts < _MAX_TRIANGLES) & (looks[order] > 0.004)]
    ]


def faces(instances: Sequence[tuple[Part, int]], tags: Mapping[Object, int]) -> tuple[Array, Array, Array]:
    """Returns the points and triangles that can hold snow, and for each triangle its owner's tag."""
    meshes = []
    for part, index in instances:
        matrix = part.batch.matrices[index]
        points = transform(matrix, part.batch.points)
        meshes.append(
            (
                points[None],
                snow.facing_up(points, part.snowy[:, ::-1] if np.linalg.det(matrix) < 0 else part.snowy),
            )
        )
    owners = np.array([tags[part.bodies[index].owner] for part, index in instances], int)
    return *joined(meshes), np.repeat(owners, [len(triangles) for _, triangles in meshes])


def lying(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object], painted: Sequence[Object]) -> Out:
    with t.frame("This object's part"):
        is_own = t.math("COMPARE", named(t, "part", "FLOAT"), inputs["Part"], 0.5)
        part = t.add("GeometryNodeSeparateGeometry", inputs["Geometry"], is_own, options={"domain": "FACE"})
        geometry = switch(t, "GEOMETRY", inputs["Part"] > 0.0, inputs["Geometry"], part)
    with t.frame("On what carries it"):
        source = t.add("GeometryNodeObjectInfo", inputs["Source"], options={"transform_space": "RELATIVE"})
        position = t.add("GeometryNodeInputPosition")
        carried = t.add("FunctionNodeTransformPoint", position, source["Transform"])
        place = switch(t, "VECTOR", source["Scale"].length() > 0.0, position, carried)
        geometry = t.add("GeometryNodeSetPosition", geometry, position=place)
    with t.frame("As deep as it has fallen, or as paint and zones say"):
        fallen = maps.texel(table.SNOW, inputs["Row"])["Alpha"]
        depth = number(t, "share") * fallen
        if direction := zones.direct(t, directors, _paint_under(t, painted)):
            more = direction.parts()[2] / float(zones.FULL[2])
            full = t.math(
                "MAXIMUM", depth, t.math("MAXIMUM", fallen, snow.LEAST_DEPTH) * (number(t, "share") > 0.0)
            )
            depth = t.mix(more, depth, full) * (1 + more).clamped()
        raised = t.add("GeometryNodeSetPosition", geometry, offset=t.vector(0.0, 0.0, depth - _SUNK))
    return t.add("GeometryNodeSetMaterial", raised, material=inputs["Material"])


def _paint_under(t: Tree, painted: Sequence[Object]) -> Out | None:
    direction = None
    for obj in painted:
        surface = t.add("GeometryNodeObjectInfo", obj, options={"transform_space": "RELATIVE"})["Geometry"]
        start = t.math("ADD", t.add("GeometryNodeInputPosition"), (0.0, 0.0, 0.03))
        hit = t.add(
            "GeometryNodeRaycast",
            surface,
            named(t, paint.NAMES["SNOW"], "FLOAT"),
            source_position=start,
            ray_length=0.06,
        )
        own = t.vector(0.0, 0.0, (2 * hit["Attribute"] - 1) * float(zones.FULL[2]))
        direction = switch(t, "VECTOR", hit["Is Hit"], direction, own)
    return direction


def show(record: PetrichorRecord, name: str, cover: snow.Cover, tree: bpy.types.NodeTree) -> Object:
    rows = np.zeros(len(cover.points), _ROW)
    rows["place"], rows["share"] = cover.points, cover.shares
    obj = outputs.show(record, name, rows, tree, cover.triangles)
    mesh.mesh_of(obj).shade_smooth()
    return obj


def note_owners(obj: Object, tags: Array, names: Sequence[str]) -> None:
    data = mesh.mesh_of(obj)
    data[_OWNERS] = "\n".join(names)
    mesh.items_of(data.attributes.new("owner", "INT", "FACE")).foreach_set("value", tags.astype(np.int32))


def _note_parts(data: bpy.types.Mesh, groups: Sequence[Sequence[int]]) -> None:
    """Numbers each face by the group that its owner's tag is in."""
    parts = np.zeros(sum(map(len, groups)), np.int32)
    for part, tags in enumerate(groups, 1):
        parts[tags] = part
    if list(data.get(_PARTS, ())) != parts.tolist() or "part" not in data.attributes:
        data[_PARTS], owners = parts.tolist(), mesh.read(mesh.items_of(data.attributes["owner"]), "value")
        attribute = data.attributes.get("part") or data.attributes.new("part", "INT", "FACE")
        mesh.items_of(attribute).foreach_set("value", parts[owners])
        data.update()


def follow_owners(record: PetrichorRecord, scene: bpy.types.Scene) -> None:
    """Parts the snow on what stands still, as its owners now render. It is safe to repeat."""
    first = outputs.own(record, record.outputs[NAME]) if NAME in record.outputs else None
    data = first and first.modifiers and mesh.mesh_of(first)
    if not data or not data.get(_OWNERS) or not data.polygons:
        return
    by_name, layers = {obj.name_full: obj for obj in scene.objects}, layering.Layers(scene)
    owners = [by_name.get(name) for name in data[_OWNERS].split("\n")]
    alike = defaultdict[object, list[int]](list)
    for tag, obj in enumerate(owners):  # One that has been renamed keeps its snow.
        alike[layers.signature(obj or owner(record))].append(tag)
    if len(alike) > 1:
        _note_parts(data, list(alike.values()))
    names = [NAME, *(f"{_MORE}{part}" for part in range(2, len(alike) + 1))]
    outputs.drop(
        record,
        *(each.name for each in record.outputs if each.name.startswith(_MORE) and each.name not in names),
    )
    for part, (name, tags) in enumerate(zip(names, alike.values(), strict=True), 1):
        obj = outputs.ensure(record, name, lambda _: data)
        if not obj.modifiers:
            obj.modifiers.new(first.modifiers[0].name, "NODES").node_group = first.modifiers[0].node_group  # type: ignore[attr-defined]
            obj.matrix_basis = first.matrix_basis
        wanted = {
            "Part": part * (len(alike) > 1),
            "Material": compat.modifier_input(first.modifiers[0], "Material"),
        }
        outputs.set_inputs(obj.modifiers[0], wanted)
        layers.follow(obj, owners[tags[0]] or owner(record))


def drop(record: PetrichorRecord) -> None:
    """Drops all but the first object, which has the material."""
    outputs.drop(record, *(each.name for each in record.outputs if each.name.startswith((RIDING, _MORE))))


def new_material(metres: float) -> bpy.types.Material:
    """Returns that of Footprints, so that the two match."""

    def surface(t: Tree) -> Out:
        return t.group(group.DEFINED["Snow"](), unit_scale=metres)

    return material.new("Lying Snow", (0.9, 0.92, 0.95), surface)
