"""Keeps our helper objects out of glTF and USD files. Blender's other exporters have no hook for that."""

from collections.abc import Iterable
from typing import Any

import bpy

from .. import compat
from ..blender import kinds, records


def _helpers(objects: Iterable[bpy.types.Object]) -> set[bpy.types.Object]:
    """Returns ours, less those that the artist has selected or has made the parent of their own."""
    every, selected = set(objects), set(bpy.context.view_layer.objects.selected)
    found = {obj for obj in every if records.is_ours(obj) and obj not in selected}
    found |= {effect.object for effect in kinds.simulated_on(*every) if not effect.spec.on_mesh}
    for obj in every - found:
        while obj := obj.parent:
            found.discard(obj)
    return found


class glTF2ExportUserExtension:
    """The glTF exporter looks for a class of this name in each add-on's first module."""

    def gather_tree_filter_tag_hook(self, tree: Any, _: object) -> None:  # noqa: ANN401
        objects = (node.blender_object for node in tree.nodes.values())
        helpers = _helpers(obj.original for obj in objects if isinstance(obj, bpy.types.Object))
        for node in tree.nodes.values():
            if getattr(node.blender_object, "original", None) in helpers:
                node.keep_tag = False


def _leave_out_of_usd(export_context: Any) -> bool:  # noqa: ANN401
    names, stage = {obj.name for obj in _helpers(bpy.data.objects)}, export_context.get_stage()
    prims = stage.TraverseAll() if names else ()
    named = ((prim.GetPath(), prim.GetAttribute("userProperties:blender:object_name")) for prim in prims)
    for path in [path for path, name in named if name and name.Get() in names]:
        stage.RemovePrim(path)
    return True


def make_classes() -> list[type]:
    if not compat.can_hook_usd():
        return []

    class PetrichorUSDHook(bpy.types.USDHook):
        bl_idname = "petrichor"
        bl_label = "Petrichor"
        bl_description = "Leaves Petrichor's helper objects out"
        on_export = staticmethod(_leave_out_of_usd)

    return [PetrichorUSDHook]
