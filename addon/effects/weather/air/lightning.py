"""Lightning: a sun of the weather's own, which is dark between flashes."""

import math

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....blender.records import PetrichorRecord
from ....blender.write import curves, layering, outputs
from ....colours import in_working_space
from . import daylight, dials

NAME = "Lightning"

_LEAST = 0.25  # the radiance of the clouds in a flash at night, at an exposure of 0
_VIOLET = 0.85, 0.9, 1.25
_SEED = "petrichor_seed"  # on the lamp: the one that it was last turned by


def flash(controls: Object, scene: Scene) -> tuple[str, curves.Variables]:
    """Returns a driver for the radiance that it adds to the clouds. It stands out by day and by night."""
    names = dials.FLASH, daylight.SKY, daylight.SUNS
    variables: curves.Variables = {name: dials.variable(controls, name) for name in names}
    variables["exposure"] = scene, "view_settings.exposure"
    return f"flash*max(0.8*(sky+suns),{_LEAST}/pow(2,exposure))", variables


def _new_light(name: str) -> bpy.types.Light:
    light = bpy.data.lights.new(name, "SUN")
    assert isinstance(light, bpy.types.SunLight)
    light.color, light.angle = in_working_space(_VIOLET), math.radians(12)
    light.shadow_maximum_resolution = 0.05  # Any finer, and rain near the camera fills EEVEE's shadow pool.
    return light


def show(record: PetrichorRecord, controls: Object, scene: Scene, cover: Object | None, seed: int) -> None:
    lamp = outputs.ensure(record, NAME, _new_light)
    if lamp.get(_SEED) != seed:  # Until then, the artist may turn it.
        lamp[_SEED] = seed
        lamp.rotation_euler = 0.7, 0.0, np.random.default_rng(seed % 2**32).uniform(0, math.tau)
    expression, variables = flash(controls, scene)
    curves.drive(lamp.data, "energy", f"9*{expression}", **variables)
    layering.spare_from_shadow(lamp, cover)
