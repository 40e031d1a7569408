"""How much light the artist's sky and suns give, which clouds and lightning are scaled by."""

import contextlib

import bpy
import numpy as np
from bpy.types import Object, Scene, World

from .... import compat
from ....blender import records
from ....blender.read import digest
from ....blender.write import curves
from ..probe import Prober

SKY, SUNS = "sky", "suns"  # dials: the radiance of an even sky that would light things as brightly

_SEEN, _FOUND = "sky_seen", "sky_found"  # the world's digest when it was last measured, and what that gave
_MAX_SUNS = 4


def _strength(world: World) -> bpy.types.NodeSocket | None:
    """Returns the Strength of its one Background, which is what an artist keys."""
    nodes = world.node_tree.nodes if compat.uses_nodes(world) else ()
    sockets = [node.inputs[1] for node in nodes if node.type == "BACKGROUND" and node.outputs[0].is_linked]
    return sockets[0] if len(sockets) == 1 and not sockets[0].is_linked else None


def _measured(scene: Scene, world: World) -> float:
    """Returns its light at a Strength of 1."""
    with contextlib.closing(Prober(scene.frame_current)) as prober:
        copy = prober.hidden(world.copy())
        if socket := _strength(copy):
            copy.node_tree.animation_data_clear()
            socket.default_value = 1.0  # type: ignore[attr-defined]
        return prober.light_of(copy)


def _follow_sky(dials: Object, scene: Scene) -> None:
    world = scene.world
    seen = str(world and digest.crc([world.name_full, digest.of_world(scene, world, _strength(world))]))
    if dials.get(_SEEN) != seen:
        dials[_FOUND], dials[_SEEN] = _measured(scene, world) if world else 0.0, seen
    socket, found = world and _strength(world), f"{dials[_FOUND]:.6g}"
    strength = {"strength": (world, f"node_tree.{socket.path_from_id()}.default_value")} if socket else {}
    curves.drive(dials, f'["{SKY}"]', "*".join([found, *strength]), **strength)


def _follow_suns(dials: Object, scene: Scene) -> None:
    lamps = (obj for obj in scene.objects if obj.type == "LIGHT" and not records.is_ours(obj))
    suns = [obj for obj in lamps if obj.data.type == "SUN" and not obj.light_linking.receiver_collection]
    terms, variables = ["0"], dict[str, tuple[bpy.types.ID, str]]()
    for n, sun in enumerate(sorted(suns, key=lambda obj: obj.name_full)[:_MAX_SUNS]):
        # As for the sky, half is what lands on level ground, and half is the mean over upright faces.
        tint = float(np.mean(sun.data.color)) * 2**sun.data.exposure / np.pi
        terms.append(f"{tint:.3g}*e{n}*(1-h{n})*clamp(9*z{n})*(.16+.36*z{n}/s{n})")
        variables |= {f"e{n}": (sun.data, "energy"), f"h{n}": (sun, "hide_render")}
        variables |= {f"z{n}": (sun, "matrix_world[2][2]"), f"s{n}": (sun, "scale[2]")}
    curves.drive(dials, f'["{SUNS}"]', "+".join(terms), **variables)


def follow(dials: Object, scene: Scene) -> None:
    for name in (SKY, SUNS):
        if name not in dials:
            dials[name] = 0.0
    _follow_sky(dials, scene)
    _follow_suns(dials, scene)
