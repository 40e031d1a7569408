"""The look of water, and the light that it casts on its floor."""

import bpy

from ...arrays import Array
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket, define, factor
from ..waves.nodes import HEIGHT, NORMAL, RELIEF, UNIT_SCALE, rippled_normal


@define(
    "Water",
    "Shader",
    revision=1,
    inputs=[
        HEIGHT,
        Socket("Color", "Color", "Tints what is seen through the water", (0.72, 0.92, 0.92)),
        Socket(
            "Murk Color", "Color", "The colour of water too deep or muddy to see through", (0.005, 0.03, 0.04)
        ),
        factor("Murk", "How much the floor is hidden", 0.6),
        factor("Roughness", "Blurs the reflections", 0.02),
        RELIEF,
        UNIT_SCALE,
    ],
    outputs=[Socket("BSDF", "Shader", "The water's surface"), NORMAL],
    refracts=True,
)
def water(t: Tree, inputs: Out) -> list[Out]:
    """Water that reflects, bends the view of its floor, and lets light reach it."""
    normal = rippled_normal(t, inputs)
    with t.frame("What lies under the surface"):
        clear = t.add("ShaderNodeBsdfRefraction", inputs["Color"], 0.0, 1.333, normal)
        below = t.mix(inputs["Murk"], clear, t.add("ShaderNodeBsdfDiffuse", inputs["Murk Color"]))
    with t.frame("Reflection"):
        mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), inputs["Roughness"], normal=normal)
        seen = t.mix(t.add("ShaderNodeFresnel", 1.333, normal), below, mirror)
    with t.frame("Light passes straight; the Caustics group gives it its pattern"):
        ray = t.add("ShaderNodeLightPath")
        is_light = t.math("MAXIMUM", ray["Is Shadow Ray"], ray["Diffuse Depth"] > 0.5)
        return [t.mix(is_light, seen, t.add("ShaderNodeBsdfTransparent", inputs["Color"])), normal]


def caustics(key: str, pool: bpy.types.Object, image: bpy.types.Image, rows: Array) -> bpy.types.NodeTree:
    """Builds or rebuilds one pool's own group, which is known by `key`.

    `rows` take a point in the pool's space, with a 1 after it, to its place on the map and its depth.
    """

    def body(t: Tree, sockets: Out) -> list[Out]:
        """Lights a floor with the pattern that the waves above it cast."""
        with t.frame("Follow the light back to the surface"):
            place = t.add("ShaderNodeTexCoord", options={"object": pool})["Object"]
            u, v, depth = (
                place.dot(t.parameter(name, tuple(row[:3]))) + t.parameter(f"{name} at Origin", row[3])
                for name, row in zip(("U", "V", "Depth"), rows.tolist(), strict=True)
            )
        with t.frame("The pattern sharpens with depth"):
            options = {"image": image, "extension": "CLIP", "interpolation": "Linear"}
            pattern = t.add("ShaderNodeTexImage", t.vector(u, v), options=options)
            share = sockets["Strength"] * pattern["Alpha"] * depth.ramp(0.0, 0.6)
            light = t.math("MAXIMUM", 1 + (pattern.parts()[0] - 1) * share, 0.0)
        return [sockets["Color"] * light, light]

    inputs = [
        Socket("Color", "Color", "The floor's own colour", (0.5, 0.5, 0.5)),
        Socket("Strength", "Float", "The share of the floor's light that comes from the lamp", 0.8, (0, 2)),
    ]
    outputs = [
        Socket("Color", "Color", "The lit colour, for a shader's Base Color"),
        Socket("Light", "Float", "The light, as a multiple of what still water lets through"),
    ]
    return Group(key, "Shader", 1, inputs, outputs, body).rebuilt()
