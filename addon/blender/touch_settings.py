"""`object.petrichor.touches`, and `object.petrichor.screen.touches`."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty

from ..refresh import changed

_FIXED: dict[str, Any] = {"options": set(), "update": changed}

ACTIVE: dict[str, Any] = {"name": "Touch", "description": "The touch that is shown", "options": set()}


class PetrichorPoint(bpy.types.PropertyGroup):
    frame: IntProperty(name="Frame", description="Counted from the touch's own", min=0, options=set())
    offset: FloatVectorProperty(name="Offset", description="From the touch's location", options=set())
    pressure: FloatProperty(
        name="Pressure", description="Scales the touch's strength", default=1, options=set()
    )


class _Touch:
    frame: IntProperty(name="Frame", description="When the touch lands", default=1, **_FIXED)
    duration: IntProperty(
        name="Duration",
        description="Frames that it stays down. While it is down and moving, it draws a trail",
        default=1,
        min=1,
        **_FIXED,
    )
    object: PointerProperty(
        name="Object",
        description="Touch where this object is, in place of Location",
        type=bpy.types.Object,
        **_FIXED,
    )
    strength: FloatProperty(
        name="Strength",
        description="How hard it presses. Below 0 it pulls at ripples",
        default=1,
        min=-100,
        soft_min=-3,
        soft_max=3,
        max=100,
        update=changed,
    )
    path: CollectionProperty(name="Path", description="Where a recorded stroke went", type=PetrichorPoint)


class PetrichorTouch(_Touch, bpy.types.PropertyGroup):
    location: FloatVectorProperty(
        name="Location",
        description="In the surface's own space. The nearest point of the surface is touched",
        subtype="TRANSLATION",
        update=changed,
    )
    size: FloatProperty(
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


class PetrichorScreenTouch(_Touch, bpy.types.PropertyGroup):
    location: FloatVectorProperty(
        name="Location",
        description="From 0 at the picture's left and bottom to 1 at its right and top",
        size=2,
        subtype="XYZ",
        default=(0.5, 0.5),
        soft_min=0,
        soft_max=1,
        update=changed,
    )
    size: FloatProperty(
        name="Size",
        description="The width of the mark, as a share of the picture's longer side",
        default=0.06,
        min=1e-3,
        soft_max=0.5,
        max=2,
        subtype="FACTOR",
        update=changed,
    )


CLASSES = (PetrichorPoint, PetrichorTouch, PetrichorScreenTouch)
