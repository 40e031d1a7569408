"""The materials that show rain. One that builds on the artist's own is a copy of it."""

from typing import Any

from ... import compat
from ...nodes import chart, material
from ...nodes.builder import Out, Tree
from ...nodes.refraction import prepare_material
from ..lens import nodes as lens
from . import nodes as rain_glass

MAPS = ("drops", "fog", "droplets")

_GROUPS = rain_glass.rain_drops, rain_glass.rain_glass, rain_glass.wet_lens, rain_glass.wet_surface


def read(t: Tree, maps: dict[str, Any]) -> dict[str, Out]:
    """Image nodes for the maps, by the names of the groups' inputs."""
    uv = chart.read_uv(t)
    drops = chart.read_map(uv, maps["drops"], "Cubic")
    fog, droplets = (chart.read_map(uv, maps[name]) for name in ("fog", "droplets"))
    return {"slope": drops["Color"], "thickness": drops["Alpha"], "fog": fog, "droplets": droplets}


def glass(theirs: Any, maps: dict[str, Any]) -> Any:
    """Rain Glass, with the holes of the material that it replaces. A lens's material is wetted itself."""
    if lens.node_of(theirs):
        return _wet_lens(theirs, maps)
    if theirs and _holes(theirs):
        made = theirs.copy()
        made.name, t = "Rain Glass", Tree(made.node_tree)
        # Alpha is also how exporters say that glass is clear, so only next to none makes a hole.
        solid = Out(t, _holes(made)).ramp(0.01, 0.05)
        _finish(t, t.group(rain_glass.rain_glass(), **read(t, maps), alpha=solid))
        _prune(made.node_tree)
    else:
        colour = 0.7, 0.82, 0.9, 0.35
        made = material.new("Rain Glass", colour, lambda t: t.group(rain_glass.rain_glass(), **read(t, maps)))
    prepare_material(made)
    return made


def _wet_lens(ours: Any, maps: dict[str, Any]) -> Any:
    t, dry = Tree(ours.node_tree), lens.node_of(ours)
    targets = [link.to_socket for link in dry.outputs[0].links]
    wet = t.group(rain_glass.wet_lens(), *(Out(t, socket) for socket in dry.outputs[:3]), **read(t, maps))
    t.finish((dry.location_absolute.x - 500, dry.location_absolute.y - 1200))
    for target in targets:
        t.feed(target, wet)
    return ours


def dry_lens(ours: Any) -> None:
    """Takes the rain's nodes out of a lens's material."""
    tree = ours.node_tree
    for wet in [n for n in tree.nodes if n.type == "GROUP" and rain_glass.wet_lens.made(n.node_tree)]:
        for source in [link.from_socket for link in wet.inputs[0].links]:
            for target in [link.to_socket for link in wet.outputs[0].links]:
                tree.links.new(source, target)
        behind = {node for node in _feeders(wet) if node.type == "TEX_IMAGE"}
        tree.nodes.remove(wet)
        while idle := [node for node in behind if not any(output.is_linked for output in node.outputs)]:
            behind = behind.union(*map(_feeders, idle)).difference(idle)
            for node in idle:
                tree.nodes.remove(node)


def _feeders(node: Any) -> set[Any]:
    return {link.from_node for socket in node.inputs for link in socket.links}


def wet_surface(theirs: Any, maps: dict[str, Any]) -> Any:
    """The artist's material, or a plain one, under the Wet Surface group."""
    if not theirs or not _outputs(theirs):
        colour = tuple(theirs.diffuse_color[:3]) if theirs else (0.8, 0.8, 0.8)
        made = material.new("Wet Surface", colour, lambda t: t.add("ShaderNodeBsdfPrincipled", colour))
    else:
        made = theirs.copy()
        made.name = f"{theirs.name} Wet"
    for output in _outputs(made):
        t = Tree(made.node_tree)
        dry = Out(t, output.inputs["Surface"].links[0].from_socket)
        _finish(t, t.group(rain_glass.wet_surface(), dry, **read(t, maps)), [output])
    return made


def set_scale(ours: Any, scale: float) -> None:
    trees = {group.find() for group in _GROUPS} - {None}
    for node in ours.node_tree.nodes:
        if node.type == "GROUP" and node.node_tree in trees:
            node.inputs["Scale"].default_value = scale


def _outputs(owner: Any) -> list[Any]:
    """The outputs that the engines use. A material may have one for each."""
    if not compat.uses_nodes(owner):
        return []
    found = {owner.node_tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE")}
    return [output for output in found if output and output.inputs["Surface"].is_linked]


def _holes(owner: Any) -> Any:
    """The socket that feeds the material's Alpha, or None."""
    shaders = [n for n in owner.node_tree.nodes if n.type == "BSDF_PRINCIPLED"] if _outputs(owner) else []
    return next((link.from_socket for shader in shaders for link in shader.inputs["Alpha"].links), None)


def _finish(t: Tree, shader: Out, outputs: list[Any] | None = None) -> None:
    """Lays the new nodes out where the output stood, and moves that along."""
    outputs = outputs or [node for node in t.tree.nodes if node.type == "OUTPUT_MATERIAL"]
    t.finish(tuple(outputs[0].location))
    for output in outputs:
        t.feed(output.inputs["Surface"], shader)
        output.location.x = shader.node.location.x + 260


def _prune(tree: Any) -> None:
    """Deletes the nodes of a copied material that no longer lead to an output."""
    while idle := [n for n in tree.nodes if n.outputs and not any(out.is_linked for out in n.outputs)]:
        for node in idle:
            tree.nodes.remove(node)
