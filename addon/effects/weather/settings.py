"""`scene.petrichor.weather`."""

import bpy

from ...blender.read import digest, units
from ...props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    changed,
)
from ...ui import refresh

KIND: Options = {
    "name": "Kind",
    "description": "What falls",
    "items": [
        ("RAIN", "Rain", "Wet surfaces, puddles, splashes and drips", 0),
        ("SNOW", "Snow", "Falling and lying snow", 1),
    ],
}
RATE: Options = {
    "name": "Rate (mm/h)",
    "description": "As water, on level ground: 1 is light, 10 is heavy and 50 is violent",
    "default": 10.0,
    "min": 0,
    "soft_max": 100,
    "max": 500,
    "step": 100,
    "precision": 1,
}
RESOLUTION: Options = {
    "name": "Resolution",
    "description": "Texels along a side of each map of shelter",
    "default": 1024,
    "min": 32,
    "max": 2048,
    "subtype": "PIXEL",
}
DEFAULT_WIND, DEFAULT_SNOW_DEPTH = (0.8, 0.5, 0.0), 0.1  # in metres
USUAL_TEMPERATURES = {"RAIN": 10.0, "SNOW": -2.0}  # °C
_TEMPERATURES = {"BLIZZARD": -8.0, "SLEET": 1.0, "THAW": 5.0, "FROST": -10.0}
_STARTS_WET = {"AFTER_RAIN": 0.54, "FROST": 0.54}

# The kind, the rate, the speeds of the wind and the gusts in m/s, the overcast and the lightning.
_PRESETS = {
    "DRIZZLE": ("RAIN", 1.0, 0.5, 0.8, 0.0, 0.0),
    "RAIN": ("RAIN", 10.0, 0.94, 1.5, 0.0, 0.0),
    "DOWNPOUR": ("RAIN", 40.0, 1.5, 2.5, 0.9, 0.0),
    "STORM": ("RAIN", 80.0, 7.0, 5.0, 1.0, 0.25),
    "AFTER_RAIN": ("RAIN", 0.0, 0.5, 0.8, 0.0, 0.0),
    "FLURRY": ("SNOW", 0.7, 0.5, 1.0, 0.0, 0.0),
    "SNOW": ("SNOW", 10.0, 0.94, 1.5, 0.0, 0.0),
    "BLIZZARD": ("SNOW", 40.0, 9.0, 5.0, 1.0, 0.0),
    "SLEET": ("SNOW", 6.0, 2.0, 2.0, 0.0, 0.0),
    "THAW": ("SNOW", 0.0, 0.5, 0.8, 0.0, 0.0),
    "FROST": ("SNOW", 0.0, 0.3, 0.5, 0.0, 0.0),
}


def _show(props: "PetrichorWeather", context: bpy.types.Context) -> None:
    if not refresh.is_held():
        refresh.sync_looks(props, context)


def has_temperature(props: "PetrichorWeather") -> bool:
    """Tells whether one was set or keyed. A weather of release 0.2.0 has none."""
    return props.is_property_set("temperature") or digest.is_keyed(
        props.id_data, props.path_from_id("temperature")
    )


def _change_kind(props: "PetrichorWeather", context: bpy.types.Context) -> None:
    """The temperature goes along, unless the artist has chosen one."""
    if props.temperature in USUAL_TEMPERATURES.values():
        with refresh.held():
            props.temperature = USUAL_TEMPERATURES[props.kind]
    changed(props)


def _apply_preset(props: "PetrichorWeather", context: bpy.types.Context) -> None:
    """The wind keeps its direction."""
    kind, rate, speed, gusts, overcast, lightning = _PRESETS[props.preset]
    metres, way = units.metres(context.scene), props.wind if any(props.wind) else DEFAULT_WIND
    length = sum(part**2 for part in way) ** 0.5
    with refresh.held():
        props.kind, props.rate, props.gusts = kind, rate, gusts / metres
        props.overcast, props.lightning = overcast, lightning
        props.start_wetness = _STARTS_WET.get(props.preset, 0.0)
        props.temperature = _TEMPERATURES.get(props.preset, USUAL_TEMPERATURES[kind])
        props.wind = [part / length * speed / metres for part in way]
    changed(props)
    _show(props, context)


class PetrichorWeather(PropertyGroup):
    preset = EnumProperty(
        name="Preset",
        description="Choosing one sets the kind, rate, wind, temperature, sky and Wet at Start",
        items=[
            ("DRIZZLE", "Drizzle", "Fine rain that damps the ground", 0),
            ("RAIN", "Steady Rain", "Puddles, with rings on them", 1),
            ("DOWNPOUR", "Downpour", "Heavy rain, and wide puddles", 2),
            ("STORM", "Storm", "Violent rain in a strong wind", 3),
            ("AFTER_RAIN", "After the Rain", "Nothing falls, eaves drip, and the street dries in patches", 7),
            ("FLURRY", "Flurry", "A few flakes", 4),
            ("SNOW", "Snowfall", "Thick snow in still air", 5),
            ("BLIZZARD", "Blizzard", "Snow in a gale", 6),
            ("SLEET", "Sleet", "Wet snow and rain, which traffic turns to slush", 8),
            ("THAW", "Thaw", "Nothing falls, and old snow shrinks and drips", 9),
            ("FROST", "Hard Frost", "Nothing falls, water is ice, and eaves have icicles", 10),
        ],
        default="RAIN",
        options=set(),
        update=_apply_preset,
    )
    kind = EnumProperty(**KIND, options=set(), update=_change_kind)
    rate = FloatProperty(**RATE, update=changed)
    temperature = FloatProperty(
        name="Temperature (°C)",
        description="Above 0, snow thaws and falls as sleet. Below it, water freezes",
        default=USUAL_TEMPERATURES["RAIN"],
        min=-100,
        soft_min=-25,
        soft_max=25,
        max=100,
        step=50,
        precision=1,
        update=changed,
    )
    wind = FloatVectorProperty(
        name="Wind",
        description="In the world's axes. Only its level part counts",
        subtype="VELOCITY",
        unit="VELOCITY",
        step=50,
        update=changed,
    )
    gusts = FloatProperty(
        name="Gusts",
        description="How much the wind varies. It softens the edges of shelter",
        min=0,
        soft_max=15,
        max=1e5,
        step=50,
        unit="VELOCITY",
        update=changed,
    )
    haze = FloatProperty(
        name="Haze",
        description="How much rain or snow hides the distance, and gives lamps halos. 1 is true to the rate",
        min=0,
        soft_max=5,
        max=1000,
        subtype="FACTOR",
        update=_show,
    )
    overcast = FloatProperty(
        name="Overcast",
        description="Clouds dim the sun, soften shadows and grey the sky. Your lights and world are kept",
        min=0,
        max=1,
        subtype="FACTOR",
        update=_show,
    )
    lightning = FloatProperty(
        name="Lightning",
        description="How often it strikes. If you key it, it is how bright the flash is in each frame",
        min=0,
        max=1,
        subtype="FACTOR",
        update=_show,
    )
    viewport_amount = FloatProperty(
        name="Viewport Amount",
        description="The share of the drops and flakes that the viewport shows. A render has them all",
        default=0.15,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=_show,
    )
    puddles = FloatProperty(
        name="Puddles",
        description="How much of the rain stays in puddles. 0 gives none",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=changed,
    )
    start_wetness = FloatProperty(
        name="Wet at Start",
        description="What earlier rain has left in the first frame. At 1 it has only just stopped",
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=changed,
    )
    snow_depth = FloatProperty(
        name="Snow Depth",
        description="What lies in the open at the start, if it is snowing then",
        min=0,
        soft_max=1,
        max=1e5,
        step=1,
        unit="LENGTH",
        options=set(),
        update=changed,
    )
    pace = FloatProperty(
        name="Pace (times life)",
        description="How much faster than life things wet and dry, puddles fill, and snow gathers",
        default=30,
        min=0,
        soft_max=300,
        max=1e5,
        step=100,
        precision=0,
        update=changed,
    )
    leave_out = PointerProperty(
        name="Leave Out",
        description="Objects in this collection stay dry, and shelter nothing",
        type=bpy.types.Collection,
        update=changed,
    )
    resolution = IntProperty(**RESOLUTION, options=set(), update=changed)
    seed = IntProperty(
        name="Seed",
        description="Each seed gives other drops and puddles",
        min=0,
        options=set(),
        update=changed,
    )
