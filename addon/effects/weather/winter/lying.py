"""The blanket of snow: one mesh over all that stands still, and one on each thing that carries its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ....arrays import Array, transform
from ....blender.read import mesh
from ....blender.records import PetrichorRecord
from ....blender.write import outputs, traits
from ....nodes import group, material, material_outputs, snow
from ....nodes.builder import Out, Tree
from ....nodes.chart import named, store, switch
from ....nodes.group import Socket
from ....nodes.points import number
from .. import paint, zones
from ..maps import Maps
from ..sim import blanket, snowpack, subdivision, table
from ..sim.scenery import joined
from ..sim.snowfield import Snowfield
from ..statics import Part
from . import foliage, parts

NAME, RIDING = "Snow", "Snow: "  # among the weather's outputs. The second goes before a carrier's name
INPUTS = [
    Socket("Material", "Material", "For the snow"),
    Socket("Source", "Object", "The object that carries this snow"),
    Socket("Row", "Int", "Which of the moving things it is", 0),
    parts.SOCKET,
]

Instance = tuple[Part, int]

_AT_ONCE = 2000  # triangles
_ROW = np.dtype([("place", "f4", 3), ("lift", "f4", 3), ("share", "f4"), ("melting", "f4")])


def nearest(every: Sequence[Part], eyes: Array) -> list[Instance]:
    """Returns the instances that can hold snow, with those first that are nearest a camera."""
    if not (every := [part for part in every if len(part.snowy)]):
        return []
    sizes = np.concatenate([np.ptp(part.batch.boxes, axis=0).max(1) for part in every])
    distances = np.concatenate([foliage.distances(part, eyes) for part in every])
    order = np.argsort(
        (distances + 3) / np.minimum(sizes + 1e-9, 2) / np.maximum(sizes / 20, 1), kind="stable"
    )
    instances = [(part, index) for part in every for index in range(len(part.bodies))]
    return [instances[index] for index in order[(sizes > 0.004 * (distances + 10))[order]]]


def _faces(
    instances: Sequence[Instance], tags: Mapping[parts.Owner, int], field: Snowfield
) -> Iterator[subdivision.Mesh]:
    """Yields the triangles that can hold snow, of a few instances at a time."""
    meshes, owners, count = list[tuple[Array, Array]](), list[Array](), 0
    for place, (part, index) in enumerate(instances, 1):
        matrix = part.batch.matrices[index]
        points = transform(matrix, part.batch.points)
        triangles = blanket.facing_up(
            points, part.snowy[:, ::-1] if np.linalg.det(matrix) < 0 else part.snowy
        )
        points, triangles = blanket.thinned(points, triangles, field)
        if meshes and len(triangles) > _AT_ONCE:
            yield subdivision.Mesh(*joined(meshes), np.concatenate(owners))
            meshes, owners, count = [], [], 0
        meshes.append((points[None], triangles))
        owners.append(np.full(len(triangles), tags[parts.owner_of(part.bodies[index])]))
        if (count := count + len(triangles)) > _AT_ONCE or place == len(instances):
            yield subdivision.Mesh(*joined(meshes), np.concatenate(owners))
            meshes, owners, count = [], [], 0


def _darkness(obj: Object) -> float:
    """Returns how much sooner snow melts on it. A picture is taken for a middling colour."""
    shown = next((slot.material for slot in obj.material_slots if slot.material), None)
    surfaces = (each.inputs["Surface"] for each in material_outputs.with_surface(shown)) if shown else ()
    inputs = (node.inputs[0] for surface in surfaces for node in traits.shaders(surface) if node.inputs)
    colours = (each for each in inputs if isinstance(each, bpy.types.NodeSocketColor) and not each.is_linked)
    return float(
        np.interp(
            next((np.mean(np.array(each.default_value)[:3]) for each in colours), 0.3), (0.03, 0.3), (0.5, 0)
        )
    )


def cover(
    instances: Sequence[Instance], tags: Mapping[parts.Owner, int], field: Snowfield, eyes: Array
) -> blanket.Cover:
    """Its snow melts sooner on dark things, as it does at edges."""
    laid = blanket.cover(_faces(instances, tags, field), field, eyes)
    darkness = np.zeros(len(laid.points))
    darkness[laid.triangles] = np.array([*(_darkness(obj) * is_self for obj, is_self in tags), 0.0])[
        laid.tags, None
    ]
    return replace(laid, melting=laid.melting + darkness)


def lying(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object], painted: Sequence[Object]) -> Out:
    with t.frame("This object's part"):
        is_own = parts.is_own(t, inputs, number(t, parts.PART))
        part = t.add("GeometryNodeSeparateGeometry", inputs["Geometry"], is_own, options={"domain": "FACE"})
        geometry = switch(t, "GEOMETRY", inputs["Part"] > 0.0, inputs["Geometry"], part)
    with t.frame("On what carries it"):
        source = t.add("GeometryNodeObjectInfo", inputs["Source"], options={"transform_space": "RELATIVE"})
        is_carried, lift = source["Scale"].length() > 0.0, named(t, "lift")
        carried = t.add("FunctionNodeTransformPoint", t.add("GeometryNodeInputPosition"), source["Transform"])
        geometry = t.add("GeometryNodeSetPosition", geometry, is_carried, carried)
        lift = switch(
            t, "VECTOR", is_carried, lift, t.add("FunctionNodeTransformDirection", lift, source["Transform"])
        )
    with t.frame("As deep as it has fallen, less what has thawed. A dusting shows what is thinner"):
        now, share = maps.texel(table.SNOW, inputs["Row"]), number(t, "share")
        whole, lost, wet = now.parts()
        depth = share * whole - number(t, "melting") * lost
        depth *= depth.ramp(0.006, 0.03)
    with t.frame("Or as paint and zones say"):
        if direction := zones.direct(t, directors, _paint_under(t, painted)):
            more = direction.parts()[2] / float(zones.FULL[2])
            least = t.math("MAXIMUM", now["Alpha"], snowpack.LEAST_DEPTH) * (share > 0.0)
            depth = t.mix(more, depth, t.math("MAXIMUM", depth, least)) * (1 + more).clamped()
    raised = t.add("GeometryNodeSetPosition", geometry, offset=lift * depth)
    raised = store(t, raised, "POINT", snow.STATE, t.vector(0.0, 0.0, wet), "FLOAT_VECTOR")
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


def show(record: PetrichorRecord, name: str, laid: blanket.Cover, tree: bpy.types.NodeTree) -> Object:
    rows = np.zeros(len(laid.points), _ROW)
    rows["place"], rows["lift"], rows["share"], rows["melting"] = (
        laid.points,
        laid.lifts,
        laid.shares,
        laid.melting,
    )
    obj = outputs.show(record, name, rows, tree, laid.triangles)
    data = mesh.mesh_of(obj)
    data.shade_smooth()
    if name == NAME:
        parts.note(obj, laid.tags)
        tags = data.attributes.new(parts.OWNER, "FLOAT", "FACE")
        mesh.items_of(tags).foreach_set("value", laid.tags.astype(np.float32))
    return obj


def new_material(metres: float) -> bpy.types.Material:
    """Returns that of Footprints, so that the two match."""

    def surface(t: Tree) -> Out:
        return t.group(group.DEFINED["Snow"](), unit_scale=metres)

    return material.new("Lying Snow", snow.COLOUR, surface)
