"""How much light the artist's sky and suns give, which clouds and lightning are scaled by."""

import contextlib

import bpy
import numpy as np
from bpy.types import Object, Scene, SunLight, World

from .... import compat
from ....blender import records
from ....blender.read import digest, rendered
from ....blender.write import curves
from ..probe import Prober

SKY, SUNS = "sky", "suns"  # dials: the radiance of an even sky that would light things as brightly

_SEEN, _FOUND = "sky_seen", "sky_found"  # the world's digest when it was last measured, and what that gave
_MAX_SUNS = 4  # which is as many as a driver has room for


def strength_of(world: World) -> bpy.types.NodeSocket | None:
    """Returns the Strength of its one Background, which is what an artist keys."""
    nodes = world.node_tree.nodes if compat.uses_nodes(world) else ()
    sockets = [node.inputs[1] for node in nodes if node.type == "BACKGROUND" and node.outputs[0].is_linked]
    return sockets[0] if len(sockets) == 1 and not sockets[0].is_linked else None


def variable(world: World, socket: bpy.types.NodeSocket) -> curves.Variable:
    return world, f"node_tree.{socket.path_from_id()}.default_value"


def _measured(scene: Scene, world: World) -> float:
    """Returns its light at a Strength of 1."""
    with contextlib.closing(Prober(scene.frame_current)) as prober:
        copy = prober.hidden(world.copy())
        if socket := strength_of(copy):
            copy.node_tree.animation_data_clear()
            socket.default_value = 1.0  # type: ignore[attr-defined]
        return prober.light_of(copy)


def _follow_sky(dials: Object, scene: Scene) -> None:
    world = scene.world
    seen = str(world and digest.of_world(scene, world, strength_of(world)))
    if dials.get(_SEEN) != seen:
        dials[_FOUND], dials[_SEEN] = _measured(scene, world) if world else 0.0, seen
    socket, found = world and strength_of(world), f"{dials[_FOUND]:.6g}"
    strength = {"strength": variable(world, socket)} if socket else {}
    curves.drive(dials, f'["{SKY}"]', "*".join([found, *strength]), **strength)


def suns_of(scene: Scene) -> dict[Object, SunLight]:
    every = sorted(
        (obj for obj in rendered.objects(scene) if obj.type == "LIGHT"), key=lambda obj: obj.name_full
    )
    return {obj: obj.data for obj in every if isinstance(obj.data, SunLight) and not records.is_ours(obj)}


def _follow_suns(dials: Object, scene: Scene) -> None:
    suns = [each for each in suns_of(scene).items() if not each[0].light_linking.receiver_collection]
    terms, variables = ["0"], curves.Variables()
    for n, (sun, light) in enumerate(suns[:_MAX_SUNS]):
        tint, size = np.mean(light.color[:]) * 2**light.exposure / np.pi, sun.matrix_world.to_scale().z or 1.0
        # As for the sky, half is what lands on level ground, and half is the mean over upright faces.
        rise = f"z{n}*{1 / abs(size):.2g}"
        terms.append(f"{tint:.2g}*e{n}*(1-h{n})*clamp(9*{rise})*(.16+.36*{rise})")
        variables |= {
            f"e{n}": (light, "energy"),
            f"h{n}": (sun, "hide_render"),
            f"z{n}": (sun, "matrix_world[2][2]"),
        }
    curves.drive(dials, f'["{SUNS}"]', "+".join(terms), **variables)


def follow(dials: Object, scene: Scene) -> None:
    for name in (SKY, SUNS):
        if dials.get(name) is None:
            dials[name] = 0.0
    _follow_sky(dials, scene)
    _follow_suns(dials, scene)
