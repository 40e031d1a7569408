"""Haze: a volume round the camera, and a thin shell beyond it that stands for the rest of the way.

Both are real volumes in Cycles, so lamps have halos and beams. Neither casts a shadow.
"""

import math
from collections.abc import Callable
from typing import Any

import bpy

from ....nodes import material
from ....nodes.builder import Out, Tree
from ....nodes.chart import joined, switch
from ....nodes.group import Socket, define, factor
from ....text import say, sentences
from . import dome
from .dome import GEOMETRY, MATERIAL, Dome

# Shares of the light, with their anisotropies. The first gives halos. The second stands for light that is
# scattered many times, which makes the distance pale and shows a beam from the side.
LOBES = (0.45, 0.9), (0.55, 0.25)

_ONE_LOBE, _WHITE = 0.72, (1.0, 1.0, 1.0)
_CEILING = 500.0  # m of rain over the camera
_USUAL_END, _USUAL_DISTRIBUTION = 100.0, 0.8  # of EEVEE's volumes
_HORIZON = 30_000.0  # m

_INPUTS = [
    GEOMETRY,
    MATERIAL,
    Socket("Extinction", "Float", "The share of light that is lost in a metre", 0.0),
    Socket("Low", "Vector", "The scene's lowest corner", (0.0, 0.0, 0.0)),
    Socket("High", "Vector", "Its highest corner", (0.0, 0.0, 0.0)),
    factor("Transparent Film", "At 1 the haze ends where the scene does", 0.0),
]


@define("Petrichor Haze", "Geometry", revision=1, inputs=_INPUTS, outputs=[GEOMETRY])
def near(t: Tree, inputs: Out) -> list[Out]:
    """Fills the air from the ground up, less the blocks that are indoors."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
    with t.frame("Cut off at the ground and the clouds"):
        ground, is_clear = inputs["Low"].parts()[2], inputs["Transparent Film"]
        ceiling = t.math("MAXIMUM", ball.eye.parts()[2], ground) + _CEILING
        low = t.mix(is_clear, t.vector(-1e7, -1e7, ground), inputs["Low"])
        high = t.mix(is_clear, t.vector(1e7, 1e7, ceiling), inputs["High"])
        place = t.math("MINIMUM", t.math("MAXIMUM", ball.eye + ball.way * ball.radius, low), high)
    with t.frame("The viewport would draw the blocks as a cage in every room"):
        blocks = switch(t, "GEOMETRY", t.add("GeometryNodeIsViewport"), inputs["Geometry"], None)
        air = joined(t, t.add("GeometryNodeSetPosition", ball.sphere, position=place), blocks)
        return [ball.shown(air, inputs["Material"], inputs["Extinction"] > 0.0)]


@define("Petrichor Far Haze", "Geometry", revision=1, inputs=_INPUTS, outputs=[GEOMETRY])
def far(t: Tree, inputs: Out) -> list[Out]:
    """Stands for the haze between the camera's clip end and the horizon."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
    with t.frame("The rest of each way. The world's own ground is as far off as its sky"):
        rise, height = ball.way.parts()[2], t.math("MAXIMUM", (ball.eye - inputs["Low"]).parts()[2], 0.0)
        slant = 1 / t.math("MAXIMUM", t.math("ABSOLUTE", rise), 1e-5)
        inside = t.math("MINIMUM", t.mix(rise > 0.0, height, _CEILING) * slant, ball.radius)
        shell = ball.shell((t.math("MINIMUM", _CEILING * slant, _HORIZON) - inside) * inputs["Extinction"])
        return [
            ball.shown(shell, inputs["Material"], inputs["Extinction"] > inputs["Transparent Film"] * 1e9)
        ]


def _scatter(t: Tree) -> Out:
    """Only the eye and mirrors see it. Cycles carries a volume along on any ray that starts inside it."""
    ray = t.add("ShaderNodeLightPath")
    is_seen = (ray["Is Camera Ray"] + ray["Is Glossy Ray"] + ray["Is Singular Ray"]).clamped()
    density = t.parameter(dome.PARAMETER, 0.0) * is_seen * (ray["Diffuse Depth"] < 0.5)
    return t.mix(LOBES[1][0], *(t.add("ShaderNodeVolumeScatter", _WHITE, density, g) for _, g in LOBES))


def prepare_scene(scene: bpy.types.Scene) -> str:
    """Sets what both engines need to show it, and says what that was."""
    cycles: Any = getattr(scene, "cycles", None)
    changes, eevee = [], scene.eevee
    # Blender 5's own way with volumes is four times as noisy behind a streak. Smoke may need that way.
    if not getattr(cycles, "volume_biased", True) and all(obj.type != "VOLUME" for obj in scene.objects):
        cycles.volume_biased = True
        changes.append(say("For Cycles, turned on Biased volumes"))
    # A new file of Blender 4.5 ends volumes at 100 m, and keeps the sky's light off them.
    is_short = eevee.use_volume_custom_range and eevee.volumetric_end == _USUAL_END
    is_unlit = 0 < eevee.clamp_volume_indirect < 1e-6
    if is_short or is_unlit:
        eevee.use_volume_custom_range &= not is_short
        eevee.clamp_volume_indirect *= not is_unlit
        changes.append(say("EEVEE's volumes now reach the horizon, and take the sky's light"))
    # With less, the first slice reaches behind the camera, and shows the sun's halo opposite the sun.
    if math.isclose(eevee.volumetric_sample_distribution, _USUAL_DISTRIBUTION, abs_tol=1e-4):
        eevee.volumetric_sample_distribution = 1.0
        changes.append(say("EEVEE's volume Distribution is now 1"))
    return sentences(*changes)


def _material(name: str, outputs: Callable[[Tree], object]) -> bpy.types.Material:
    made = material.with_outputs(name, (0.8, 0.8, 0.8, 0.0), outputs)
    # EEVEE would work out fine shadows through the whole of a blended object's box.
    made.surface_render_method, made.volume_intersection_method = "DITHERED", "ACCURATE"
    if hasattr(getattr(made, "cycles", None), "homogeneous_volume"):  # Blender 5 finds that out itself.
        made.cycles.homogeneous_volume = True  # type: ignore[attr-defined]
    return made


def near_material(name: str) -> bpy.types.Material:
    """EEVEE has one lobe, so it takes one between the two."""

    def outputs(t: Tree) -> None:
        t.place("ShaderNodeOutputMaterial", None, _scatter(t), options={"target": "CYCLES"})
        lobe = t.add("ShaderNodeVolumeScatter", _WHITE, t.parameter(dome.PARAMETER, 0.0), _ONE_LOBE)
        t.place("ShaderNodeOutputMaterial", None, lobe, options={"target": "EEVEE"})

    return _material(name, outputs)


def far_material(name: str) -> bpy.types.Material:
    """EEVEE cannot draw a thin volume, so it takes a surface. Like haze, that sends most light onwards."""

    def outputs(t: Tree) -> None:
        t.place("ShaderNodeOutputMaterial", None, _scatter(t), options={"target": "CYCLES"})
        sides = t.add("ShaderNodeBsdfDiffuse", (0.12,) * 3), t.add("ShaderNodeBsdfTranslucent", (0.58,) * 3)
        material.thin_output(t, dome.as_deep(t, t.add("ShaderNodeAddShader", *sides)), "EEVEE")

    return _material(name, outputs)


def new_probe(name: str) -> bpy.types.LightProbe:
    """EEVEE's reflections would show the clear world. This probe sees the far haze, and nothing nearer."""
    probe = bpy.data.lightprobes.new(name, "SPHERE")
    probe.influence_distance = probe.clip_end = 1e6  # type: ignore[attr-defined]
    return probe
