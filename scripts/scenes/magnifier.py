"""A magnifier passes over a printed page."""

import math
from typing import cast

from bpy.types import TextCurve

import stage
from stage import context, data, ops

_RADIUS = 0.036  # m
_TEXT = (
    "After a long dry spell, the first drops wake a smell in the ground. Oils that plants have left on "
    "the stones lie waiting in every pore, and each drop that lands traps a little air beneath it. The "
    "bubbles rise, and burst, and throw a fine mist into the wind, which carries it ahead of the storm. "
    "So we know of the rain before we feel it. On the window, drops gather and cling, each holding the "
    "whole street upside down, until one grows too heavy and runs. In the yard, rings cross on the "
    "puddles, and the dust, which kept every footprint all summer, lets them go. "
)


def _page() -> None:
    stage.box("Desk", (0, 0, -0.011), (1, 1, 0.02), stage.paint("Desk", (0.012, 0.004, 0.002), 0.7))
    stage.box("Page", (0, 0, -0.0006), (0.2, 0.28, 0.001), stage.paint("Paper", (0.8, 0.73, 0.58), 0.9))
    ink = stage.paint("Ink", (0.004, 0.004, 0.006), 1)
    stage.set_inputs(stage.node(ink, "BSDF_PRINCIPLED"), {"Specular IOR Level": 0})
    text = cast(TextCurve, data.curves.new("Print", "FONT"))
    text.body, text.align_x, text.resolution_u, text.space_line = _TEXT * 4, "JUSTIFY", 3, 1.15
    text.text_boxes[0].width, text.offset = 27, 0.008
    text.materials.append(ink)
    obj = data.objects.new("Print", text)
    obj.location, obj.scale = (-0.081, 0.12, 0), (0.006,) * 3
    context.collection.objects.link(obj)


def make() -> int:
    context.scene.frame_end = 48
    _page()
    brass = stage.paint("Brass", (0.85, 0.58, 0.22), 0.22, metallic=1)
    circle = [(math.cos(math.tau * step / 32), math.sin(math.tau * step / 32)) for step in range(32)]
    ring = stage.tube("Ring", [(0.0378 * x, 0.0378 * y, 0) for x, y in circle], 0.0026, brass, closed=True)
    parts = [
        stage.tube("Neck", [(0.039, 0, 0), (0.058, 0, 0)], 0.0036, brass),
        stage.tube(
            "Handle", [(0.055, 0, 0), (0.16, 0, 0)], 0.0065, stage.paint("Wood", (0.03, 0.006, 0.003), 0.2)
        ),
        stage.ball("Glass", (0, 0, 0), _RADIUS),
    ]
    parts[-1].scale.z = 0.1
    for part in parts:
        part.parent = ring
    ring.rotation_euler = 0.35, 0, 0
    ring.rotation_euler.rotate_axis("Z", -0.5)
    stage.animate(ring, "location", lambda frame: (0.001 * (frame - 34), -0.028, 0.06))
    ops.petrichor.add_lens(sphere=10)

    stage.surroundings("interior", turn=0, strength=0.35)
    stage.sun(42, -120, 5.5, (1, 0.94, 0.84))
    stage.camera((0, -0.19, 0.36), (0.005, -0.012, 0.03), 66)
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    return 24
