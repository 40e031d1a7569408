"""The sockets that water and mirrors share, and ripples as a film over another effect."""

from ...nodes import chart
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor

HEIGHT = Socket("Height", "Float", "The height map, in metres")
RELIEF = Socket("Relief", "Float", "Steepens the ripples in reflections; 1 is true", 1.0, (0, 100))
UNIT_SCALE = Socket("Unit Scale", "Float", "Metres in one scene unit", 1.0, (1e-6, 1e6))
SLOPE = Socket("Slope", "Vector", "Of the waves that the height lacks, in world space")
NORMAL = Socket("Normal", "Vector", "The rippled normal, for a shader of your own")


def rippled_normal(t: Tree, inputs: Out) -> Out:
    with t.frame("The normal, from the map"):
        return chart.displaced_normal(t, inputs["Height"] * inputs["Relief"], inputs["Unit Scale"])


@define(
    "Water Film",
    "Shader",
    revision=2,
    inputs=[
        Socket("Shader", "Shader", "What lies under the water"),
        HEIGHT,
        factor("Reflection", "Scales the reflection; 1 is true", 1.0),
        factor("Roughness", "Blurs the reflections", 0.02),
        RELIEF,
        UNIT_SCALE,
        SLOPE,
    ],
    outputs=[Socket("Shader", "Shader", "The material with water on it"), NORMAL],
)
def film(t: Tree, inputs: Out) -> list[Out]:
    """A thin sheet of rippling water over another material."""
    with t.frame("The normal, from the map"):
        height = inputs["Height"] * inputs["Relief"]
        normal = t.add("ShaderNodeBump", distance=1 / inputs["Unit Scale"], height=height)
        normal = (normal - inputs["Slope"] * inputs["Relief"]).unit()
    with t.frame("Reflection"):
        mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), inputs["Roughness"], normal=normal)
        share = t.add("ShaderNodeFresnel", 1.333, normal) * inputs["Reflection"]
        return [t.mix(share, inputs["Shader"], mirror), normal]
