"""Whether the artist has worked on a material that we made."""

from collections import Counter
from collections.abc import Sequence

import bpy
import numpy as np

from ...nodes import edits, overlay
from ...nodes.group import Group
from ...props import has_custom
from ..read import digest

ORIGINAL = (
    "petrichor_original"  # the material that it stands in for. This keeps that in the file, even after a Join
)

SET_BY_US = {"Scale", "Unit Scale", "Solid", "Depth", "Dry Roughness", "Soaks"}
_GIVEN = "petrichor_given "  # on a group's node, before an input's name: what counts as its default there


def note_default(node: bpy.types.Node, name: str, value: Sequence[float]) -> None:
    """For an input that we fill in, and that the artist may then change."""
    node[_GIVEN + name] = value


def note_original(material: bpy.types.Material, under: bpy.types.Material | None) -> None:
    """Where `under` is another effect's, it is the original of that which counts."""
    material[ORIGINAL] = under[ORIGINAL] if under and has_custom(under, ORIGINAL) else under


def is_edited(
    material: bpy.types.Material, groups: Sequence[Group], original: bpy.types.Material | None = None
) -> bool:
    """By its name, by nodes that its original lacks, or by values and keys on these groups."""
    original = original or material.get(ORIGINAL)
    if edits.is_renamed(material):
        return True
    if added := _nodes(material) - _nodes(original):
        plain = overlay.copy_to_lay_on(
            original, "", "Plain"
        )  # It has a shader even if the original has none.
        added -= _nodes(plain)
        bpy.data.materials.remove(plain)
    if added:
        return True
    curves = digest.motion_curves(material.node_tree)
    for group in groups:
        for node in overlay.find(material, [group]):
            if any(not curve.driver and curve.data_path.startswith(node.path_from_id()) for curve in curves):
                return True
            for socket in [
                each for each in group.inputs if each.name in node.inputs and each.name not in SET_BY_US
            ]:
                for value in edits.values([node.inputs[socket.name]]) if socket.default is not None else ():
                    if not np.allclose(
                        np.ravel(value)[:3], node.get(_GIVEN + socket.name, socket.in_file), atol=1e-4
                    ):
                        return True
    return False


def _nodes(material: bpy.types.Material | None) -> Counter[int]:
    nodes = overlay.foreign_nodes(material) if material and material.node_tree else ()
    return Counter(digest.of_node(node) for node in nodes)
