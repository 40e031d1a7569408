"""Child objects that hold what a bake makes besides maps: points, or a mesh."""

from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ... import compat
from ...arrays import Array
from ...nodes import edits, group
from ...props import owner
from .. import records
from ..read.mesh import items_of, mesh_of
from ..records import PetrichorRecord
from . import curves, layering, modifiers


def show(
    record: PetrichorRecord,
    name: str,
    table: Array,
    tree: bpy.types.NodeTree | None,
    triangles: Array | None = None,
) -> bpy.types.Object:
    """Each row of the table is a vertex: at its `place`, with its other columns as attributes."""
    obj = ensure(record, name)
    mesh = mesh_of(obj)
    fill(mesh, table["place"], triangles)
    for column in [column for column in table.dtype.names if column != "place"] if len(table) else ():
        is_vector = table[column].ndim > 1
        attribute = mesh.attributes.new(column, "FLOAT_VECTOR" if is_vector else "FLOAT", "POINT")
        items_of(attribute).foreach_set("vector" if is_vector else "value", table[column].ravel())
    mesh.update()
    if tree:
        modifier = obj.modifiers[0] if obj.modifiers else obj.modifiers.new(tree.name, "NODES")
        assert isinstance(modifier, bpy.types.NodesModifier)
        if not modifier.node_group or (
            group.is_ours(modifier.node_group) and not group.is_like(modifier.node_group, tree)
        ):
            modifier.node_group = tree  # That of a duplicate starts out as its original's.
    return obj


def fill(mesh: bpy.types.Mesh, points: Array, triangles: Array | None = None) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(points))
    if len(points):
        items_of(mesh.attributes["position"]).foreach_set("vector", points.astype(np.float32).ravel())
    if triangles is not None and len(triangles):
        mesh.loops.add(triangles.size)
        mesh.polygons.add(len(triangles))
        items_of(mesh.attributes[".corner_vert"]).foreach_set("value", triangles.astype(np.int32).ravel())
        mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)


def set_inputs(modifier: bpy.types.Modifier, inputs: Mapping[str, object]) -> bool:
    """Returns whether any had to change."""
    now = compat.inputs_of(modifier)
    changed = [name for name in inputs if now.get(name) != inputs[name]]
    for name in changed:
        compat.set_modifier_input(modifier, name, inputs[name])
    return bool(changed)


def new_film(record: PetrichorRecord, name: str, *sources: bpy.types.Object) -> bpy.types.Object:
    """Returns an output that shows another object again a little nearer the camera, in a clear material.

    Its modifier has yet to be given a group. It is hidden with any of the sources.
    """
    film = ensure(record, name)
    film.modifiers.new("Petrichor Film", "NODES")
    film.visible_diffuse = film.visible_shadow = film.visible_volume_scatter = False
    hide_with(film, *sources)
    return film


def give_material(obj: bpy.types.Object, made: bpy.types.Material) -> None:
    """A new one, which goes when the object does. Its modifier, if it has one, is told of it."""
    edits.name(made)
    mesh_of(obj).materials.append(made)
    for modifier in obj.modifiers[:1]:
        compat.set_modifier_input(modifier, "Material", made)


def hide_with(obj: bpy.types.Object, *sources: bpy.types.Object) -> None:
    """With any of them."""
    for name in ("hide_render", "hide_viewport"):
        hidden = {"hidden" + "_too" * index: (source, name) for index, source in enumerate(sources)}
        curves.drive(obj, name, " or ".join(hidden), **hidden)


class Follower(NamedTuple):
    """An output, and the object that its modifier has as Source. The artist may have deleted either."""

    name: str
    object: bpy.types.Object | None
    source: bpy.types.Object | None
    is_own: bool


def followers(record: PetrichorRecord, prefix: str) -> list[Follower]:
    """Returns the outputs whose names have this prefix, in one pass: a look-up by name walks them all."""
    found = []
    for entry in [entry for entry in record.outputs if entry.name.startswith(prefix)]:
        obj = entry.object
        source = compat.modifier_input(obj.modifiers[0], "Source") if obj and obj.modifiers else None
        source = source if isinstance(source, bpy.types.Object) else None
        found.append(Follower(entry.name, obj, source, bool(own(record, entry))))
    return found


def drop_followers(
    record: PetrichorRecord, prefix: str, spared: Container[bpy.types.Object | None] = ()
) -> bool:
    """Deletes the outputs with this prefix whose source is not spared, and tells whether there were any."""
    unwanted = [each.name for each in followers(record, prefix) if each.source not in spared]
    drop(record, *unwanted)
    return bool(unwanted)


def own(record: PetrichorRecord, entry: records.PetrichorOutput) -> bpy.types.Object | None:
    """A duplicate starts out naming its original's."""
    return entry.object if entry.object and entry.object.parent == owner(record) else None


def ensure(
    record: PetrichorRecord, name: str, make_data: Callable[[str], bpy.types.ID] | None = None
) -> bpy.types.Object:
    if name not in record.outputs:
        record.outputs.add().name = name
    entry, parent = record.outputs[name], owner(record)
    if not own(record, entry):
        label = f"{parent.name} {name}"
        made = entry.object = bpy.data.objects.new(label, (make_data or bpy.data.meshes.new)(label))
        made.parent, made.hide_select, made[records.IS_OUTPUT] = parent, True, True
    for collection in parent.users_collection if not entry.object.users_collection else ():
        collection.objects.link(entry.object)
    return entry.object


def link_beside(obj: bpy.types.Object, ours: bpy.types.Object) -> None:
    """Puts ours in the object's collections, less any that would make a rigid body of it."""
    worlds = {scene.rigidbody_world.collection for scene in bpy.data.scenes if scene.rigidbody_world}
    wanted, now = set(obj.users_collection) - worlds, set(ours.users_collection)
    wanted |= {scene.collection for scene in obj.users_scene} if not wanted else set()
    for collection in wanted ^ now:
        if collection.is_editable and not collection.override_library:
            collection.objects.link(ours) if collection in wanted else collection.objects.unlink(ours)


def unlink(ours: bpy.types.Object) -> None:
    """Takes it out of every collection that can be edited."""
    for collection in ours.users_collection if records.is_editable(ours) else ():
        if collection.is_editable and not collection.override_library:
            collection.objects.unlink(ours)


def drop(record: PetrichorRecord, *names: str) -> None:
    unwanted, objects = set(names), []
    for index, entry in reversed(list(enumerate(record.outputs))):
        if entry.name in unwanted:
            objects.append(own(record, entry))
            entry.object = None
            record.outputs.remove(index)
    delete(*filter(None, objects))


def delete(*objects: bpy.types.Object) -> None:
    if not objects:
        return
    data = [obj.data for obj in objects]
    materials = [material for each in data for material in getattr(each, "materials", ())]
    for modifier in (modifier for obj in objects for modifier in obj.modifiers):
        modifiers.let_go(modifier)
    bpy.data.batch_remove(objects)
    records.discard(*data, *materials)
    layering.discard_collections()
