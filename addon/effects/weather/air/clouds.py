"""Overcast: a shell beyond the haze, which takes up the light of the sun and the sky and glows grey instead."""

import bpy

from ....nodes.builder import Out, Tree
from ....nodes.group import define, factor
from . import dome
from .dome import GEOMETRY, MATERIAL, Dome

GLOW = "Glow"  # a parameter of the material: its radiance
GREY = 0.94, 1.0, 1.1
DIMMING = 0.6  # The clouds give this share of the light that they take.


@define(
    "Petrichor Clouds",
    "Geometry",
    revision=1,
    inputs=[GEOMETRY, MATERIAL, factor("Overcast", "How thick the clouds are", 0.0)],
    outputs=[GEOMETRY],
)
def clouds(t: Tree, inputs: Out) -> list[Out]:
    """Covers the sky. On average it lets through the square of the share that is not overcast."""
    with t.frame("A ball round the camera"):
        ball = Dome(t)
    with t.frame("Patches, which crowd towards the horizon"):
        place = ball.way * (1 / (t.math("ABSOLUTE", ball.way.parts()[2]) + 0.3))
        patches = t.add("ShaderNodeTexNoise", place, scale=1.1, detail=1.0).times_plus(1.6, 0.2)
        depth = t.math("LOGARITHM", 1.0001 - inputs["Overcast"], 2.718282) * -2.0
        return [
            ball.shown(
                ball.shell(depth * patches, is_outer=True), inputs["Material"], inputs["Overcast"] > 0.0
            )
        ]


def new_material(name: str) -> bpy.types.Material:
    def volume(t: Tree) -> Out:
        density = t.parameter("Density", 0.0)
        glowing = t.add("ShaderNodeEmission", GREY, t.parameter(GLOW, 0.0) * density)
        return t.add(
            "ShaderNodeAddShader", t.add("ShaderNodeVolumeAbsorption", (0.0, 0.0, 0.0), density), glowing
        )

    made = dome.new_material(
        name, volume, lambda t: t.add("ShaderNodeEmission", GREY, t.parameter(GLOW, 0.0))
    )
    made.use_transparent_shadow = True
    return made
