"""`object.petrichor.ripples`, for water and membranes."""

import bpy

from ...blender.following import FOLLOW_WEATHER
from ...blender.touch_settings import FIXED
from ...props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    changed,
)

CLASSIC: Options = {
    "name": "Classic",
    "description": "One step a frame of the classic recurrence, whose look depends on the resolution",
}


def number_property(
    name: str, description: str, default: float, limits: tuple[float, float, float], **more: object
) -> float:
    """`limits` holds the least value, the end of the slider and the greatest value."""
    least, soft_max, most = limits
    return FloatProperty(
        name=name, description=description, default=default, min=least, soft_max=soft_max, max=most,
        update=changed, **more,
    )  # fmt: skip


def lifetime_property(default: float) -> float:
    description = "The time in which a wave fades to about a third of its height"
    return number_property(
        "Lifetime", description, default, (0.01, 20, 1e6), subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE"
    )


def wobble_property() -> float:
    description = (
        "How many times a second a touched spot shakes, sending out a ring each time. 0 gives one ring"
    )
    return number_property("Wobble (Hz)", description, 4.0, (0, 15, 200))


def edges_property(default: str) -> str:
    items = [
        ("REFLECT", "Reflect", "Waves come back from the outline, as in a pool or a frame", 0),
        ("ABSORB", "Absorb", "Waves run off the outline, as if the surface went on", 1),
    ]
    return EnumProperty(
        name="Edges", description="What the outline does", items=items, default=default, **FIXED
    )


class PetrichorRipples(PropertyGroup):
    follow_weather = BoolProperty(**FOLLOW_WEATHER)
    lifetime = lifetime_property(4.0)
    edges = edges_property("REFLECT")
    body_strength = number_property(
        "Body Strength", "Scales the waves from bodies and particles", 1.0, (0, 3, 100)
    )
    rain = number_property(
        "Rain (mm/h)", "0.1 is a few drops, 2 is light rain and 10 is heavy", 0.0, (0, 10, 300)
    )
    rain_strength = number_property("Rain Strength", "Scales the rings from raindrops", 1.0, (0, 10, 1000))
    seed = IntProperty(name="Seed", description="Each seed gives other raindrops", min=0, **FIXED)

    # A membrane's.
    speed = number_property("Speed", "How fast a ring grows", 0.5, (0, 5, 1e6), unit="VELOCITY")
    wobble = wobble_property()
    classic = BoolProperty(**CLASSIC, **FIXED)

    # Water's.
    depth = number_property(
        "Depth",
        "Where no bed is modelled. It slows long waves, and focuses caustics",
        1.0,
        (1e-4, 10, 1e7),
        unit="LENGTH",
    )
    breeze = number_property(
        "Breeze",
        "The wind that ruffles it. At 0 it is a mirror. Otherwise it follows the weather, if there is one",
        0.0,
        (0, 12, 60),
        unit="VELOCITY",
    )
    breeze_direction = FloatProperty(
        name="Direction",
        description="Where the breeze blows to, turning from the world's X axis",
        default=0.6,
        subtype="ANGLE",
        update=changed,
    )
    spray = number_property("Spray", "Scales how much water is thrown and churned", 1.0, (0, 3, 20))
    foam = number_property("Foam", "Scales the foam of bodies and of waves that break", 1.0, (0, 3, 20))
    wet_band = BoolProperty(name="Wet Band", description="Darken the bank, and whatever wades", **FIXED)
    viscosity = number_property(
        "Viscosity (mm²/s)", "Wears away short waves. Water is 1, and olive oil 80", 1.0, (0, 100, 1e5)
    )
    surface_tension = number_property(
        "Surface Tension (mN/m)", "Speeds up waves shorter than 2 cm. Water is 72.8", 72.8, (0, 100, 1000)
    )
    substeps = IntProperty(
        name="Substeps",
        description="Steps in a frame, or 0 to choose. With more, fast bodies raise finer ripples",
        min=0,
        soft_max=16,
        max=256,
        **FIXED,
    )
    loop = BoolProperty(
        name="Loop",
        description="Make the rain and the breeze repeat without a seam over the scene's frame range",
        **FIXED,
    )
    caustics = BoolProperty(
        name="Caustics",
        description="Also bake the net of light on the floor, and make a node group for it",
        **FIXED,
    )
    light = PointerProperty(
        name="Light",
        description="The lamp that casts the caustics. With none, the strongest sun does",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "LIGHT",
        **FIXED,
    )
    caustics_group = PointerProperty(
        name="Node Group",
        description="Put this between a floor's colour and its shader",
        type=bpy.types.NodeTree,
        options=set(),
    )
