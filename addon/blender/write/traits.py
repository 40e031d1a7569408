"""What a group that wets an artist's material needs to know of it. It is read again after an edit."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from ...nodes import edits, group, overlay
from ...nodes.builder import IS_MANAGED, Out, Tree
from ..read import digest
from . import curves

Trait = Out | float | None
Traits = dict[str, Trait]  # by the inputs of the groups that wet a material

_CLEAR = {"BSDF_GLASS", "BSDF_REFRACTION"}
_UNWETTED = {"BSDF_TRANSPARENT", "EMISSION", "HOLDOUT", "BSDF_RAY_PORTAL"}
_OF_GROUND = {"Snow": 0.0, "Sand": 0.9, "Mud": 0.7}  # and their roughness
_USUAL: Traits = {"Roughness": 0.6, "Soaks": 1.0, "Alpha": 1.0, "Normal": None, "Glows": 0.0}
_BRIGHTEST_PICTURE = 2.0  # the strength over which an emission is a lamp, whatever its colours
_TWIN_OF = "petrichor_alpha_of"  # on a group that gives the alpha of one of the artist's: a digest of that
_ALPHA = "Petrichor Alpha"  # its output
_TELLING = {*_USUAL, "Fac", "Factor", "Opacity", "Metallic", "Transmission Weight", "Emission Strength"}
_GIVEN = "petrichor_traits"  # on the group's node


def shaders(socket: bpy.types.NodeSocket) -> Iterator[bpy.types.Node]:
    """Yields the nodes that a surface is mixed from."""
    for link in socket.links:
        node = link.from_node
        feeding = [each for each in node.inputs if each.type == "SHADER"] if node.type != "GROUP" else []
        yield from (found for each in feeding for found in shaders(each)) if feeding else [node]


def number(node: bpy.types.Node, name: str, otherwise: float) -> float:
    """Returns an input's value, if the node has it and nothing is linked to it."""
    socket: Any = node.inputs.get(name)
    return socket.default_value if socket and socket.type == "VALUE" and not socket.is_linked else otherwise


def _is_picture(node: bpy.types.Node) -> bool:
    """Tells whether an emission only shows its colours as they are, as those of scans and cel shaders do."""
    prefix = "" if node.type == "EMISSION" else "Emission "
    sources = {link.from_node.type for link in node.inputs[f"{prefix}Color"].links}
    is_dim = 0 < number(node, f"{prefix}Strength", np.inf) <= _BRIGHTEST_PICTURE
    if prefix:  # A Principled BSDF with another picture for its colour has lit windows or the like.
        pictures = {
            link.from_node for name in ("Base Color", "Emission Color") for link in node.inputs[name].links
        }
        is_dim &= len(pictures) == 1
    return is_dim and bool(sources - {"BLACKBODY", "WAVELENGTH", "RGB"})


def _is_unwetted(node: bpy.types.Node) -> bool:
    return node.type in _UNWETTED and not (node.type == "EMISSION" and _is_picture(node))


def is_solid(socket: bpy.types.NodeSocket) -> bool:
    return not all(map(_is_unwetted, shaders(socket)))


def may_have_holes(tree: bpy.types.NodeTree | None) -> bool:
    def is_clear(node: bpy.types.Node) -> bool:
        if node.type == "BSDF_PRINCIPLED":
            return number(node, "Alpha", 0.0) < 1 or bool(_curve(node.inputs["Alpha"]))
        inner = getattr(node, "node_tree", None)
        return node.type == "BSDF_TRANSPARENT" or bool(
            inner and not group.is_ours(inner) and may_have_holes(inner)
        )

    return any(map(is_clear, tree.nodes if tree else ()))


def _curve(socket: bpy.types.NodeSocket) -> bpy.types.FCurve | None:
    """Returns the keys or the driver of an input that takes a number."""
    tree: Any = socket.id_data
    is_possible = socket.type == "VALUE" and tree.animation_data
    return digest.curve_of(tree, socket.path_from_id("default_value")) if is_possible else None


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
    if curve := _curve(socket):
        keyed = t.add("ShaderNodeValue")
        t.feed(keyed.socket, socket.default_value)
        curves.mirror(curve, t.tree, keyed.socket.path_from_id("default_value"))
        keyed.node[IS_MANAGED], keyed.node.label = True, f"Keyed {name}"
        return keyed
    return socket.default_value if socket.type == "VALUE" else None


def _glows(node: bpy.types.Node) -> bool:
    colour: Any = node.inputs["Emission Color"]
    strength: Any = node.inputs["Emission Strength"]
    return bool(strength.is_linked or strength.default_value) and (
        not _is_picture(node) if colour.is_linked else any(colour.default_value[:3])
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
    if _is_unwetted(node):
        return _USUAL | {"Alpha": 0.0}
    if node.type in _CLEAR or node.type in {"BSDF_GLOSSY", "BSDF_METALLIC"}:
        return _USUAL | {"Roughness": _input(t, node, "Roughness"), "Soaks": 0.0}
    if node.type == "BSDF_DIFFUSE":
        return _USUAL | {"Roughness": 0.9, "Normal": _input(t, node, "Normal")}
    if isinstance(node, bpy.types.ShaderNodeGroup) and node.node_tree:
        return _of_group(t, node, shader, of)
    return dict(_USUAL)


def _of_group(
    t: Tree,
    node: bpy.types.ShaderNodeGroup,
    shader: bpy.types.NodeSocket,
    of: Callable[[bpy.types.NodeSocket], Traits],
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
    if not passed and _has_twin(node):
        found["Alpha"] = _twin_node(t, node, shader)
    return found


def _has_twin(node: bpy.types.Node) -> bool:
    inner = getattr(node, "node_tree", None)
    return bool(inner) and not group.is_ours(inner) and may_have_holes(inner)


def _contents(tree: bpy.types.NodeTree) -> int:
    nodes = [
        (digest.of_node(node), edits.values(node.outputs[:1] if not node.inputs else ()))
        for node in tree.nodes
    ]
    inner = [_contents(node.node_tree) for node in tree.nodes if getattr(node, "node_tree", None)]  # type: ignore[attr-defined]
    return zlib.crc32(repr((nodes, inner, edits.wiring(tree))).encode())


def _twin_node(t: Tree, node: bpy.types.ShaderNodeGroup, shader: bpy.types.NodeSocket) -> Out:
    """Adds a copy of the artist's group that gives out a shader's alpha, with the same inputs."""
    theirs = node.node_tree
    stamp = f"{theirs.name_full} {shader.identifier} {_contents(theirs)}"
    twin = next(
        (each for each in bpy.data.node_groups if each.get(_TWIN_OF) == stamp and each.is_editable), None
    )
    if not twin:
        twin = theirs.copy()
        twin[_TWIN_OF], twin.use_fake_user = stamp, False
        if twin.asset_data:
            twin.asset_clear()
        group.adopt(twin, f".Alpha of {theirs.name}")
        inner, ends = Tree(twin), [each for each in twin.nodes if isinstance(each, bpy.types.NodeGroupOutput)]
        end = max(ends, key=lambda each: each.is_active_output, default=None) or inner.place(
            "NodeGroupOutput"
        )
        links = next(each for each in end.inputs if each.identifier == shader.identifier).links
        alpha = _traits_of(inner, links[0].from_socket)["Alpha"] if links else 1.0
        twin.interface.new_socket(_ALPHA, in_out="OUTPUT", socket_type="NodeSocketFloat")  # type: ignore[arg-type]
        inner.feed(end.inputs[_ALPHA], alpha)
    made = t.group(twin)[_ALPHA]
    made.node[IS_MANAGED], made.node.hide = True, True
    for old, new in zip(node.inputs, made.node.inputs, strict=True):
        if old.is_linked:
            t.feed(new, Out(t, old.links[0].from_socket))
        elif hasattr(old, "default_value"):
            new.default_value = old.default_value  # type: ignore[attr-defined]
            if curve := _curve(old):
                curves.mirror(curve, t.tree, new.path_from_id("default_value"))
    return made


def _state(socket: bpy.types.NodeSocket) -> str:
    if socket.is_linked:
        return f"{socket.links[0].from_node.name} {socket.links[0].from_socket.identifier}"
    if curve := _curve(socket):
        return f"keyed{digest.of_curve(curve)}"
    return f"{socket.default_value:.5f}" if socket.type == "VALUE" else ""  # type: ignore[attr-defined]


def _sources(socket: bpy.types.NodeSocket) -> Iterator[str]:
    """All that the traits of this input's shader are read from."""
    for node in [link.from_node for link in socket.links]:
        yield f"{node.name} {node.type == 'BSDF_PRINCIPLED' and _glows(node)}"
        if node.type == "EMISSION" and _is_picture(node):
            yield "picture"
        if _has_twin(node):
            yield repr((_contents(node.node_tree), [*map(_state, node.inputs)]))  # type: ignore[attr-defined]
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
    rough = found["Roughness"] = None if doubts and found["Roughness"] == 1 else found["Roughness"]
    # A map of roughness must not print itself into the colour, so what darkens is a constant.
    found["Porosity"] = float(np.clip((rough - 0.4) / 0.4, 0, 1)) if isinstance(rough, float) else None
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


def add(node: bpy.types.Node, trait: str) -> None:
    """Gives a node of an earlier release a trait that its group has gained."""
    given = node[_GIVEN].to_dict() if node.get(_GIVEN) else {}
    if given and not given.get("is_frozen") and node.inputs[0].is_linked:
        states = given["states"] | {trait: _state(node.inputs[trait])}
        node[_GIVEN] = given | {"digest": "", "inputs": given["inputs"] | {trait: trait}, "states": states}
        follow(node.id_data)  # type: ignore[arg-type]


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
