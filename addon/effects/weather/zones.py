"""Zones: empties that make their inside dry, wet, a puddle or snowy, whatever the weather does.

Zones and paint both give a *direction*: for wetness, puddles and snow in turn, a number that is added to the
weather's own. Nodes read the empties themselves, so a zone can be moved or keyed with no new bake.
"""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...arrays import Array, lengths, transform
from ...blender.write import curves
from ...nodes.builder import IS_MANAGED, Out, Tree

KIND = "petrichor_zone"  # a custom property of the empty
SETTINGS = {  # and these are too, so that they can be keyed and render without the extension
    "Softness": (0.35, "The share of its radius over which it fades out"),
    "Strength": (1.0, "How far it overrules the weather"),
}
FULL = np.array([1.3, 3.5, 1.8])  # the direction that gives all of each. Its negative gives none

_SIGNS = {"DRY": (-1, -1, -1), "WET": (1, 0, -1), "PUDDLE": (1, 1, -1), "SNOW": (0, -1, 1)}


def new(kind: str, location: Sequence[float], radius: float) -> Object:
    zone = bpy.data.objects.new(f"{kind.title()} Zone", None)
    zone.empty_display_type, zone.location, zone.scale, zone[KIND] = "SPHERE", location, (radius,) * 3, kind
    for name, (default, tooltip) in SETTINGS.items():
        zone[name] = default
        shown: Any = zone.id_properties_ui(name)  # type: ignore[func-returns-value]
        shown.update(min=0.0, max=1.0, default=default, description=tooltip, subtype="FACTOR")
    return zone


def kind_of(obj: Object | None) -> str:
    kind = obj.get(KIND) if obj and obj.type == "EMPTY" else None
    return kind if isinstance(kind, str) and kind in _SIGNS else ""


def of_scene(scene: bpy.types.Scene) -> list[Object]:
    """Returns them in the order in which they lie on each other: by name, with dry ones on top."""
    return sorted(filter(kind_of, scene.objects), key=lambda obj: (kind_of(obj) == "DRY", obj.name_full))


def _weight(t: Tree, zone: Object) -> Out:
    if t.tree.type == "GEOMETRY":
        matrix = t.add("GeometryNodeObjectInfo", zone, options={"transform_space": "RELATIVE"})["Transform"]
        position = t.add("GeometryNodeInputPosition")
        inside = t.add("FunctionNodeTransformPoint", position, t.add("FunctionNodeInvertMatrix", matrix))
    else:
        inside = t.add("ShaderNodeTexCoord", options={"object": zone})["Object"]
    softness, strength = (zone.get(name, default) for name, (default, _) in SETTINGS.items())
    weight = inside.length().ramp(0.999 - softness, 1.0, strength * (not zone.hide_render), 0.0)
    weight.node[IS_MANAGED], weight.node.label = True, zone.name
    if all(zone.get(name) is not None for name in SETTINGS):
        inputs, hidden = weight.node.inputs, (zone, "hide_render")
        curves.drive(inputs[1], "default_value", "0.999-soft", soft=(zone, '["Softness"]'))
        curves.drive(inputs[3], "default_value", "on*(1-off)", on=(zone, '["Strength"]'), off=hidden)
    return weight


def direct(t: Tree, zones: Sequence[Object], direction: Out | None = None) -> Out | None:
    """Lays the zones over a direction, in a shader or in Geometry Nodes."""
    for zone in zones:
        target = tuple((FULL * _SIGNS[kind_of(zone)]).tolist())
        options = {"data_type": "VECTOR"}
        direction = t.add("ShaderNodeMix", _weight(t, zone), direction or (0.0,) * 3, target, options=options)
    return direction


def now(
    scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, is_snow: bool
) -> Callable[[Array, Array], Array]:
    """Returns a function that gives exposures at places in the world, as the zones now change them."""
    spheres: list[tuple[Any, ...]] = [
        (
            np.array(zone.evaluated_get(depsgraph).matrix_world.inverted_safe()),
            *(zone.get(name, default) for name, (default, _) in SETTINGS.items()),
            _SIGNS[kind_of(zone)][2 * is_snow],
        )
        for zone in of_scene(scene)
        if not zone.hide_render
    ]

    def directed(places: Array, exposures: Array) -> Array:
        for matrix, softness, strength, sign in spheres:
            weight = ((1 - lengths(transform(matrix, places))) / (softness + 0.001)).clip(0, 1) * strength
            exposures = exposures + abs(sign) * weight * ((sign > 0) - exposures)
        return exposures

    return directed
