"""Makes materials."""

from collections.abc import Callable

import bpy

from .. import compat
from ..colours import in_working_space
from .builder import Out, Tree

NO_THICKNESS = "No thickness: bend once"  # the label of a node


def new(name: str, colour: tuple[float, ...], surface: Callable[[Tree], Out]) -> bpy.types.Material:
    """Returns a material whose surface is what the function builds. `colour` is for Solid shading."""
    return with_outputs(name, colour, lambda t: t.place("ShaderNodeOutputMaterial", surface(t)))


def no_thickness(t: Tree) -> Out:
    """Returns a Thickness of 0 for a material's output. EEVEE would otherwise take the object's own depth."""
    thickness = t.add("ShaderNodeValue", options={"label": NO_THICKNESS})
    t.feed(thickness.socket, 0.0)
    return thickness


def thin_output(t: Tree, surface: Out, target: str = "ALL") -> None:
    t.place("ShaderNodeOutputMaterial", surface, thickness=no_thickness(t), options={"target": target})


def with_outputs(name: str, colour: tuple[float, ...], build: Callable[[Tree], object]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*in_working_space(colour), 1.0)[:4]  # type: ignore[assignment]
    tree = Tree(compat.node_tree_of(material))
    tree.tree.nodes.clear()
    build(tree)
    tree.finish((-600, 0))
    return material
