"""The look of a rippling mirror."""

from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ..waves.nodes import HEIGHT, NORMAL, RELIEF, UNIT_SCALE, rippled_normal


@define(
    "Rippling Mirror",
    "Shader",
    revision=2,
    inputs=[
        HEIGHT,
        Socket("Color", "Color", "Tints the reflection", (0.9, 0.92, 0.93)),
        factor("Roughness", "Blurs the reflection", 0.0),
        RELIEF,
        UNIT_SCALE,
    ],
    outputs=[Socket("BSDF", "Shader", "The mirror"), NORMAL],
)
def mirror(t: Tree, inputs: Out) -> list[Out]:
    """A mirror whose reflection wobbles with the ripples."""
    normal = rippled_normal(t, inputs)
    return [t.add("ShaderNodeBsdfAnisotropic", inputs["Color"], inputs["Roughness"], normal=normal), normal]
