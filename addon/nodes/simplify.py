"""Tells nodes how far Simplify's Texture Size Limit has Cycles scale images down."""

import bpy

from .builder import IS_MANAGED, Out, Tree

LEAST_LIMIT = 128  # A table with no longer side is never scaled.
NO_LIMIT = 2.0**20


def texture_limit(t: Tree, in_viewport: bool = False) -> Out:
    """Returns the longest side that an image keeps. A driver gives it, so to Cycles it is a constant."""
    made = t.add("ShaderNodeValue")
    made.node.label, made.node[IS_MANAGED] = "Texture Size Limit", True
    t.feed(made.socket, NO_LIMIT)
    curve = made.socket.driver_add("default_value")
    assert isinstance(curve, bpy.types.FCurve) and curve.driver
    curve.keyframe_points.clear()
    paths = {"on": "render.use_simplify", "size": "cycles.texture_limit" + "_render" * (not in_viewport)}
    for name, path in paths.items():
        variable = curve.driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP"
        target = variable.targets[0]
        target.context_property, target.data_path, target.use_fallback_value = "ACTIVE_SCENE", path, True
    curve.driver.expression = f"{LEAST_LIMIT // 2}*pow(2,size) if on*size else {NO_LIMIT}"
    return made
