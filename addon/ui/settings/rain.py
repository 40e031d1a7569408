"""`object.petrichor.rain`."""

import bpy
from bpy.props import FloatProperty, IntProperty

from ..refresh import changed


class PetrichorRain(bpy.types.PropertyGroup):
    coverage: FloatProperty(
        name="Coverage",
        description="The share of the glass that drops cover",
        default=0.2,
        min=0,
        max=0.8,
        subtype="FACTOR",
        update=changed,
    )
    drop_size: FloatProperty(
        name="Drop Size",
        description="The width of a large drop. Most are smaller",
        default=0.006,
        min=1e-5,
        soft_max=0.1,
        step=0.1,
        precision=4,
        unit="LENGTH",
        update=changed,
    )
    lifetime: FloatProperty(
        name="Lifetime",
        description="How long a large drop lasts before it has dried",
        default=5.0,
        min=0.1,
        soft_max=30,
        max=3600,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        update=changed,
    )
    irregularity: FloatProperty(
        name="Irregularity",
        description="How far drops stray from round, and sag downhill",
        default=0.8,
        min=0,
        max=1,
        subtype="FACTOR",
        update=changed,
    )
    seed: IntProperty(
        name="Seed", description="Each seed gives other drops", min=0, options=set(), update=changed
    )
