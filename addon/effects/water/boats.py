"""The open boats that a run has met, as materials see them. Inside one there is no water."""

from collections.abc import Container

import bpy
import numpy as np

from ...arrays import Array
from ...bake import exr
from ...blender.effect import Findings
from ...blender.records import PetrichorRecord
from ...blender.write import curves, images
from ...nodes.builder import IS_MANAGED, Out, Tree
from .sim.hulls import SIDE

_THERE = "Shows: "  # before a boat's name, as that of a parameter

# An object, the rows that take its space to its hull's map, and that map's place in the image `hulls`.
Boat = tuple[bpy.types.Object, list[list[float]], int]


def show(record: PetrichorRecord, found: Findings) -> list[Boat]:
    """`found` is the state of the run's `Hulls`."""
    if not len(found.get("names", ())):
        images.drop_static(record, "hulls")
        return []
    atlas = np.pad(np.hstack(list(found["inside"])), ((0, 0), (0, 0), (0, 2)))
    images.show_static(record, "hulls", exr.encode(np.ascontiguousarray(atlas[::-1], np.float16)))
    by_name = {obj.name_full: obj for obj in bpy.data.objects}
    return [
        (by_name[owner], (to_map @ to_shape)[:3].tolist(), index)
        for index, ((owner, shape), to_map) in enumerate(
            zip(found["names"].tolist(), found["to_map"], strict=True)
        )
        if owner in by_name and (to_shape := _to_shape(by_name[owner], shape)) is not None
    ]


def _to_shape(owner: bpy.types.Object, shape: str) -> Array | None:
    """From the owner's space. None if it has several such instances, which could move apart."""
    if owner.name_full == shape:
        return np.eye(4)
    found = [
        np.linalg.pinv(np.array(each.matrix_world)) @ np.array(each.parent.matrix_world)
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.parent.original == owner and each.object.original.name_full == shape
    ]
    return found[0] if len(found) == 1 else None


def inside(t: Tree, record: PetrichorRecord, boats: list[Boat]) -> Out | float:
    """1 in the hollow of any."""
    found: Out | float = 0.0
    for obj, rows, index in boats:
        image = record.static_maps["hulls"].image
        place, count = (
            t.add("ShaderNodeTexCoord", options={"object": obj})["Object"],
            images.size_of(image)[0] // SIDE,
        )
        u, v, height = (place.dot(tuple(row[:3])) + row[3] for row in rows)
        uv = t.vector((u.between(0.0, 1.0) + index) / count, v)
        least, most, _ = t.add(
            "ShaderNodeTexImage", uv, options={"image": image, "extension": "EXTEND"}
        ).parts()
        is_there = t.parameter(_THERE + obj.name_full, 1.0)
        found = t.math("MAXIMUM", found, (height > least) * (height < most) * is_there)
    return found


def follow(tree: bpy.types.NodeTree, shown: Container[bpy.types.Object]) -> None:
    """So that a boat which is hidden or deleted leaves no hole. The tree was built with `inside`."""
    switches = [node.outputs[0] for node in tree.nodes if str(node.get(IS_MANAGED)).startswith(_THERE)]
    places = [node for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeTexCoord)]
    for switch, node in zip(switches, places, strict=False):
        if node.object not in shown:
            switch.driver_remove("default_value")
            switch.default_value, node.object = 0, None  # type: ignore[attr-defined]
        elif not curves.is_driven(switch, "default_value"):
            curves.drive(switch, "default_value", "1-hidden", hidden=(node.object, "hide_render"))
