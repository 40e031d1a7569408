"""`object.petrichor.footprints`."""

import math
from typing import cast

import bpy

from ...blender import records
from ...blender.following import FOLLOW_WEATHER
from ...blender.read import units
from ...props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    StringProperty,
    changed,
)
from ...ui import refresh
from .sim import presets

GROUND: Options = {
    "name": "Ground",
    "description": "What the layer is made of. Choosing one resets the settings under Material to suit it",
    "items": [
        ("SNOW", "Snow", "Packs down, with crisp, crumbled walls and a low lip", 0),
        ("SAND", "Sand", "Is pushed out into rims, which slump to their angle of repose", 1),
        ("MUD", "Mud", "Is squeezed up into steep ridges, which hold a tread and sag slowly", 2),
        ("CLASSIC", "Classic", "Takes a plain dent, with no rim", 3),
    ],
}

_DEEPEST = 0.15  # m: in a deeper layer, crumbs and rounded edges get no larger


def _apply_preset(settings: "PetrichorFootprints", context: bpy.types.Context) -> None:
    fine = presets.preset(settings.ground, min(settings.depth, _DEEPEST / units.metres(context.scene)))
    values = presets.preset(settings.ground, settings.depth) | {n: fine[n] for n in ("softness", "crumble")}
    values |= presets.cover(settings.ground, min(settings.depth, _DEEPEST / units.metres(context.scene)))
    with refresh.held():
        for name, value in values.items():
            setattr(settings, name, value)
    changed(settings, context)


def _number(name: str, description: str, default: float, **options: object) -> float:
    usual: Options = {"min": 0.0, "precision": 3, "update": changed}
    return FloatProperty(name=name, description=description, default=default, **usual | options)


def _length(name: str, description: str, default: float, soft_max: float, **options: object) -> float:
    return _number(name, description, default, soft_max=soft_max, step=soft_max, unit="LENGTH", **options)


def _share(name: str, description: str, default: float) -> float:
    return _number(name, description, default, max=1.0, precision=2, subtype="FACTOR")


def _time(name: str, description: str, default: float, **options: object) -> float:
    return _number(name, description, default, precision=2, unit="TIME_ABSOLUTE", **options)


def _angle(name: str, description: str) -> float:
    limits = {"min": math.radians(5), "max": math.pi / 2}
    return _number(name, description, math.pi / 2, precision=1, step=100, subtype="ANGLE", **limits)


def _flag(name: str, description: str, default: bool = False, update: object = changed) -> bool:
    return BoolProperty(name=name, description=description, default=default, options=set(), update=update)


class PetrichorFootprints(PropertyGroup):
    ground = EnumProperty(**GROUND, options=set(), update=_apply_preset)
    follow_weather = BoolProperty(**FOLLOW_WEATHER)
    depth = _length("Depth", "The thickness of the layer", 0.1, 1, min=1e-5)
    depth_group = StringProperty(
        name="Depth Group",
        description="A vertex group whose weights scale the depth",
        options={"SKIP_PRESET"},
        update=changed,
    )
    mesh_is_top = _flag(
        "Mesh Is Top",
        "The layer lies under the mesh and not on it, for animation in which feet already sink in",
    )
    fill_time = _time(
        "Fill Time", "How long snowfall or wind takes to fill a track. At 0, tracks stay", 0.0, soft_max=60
    )

    wading = _flag("Wading", "Swinging feet plough through the layer. Otherwise they only scuff it")
    drifts = _share("Drifts", "How high the layer banks up against tall things, on ground over 5 m long", 0.0)
    thin_edge = _length(
        "Thin Edge", "How far from the mesh's edge the layer thins out, on ground over 5 m long", 0.0, 2
    )
    steepest = _angle("Steepest", "Ground that is steeper stays bare, if it is over 5 m long")

    throw = _share("Throw", "How much fast bodies fling", 0.0)
    pick_up = _share("Pick Up", "How far soles and tyres carry it, to print on clean ground", 0.0)
    compaction = _share(
        "Compaction", "The share of pressed material that packs down. The rest makes a rim", 1
    )
    rim_width = _length("Rim Width", "How far from a body its rim is heaped, before it slumps", 0.05, 0.3)
    clumping = _share("Clumping", "From an even rim to one of clods", 0.0)
    repose = _angle("Angle of Repose", "The steepest slope that lasts. At 90° nothing slumps")
    cohesion = _length("Cohesion", "The tallest upright step that lasts, such as a tread's", 0.0, 0.1)
    slump_time = _time(
        "Slump Time", "About how long a steep wall takes to give way", 0.25, min=0.02, soft_max=10
    )
    own_gravity = _flag("Own Gravity", "Material slumps towards the ground under it, as on a planet")
    softness = _length("Softness", "How far the edge of a print is rounded off", 0.003, 0.05)
    crumble = _length("Crumble", "How far the wall of a print strays from the body's outline", 0.0, 0.05)

    fit_map = _flag(
        "Fit to Tracks",
        "On ground over 5 m long, lay fine pages where bodies go, and not one map over all",
        True,
    )
    adaptive = _flag(
        "Adaptive Subdivision",
        "Let Cycles subdivide the ground by its distance from the camera. Needs Blender 5",
        update=refresh.sync_looks,
    )

    tracks_group = PointerProperty(
        name="Tracks Group",
        description="The node group through which a material reads this ground's tracks",
        type=bpy.types.NodeTree,
    )
    foot_width = FloatProperty(
        name="Foot Width",
        description="The width of the narrowest moving body that reached the layer in the last bake",
        unit="LENGTH",
        options={"HIDDEN", "SKIP_PRESET"},
    )


def ground_props(obj: bpy.types.Object) -> PetrichorFootprints:
    return cast(PetrichorFootprints, records.object_props(obj).path_resolve("footprints"))
