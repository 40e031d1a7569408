"""Overcast: clouds take up the light of the sky and the suns, and glow grey instead.

Each view layer overrides its world with a copy that has the clouds in it. Sun lamps are no part of a world,
so a scene that has any also gets a *cover*: a ball round the camera, which all rays but the camera's meet.
"""

import math

import bpy
from bpy.types import Object, Scene, World

from .... import compat
from ....blender import records
from ....blender.read import digest
from ....blender.write import curves
from ....nodes import edits, material
from ....nodes.builder import Out, Tree
from ....nodes.group import Socket, define, factor
from . import daylight, dials, dome, lightning
from .dome import GEOMETRY, MATERIAL, Dome

GLOW = "Glow"  # a parameter of the cover's material: its radiance

_GREY = 0.94, 1.0, 1.1
_DIMMING = 0.7  # The clouds give this share of the light that they take.
_OVERCAST = factor("Overcast", "How thick the clouds are", 0.0)
_SEEN, _THEIRS = "petrichor_clouds", "petrichor_own_override"  # on a copy: its source's digest; that source
_NODE = "Petrichor Clouds"
_EVEN = {"BACKGROUND", "OUTPUT_WORLD", "RGB", "REROUTE", "FRAME"}  # the nodes of a sky that is one colour


def _depth(t: Tree, overcast: Out) -> Out:
    """On average they let through the square of the share that is not overcast."""
    return t.math("LOGARITHM", 1.0001 - overcast, math.e) * -2.0


@define(
    "Petrichor Clouds",
    "Shader",
    revision=1,
    inputs=[
        Socket("Shader", "Shader", "The clear sky"),
        _OVERCAST,
        Socket("Glow", "Float", "How bright the clouds are", 0.7, (0, 1e6)),
    ],
    outputs=[Socket("Shader", "Shader", "The sky with its clouds")],
)
def _clouded(t: Tree, inputs: Out) -> list[Out]:
    """Lays rain clouds over a world."""
    with t.frame("Patches, which crowd towards the horizon"):
        way = t.add("ShaderNodeTexCoord")["Generated"]
        up = way.parts()[2]
        place = way * (1 / (t.math("ABSOLUTE", up) + 0.25))
        patches = t.add("ShaderNodeTexNoise", place, scale=0.9, detail=4.0, roughness=0.55, distortion=0.4)
    with t.frame("They are brightest overhead, and where they are thin"):
        passing = t.math("EXPONENT", -_depth(t, inputs["Overcast"]) * patches.ramp(0.25, 0.75, 0.4, 1.6))
        brightness = up.mapped(-0.6, 1.0, 0.45, 1.25) * t.mix(up.ramp(0.0, 0.2), 1.0, 1.7 - patches * 1.4)
        clouds = t.add("ShaderNodeBackground", _GREY, inputs["Glow"] * brightness)
        return [t.mix(passing, clouds, inputs["Shader"])]


@define(
    "Petrichor Cloud Cover",
    "Geometry",
    revision=1,
    inputs=[GEOMETRY, MATERIAL, _OVERCAST],
    outputs=[GEOMETRY],
)
def cover(t: Tree, inputs: Out) -> list[Out]:
    """Shades the scene from sun lamps."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
        skin = ball.skin(_depth(t, inputs["Overcast"]))
        return [ball.shown(skin, inputs["Material"], inputs["Overcast"] > 0.0)]


def cover_material(name: str) -> bpy.types.Material:
    def surface(t: Tree) -> Out:
        return dome.as_deep(t, t.add("ShaderNodeEmission", _GREY, t.parameter(GLOW, 0.0)))

    made = material.new(name, (0.8, 0.8, 0.8, 0.0), surface)
    made.surface_render_method, made.use_transparent_shadow = "DITHERED", True
    if hasattr(made, "cycles"):  # So even a glow is found best by the rays that surfaces scatter.
        made.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
    return made


def glow(controls: Object, scene: Scene) -> tuple[str, curves.Variables]:
    """Returns a driver for the clouds' radiance."""
    flash, variables = lightning.flash(controls, scene)
    return f"{_DIMMING}*(sky+suns)+{flash}", variables


def _is_ours(world: World | None) -> bool:
    return world is not None and bool(world.get(_SEEN))


def _own_override(layer: bpy.types.ViewLayer) -> World | None:
    """Returns the override that the artist has given it."""
    world = layer.world_override
    return world.get(_THEIRS) if _is_ours(world) else world


def sources(scene: Scene) -> list[World | None]:
    """Returns the artist's worlds that the view layers show."""
    return list(dict.fromkeys(_own_override(layer) or scene.world for layer in scene.view_layers))


def _copy(source: World | None) -> World:
    world = source.copy() if source else bpy.data.worlds.new("World")
    world.use_fake_user, is_plain = False, not (source and compat.uses_nodes(source))
    edits.name(world, f"{source.name if source else world.name} Overcast")
    t = Tree(compat.node_tree_of(world))
    if is_plain:
        t.tree.nodes.clear()
        t.place(
            "ShaderNodeOutputWorld", t.add("ShaderNodeBackground", source.color[:] if source else (0.0,) * 3)
        )
    # For the clouds' sake Cycles would make a map of an even sky's light, which takes seconds in each frame.
    if hasattr(world, "cycles") and all(node.type in _EVEN for node in t.tree.nodes):
        world.cycles.sampling_method = "NONE"  # type: ignore[attr-defined]
    for output in [node for node in t.tree.nodes if node.type == "OUTPUT_WORLD"]:
        clear = [Out(t, link.from_socket) for link in output.inputs[0].links]
        clouded = t.group(_clouded(), *clear)
        clouded.node.label = _NODE
        t.feed(output.inputs[0], clouded)
    t.finish((0, -400))
    return world


def _drive(world: World, source: World | None, controls: Object, scene: Scene) -> None:
    expression, variables = glow(controls, scene)
    variables[daylight.SKY] = dials.variable(controls, daylight.sky_of(sources(scene).index(source)))
    for node in [node for node in world.node_tree.nodes if node.label == _NODE]:
        overcast = dials.variable(controls, dials.OVERCAST)
        curves.drive(node.inputs["Overcast"], "default_value", "overcast", overcast=overcast)
        curves.drive(node.inputs["Glow"], "default_value", expression, **variables)
    if strength := source and daylight.strength_of(source):
        socket = world.node_tree.nodes[strength.node.name].inputs[1]
        curves.drive(socket, "default_value", "strength", strength=daylight.variable(source, strength))


def cloud_over(scene: Scene, controls: Object) -> None:
    """A copy is made anew when the artist's world changes, or when another scene has come to share it."""
    copies, before = dict[World | None, World](), {layer.world_override for layer in scene.view_layers}
    for layer in scene.view_layers:
        own, shown = _own_override(layer), layer.world_override
        source = own or scene.world
        seen = f"{controls.name} {source and digest.of_world(scene, source, daylight.strength_of(source))}"
        if own not in copies:
            is_current = _is_ours(shown) and shown[_SEEN] == seen
            world = copies[own] = shown if is_current else _copy(source)
            if not is_current:
                world[_SEEN], world[_THEIRS] = seen, own
            _drive(world, source, controls, scene)
        if shown != copies[own]:
            layer.world_override = copies[own]
    _discard(before)


def clear(scene: Scene) -> None:
    before = {layer.world_override for layer in scene.view_layers}
    for layer in [layer for layer in scene.view_layers if _is_ours(layer.world_override)]:
        layer.world_override = _own_override(layer)
    _discard(before)


def _discard(worlds: set[World | None]) -> None:
    records.discard(*(world for world in worlds if _is_ours(world)))
