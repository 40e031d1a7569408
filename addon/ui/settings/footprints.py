"""`object.petrichor.footprints`."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...scene import space
from .. import refresh

GROUND: dict[str, Any] = {
    "name": "Ground",
    "description": "What the layer is made of. Choosing one resets the shape of prints to suit it",
    "items": [
        ("SNOW", "Snow", "Crisp, crumbled walls", 0),
        ("SAND", "Sand", "Soft, slumped walls", 1),
        ("MUD", "Mud", "Smooth, sharp walls that are wet inside", 2),
    ],
}

# Softness and crumble, as shares of the layer's depth.
_SHAPES = {"SNOW": (0.05, 0.09), "SAND": (0.16, 0.03), "MUD": (0.04, 0.02)}


def reset_shape(settings: Any, context: Any) -> None:
    depth = min(settings.depth, 0.15 / space.metres(context.scene))
    with refresh.held():
        settings.softness, settings.crumble = (share * depth for share in _SHAPES[settings.ground])
    refresh.changed(settings, context)


def _length(name: str, description: str, default: float, least: float, soft_max: float) -> Any:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=least,
        soft_max=soft_max,
        step=soft_max,
        precision=3,
        unit="LENGTH",
        update=refresh.changed,
    )


class PetrichorFootprints(bpy.types.PropertyGroup):
    ground: EnumProperty(**GROUND, options=set(), update=reset_shape)
    depth: _length("Depth", "The thickness of the layer, which lies on top of the mesh", 0.1, 1e-5, 1)
    softness: _length("Softness", "How far the edge of a print is rounded off", 0.005, 0, 0.05)
    crumble: _length("Crumble", "How far the wall of a print strays from the body's outline", 0.009, 0, 0.05)
