"""Whether the artist has edited or renamed something that we made. If so it is theirs, and we keep it."""

import re
import zlib
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from .. import compat
from .builder import IDLES, IS_MANAGED

_NAME, _SEAL = "petrichor_name", "petrichor_seal"
_FREE = "free"  # the seal of a tree that holds settings, and is there to be edited


def name(block: bpy.types.ID, new: str = "") -> None:
    """Notes its name as ours."""
    block.name = new or block.name
    block[_NAME] = _stem(block.name)


def _stem(name: str) -> str:
    """Without the number that Blender gives a copy."""
    return re.sub(r"\.\d{3,}$", "", name)


def is_renamed(block: bpy.types.ID) -> bool:
    return block.get(_NAME, _stem(block.name)) != _stem(block.name)


def values(sockets: Iterable[bpy.types.NodeSocket]) -> list[Any]:
    held = (getattr(each, "default_value", 0) for each in sockets if each.enabled and not each.is_linked)
    return [
        each if isinstance(each, str) else np.array(each, float).round(6).tolist()
        for each in held
        if not isinstance(each, bpy.types.ID | None)
    ]


def outline(tree: bpy.types.NodeTree) -> str:
    """Its counts of nodes and links, and the sum of its constants. Versions of Blender agree on those."""
    nodes = [node for node in tree.nodes if node.type != "FRAME"]
    total = sum(np.abs(values(node.inputs)).sum() for node in nodes if node.type == "MATH")
    return f"{len(nodes)} {len(tree.links)} {total:.3f}"


def _detail(tree: bpy.types.NodeTree) -> int:
    """Playback drives the Frame of each Image Texture in Geometry Nodes, which is no edit."""
    nodes = [
        (
            node.name,
            node.mute and not node.get(IDLES),
            getattr(node, "operation", ""),
            [] if node.get(IS_MANAGED) or node.type == "IMAGE_TEXTURE" else values(node.inputs),
        )
        for node in tree.nodes
        if node.type != "FRAME"
    ]
    return zlib.crc32(repr((sorted(nodes), wiring(tree))).encode())


def wiring(tree: bpy.types.NodeTree) -> list[tuple[str, ...]]:
    return sorted(
        (each.from_node.name, each.from_socket.identifier, each.to_node.name, each.to_socket.identifier)
        for each in tree.links
    )


def dialect() -> str:
    """Names what a digest of nodes depends on besides the nodes. Blender converts colours with the space."""
    return f"{bpy.app.version[:2]}{compat.working_space()}"


def seal(tree: bpy.types.NodeTree, is_free: bool = False) -> None:
    """Notes its nodes as ours."""
    tree[_SEAL] = _FREE if is_free else f"{outline(tree)}/{dialect()}/{_detail(tree)}"


def is_sealed(tree: bpy.types.NodeTree) -> bool:
    return bool(tree.get(_SEAL))


def is_as_sealed(tree: bpy.types.NodeTree) -> bool:
    return tree.get(_SEAL, _FREE) != _FREE and not is_edited(tree)


def is_theirs(block: bpy.types.ID) -> bool:
    return is_renamed(block) or is_edited(block)


def is_edited(block: bpy.types.ID) -> bool:
    if not isinstance(block, bpy.types.NodeTree) or block.get(_SEAL) == _FREE:
        return False
    was, version, detail = block.get(_SEAL, "//").split("/")
    return was != outline(block) or (version == dialect() and detail != str(_detail(block)))


def discard(*blocks: bpy.types.ID) -> None:
    """Call it for blocks that have no users. They go together, as each removal searches the whole file."""
    kept = set(filter(is_theirs, blocks))
    for block in kept:
        block.use_fake_user = True
    if unwanted := set(blocks) - kept:
        bpy.data.batch_remove(unwanted)
