"""How much light the artist's sky and suns give, which clouds and lightning are scaled by."""

import contextlib
from collections.abc import Callable, Sequence
from itertools import count, takewhile

import bpy
from bpy.types import Object, Scene, SunLight, World

from .... import compat
from ....blender import records
from ....blender.read import digest, rendered
from ....blender.write import curves
from ..probe import Prober
from . import dials

SKY, SUNS = "sky", "suns"  # dials: the radiance of an even sky that would light things as brightly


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


def sky_of(number: int) -> str:
    """Names the dial that holds a world's light. The cloud cover and lightning read that of world 0."""
    return f"{SKY}{number or ''}"


def _drive(controls: Object, name: str, expression: str, /, **variables: curves.Variable) -> None:
    if controls.get(name) is None:
        controls[name] = 0.0
    curves.drive(*dials.variable(controls, name), expression, **variables)


def _drop_from(controls: Object, first: int, name_of: Callable[[int], str]) -> None:
    for name in takewhile(lambda name: controls.get(name) is not None, map(name_of, count(first))):
        curves.undrive(*dials.variable(controls, name))
        del controls[name]


def _follow_sky(controls: Object, name: str, scene: Scene, world: World | None) -> None:
    socket, seen, found = strength_of(world) if world else None, f"{name}_seen", f"{name}_found"
    now = str(world and digest.of_world(scene, world, socket))
    if controls.get(seen) != now:
        controls[found], controls[seen] = _measured(scene, world) if world else 0.0, now
    strength = {"strength": variable(world, socket)} if socket else {}
    _drive(controls, name, "*".join([f"{controls[found]:.6g}", *strength]), **strength)


def suns_of(scene: Scene) -> dict[Object, SunLight]:
    every = sorted(
        (obj for obj in rendered.objects(scene) if obj.type == "LIGHT"), key=lambda obj: obj.name_full
    )
    return {obj: obj.data for obj in every if isinstance(obj.data, SunLight) and not records.is_ours(obj)}


def _sum_of(number: int) -> str:
    return f"{SUNS}{number or ''}"


def _follow_suns(controls: Object, scene: Scene) -> None:
    """Each dial adds one sun to the next dial, as a driver's expression has room for no more."""
    suns = [each for each in suns_of(scene).items() if not each[0].light_linking.receiver_collection]
    _drop_from(controls, len(suns) + 1, _sum_of)
    _drive(controls, _sum_of(len(suns)), "0")
    for number, (sun, light) in reversed(list(enumerate(suns))):
        variables: curves.Variables = {name: (light, f"color[{n}]") for n, name in enumerate("rgb")}
        variables |= {name: (sun, f"matrix_world[2][{n}]") for n, name in enumerate("xyz")}
        variables |= {name: (light, name) for name in ("energy", "exposure")}
        variables |= {"off": (sun, "hide_render"), "rest": dials.variable(controls, _sum_of(number + 1))}
        # As for the sky, half is what lands on level ground, and half is the mean over upright faces.
        rise, power = "z/max(sqrt(x*x+y*y+z*z),1e-9)", "(r+g+b)/(3*pi)*energy*pow(2,exposure)*(1-off)"
        _drive(controls, _sum_of(number), f"rest+{power}*clamp(9*{rise})*(.16+.36*{rise})", **variables)


def follow(controls: Object, scene: Scene, worlds: Sequence[World | None]) -> None:
    _drop_from(controls, len(worlds), sky_of)
    for number, world in enumerate(worlds):
        _follow_sky(controls, sky_of(number), scene, world)
    _follow_suns(controls, scene)
