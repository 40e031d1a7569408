"""The weather's own suns: one for lightning, and one that gives EEVEE the light of the clouds."""

import math

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....blender.records import PetrichorRecord
from ....blender.write import curves, layering, outputs
from ....colours import in_working_space
from . import clouds, daylight
from .dials import FLASH, OVERCAST, variable

LIGHTNING, CLOUD_LIGHT = "Lightning", "Cloud Light"
LEAST_FLASH = 0.35  # the radiance of the clouds in a flash at night, at an exposure of 0

_VIOLET = 0.85, 0.9, 1.25


def _sun(record: PetrichorRecord, name: str, colour: tuple[float, ...], degrees: float) -> Object:
    def new(label: str) -> bpy.types.Light:
        light = bpy.data.lights.new(label, "SUN")
        light.color, light.angle = in_working_space(colour), math.radians(degrees)  # type: ignore[assignment,attr-defined]
        return light

    return outputs.ensure(record, name, new)


def flash(dials: Object, scene: Scene) -> tuple[str, curves.Variables]:
    """Returns a driver for the radiance that lightning adds to the sky. It stands out by day and by night."""
    variables: curves.Variables = {
        name: variable(dials, name) for name in (FLASH, daylight.SKY, daylight.SUNS)
    }
    variables["exposure"] = scene, "view_settings.exposure"
    return f"flash*max(0.8*(sky+suns),{LEAST_FLASH}/pow(2,exposure))", variables


def show_lightning(
    record: PetrichorRecord, dials: Object, scene: Scene, cover: Object | None, seed: int
) -> None:
    lamp = _sun(record, LIGHTNING, _VIOLET, 25)
    if lamp.get("petrichor_seed") != seed:  # Until then, the artist may turn it.
        lamp["petrichor_seed"] = seed
        lamp.rotation_euler = 0.8, 0.0, np.random.default_rng(seed % 2**32).uniform(0, math.tau)
    expression, variables = flash(dials, scene)
    curves.drive(lamp.data, "energy", f"6*{expression}", **variables)
    layering.spare_from_shadow(lamp, cover)


def show_cloud_light(record: PetrichorRecord, dials: Object, scene: Scene, cover: Object | None) -> None:
    """In EEVEE the clouds give no light, and stop only that of suns. The first of the engines is EEVEE."""
    lamp = _sun(record, CLOUD_LIGHT, clouds.GREY, 120)
    variables: curves.Variables = {
        name: variable(dials, name) for name in (OVERCAST, daylight.SKY, daylight.SUNS)
    }
    light = f"{math.pi * clouds.DIMMING:.3f}*(1-pow(1-overcast,2))*(suns+0.3*sky)"
    curves.drive(lamp.data, "energy", f"(engine==0)*{light}", engine=(scene, "render.engine"), **variables)
    layering.spare_from_shadow(lamp, cover)
