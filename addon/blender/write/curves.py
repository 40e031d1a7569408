"""Drivers that Petrichor sets, and keys that it carries from one object to another."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy_extras import anim_utils

from ...arrays import Array
from ..read import mesh

_WAIT = "petrichor_wait"

# A data-block, a path in it, and perhaps the value to take while that leads nowhere.
Variable = tuple[bpy.types.ID, str] | tuple[bpy.types.ID, str, float]
Variables = dict[str, Variable]


def drive(
    struct: bpy.types.bpy_struct,
    name: str,
    expression: str,
    index: int = -1,
    /,
    **variables: Variable,
) -> None:
    """Blender must be able to run the expression without Python."""
    path = name if isinstance(struct, bpy.types.ID) else struct.path_from_id(name)
    found = find_driver(struct.id_data, path, max(index, 0))
    if found and _drives_so(found, expression, variables):
        return  # After any write to a driver, a window sets the frame again, which undoes unkeyed edits.
    curve = struct.driver_add(name, index)
    assert isinstance(curve, bpy.types.FCurve)
    curve.keyframe_points.clear()  # With none, the driver's value is taken as it is.
    driver = curve.driver
    driver.type, driver.expression = "SCRIPTED", expression
    for variable in driver.variables[:]:
        driver.variables.remove(variable)
    for label, (block, path, *fallback) in variables.items():
        variable = driver.variables.new()
        target = variable.targets[0]
        variable.name, target.id_type, target.id, target.data_path = label, block.id_type, block, path
        for value in fallback:
            target.use_fallback_value, target.fallback_value = True, value


def drive_by_table(block: bpy.types.ID, path: str, expression: str, keys: Array, values: Array) -> None:
    """The expression gives a key, and the property takes that key's value."""
    drive(block, path, expression if len(keys) else "0")
    curve = find_driver(block, path)
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    curve.extrapolation = "CONSTANT"
    _add_keys(curve, keys, values)


def _add_keys(curve: bpy.types.FCurve, frames: Array, values: Array) -> None:
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    curve.update()


def _drives_so(curve: bpy.types.FCurve, expression: str, variables: Variables) -> bool:
    driver, wanted = curve.driver, {name: each[:2] for name, each in variables.items()}
    held = {each.name: (each.targets[0].id, each.targets[0].data_path) for each in driver.variables}
    is_alike = (driver.type, driver.expression, held) == ("SCRIPTED", expression, wanted)
    return is_alike and driver.is_valid and curve.is_valid and not curve.keyframe_points


def make_users_wait(texture: bpy.types.ImageTexture) -> None:
    """Blender runs a texture's drivers alongside the modifiers that read it, and either may come first.

    Those do wait for its node tree, even an unused one. So a node there is made to read the texture.
    """
    if not texture.node_tree:
        texture.use_nodes = True
        texture.use_nodes, texture.type = False, "IMAGE"
        texture.node_tree.nodes.clear()
    nodes = texture.node_tree.nodes
    node = nodes.get(_WAIT) or nodes.new("TextureNodeMath")
    node.name = node.label = _WAIT
    drive(node.inputs[0], "default_value", "offset", offset=(texture, "image_user.frame_offset"))


def stop_users_waiting(texture: bpy.types.ImageTexture) -> None:
    if node := texture.node_tree and texture.node_tree.nodes.get(_WAIT):
        node.inputs[0].driver_remove("default_value")
        texture.node_tree.nodes.remove(node)


def is_driven(struct: bpy.types.bpy_struct, name: str) -> bool:
    return is_path_driven(struct.id_data, struct.path_from_id(name))


def is_path_driven(block: bpy.types.ID, path: str) -> bool:
    return bool(find_driver(block, path))


def find_driver(block: bpy.types.ID, path: str, index: int = 0) -> bpy.types.FCurve | None:
    data = getattr(block, "animation_data", None)
    return data.drivers.find(path, index=index) if data else None


def undrive(block: bpy.types.ID, path: str) -> None:
    if is_path_driven(block, path):
        block.driver_remove(path)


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
        _copy_keys(curve, made)


def _copy_keys(curve: bpy.types.FCurve, made: bpy.types.FCurve) -> None:
    made.keyframe_points.clear()
    made.keyframe_points.add(len(curve.keyframe_points))
    for name in ("interpolation", "easing", "handle_left_type", "handle_right_type"):
        made.keyframe_points.foreach_set(name, mesh.read(curve.keyframe_points, name))
    for name in ("co", "handle_left", "handle_right"):
        made.keyframe_points.foreach_set(name, mesh.read(curve.keyframe_points, name, 2, np.float32).ravel())
    made.extrapolation, made.mute = curve.extrapolation, curve.mute


def mirror(curve: bpy.types.FCurve, block: bpy.types.NodeTree | bpy.types.Object, path: str) -> None:
    """Makes a property follow a copy of a curve. To read the curve's own property might make a cycle."""
    if curve.driver:
        block.animation_data_create().drivers.from_existing(src_driver=curve).data_path = path
        return
    drive(block, path, "frame")
    made = find_driver(block, path)
    _copy_keys(curve, made)
    for modifier in made.modifiers[:]:
        made.modifiers.remove(modifier)
    for modifier in curve.modifiers:
        copied = made.modifiers.new(modifier.type)
        for name in [each.identifier for each in modifier.bl_rna.properties if not each.is_readonly]:
            setattr(copied, name, getattr(modifier, name))


def key_all(obj: bpy.types.Object, path: str, index: int, frames: Array, values: Array) -> None:
    """On an object of our own."""
    data = obj.animation_data_create()
    data.action = data.action or bpy.data.actions.new(obj.name)
    _add_keys(data.action.fcurve_ensure_for_datablock(obj, path, index=index), frames, values)


@contextlib.contextmanager
def keeping_unkeyed_values() -> Iterator[Callable[[], None]]:
    """Puts back what evaluating the scene has reset: animated values that a script is about to key.

    It does so at the end, and whenever the function that it gives is called.
    """
    actions = [action for action in bpy.data.actions if action.users]
    held = []
    for block in {user for action in actions for slot in action.slots for user in slot.users()}:
        data = getattr(block, "animation_data", None)
        bag = data and anim_utils.action_get_channelbag_for_slot(data.action, data.action_slot)
        for path in {curve.data_path for curve in bag.fcurves} if bag and block.is_editable else ():
            with contextlib.suppress(ValueError):  # A curve can outlive its property.
                held.append((block, path, np.array(block.path_resolve(path))))

    def put_back() -> None:
        for block, path, value in held:
            with contextlib.suppress(ValueError, ReferenceError):
                if not np.array_equal(np.array(block.path_resolve(path)), value):
                    _assign(block, path, value.tolist())

    try:
        yield put_back
    finally:
        put_back()


def _assign(block: bpy.types.ID, path: str, value: object) -> None:
    if found := re.fullmatch(r'(.*)\["((?:[^"\\]|\\.)*)"\]', path):
        holder: Any = block.path_resolve(found[1]) if found[1] else block
        holder[bpy.utils.unescape_identifier(found[2])] = value
    else:
        start, _, name = path.rpartition(".")
        setattr(block.path_resolve(start) if start else block, name, value)
