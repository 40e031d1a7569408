"""Everything under `object.petrichor`. Names here are public, and are stored in users' files."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...blender.records import DEFAULT_CACHE_FOLDER, PetrichorRecord
from ...effects.ground.settings import PetrichorFootprints
from ...effects.lens import settings as lens
from ...effects.rain.settings import PetrichorRain
from ...effects.waves import settings as ripples
from ...effects.waves.settings import PetrichorRipples, PetrichorScreen
from ..refresh import changed
from . import touches
from .scene import PetrichorScene

RESOLUTION: dict[str, Any] = {
    "name": "Resolution",
    "description": "Texels along the longer side of the map",
    "default": 1024,
    "min": 32,
    "soft_max": 4096,
    "max": 8192,
    "subtype": "PIXEL",
}


class PetrichorSettings(bpy.types.PropertyGroup):
    # Blender does not save a default, so the stored version is never this one.
    version: IntProperty(default=0, options={"HIDDEN"})
    effect: EnumProperty(
        name="Effect",
        description="The effect on this object. The Add and Remove operators set it",
        items=[
            ("NONE", "None", "", 0),
            ("RAIN", "Rain Glass", "", 1),
            ("WET", "Wet Surface", "", 9),
            ("FOOTPRINTS", "Footprints", "", 2),
            ("WATER", "Water Ripples", "", 3),
            ("MEMBRANE", "Membrane Ripples", "", 4),
            ("SCREEN", "Screen Ripple", "", 5),
        ],
        options={"HIDDEN"},
    )
    resolution: IntProperty(**RESOLUTION, options=set(), update=changed)
    bodies: PointerProperty(
        name="Bodies",
        description="Only objects in this collection leave marks. With none, everything rendered does",
        type=bpy.types.Collection,
        update=changed,
    )
    cache_folder: StringProperty(
        name="Cache Folder",
        description="Where the next bake is written. // is the folder of the .blend file",
        default=DEFAULT_CACHE_FOLDER,
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    touches: CollectionProperty(type=touches.PetrichorTouch)
    active_touch: IntProperty(**touches.ACTIVE)
    rain: PointerProperty(type=PetrichorRain)
    footprints: PointerProperty(type=PetrichorFootprints)
    ripples: PointerProperty(type=PetrichorRipples)
    screen: PointerProperty(type=PetrichorScreen)
    lens: PointerProperty(type=lens.PetrichorLens)
    record: PointerProperty(type=PetrichorRecord, options={"HIDDEN"})


GROUPS: dict[str, type] = {
    "rain": PetrichorRain,
    "footprints": PetrichorFootprints,
    "ripples": PetrichorRipples,
    "screen": PetrichorScreen,
}
CLASSES = (
    *touches.CLASSES,
    PetrichorRain,
    PetrichorFootprints,
    *ripples.CLASSES,
    *lens.CLASSES,
    PetrichorSettings,
    PetrichorScene,
)


def attach() -> None:
    objects: Any = bpy.types.Object
    objects.petrichor = PointerProperty(name="Petrichor", type=PetrichorSettings)
    scenes: Any = bpy.types.Scene
    scenes.petrichor = PointerProperty(name="Petrichor", type=PetrichorScene)


def detach() -> None:
    objects: Any = bpy.types.Object
    scenes: Any = bpy.types.Scene
    del objects.petrichor, scenes.petrichor
