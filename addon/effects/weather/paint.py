"""Mesh attributes that direct the weather: 0 is none, 0.5 leaves it to the weather, and 1 is full."""

import bpy
import numpy as np

from ...arrays import Array
from ...blender.read.mesh import items_of
from ...nodes.builder import Out, Tree
from .zones import FULL

NAMES = {"WET": "petrichor_wet", "PUDDLE": "petrichor_puddle", "SNOW": "petrichor_snow"}
POND, SEA = 1, 2  # kinds of water. Only the first freezes


def has(data: bpy.types.ID | None) -> Array:
    """Tells whether a mesh has each attribute."""
    attributes = getattr(data, "attributes", ())
    return np.array([name in attributes for name in NAMES.values()])


def ensure(mesh: bpy.types.Mesh, kind: str) -> None:
    """Makes the attribute the one that brushes paint. A number that a script has stored becomes a grey."""
    name, colours = NAMES[kind], mesh.color_attributes
    if name not in colours:
        old: bpy.types.Attribute | None = mesh.attributes.get(name)
        is_kept = isinstance(old, bpy.types.FloatAttribute) and old.domain == "POINT"
        greys = np.full(len(mesh.vertices), 0.5, np.float32)
        if is_kept:
            items_of(old).foreach_get("value", greys)
            mesh.attributes.remove(old)
        rendered = colours.default_color_name
        made = colours.new(name, "FLOAT_COLOR", "POINT")
        colours.default_color_name = (
            rendered  # A mesh's first colours would be those that its materials show.
        )
        items_of(made).foreach_set("color", np.column_stack([greys] * 3 + [np.ones_like(greys)]).ravel())
    colours.active_color_name = name


def bias(painted: Array, water: int) -> list[float]:
    """Returns an object's label `bias`. A missing attribute reads as 0, and so needs none."""
    return [*(FULL * (np.array([-2, 2, -2]) * bool(water) - painted)).tolist(), float(water)]


def direction(t: Tree, bias: Out) -> Out:
    values = (t.add("ShaderNodeAttribute", options={"attribute_name": name})[2] for name in NAMES.values())
    return t.vector(*values).times_plus(tuple((2 * FULL).tolist()), bias)
