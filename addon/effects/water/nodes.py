"""The look of water, and the light that it casts on its floor."""

import bpy

from ...arrays import Array
from ...nodes import aov, chart, tiles
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket, define, factor
from ...nodes.refraction import is_cycles, mirroring
from ..waves.nodes import HEIGHT, NORMAL, RELIEF, SLOPE, UNIT_SCALE, rippled_normal


def _foam(t: Tree, density: Out, place: Out) -> Out:
    """The share that is white. Thin foam is left only along the walls between cells of three sizes."""
    # The octaves are a loop, which is the one kind of work that EEVEE can skip where there is no foam.
    flat, detail = {"noise_dimensions": "2D"}, (density > 0.01) * 5.0
    noise = t.add("ShaderNodeTexNoise", place, scale=1.3, detail=detail, roughness=0.7, options=flat)
    bent = place + noise["Color"] * 0.55
    options = {"voronoi_dimensions": "2D", "feature": "DISTANCE_TO_EDGE"}
    large = t.add("ShaderNodeTexVoronoi", bent, scale=1.5, options=options)  # A tile's repeat would show.
    # EEVEE's mipmaps would blur the finest away in a slanting view.
    small, fine = tiles.to_wall(bent, 4.6, "Linear"), tiles.to_wall(bent, 15.0, "Closest")
    # Even the thickest has holes.
    thick = density * noise.ramp(0.25, 0.75, 0.3, 1.7)
    excess = 1.25 * thick / (thick + 0.9) - (0.06 + 1.1 * large + 1.2 * small + 0.7 * fine)
    return excess.ramp(-0.2, 0.42) * density.ramp(0.02, 0.2)


def _seen_through(t: Tree, tint: Out, normal: Out) -> Out:
    """EEVEE can show only what is in the picture, so there waves bend the view and calm water does not.

    Its shadows have no colour, so the tint of the light on its way down is added here.
    """
    geometry = t.add("ShaderNodeNewGeometry")
    level = chart.undisplaced_normal(t)
    x, y, _ = t.math("ABSOLUTE", t.add("ShaderNodeTexCoord")["Window"] - (0.5, 0.5, 0.0)).parts()
    inside = 1 - t.math("MAXIMUM", x, y).ramp(0.44, 0.5)
    wobbling, exact = (geometry["Incoming"] + (normal - level) * inside).unit(), is_cycles(geometry)
    twice = tint * tint * (1 / t.math("MAXIMUM", tint.dot((1 / 3,) * 3), 0.01))
    return t.add(
        "ShaderNodeBsdfRefraction", t.mix(exact, twice, tint), 0.0, 1.333, t.mix(exact, wobbling, normal)
    )


@define(
    "Water",
    "Shader",
    revision=4,
    inputs=[
        HEIGHT,
        Socket("Color", "Color", "Tints what is seen through a metre of the water", (0.72, 0.92, 0.92)),
        Socket(
            "Murk Color", "Color", "The colour of water too deep or muddy to see through", (0.005, 0.03, 0.04)
        ),
        factor("Murk", "How much a metre of the water hides its floor", 0.6),
        factor("Roughness", "Blurs the reflections", 0.02),
        RELIEF,
        UNIT_SCALE,
        SLOPE,
        Socket("Depth", "Float", "Metres down to the bed", 1.0, (0, 1e4)),
        Socket("Foam", "Float", "Its density"),
        Socket("Foam Color", "Color", "The colour of the foam", (0.8, 0.83, 0.84)),
        Socket("Place", "Vector", "Where foam's pattern is read"),
        Socket("Hidden", "Float", "1 inside an open boat"),
    ],
    outputs=[Socket("BSDF", "Shader", "The water's surface"), NORMAL],
    refracts=True,
)
def water(t: Tree, inputs: Out) -> list[Out]:
    """Water that reflects, bends the view of its floor, and lets light reach it."""
    normal = rippled_normal(t, inputs)
    with t.frame("What lies under the surface"):
        normal, depth = (
            (normal - inputs["Slope"] * inputs["Relief"]).unit(),
            t.math("MAXIMUM", inputs["Depth"], 0.0),
        )
        tint = t.add("ShaderNodeGamma", inputs["Color"], t.math("MINIMUM", depth, 8.0))
        clear = _seen_through(t, tint, normal)
        # Bubbles under the foam cloud the water, and light it.
        bubbles = inputs["Foam"].between(0.0, 1.6)
        murk = t.add(
            "ShaderNodeBsdfDiffuse",
            t.mix(bubbles, inputs["Murk Color"], inputs["Foam Color"] * (0.22, 0.42, 0.42)),
        )
        below = t.mix(1 - (1 - inputs["Murk"]) ** depth * (1 - 0.7 * bubbles), clear, murk)
    with t.frame("Reflection"):
        facing = mirroring(t, normal)
        mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), inputs["Roughness"], normal=facing)
        seen = t.mix(t.add("ShaderNodeFresnel", 1.333, facing), below, mirror)
    with t.frame("Foam"):
        white = _foam(t, inputs["Foam"], inputs["Place"]) * (1 - inputs["Hidden"])
        seen = t.mix(white, seen, t.add("ShaderNodeBsdfDiffuse", inputs["Foam Color"], normal=normal))
        aov.write(t, "foam", white)
    with t.frame("Light passes straight; the Caustics group gives it its pattern"):
        ray = t.add("ShaderNodeLightPath")
        is_light = t.math("MAXIMUM", ray["Is Shadow Ray"], ray["Diffuse Depth"] > 0.5)
        passing = t.add("ShaderNodeBsdfTransparent", t.mix(inputs["Hidden"], tint, (1.0, 1.0, 1.0)))
        return [t.mix(t.math("MAXIMUM", is_light, inputs["Hidden"]), seen, passing), normal]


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
