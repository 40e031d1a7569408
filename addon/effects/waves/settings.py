"""`object.petrichor.ripples`, for water and membranes, and `object.petrichor.screen`."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)

from ...ui.refresh import changed
from ...ui.settings.touches import ACTIVE, PetrichorScreenTouch

CLASSIC: dict[str, Any] = {
    "name": "Classic",
    "description": "One step a frame of the classic recurrence, whose look depends on the resolution",
}
_FIXED: dict[str, Any] = {"options": set(), "update": changed}  # for what cannot be keyed


def _number(
    name: str, description: str, default: float, limits: tuple[float, float, float], **more: Any
) -> Any:
    """`limits` holds the least value, the end of the slider and the greatest value."""
    least, soft_max, most = limits
    return FloatProperty(
        name=name, description=description, default=default, min=least, soft_max=soft_max, max=most,
        update=changed, **more,
    )  # fmt: skip


def _lifetime(default: float) -> Any:
    description = "The time in which a wave fades to about a third of its height"
    return _number(
        "Lifetime", description, default, (0.01, 20, 1e6), subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE"
    )


def _wobble() -> Any:
    description = (
        "How many times a second a touched spot shakes, sending out a ring each time. 0 gives one ring"
    )
    return _number("Wobble (Hz)", description, 4.0, (0, 15, 200))


def _edges(default: str) -> Any:
    items = [
        ("REFLECT", "Reflect", "Waves come back from the outline, as in a pool or a frame", 0),
        ("ABSORB", "Absorb", "Waves run off the outline, as if the surface went on", 1),
    ]
    return EnumProperty(
        name="Edges", description="What the outline does", items=items, default=default, **_FIXED
    )


class PetrichorRipples(bpy.types.PropertyGroup):
    lifetime: _lifetime(4.0)
    edges: _edges("REFLECT")
    body_strength: _number("Body Strength", "Scales the waves from bodies and particles", 1.0, (0, 3, 100))
    rain: _number("Rain (mm/h)", "0.1 is a few drops, 2 is light rain and 10 is heavy", 0.0, (0, 10, 300))
    rain_strength: _number("Rain Strength", "Scales the rings from raindrops", 1.0, (0, 10, 1000))
    seed: IntProperty(name="Seed", description="Each seed gives other raindrops", min=0, **_FIXED)

    # A membrane's.
    speed: _number("Speed", "How fast a ring grows", 0.5, (0, 5, 1e6), unit="VELOCITY")
    wobble: _wobble()
    classic: BoolProperty(**CLASSIC, **_FIXED)

    # Water's.
    depth: _number(
        "Depth",
        "Down to the floor. It slows long waves, and focuses caustics",
        1.0,
        (1e-4, 10, 1e7),
        unit="LENGTH",
    )
    viscosity: _number(
        "Viscosity (mm²/s)", "Wears away short waves. Water is 1, and olive oil 80", 1.0, (0, 100, 1e5)
    )
    surface_tension: _number(
        "Surface Tension (mN/m)", "Speeds up waves shorter than 2 cm. Water is 72.8", 72.8, (0, 100, 1000)
    )
    substeps: IntProperty(
        name="Substeps",
        description="Steps in a frame, or 0 to choose. With more, shores reflect short waves better",
        min=0,
        soft_max=16,
        max=256,
        **_FIXED,
    )
    loop: BoolProperty(
        name="Loop", description="Make the rain repeat without a seam over the scene's frame range", **_FIXED
    )
    caustics: BoolProperty(
        name="Caustics",
        description="Also bake the net of light on the floor, and make a node group for it",
        **_FIXED,
    )
    light: PointerProperty(
        name="Light",
        description="The lamp that casts the caustics. With none, the strongest sun does",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "LIGHT",
        **_FIXED,
    )
    caustics_group: PointerProperty(
        name="Node Group",
        description="Put this between a floor's colour and its shader",
        type=bpy.types.NodeTree,
        options=set(),
    )


class PetrichorScreen(bpy.types.PropertyGroup):
    speed: _number(
        "Speed (widths/s)",
        "How fast a ring grows, in lengths of the picture's longer side a second",
        0.3,
        (0, 2, 20),
    )
    lifetime: _lifetime(1.5)
    wobble: _wobble()
    edges: _edges("ABSORB")
    classic: BoolProperty(**CLASSIC, **_FIXED)
    touches: CollectionProperty(type=PetrichorScreenTouch)
    active_touch: IntProperty(**ACTIVE)


CLASSES = (PetrichorRipples, PetrichorScreen)
