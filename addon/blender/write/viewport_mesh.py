"""The hidden object that builds a layer's mesh once, for the viewport.

Blender runs a whole stack again when any modifier in it depends on time. So this object has copies of the
layer's first modifiers, and the layer's Reuse modifier reads the result. While Reuse is on, a driver has
the layer's Source give nothing, which leaves the originals nothing to do. A render runs those, and not Reuse.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
from bpy.types import Modifier, NodesModifier, Object

from ... import compat
from ...nodes import swap
from ...props import has_custom
from .. import records
from ..records import BUILT, REUSE, PetrichorRecord
from . import curves, modifiers

_STAND_IN = "Stand-in"  # the name of that modifier
_LAST_ROLE = "last_role"  # on the record's entry for Reuse: that of the modifier which it follows
_LIMIT, _REUSED = "Viewport Faces", "Reused"  # inputs of Refine and of Source
# A script's change reaches no handler if it then sets the frame, so drivers carry those that scripts make.
_DRIVEN = ("show_viewport", "levels", _LIMIT)


@dataclass(frozen=True)
class StandIn:
    """Nodes that do ahead of time part of the work of a modifier below Reuse. They take its inputs."""

    role: str
    tree: bpy.types.NodeTree
    further_inputs: Mapping[str, object]


def attach(record: PetrichorRecord, last_role: str, stand_in: StandIn | None = None) -> None:
    """Gives the layer a viewport mesh. Its modifiers down to `last_role` must not depend on time."""
    layer, roles = record.layer, record.modifiers
    if REUSE not in roles:
        roles.add().name = REUSE
        roles.move(len(roles) - 1, roles.find(modifiers.CHART) + 1)
    reuse, last = modifiers.ensure_nodes(record, REUSE, swap.reuse()), records.get_modifier(record, last_role)
    reuse.show_render, roles[REUSE][_LAST_ROLE] = False, last_role
    old, wanted = layer.modifiers.find(reuse.name), layer.modifiers.find(last.name)
    layer.modifiers.move(old, wanted + (old > wanted))
    built = records.get_viewport_mesh(layer)
    if not built or (_STAND_IN in built.modifiers) != bool(stand_in):
        drop(layer)
        name = "Petrichor Viewport Mesh"
        built = layer[BUILT] = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        built[records.BUILT_FOR], built.hide_render, built.hide_viewport = layer, True, True
    if stand_in:
        original = records.get_modifier(record, stand_in.role)
        new = built.modifiers.get(_STAND_IN) or built.modifiers.new(_STAND_IN, "NODES")
        assert isinstance(new, NodesModifier)
        new.node_group, new.show_render = stand_in.tree, False
        modifiers.copy_inputs(original, new)
        for name, value in stand_in.further_inputs.items():
            compat.set_modifier_input(new, name, value)
        _drive(original, new)
    follow(record)


def follow(record: PetrichorRecord) -> None:
    """Catches up with what the artist has done to the layer. It changes nothing that is already right."""
    layer, reuse = record.layer, records.get_modifier(record, REUSE)
    if not reuse:
        if has_custom(layer, BUILT):
            drop(layer)
        return
    built = records.get_viewport_mesh(layer) or _take_copy(layer)
    originals = layer.modifiers[: layer.modifiers.find(reuse.name)]
    # Any others may depend on time, or on their object's place or UV maps.
    roles = modifiers.CHART, record.modifiers[REUSE].get(_LAST_ROLE, "")
    expected = {records.get_modifier(record, role) for role in roles} - {None}
    if not built or not originals or set(originals[1:]) != expected:
        if reuse.show_viewport:
            reuse.show_viewport = False
        return
    copies = [each for each in built.modifiers if each.name != _STAND_IN]
    if [each.name for each in copies] != [each.name for each in originals] or any(map(_is_cut_off, copies)):
        _copy_stack(originals, built)
    for original, copy in zip(originals, built.modifiers, strict=False):
        modifiers.copy_settings(original, copy, (*_DRIVEN, "show_render", _REUSED))
    if compat.modifier_input(reuse, "Built") != built:
        compat.set_modifier_input(reuse, "Built", built)
    path = compat.modifier_input_path(originals[0], _REUSED)
    if path and not curves.is_path_driven(layer, path):
        curves.drive(layer, path, "on", on=(layer, reuse.path_from_id("show_viewport")))
        target = layer.animation_data.drivers.find(path).driver.variables[0].targets[0]
        target.use_fallback_value = True  # Reuse may be deleted.


def _take_copy(layer: Object) -> Object | None:
    if not layer.get(BUILT):
        return None
    built = layer[BUILT] = layer[BUILT].copy()
    built[records.BUILT_FOR], built.data = layer, built.data.copy()
    for curve in built.animation_data.drivers if built.animation_data else ():
        curve.driver.variables[0].targets[0].id = layer
    return built


def _copy_stack(originals: list[Modifier], built: Object) -> None:
    for modifier in [each for each in built.modifiers if each.name != _STAND_IN]:
        for path in _driven_paths(modifier):
            curves.undrive(built, path)
        modifiers.let_go(modifier)
        built.modifiers.remove(modifier)
    for index, original in enumerate(originals):
        copy = built.modifiers.new(original.name, original.type)
        built.modifiers.move(len(built.modifiers) - 1, index)
        modifiers.copy_settings(original, copy, [_REUSED])
        copy.show_viewport, copy.show_render = True, False
        _drive(original, copy)


def _driven_paths(modifier: Modifier) -> list[str]:
    paths = [modifier.path_from_id(name) for name in _DRIVEN if hasattr(modifier, name)]
    limit = compat.modifier_input_path(modifier, _LIMIT) if modifier.type == "NODES" else ""
    return [*paths, limit] if limit else paths


def _is_cut_off(copy: Modifier) -> bool:
    """Tells whether a driver has died with its modifier. A new one of that name does not revive it."""
    found = (curves.find_driver(copy.id_data, path) for path in _driven_paths(copy))
    return any(curve and not curve.driver.is_valid for curve in found)


def _drive(original: Modifier, copy: Modifier) -> None:
    for source, target in zip(_driven_paths(original), _driven_paths(copy), strict=False):
        curves.drive(copy.id_data, target, "value", value=(original.id_data, source))


def drop(layer: Object) -> None:
    """Leaves the layer to build its mesh in every frame, once Reuse is off or gone."""
    built = records.get_viewport_mesh(layer)
    if has_custom(layer, BUILT):
        layer[BUILT] = None
        del layer[BUILT]
    for modifier in layer.modifiers:
        if swap.reuse.made(getattr(modifier, "node_group", None)):
            modifiers.let_go(modifier)
        elif swap.source.made(getattr(modifier, "node_group", None)):
            curves.undrive(layer, compat.modifier_input_path(modifier, _REUSED))
            compat.set_modifier_input(modifier, _REUSED, False)
    if built:
        delete(built)


def is_stray(obj: Object) -> bool:
    """Tells whether it is a viewport mesh whose layer has been deleted."""
    return has_custom(obj, records.BUILT_FOR) and not obj[records.BUILT_FOR] and records.is_editable(obj)


def let_go(built: Object | None) -> None:
    """Clears the data-blocks from its modifiers' inputs, until the next `attach`."""
    for modifier in built.modifiers if built else ():
        modifiers.let_go(modifier)


def delete(built: Object) -> None:
    mesh = built.data
    let_go(built)
    bpy.data.objects.remove(built)
    records.discard(mesh)
