"""Keeps our objects with the artist's as those are duplicated, deleted, hidden and selected."""

from collections.abc import Iterable

import bpy

from ..blender import kinds, records
from ..blender.write import inheriting, layer, outputs, proxies, viewport_mesh

inspected: set[int] = set()  # the `session_uid` of a layer that the artist has asked to see


def keep_up(objects: Iterable[bpy.types.Object], view_layer: bpy.types.ViewLayer | None) -> None:
    ours = [obj for obj in set(objects) if obj.is_property_set("petrichor") or _is_marked(obj)]
    sources = [obj for obj in ours if records.get_records(obj) and not obj.get(records.IS_OUTPUT)]
    layers = [obj for obj in ours if records.is_layer(obj) and records.is_editable(obj)]
    children = [obj for obj in ours if obj.get(records.IS_OUTPUT) and records.is_editable(obj)]
    instancers = list(filter(proxies.is_involved, ours))
    strays = list(filter(viewport_mesh.is_stray, ours))
    for obj in [obj for obj in sources if obj.users_collection]:
        _follow(obj, view_layer)
    for obj in strays:  # By now a duplicate has taken its copy.
        viewport_mesh.delete(obj)
    deleted = [source for each in layers if (source := _drop_if_stray(each))]
    outputs.delete(*(obj for obj in children if not obj.parent or obj.parent in deleted))
    proxies.keep_up(instancers, view_layer)
    if deleted:
        bpy.data.batch_remove(deleted)


def _is_marked(obj: bpy.types.Object) -> bool:
    return any(name.startswith("petrichor_") for name in obj.keys())  # noqa: SIM118


def _follow(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer | None) -> None:
    for record in [record for record in records.get_records(obj).values() if record.hidden_by]:
        if not records.is_editable(obj):
            if record.layer and records.source_of(record.layer) == obj:
                outputs.link_beside(obj, record.layer)
        elif record.layer and layer.is_converted(record.layer):
            layer.hand_over(record.layer)
            layer.remove(record)
        elif record.layer:
            layer.ensure(record)
            layer.follow(record)
        else:  # The artist has deleted it. The next bake makes another.
            layer.remove(record)
    for record in records.get_records(obj).values():
        # Append puts whatever comes along into the scene.
        for unseen in filter(None, (record.guide, record.layer and records.get_viewport_mesh(record.layer))):
            outputs.unlink(unseen)
        for entry in record.outputs:
            # A script that appends or links an object puts only that one in a collection.
            if (child := outputs.own(record, entry)) and child.users < 2 and not child.users_collection:
                outputs.link_beside(obj, child)
    shown = records.get_layer(obj)
    if view_layer and shown and all(view_layer.objects.get(each.name) == each for each in (obj, shown)):
        inheriting.hide_in_view_layer(obj, shown, view_layer)


def _drop_if_stray(shown: bpy.types.Object) -> bpy.types.Object | None:
    """Deletes a layer whose object has gone. Returns that object, if it has yet to be removed."""
    source = records.source_of(shown)
    if layer.is_converted(shown):
        layer.hand_over(shown)
    elif not source or records.get_layer(source) != shown:
        # Convert to Mesh updates the scene while it holds its copy, and would crash if that went.
        if not (source and shown.select_get()):
            layer.delete(shown)
    elif not source.users_collection and shown.users_collection:
        # Delete has only unlinked the object, as its layer was still using it.
        for collection in shown.users_collection:
            collection.objects.unlink(shown)
        users = bpy.data.user_map(subset=[source])[source] - {shown, records.get_viewport_mesh(shown)}
        objects = (user for user in users if isinstance(user, bpy.types.Object))
        if not source.use_fake_user and all(user.get(records.IS_OUTPUT) for user in objects):
            layer.delete(shown)
            return source
    return None


def select_sources(context: bpy.types.Context) -> None:
    """A click on a layer selects the object that it shows."""
    objects = context.view_layer.objects
    inspected.intersection_update(obj.session_uid for obj in objects.selected)
    for shown in [
        obj for obj in objects.selected if records.is_layer(obj) and obj.session_uid not in inspected
    ]:
        source = records.source_of(shown)
        if source and source.name in objects:
            shown.select_set(False)
            source.select_set(True)
            objects.active = source if objects.active == shown else objects.active
    for area in context.screen.areas:
        view = area.spaces.active
        if isinstance(view, bpy.types.SpaceView3D) and view.local_view:
            for effect in kinds.simulated_on(*objects.selected):
                if (
                    (own := records.get_layer(effect.object))
                    and effect.object.local_view_get(view)
                    and not own.local_view_get(view)
                ):
                    own.local_view_set(view, True)
