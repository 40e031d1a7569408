"""A window at night, with a street's lights out of focus behind it."""

import math
import random

import stage
from stage import context, ops

_LAMPS = (1, 0.45, 0.1), (1, 0.62, 0.25), (1, 0.8, 0.55), (1, 0.06, 0.03), (0.1, 0.75, 0.7), (0.25, 0.45, 1)


def _dusk() -> None:
    """A dark street under a glowing sky, which each drop shows upside down."""
    background = stage.sky((1, 1, 1))
    tree = context.scene.world.node_tree
    direction, height = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeSeparateXYZ")
    ramp = tree.nodes.new("ShaderNodeValToRGB")
    stops = ramp.color_ramp.elements
    stops[0].color, stops[1].color = (0.012, 0.012, 0.02, 1), (0.3, 0.5, 0.9, 1)
    stops[1].position = 0.75
    stops.new(0.22).color = 0.015, 0.04, 0.09, 1
    tree.links.new(direction.outputs["Generated"], height.inputs[0])
    tree.links.new(height.outputs["Z"], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], background.inputs["Color"])


def _street() -> None:
    rng = random.Random(5)
    glows = [stage.paint("Lamp", colour, glow=glow) for colour in _LAMPS for glow in (2.5, 8)]
    for glow in glows:
        glow.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
    first = stage.ball("Lamp", (2, 12, 1), 0.085, glows[1])
    for _ in range(150):
        lamp = first.copy()
        context.collection.objects.link(lamp)
        bearing, distance = rng.gauss(0.05, 0.42), rng.uniform(10, 16)
        lamp.location = distance * math.sin(bearing), distance * math.cos(bearing), rng.gauss(-0.5, 1.0)
        lamp.scale = (rng.uniform(0.6, 1.5),) * 3
        lamp.material_slots[0].link = "OBJECT"
        lamp.material_slots[0].material = rng.choices(glows, (5, 3, 5, 3, 3, 2, 2, 1, 2, 1, 2, 1))[0]


def make() -> int:
    context.scene.frame_end = 36
    _dusk()
    _street()
    stage.camera((-0.01, -0.3, 0), (0, 0, 0), 85, f_stop=9)

    ops.mesh.primitive_plane_add(size=1, location=(0, 0, 0.08), rotation=(math.pi / 2, 0, 0))
    context.object.name, context.object.scale = "Pane", (0.16, 0.26, 1)
    ops.petrichor.add_rain_glass()
    rain = context.object.petrichor.rain
    rain.rate, rain.droplets = 80, 0.15
    return 20
