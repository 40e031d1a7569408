"""Overcast: clouds beyond the haze take up the light of the sun and the sky, and glow grey instead.

Light meets them as a surface. The camera sees a volume of the same depth, which leaves the Depth pass alone.
"""

import math

import bpy

from ....nodes import material
from ....nodes.builder import Out, Tree
from ....nodes.group import define, factor
from . import dome
from .dome import GEOMETRY, MATERIAL, Dome

GLOW = "Glow"  # a parameter of both materials: their radiance
GREY = 0.94, 1.0, 1.1
DIMMING = 0.7  # The clouds give this share of the light that they take.

_INPUTS = [GEOMETRY, MATERIAL, factor("Overcast", "How thick the clouds are", 0.0)]


def _depth(t: Tree, ball: Dome, overcast: Out) -> Out:
    """On average they let through about the square of the share that is not overcast."""
    with t.frame("Patches, which crowd towards the horizon"):
        place = ball.way * (1 / (t.math("ABSOLUTE", ball.way.parts()[2]) + 0.3))
        patches = t.add("ShaderNodeTexNoise", place, scale=1.1, detail=1.0).times_plus(1.6, 0.2)
        return t.math("LOGARITHM", 1.0001 - overcast, math.e) * -2.0 * patches


@define("Petrichor Clouds", "Geometry", revision=1, inputs=_INPUTS, outputs=[GEOMETRY])
def seen(t: Tree, inputs: Out) -> list[Out]:
    """Covers the sky for the camera."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
    shell = ball.shell(_depth(t, ball, inputs["Overcast"]), level=1)
    return [ball.shown(shell, inputs["Material"], inputs["Overcast"] > 0.0)]


@define("Petrichor Cloud Cover", "Geometry", revision=1, inputs=_INPUTS, outputs=[GEOMETRY])
def cover(t: Tree, inputs: Out) -> list[Out]:
    """Covers the sky for light and reflections."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
    skin = ball.skin(2, _depth(t, ball, inputs["Overcast"]))
    return [ball.shown(skin, inputs["Material"], inputs["Overcast"] > 0.0)]


def _glowing(t: Tree) -> Out:
    return t.add("ShaderNodeEmission", GREY, t.parameter(GLOW, 0.0))


def seen_material(name: str) -> bpy.types.Material:
    def volume(t: Tree) -> Out:
        density = t.parameter(dome.PARAMETER, 0.0)
        dark = t.add("ShaderNodeVolumeAbsorption", (0.0, 0.0, 0.0), density)
        return t.add(
            "ShaderNodeAddShader", dark, t.add("ShaderNodeEmission", GREY, t.parameter(GLOW, 0.0) * density)
        )

    return dome.new_material(name, volume, _glowing)


def cover_material(name: str) -> bpy.types.Material:
    made = material.new(name, (0.8, 0.8, 0.8, 0.0), lambda t: dome.as_deep(t, _glowing(t)))
    made.surface_render_method, made.use_transparent_shadow = "BLENDED", True
    if hasattr(made, "cycles"):  # So even a glow is found best by the rays that surfaces scatter.
        made.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
    return made
