"""`object.petrichor.touches`."""

from collections.abc import Sequence

import bpy

from ..props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    changed,
)

FIXED: Options = {"options": set(), "update": changed}  # for a setting that cannot be keyed
ACTIVE: Options = {"name": "Touch", "description": "The touch that is shown", "options": {"SKIP_PRESET"}}


class PetrichorPoint(PropertyGroup):
    frame = IntProperty(name="Frame", description="Counted from the touch's own", min=0, options=set())
    offset = FloatVectorProperty(name="Offset", description="From the touch's location", options=set())
    pressure = FloatProperty(
        name="Pressure", description="Scales the touch's strength", default=1, options=set()
    )


class StoredTouch(PropertyGroup):
    location: Sequence[float]
    size: float

    frame = IntProperty(name="Frame", description="When the touch lands", default=1, **FIXED)
    duration = IntProperty(
        name="Duration",
        description="Frames that it stays down. While it is down and moving, it draws a trail",
        default=1,
        min=1,
        **FIXED,
    )
    object = PointerProperty(
        name="Object",
        description="Touch where this object is, in place of Location",
        type=bpy.types.Object,
        **FIXED,
    )
    strength = FloatProperty(
        name="Strength",
        description="How hard it presses. Below 0 it pulls at ripples",
        default=1,
        min=-100,
        soft_min=-3,
        soft_max=3,
        max=100,
        update=changed,
    )
    path = CollectionProperty(name="Path", description="Where a recorded stroke went", type=PetrichorPoint)


class PetrichorTouch(StoredTouch):
    location = FloatVectorProperty(
        name="Location",
        description="In the surface's own space. The nearest point of the surface is touched",
        subtype="TRANSLATION",
        update=changed,
    )
    size = FloatProperty(
        name="Size",
        description="The width of the mark",
        default=0.08,
        min=1e-6,
        soft_max=2,
        max=1e6,
        step=1,
        precision=3,
        unit="LENGTH",
        update=changed,
    )


CLASSES = (PetrichorPoint, PetrichorTouch)
