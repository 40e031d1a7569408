"""Glass with water on it."""

from typing import Any

from . import chart, material
from .builder import Out, Tree
from .group import Socket, define, factor
from .refraction import prepare_material, refraction


@define(
    "Rain Glass",
    "Shader",
    revision=1,
    inputs=[
        Socket("Slope", "Vector", "The colour of the drops map: the water's slope in object space"),
        Socket("Thickness", "Float", "The alpha of the drops map: the water's thickness in millimetres"),
        Socket("Color", "Color", "The tint of the glass", (1, 1, 1)),
        Socket("IOR", "Float", "How strongly drops bend the view; water is 1.33", 1.33, (1, 2)),
        factor("Rim", "How much a drop darkens towards its edge", 0.7),
        factor("Reflection", "How much the glass and the drops reflect; 1 is bare glass", 1.0),
        factor("Roughness", "Blurs the reflections", 0.03),
    ],
    outputs=[
        Socket("BSDF", "Shader", "The wet glass"),
        Socket("Wet", "Float", "1 under a drop, and 0 on dry glass"),
    ],
)
def rain_glass(t: Tree, given: Out) -> list[Out]:
    """Glass that is clear where dry, and holds a small inverted view in each drop."""
    with t.frame("The water's surface"):
        geometry = t.add("ShaderNodeNewGeometry")
        wet = given["Thickness"].ramp(0.0, 0.02)
        steepness = given["Slope"].length()
        slope = chart.to_world(t, given["Slope"]) * steepness
    with t.frame("A drop bends the view towards its thick part, and more at its rim"):
        bend = slope * ((given["IOR"] - 1) * (1 + 0.35 * steepness))
        shade = 1 - given["Rim"] * steepness.ramp(0.6, 1.7)
        drop = t.group(refraction(), bend, given["Color"] * shade)
        through = t.mix(wet, t.add("ShaderNodeBsdfTransparent", given["Color"]), drop)
    with t.frame("Reflection, alike from either side"):
        # Seen edge on, a drop's far side is hidden, and would reflect into the glass.
        square_on = t.math("ABSOLUTE", geometry["Normal"].dot(geometry["Incoming"]))
        normal = (geometry["Normal"] - slope * (wet * square_on)).unit()
        cosine = t.math("ABSOLUTE", normal.dot(geometry["Incoming"]))
        fresnel = 0.04 + 0.96 * t.math("MAXIMUM", 1 - cosine, 0.0) ** 5
        mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), given["Roughness"], normal=normal)
        return [t.mix(fresnel * given["Reflection"], through, mirror), wet]


def new_material(image: Any) -> Any:
    def surface(t: Tree) -> Out:
        drops = chart.read_map(t, image, "Cubic")
        return t.group(rain_glass(), drops["Color"], drops["Alpha"])

    made = material.new("Rain Glass", (0.7, 0.82, 0.9, 0.35), surface)
    prepare_material(made)
    return made
