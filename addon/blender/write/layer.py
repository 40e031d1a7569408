"""The child object that shows a surface displaced, while the surface itself is hidden from view.

Physics, constraints and other modifiers read the artist's object, so they never see the displacement.
"""

import json

import bpy

from ... import compat
from ...nodes import chart, swap
from ...props import owner
from .. import records
from ..read.mesh import mesh_of
from ..records import PetrichorRecord
from . import inheriting, modifiers, outputs, viewport_mesh

Object = bpy.types.Object

_UNSEEN: dict[str, object] = {
    **dict.fromkeys(inheriting.RAYS, False),
    **dict.fromkeys(inheriting.PROBES, True),
    "display_type": "BOUNDS",
}
# Particles would be hidden with their emitter, but Blender can hide an emitter alone.
_UNSEEN_EMITTER: dict[str, object] = {
    "show_instancer_for_render": False,
    "show_instancer_for_viewport": False,
}


def ensure(record: PetrichorRecord) -> Object:
    obj = owner(record)
    if record.layer and records.source_of(record.layer) == obj:
        _ensure_reader(record.layer)
        return record.layer
    if record.layer:  # It is a duplicate's original's.
        layer = record.layer.copy()
        layer.data = layer.data.copy()
    else:
        layer = _new(obj)
        for entry in record.modifiers:
            if not entry.name.startswith("Material"):
                entry.uid = 0
    layer.name = layer.data.name = f"{obj.name} Layer"
    record.layer, layer[records.SOURCE] = layer, obj
    _ensure_reader(layer)
    compat.set_modifier_input(layer.modifiers[0], "Source", obj)
    outputs.hide_with(layer, obj)
    for driver in layer.animation_data.drivers:
        for target in (variable.targets[0] for variable in driver.driver.variables):
            if target.data_path.startswith("modifiers[") and target.id.get(records.SOURCE):
                target.id = layer
    follow(record)
    return layer


def _new(obj: Object) -> Object:
    mesh = bpy.data.meshes.new("Layer")
    mesh.uv_layers.new(name=chart.DISPLACE_UV)  # A Displace modifier accepts only a name that it finds here.
    layer = bpy.data.objects.new("Layer", mesh)
    for name in inheriting.VISIBILITY:
        setattr(layer, name, getattr(obj, name))
    layer.lock_location = layer.lock_rotation = layer.lock_scale = (True,) * 3  # type: ignore[assignment]
    return layer


def _ensure_reader(layer: Object) -> None:
    if not any(swap.source.made(getattr(each, "node_group", None)) for each in layer.modifiers):
        reader = layer.modifiers.new("Petrichor Source", "NODES")
        assert isinstance(reader, bpy.types.NodesModifier)
        reader.node_group, reader.show_expanded = swap.source(), False
        compat.set_modifier_input(reader, "Source", records.source_of(layer))
        layer.modifiers.move(len(layer.modifiers) - 1, 0)


def follow(record: PetrichorRecord) -> None:
    """Catches up with what the artist has done to the object. It changes nothing that is already right."""
    obj, layer = owner(record), record.layer
    if layer.parent != obj or not (
        layer.matrix_parent_inverse.is_identity and layer.matrix_basis.is_identity
    ):
        layer.parent = obj
        layer.matrix_parent_inverse.identity()
        layer.matrix_basis.identity()
    inheriting.follow(obj, layer)
    _copy_texture_space(mesh_of(obj), mesh_of(layer))
    is_emitter = bool(obj.particle_systems) or obj.instance_type != "NONE"
    unseen = _UNSEEN_EMITTER if is_emitter else _UNSEEN
    if json.loads(record.hidden_by or "{}").keys() != unseen.keys():
        show_source(record)
        record.hidden_by = json.dumps({name: getattr(obj, name) for name in unseen})
        for name, value in unseen.items():
            setattr(obj, name, value)
        if layer.modifiers and layer.modifiers[0].type == "NODES":
            compat.set_modifier_input(layer.modifiers[0], "Instances", not is_emitter)
    copy_slots(obj)
    outputs.link_beside(obj, layer)
    viewport_mesh.follow(record)


def _copy_texture_space(source: bpy.types.Mesh, target: bpy.types.Mesh) -> None:
    """Generated coordinates are measured in it."""
    source = source.texture_mesh or source
    wanted = source.texspace_location[:], source.texspace_size[:]
    if target.use_auto_texspace or (target.texspace_location[:], target.texspace_size[:]) != wanted:
        target.use_auto_texspace = False
        target.texspace_location, target.texspace_size = wanted


def show_source(record: PetrichorRecord) -> None:
    for name, value in json.loads(record.hidden_by or "{}").items():
        setattr(owner(record), name, value)
    record.hidden_by = ""


def copy_slots(obj: Object) -> None:
    """The geometry brings the materials of its mesh along, but not those of its object."""
    layer = records.get_layer(obj)
    if not layer:
        return
    slots = mesh_of(layer).materials
    if len(slots) != len(obj.material_slots):
        for slot in layer.material_slots:
            slot.material = None  # Or Blender would go on counting it as a user.
        slots.clear()
        for _ in obj.material_slots:
            slots.append(None)
    for ours, theirs in zip(layer.material_slots, obj.material_slots, strict=True):
        wanted = theirs.material if theirs.link == "OBJECT" else None
        if (ours.link, ours.material) != (theirs.link, wanted):
            ours.link = "OBJECT"
            ours.material, ours.link = wanted, theirs.link


def remove(record: PetrichorRecord) -> None:
    """Modifiers and children that the artist has given the layer go to the object."""
    obj, layer = owner(record), record.layer
    if layer and records.source_of(layer) == obj:
        for entry in record.modifiers:
            if records.host(record, entry.name) == layer:
                modifiers.drop_modifier(record, entry.name)
        for modifier in layer.modifiers[:]:
            if not swap.source.made(getattr(modifier, "node_group", None)):
                modifiers.move(modifier, obj)
        for child in layer.children:
            child.parent = obj
        record.layer = None
        delete(layer)
    for entry in record.modifiers if record.hidden_by else ():
        if not entry.name.startswith("Material"):
            entry.uid = 0
    record.layer = None
    show_source(record)


def is_converted(layer: Object) -> bool:
    """Tells whether the artist has made a plain mesh of it."""
    return not layer.modifiers and layer.type == "MESH" and bool(mesh_of(layer).vertices)


def hand_over(layer: Object) -> None:
    """Leaves it to the artist. If it was the object's layer, the next bake makes another."""
    source = records.source_of(layer)
    for record in records.get_records(source).values() if source else ():
        if record.layer == layer:
            record.layer = None
    viewport_mesh.drop(layer)
    for curve in layer.animation_data.drivers[:] if layer.animation_data else ():
        if curve.data_path.startswith(("modifiers[", "hide_")):
            layer.animation_data.drivers.remove(curve)
    layer[records.SOURCE] = None
    del layer[records.SOURCE]
    layer.lock_location = layer.lock_rotation = layer.lock_scale = (False,) * 3  # type: ignore[assignment]


def delete(layer: Object) -> None:
    mesh = layer.data
    viewport_mesh.drop(layer)
    for modifier in layer.modifiers:
        modifiers.let_go(modifier)
    bpy.data.objects.remove(layer)
    records.discard(mesh)
