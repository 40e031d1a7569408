"""`scene.petrichor`."""

from typing import Any, cast

import bpy

from ..props import BoolProperty, FloatProperty, IntProperty, PointerProperty, PropertyGroup, changed


class PetrichorScene(PropertyGroup):
    live_preview = BoolProperty(
        name="Live Preview",
        description="Run effects that have no bake while the animation plays",
        default=True,
        options=set(),
        update=changed,
    )
    record_touches = BoolProperty(
        name="Record",
        description="Keep what the Touch tool draws, from the current frame on, for the bake",
        default=True,
        options=set(),
    )
    touch_size = IntProperty(
        name="Size",
        description="The width of the Touch tool's mark on the screen",
        default=30,
        min=2,
        max=1000,
        soft_max=200,
        subtype="PIXEL",
        options=set(),
    )
    touch_strength = FloatProperty(
        name="Strength",
        description="How hard the Touch tool presses, with a mouse or a pen's full pressure",
        default=1,
        min=0,
        soft_max=3,
        max=100,
        options=set(),
    )


def scene_props(scene: bpy.types.Scene) -> PetrichorScene:
    return cast(PetrichorScene, scene.petrichor)  # type: ignore[attr-defined]


def attach() -> None:
    scenes: Any = bpy.types.Scene
    scenes.petrichor = PointerProperty(name="Petrichor", type=PetrichorScene)


def detach() -> None:
    scenes: Any = bpy.types.Scene
    del scenes.petrichor
