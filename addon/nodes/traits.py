"""What a group that wets an artist's material needs to know of it. It is read again after an edit."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from . import group, overlay
from .builder import IS_MANAGED, Out, Tree

Trait = Out | float | None
Traits = dict[str, Trait]  # by the inputs of the groups that wet a material

_CLEAR = {"BSDF_GLASS", "BSDF_REFRACTION"}
_UNWETTED = {"BSDF_TRANSPARENT", "EMISSION", "HOLDOUT", "BSDF_RAY_PORTAL"}
_OF_GROUND = {"Snow": 0.0, "Sand": 0.9, "Mud": 0.7}  # and their roughness
_USUAL: Traits = {"Roughness": 0.6, "Soaks": 1.0, "Alpha": 1.0, "Normal": None, "Glows": 0.0}
_TELLING = {*_USUAL, "Fac", "Factor", "Opacity", "Metallic", "Transmission Weight", "Emission Strength"}
_GIVEN = "petrichor_traits"  # on the group's node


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


def _glows(node: bpy.types.Node) -> bool:
    colour: Any = node.inputs["Emission Color"]
    strength: Any = node.inputs["Emission Strength"]
    return bool(strength.is_linked or strength.default_value) and (
        colour.is_linked or any(colour.default_value[:3])
    )


def _worked_out(t: Tree, operation: str, *values: Out | float) -> Out:
    made = t.math(operation, *values)
    made.node[IS_MANAGED] = True
    return made


def _traits_of(t: Tree, shader: bpy.types.NodeSocket) -> Traits:
    node = shader.node

    def of(socket: bpy.types.NodeSocket) -> Traits:
        return _traits_of(t, socket.links[0].from_socket) if socket.is_linked else dict(_USUAL)

    if node.type == "BSDF_PRINCIPLED":
        glows = _glows(node)
        metal, glass = _input(t, node, "Metallic"), _input(t, node, "Transmission Weight")
        soaks: Trait = 0.0
        if isinstance(metal, float) and isinstance(glass, float):
            soaks = 1 - max(metal, glass, glows)
        elif not glows:
            soaks = _worked_out(t, "SUBTRACT", 1.0, _worked_out(t, "MAXIMUM", metal, glass))
        return {name: _input(t, node, name) for name in ("Roughness", "Alpha", "Normal")} | {
            "Soaks": soaks,
            "Glows": float(glows),
        }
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


def _state(socket: bpy.types.NodeSocket) -> str:
    if socket.is_linked:
        return f"{socket.links[0].from_node.name} {socket.links[0].from_socket.identifier}"
    return f"{socket.default_value:.5f}" if socket.type == "VALUE" else ""  # type: ignore[attr-defined]


def _sources(socket: bpy.types.NodeSocket) -> Iterator[str]:
    """All that the traits of this input's shader are read from."""
    for node in [link.from_node for link in socket.links]:
        yield f"{node.name} {node.type == 'BSDF_PRINCIPLED' and _glows(node)}"
        for each in node.inputs:
            if each.type == "SHADER":
                yield from _sources(each)
            elif each.name in _TELLING:
                yield _state(each)


def _digest(node: bpy.types.Node) -> str:
    return str(zlib.crc32(repr(list(_sources(node.inputs[0]))).encode()))


def give(t: Tree, node: bpy.types.Node, inputs: Mapping[str, str], doubts: bool = False) -> None:
    """Feeds these inputs of a group's node, by trait, from the shader that its first input has.

    Importers give a roughness of exactly 1 where a file says nothing. With `doubts`, that is not passed on.
    """
    found = _traits_of(t, node.inputs[0].links[0].from_socket)
    if doubts and found["Roughness"] == 1:
        found["Roughness"] = None
    for trait, name in inputs.items():
        socket, usual = node.inputs[name], node.node_tree.interface.items_tree[name]  # type: ignore[attr-defined]
        for link in socket.links:
            t.tree.links.remove(link)
        t.feed(socket, np.ravel(usual.default_value)[0].item() if found[trait] is None else found[trait])
    node[_GIVEN] = {
        "digest": _digest(node),
        "doubts": doubts,
        "inputs": dict(inputs),
        "states": {name: _state(node.inputs[name]) for name in inputs.values()},
    }


def follow(tree: bpy.types.NodeTree) -> None:
    """After an edit. An input that the artist has set by hand stays as it is from then on."""
    for node in [node for node in tree.nodes if node.type == "GROUP"]:
        given = node[_GIVEN].to_dict() if node.get(_GIVEN) else None
        if not given or given.get("is_frozen") or not node.inputs[0].is_linked:
            continue
        if given["digest"] == _digest(node):
            continue
        # A link also goes when the artist deletes its node.
        inputs = {
            trait: name
            for trait, name in given["inputs"].items()
            if (was := given["states"][name]) == _state(node.inputs[name])
            or (" " in was and not node.inputs[name].is_linked)
        }
        t = Tree(tree)
        with overlay.dropping_idle(node):
            give(t, node, inputs, given["doubts"])
        t.finish((node.location_absolute.x - 400, node.location_absolute.y - 300))


def freeze(node: bpy.types.Node) -> None:
    """It keeps what it was given, whatever becomes of the shader."""
    node[_GIVEN]["is_frozen"] = True


def is_set_by_hand(node: bpy.types.ShaderNodeGroup) -> bool:
    """Tells whether the artist has muted the node, or changed an input from what it was given."""
    states = node[_GIVEN]["states"].to_dict() if node.get(_GIVEN) else {}
    items: Any = node.node_tree.interface.items_tree
    usual = {
        each.name: f"{items[each.name].default_value:.5f}"
        for each in node.inputs
        if each.type == "VALUE" and not each.is_linked
    }
    return node.mute or any(_state(node.inputs[name]) != state for name, state in (usual | states).items())
