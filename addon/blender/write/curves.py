"""Drivers that Petrichor sets, and keys that it carries from one object to another."""

import bpy
import numpy as np
from bpy_extras import anim_utils

from ..read import mesh


def drive(
    struct: bpy.types.bpy_struct, name: str, expression: str, **variables: tuple[bpy.types.Object, str]
) -> None:
    """Blender must be able to run the expression without Python. A variable is an object and a path."""
    curve = struct.driver_add(name)
    assert isinstance(curve, bpy.types.FCurve)
    curve.keyframe_points.clear()  # With none, the driver's value is taken as it is.
    driver = curve.driver
    driver.type, driver.expression = "SCRIPTED", expression
    for variable in driver.variables[:]:
        driver.variables.remove(variable)
    for label, (obj, path) in variables.items():
        variable = driver.variables.new()
        variable.name, variable.targets[0].id, variable.targets[0].data_path = label, obj, path


def is_driven(struct: bpy.types.bpy_struct, name: str) -> bool:
    data = getattr(struct.id_data, "animation_data", None)
    return bool(data and data.drivers.find(struct.path_from_id(name)))


def copy(source: bpy.types.Object, old: str, target: bpy.types.Object, new: str) -> None:
    """The keys and drivers whose paths start with `old`."""
    data = source.animation_data
    for driver in [each for each in data.drivers if each.data_path.startswith(old)] if data else ():
        made = target.animation_data_create().drivers.from_existing(src_driver=driver)
        made.data_path = driver.data_path.replace(old, new, 1)
        data.drivers.remove(driver)
    bag = data and anim_utils.action_get_channelbag_for_slot(data.action, data.action_slot)
    for curve in [each for each in bag.fcurves if each.data_path.startswith(old)] if bag else ():
        into = target.animation_data_create()
        into.action = into.action or bpy.data.actions.new(target.name)
        made = into.action.fcurve_ensure_for_datablock(
            target, curve.data_path.replace(old, new, 1), index=curve.array_index
        )
        made.keyframe_points.clear()
        made.keyframe_points.add(len(curve.keyframe_points))
        for name in ("interpolation", "easing", "handle_left_type", "handle_right_type"):
            made.keyframe_points.foreach_set(name, mesh.read(curve.keyframe_points, name))
        for name in ("co", "handle_left", "handle_right"):
            made.keyframe_points.foreach_set(
                name, mesh.read(curve.keyframe_points, name, 2, np.float32).ravel()
            )
        made.extrapolation, made.mute = curve.extrapolation, curve.mute
