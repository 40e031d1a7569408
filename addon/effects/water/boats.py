"""Finds the objects of the open boats that a run has met, so that the material can hide the water in them."""

import bpy
import numpy as np

from ...arrays import Array
from ...bake import exr
from ...blender.effect import Findings
from ...blender.records import PetrichorRecord
from ...blender.write import images
from .reader import Boat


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
