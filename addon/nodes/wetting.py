"""How water changes an artist's material, and what it needs to know of that, read from its nodes."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy

from . import group
from .builder import IS_MANAGED, Out, Tree

Trait = Out | float | None
Traits = dict[str, Trait]  # by the inputs of the groups that wet a material

_CLEAR = {"BSDF_GLASS", "BSDF_REFRACTION"}
_UNWETTED = {"BSDF_TRANSPARENT", "EMISSION", "HOLDOUT", "BSDF_RAY_PORTAL"}
_OF_GROUND = {"Snow": 0.0, "Sand": 0.9, "Mud": 0.7}  # and their roughness
_USUAL: Traits = {"Roughness": 0.6, "Soaks": 1.0, "Alpha": 1.0, "Normal": None}


def _shaders(socket: bpy.types.NodeSocket) -> Iterator[bpy.types.Node]:
    for link in socket.links:
        node = link.from_node
        feeding = [each for each in node.inputs if each.type == "SHADER"] if node.type != "GROUP" else []
        yield from (found for each in feeding for found in _shaders(each)) if feeding else [node]


def is_solid(socket: bpy.types.NodeSocket) -> bool:
    return any(node.type not in _UNWETTED for node in _shaders(socket))


def is_see_through(node: bpy.types.Node) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return node.type in _CLEAR | _UNWETTED
    sockets: dict[Any, float] = {node.inputs["Alpha"]: 1, node.inputs["Transmission Weight"]: 0}
    return any(socket.is_linked or socket.default_value != solid for socket, solid in sockets.items())


def _input(t: Tree, node: bpy.types.Node, name: str) -> Trait:
    """What feeds it, or its number."""
    socket: Any = node.inputs[name]
    if socket.is_linked:
        return Out(t, socket.links[0].from_socket)
    return socket.default_value if socket.type == "VALUE" else None


def _worked_out(t: Tree, operation: str, *values: Out | float) -> Out:
    made = t.math(operation, *values)
    made.node[IS_MANAGED] = True
    return made


def traits_of(t: Tree, shader: bpy.types.NodeSocket) -> Traits:
    """What the weather needs to know of a shader, read from the nodes that make it."""
    node = shader.node

    def of(socket: bpy.types.NodeSocket) -> Traits:
        return traits_of(t, socket.links[0].from_socket) if socket.is_linked else dict(_USUAL)

    if node.type == "BSDF_PRINCIPLED":
        colour: Any = node.inputs["Emission Color"]
        glows = _input(t, node, "Emission Strength") != 0 and (
            colour.is_linked or any(colour.default_value[:3])
        )
        metal, glass = _input(t, node, "Metallic"), _input(t, node, "Transmission Weight")
        soaks: Trait = 0.0
        if isinstance(metal, float) and isinstance(glass, float):
            soaks = 1 - max(metal, glass, glows)
        elif not glows:
            soaks = _worked_out(t, "SUBTRACT", 1.0, _worked_out(t, "MAXIMUM", metal, glass))
        return {name: _input(t, node, name) for name in ("Roughness", "Alpha", "Normal")} | {"Soaks": soaks}
    if node.type in {"MIX_SHADER", "ADD_SHADER"}:
        first, second = (of(socket) for socket in node.inputs if socket.type == "SHADER")
        solid = second if first["Alpha"] == 0 else first
        if node.type == "ADD_SHADER" or first["Alpha"] == second["Alpha"]:
            return solid | ({"Soaks": 0.0} if 0 in (first["Alpha"], second["Alpha"]) else {})
        alpha = t.mix(_input(t, node, node.inputs[0].name), first["Alpha"], second["Alpha"])
        alpha.node[IS_MANAGED] = True
        return solid | {"Alpha": alpha}
    if node.type == "REROUTE":
        return of(node.inputs[0])
    if node.type in _UNWETTED:
        return _USUAL | {"Alpha": 0.0}
    if node.type in _CLEAR or node.type in {"BSDF_GLOSSY", "BSDF_METALLIC"}:
        return _USUAL | {"Roughness": _input(t, node, "Roughness"), "Soaks": 0.0}
    if node.type == "BSDF_DIFFUSE":
        return _USUAL | {"Roughness": 0.9, "Normal": _input(t, node, "Normal")}
    if isinstance(node, bpy.types.ShaderNodeGroup) and node.node_tree:
        return _of_group(t, node, of)
    return dict(_USUAL)


def _of_group(
    t: Tree, node: bpy.types.ShaderNodeGroup, of: Callable[[bpy.types.NodeSocket], Traits]
) -> Traits:
    """A group's insides cannot be linked to, so its own inputs tell, by their usual names."""
    if group.key_of(node.node_tree) in _OF_GROUND:
        return _USUAL | {
            "Roughness": _OF_GROUND[group.key_of(node.node_tree)],
            "Normal": _input(t, node, "Normal"),
            "Lumps": 1.0,
        }
    passed = [socket for socket in node.inputs if socket.type == "SHADER" and socket.is_linked]
    found = of(passed[0]) if passed else dict(_USUAL)
    for name, usual in (("Roughness", "Roughness"), ("Alpha", "Alpha"), ("Alpha", "Opacity")):
        if not passed and usual in node.inputs and node.inputs[usual].type == "VALUE":
            found[name] = _input(t, node, usual)
    return found


def porosity(roughness: Out) -> Out:
    return roughness.between(0.4, 0.8)


def darkening(porous: Out, level: Out) -> Out:
    """The share of its light that a soaked material loses. Level ground holds more water than a wall."""
    return 0.08 + porous * (0.42 + 0.18 * level)


def filmed(t: Tree, under: Out, normal: Out, sheen: Out, roughness: Out) -> Out:
    """Lays water's own reflection over a shader."""
    cosine = t.math("MAXIMUM", normal.dot(t.add("ShaderNodeNewGeometry")["Incoming"]), 0.0)
    mirror = t.add("ShaderNodeBsdfAnisotropic", (1.0, 1.0, 1.0), roughness, normal=normal)
    return t.mix((0.02 + 0.98 * (1 - cosine) ** 5) * sheen, under, mirror)
