"""`object.petrichor.screen`."""

from ...blender.touch_settings import ACTIVE, FIXED, StoredTouch
from ...props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PropertyGroup,
    changed,
)
from ..waves.settings import CLASSIC, edges_property, lifetime_property, number_property, wobble_property


class PetrichorScreenTouch(StoredTouch):
    location = FloatVectorProperty(
        name="Location",
        description="From 0 at the picture's left and bottom to 1 at its right and top",
        size=2,
        subtype="XYZ",
        default=(0.5, 0.5),
        soft_min=0,
        soft_max=1,
        update=changed,
    )
    size = FloatProperty(
        name="Size",
        description="The width of the mark, as a share of the picture's longer side",
        default=0.06,
        min=1e-3,
        soft_max=0.5,
        max=2,
        subtype="FACTOR",
        update=changed,
    )


class PetrichorScreen(PropertyGroup):
    speed = number_property(
        "Speed (widths/s)",
        "How fast a ring grows, in lengths of the picture's longer side a second",
        0.3,
        (0, 2, 20),
    )
    lifetime = lifetime_property(1.5)
    wobble = wobble_property()
    edges = edges_property("ABSORB")
    classic = BoolProperty(**CLASSIC, **FIXED)
    touches = CollectionProperty(type=PetrichorScreenTouch)
    active_touch = IntProperty(**ACTIVE)
