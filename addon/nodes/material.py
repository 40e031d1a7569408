"""Makes materials."""

from collections.abc import Callable
from typing import Any

import bpy

from .. import compat
from .builder import Out, Tree


def new(name: str, colour: tuple[float, ...], surface: Callable[[Tree], Out]) -> Any:
    """A material whose surface is what the function builds. `colour` is for Solid shading."""
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1.0)[:4]
    tree = Tree(compat.node_tree_of(material))
    tree.tree.nodes.clear()
    tree.place("ShaderNodeOutputMaterial", surface(tree))
    tree.finish((-600, 0))
    return material
