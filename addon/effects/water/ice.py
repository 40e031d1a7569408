"""Water that the weather has frozen. The group is in a material only while its water can freeze."""

from dataclasses import replace

import numpy as np

from ...blender.effect import Sky
from ...nodes import aov, chart, snow
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ...surface.winter import OPEN_WATER, SOLID_ICE
from . import reader
from .sim.settings import WaterSettings


def frozen(settings: WaterSettings, sky: Sky | None, coldest: float) -> WaterSettings:
    """Ice stills the water. `coldest` is the least temperature in any frame."""
    if not sky or coldest >= OPEN_WATER:
        return settings
    liquid = float(np.interp(sky.temperature, (SOLID_ICE, OPEN_WATER), (0, 1)))
    return replace(
        settings,
        ice=1 - liquid,
        is_snowy=sky.is_snowy,
        rain=settings.rain * liquid,
        body_strength=settings.body_strength * liquid,
        spray=settings.spray * liquid,
        foam=settings.foam * liquid,
        lifetime=max(settings.lifetime * liquid, 0.1 * settings.frame_seconds),
    )


@define(
    "Water Ice",
    "Shader",
    revision=1,
    inputs=[
        Socket("Shader", "Shader", "The open water"),
        *reader.OF_ICE,
        Socket("Place", "Vector", "Where the ice's pattern is read"),
        Socket("Hidden", "Float", "1 inside an open boat"),
        Socket("Ice Color", "Color", "The colour of clear ice over deep water", (0.012, 0.018, 0.022)),
        factor("Snow Cover", "How much of the ice the snow hides", 0.75),
    ],
    outputs=[Socket("Shader", "Shader", "The water with ice on it")],
)
def water_ice(t: Tree, inputs: Out) -> list[Out]:
    """Lays dark ice over water, with pale patches, cracks and drifts of snow."""
    place, flat = inputs["Place"], {"noise_dimensions": "2D"}
    with t.frame("Ice, which is pale where it holds air"):
        noise = t.add("ShaderNodeTexNoise", place, scale=0.22, detail=7.0, roughness=0.62, options=flat)
        sheets, air, _ = noise["Color"].parts()
        options = {"voronoi_dimensions": "2D", "feature": "DISTANCE_TO_EDGE"}
        to_crack = t.add("ShaderNodeTexVoronoi", place + noise["Color"] * 0.9, scale=0.3, options=options)
        pale = air.ramp(0.42, 0.75, 0.02, 0.6) + to_crack.ramp(0.0, 0.008, 0.6, 0.0) * sheets.ramp(0.4, 0.6)
        colour, level = t.mix(pale, inputs["Ice Color"], (0.4, 0.45, 0.48)), chart.undisplaced_normal(t)
        ice = t.add("ShaderNodeBsdfPrincipled", colour, roughness=0.07 + 0.5 * pale, ior=1.31, normal=level)
        has_ice = (inputs["Ice"].mapped(0.0, 1.0, 0.25, 0.75) > sheets) * (inputs["Ice"] > 0.0)
        has_ice = t.math("MAXIMUM", has_ice, inputs["Ice"] > 0.99) * (1 - inputs["Hidden"])
    with t.frame("Snow, which the wind has drawn out"):
        drifts = t.add(
            "ShaderNodeTexNoise", place * (0.6, 1.3, 1.0), scale=0.3, detail=9.0, roughness=0.68, options=flat
        )
        lying = inputs["Snow"] * inputs["Snow Cover"]
        white = (lying.mapped(0.0, 1.0, 0.25, 0.75) - drifts).ramp(-0.06, 0.06) * lying.ramp(0.0, 0.1)
        aov.write(t, "snow", white * has_ice)
        flakes = t.add("ShaderNodeBsdfDiffuse", snow.COLOUR, normal=level)
    return [t.mix(has_ice, inputs["Shader"], t.mix(white, ice, flakes))]
