"""`object.petrichor.rain`."""

import math
from typing import Any

import bpy

from ...blender.following import FOLLOW_WEATHER
from ...blender.read import units
from ...props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    StringProperty,
    changed,
)
from ...ui import refresh

PRESET: Options = {
    "name": "Preset",
    "description": "The kind of rain. Choosing one resets the settings to suit it",
    "items": [
        ("SHOWER", "Shower", "Steady rain: drops gather, and now and then one runs", 0),
        ("DRIZZLE", "Drizzle", "Small drops and many droplets, which seldom run", 1),
        ("DOWNPOUR", "Downpour", "Heavy rain that streams down the glass", 2),
        ("TRAIN", "Train Window", "Drops stream sideways in the wind of travel", 3),
        ("CONDENSATION", "Condensation", "Thick fog, cleared by a few running drops", 4),
        ("CLASSIC", "Classic", "Still drops that land, join and dry", 5),
        ("FROST", "Frost", "Ferns of ice that grow in from the edges", 6),
    ],
}

RATE: Options = {
    "name": "Rate (mm/h)",
    "description": "The rainfall on level ground: 2 is light, 50 is violent",
    "default": 30,
    "min": 0,
    "max": 1000,
    "soft_max": 200,
    "step": 100,
    "precision": 1,
    "update": changed,
}
WETNESS: Options = {
    "name": "Wetness",
    "description": "How wet the glass starts. Keyed, it brings drops or dries them",
    "default": 0.8,
    "min": 0,
    "max": 1,
    "subtype": "FACTOR",
    "update": changed,
}
SEED: Options = {
    "name": "Seed",
    "description": "Each seed gives other drops",
    "min": 0,
    "options": set(),
    "update": changed,
}

# What each preset changes from the defaults. Speeds are in m/s.
_PRESETS: dict[str, dict[str, float]] = {
    "SHOWER": {},
    "DRIZZLE": {"rate": 3, "wetness": 0.45, "droplets": 0.9, "fog": 0.0},
    "DOWNPOUR": {"rate": 110, "gusts": 5.0, "wetness": 1.0, "droplet_time": 1.5, "wander": 0.6},
    "TRAIN": {"rate": 45, "gusts": 4.0, "slipstream": 17.0, "wetness": 0.6, "wander": 0.35},
    "CONDENSATION": {
        "rate": 8,
        "wetness": 0.9,
        "fog": 0.9,
        "fog_time": 25,
        "droplets": 0.7,
        "droplet_time": 25,
    },
    "CLASSIC": {"classic": True},
    "FROST": {"frost": 0.6, "rate": 0, "wetness": 0.0, "droplets": 0.0},
}


def apply_preset(settings: "PetrichorRain", context: bpy.types.Context) -> None:
    with refresh.held():
        for name in {name for values in _PRESETS.values() for name in values}:
            prop: Any = settings.bl_rna.properties[name]
            value = _PRESETS[settings.preset].get(name, prop.default)
            setattr(settings, name, value / units.metres(context.scene) if prop.unit == "VELOCITY" else value)
    changed(settings, context)


def _number(name: str, description: str, default: float, least: float, most: float, **more: object) -> float:
    return FloatProperty(
        name=name, description=description, default=default, min=least, max=most, update=changed, **more
    )


def _share(name: str, description: str, default: float, most: float = 1.0) -> float:
    return _number(name, description, default, 0, most, subtype="FACTOR")


def _time(name: str, description: str, default: float) -> float:
    kind = "TIME_ABSOLUTE"
    return _number(name, description, default, 0.1, 1e5, soft_max=300, step=50, subtype=kind, unit=kind)


def _angle(name: str, description: str, degrees: float) -> float:
    return _number(name, description, *map(math.radians, (degrees, 5, 150)), subtype="ANGLE", options=set())


def _switch(name: str, description: str, default: bool) -> bool:
    return BoolProperty(
        name=name,
        description=description,
        default=default,
        options={"SKIP_PRESET"},
        update=refresh.sync_looks,
    )


def _factor(name: str) -> float:
    description = (
        "Multiplies Drop Scale for this effect alone, as Rain Glass and Wet Surface share their settings"
    )
    return _number(name, description, 1, 1e-4, 1e4, soft_max=10, options={"SKIP_PRESET"})


class PetrichorRain(PropertyGroup):
    preset = EnumProperty(**PRESET, options=set(), update=apply_preset)
    follow_weather = BoolProperty(**FOLLOW_WEATHER)
    classic = BoolProperty(
        name="Classic", description="Drops land, join and dry, and never run", options=set(), update=changed
    )
    rate = FloatProperty(**RATE)
    wetness = FloatProperty(**WETNESS)
    solid = _switch("Solid", "Bend the view as solid glass does, and not as a pane", False)
    backdrop = _switch("Backdrop", "Surround the glass with city lights", False)
    drips = _switch("Drips", "Show the drops that fall from lower edges, once they are baked", True)
    whole_maps = BoolProperty(
        name="Whole Maps",
        description="Write each frame as one whole map of the surface, for other programs. It is larger",
        options={"SKIP_PRESET"},
        update=changed,
    )
    drop_scale = _number(
        "Drop Scale",
        "Enlarges drops and their speeds, for a stylised or distant pane. 1 is real size",
        1,
        0.01,
        1e4,
        soft_min=0.5,
        soft_max=10,
        options=set(),
    )
    glass_scale = _factor("Glass Scale")
    surface_scale = _factor("Surface Scale")
    wind = FloatVectorProperty(
        name="Wind",
        description="In the world's axes. Wind force fields and the object's own motion add to it",
        subtype="VELOCITY",
        unit="VELOCITY",
        step=50,
        update=changed,
    )
    slipstream = _number(
        "Slipstream",
        "Level wind along the glass, as on the side of a train. Negative blows the other way",
        0,
        -1e5,
        1e5,
        soft_min=-30,
        soft_max=30,
        step=50,
        unit="VELOCITY",
    )
    gusts = _number(
        "Gusts",
        "Wind from all sides. It brings rain to upright glass, but pushes no drop",
        2.5,
        0,
        1e5,
        soft_max=15,
        step=50,
        unit="VELOCITY",
    )
    fog = _share("Fog", "How thickly the glass mists over", 0.0)
    fog_time = _time("Fog Returns In", "How long cleared fog takes to come back", 8)
    frost = _share(
        "Frost", "How far ferns of ice have grown in from the edges. Frozen glass has no drops", 0.0
    )
    frost_time = _time("Frost Returns In", "How long cleared frost takes to grow back", 20)
    droplets = _share("Droplets", "How densely fine droplets cover the glass between drops", 0.4)
    droplet_time = _time("Droplets Return In", "How long cleared droplets take to come back", 4)
    advancing_angle = _angle(
        "Advancing Angle", "The contact angle at a moving drop's front: 30° on clean glass, 110° on wax", 70
    )
    receding_angle = _angle(
        "Receding Angle",
        "The contact angle at its back. The lower it is, the larger a drop grows before it runs",
        30,
    )
    wander = _share("Wander", "How far dirt on the glass leads running drops astray", 0.5)
    drying_time = _time("Drying Time", "How long a drop of one microlitre takes to dry", 120)
    touch_distance = _number(
        "Touch Distance",
        "How near a moving body must come to wipe the glass",
        0.004,
        1e-5,
        1e3,
        soft_max=0.05,
        step=0.1,
        precision=4,
        unit="LENGTH",
        options=set(),
    )
    mask_group = StringProperty(
        name="Vertex Group",
        description="Rain lands in proportion to this group's weights",
        options={"SKIP_PRESET"},
        update=changed,
    )
    mask_image = PointerProperty(
        name="Image",
        description="Rain lands where this image is white, by the mesh's own UVs",
        type=bpy.types.Image,
        update=changed,
    )
    loop = BoolProperty(
        name="Loop",
        description="Make the last frame lead into the first. The bake runs through the frames twice",
        options=set(),
        update=changed,
    )
    seed = IntProperty(**SEED)

    # Classic alone reads these.
    coverage = _share("Coverage", "The share of the glass that drops cover", 0.2, 0.8)
    drop_size = _number(
        "Drop Size",
        "The width of a large drop. Most are smaller",
        0.006,
        1e-5,
        1e4,
        soft_max=0.1,
        step=0.1,
        precision=4,
        unit="LENGTH",
    )
    lifetime = _time("Lifetime", "How long a large drop lasts before it has dried", 5)
    irregularity = _share("Irregularity", "How far drops stray from round, and sag downhill", 0.8)
