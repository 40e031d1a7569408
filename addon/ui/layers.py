"""Keeps each layer with its object as the artist duplicates, deletes, hides and selects things."""

from collections.abc import Iterable

import bpy

from ..blender import kinds, records
from ..blender.write import layer, outputs, playback
from ..nodes import overlay, traits

inspected: set[int] = set()  # the `session_uid` of a layer that the artist has asked to see


_counts: dict[int, tuple[int, ...]] = {}  # of objects and materials, when each scene last changed
_newcomers: set[int] = set()  # the scenes in which those have changed since
_edited: set[int] = set()  # and the materials


def cover_with_weather(scene: bpy.types.Scene, only_if_new: bool = False) -> None:
    """Catches up with objects and materials that have come, gone or changed. Call it between edits."""
    for effect in kinds.editable(scene.objects) if scene.session_uid in _newcomers or not only_if_new else ():
        if effect.spec.on_scene:
            kinds.look_of(effect).sync(scene)
        elif effect.record.outputs or effect.record.static_maps:
            kinds.look_of(effect).drop_strays(scene)
    _newcomers.discard(scene.session_uid)
    for material in bpy.data.materials if _edited or not only_if_new else ():
        if material.is_editable and (material.session_uid in _edited or not only_if_new):
            traits.follow(material)
    _edited.clear()


def after_edit(depsgraph: bpy.types.Depsgraph) -> None:
    updated = [update.id.original for update in depsgraph.updates]
    if any(isinstance(block, bpy.types.Collection | bpy.types.Scene) for block in updated):
        keep_up(bpy.data.objects, depsgraph.view_layer)
    else:
        keep_up((records.subject(block) for block in updated if isinstance(block, bpy.types.Object)), None)
    counts = len(bpy.data.objects), len(depsgraph.view_layer.objects), len(bpy.data.materials)
    if counts != _counts.get(depsgraph.scene.session_uid):
        _counts[depsgraph.scene.session_uid] = counts
        _newcomers.add(depsgraph.scene.session_uid)
    for block in updated:
        tree = getattr(block, "node_tree", block)
        if isinstance(tree, bpy.types.ShaderNodeTree) and tree.is_editable:
            _edited.add(block.session_uid)
            if any(map(overlay.is_bypassed, tree.nodes)):
                _newcomers.add(depsgraph.scene.session_uid)
            for record in playback.not_driving(tree):
                playback.drive(record)


def keep_up(objects: Iterable[bpy.types.Object], view_layer: bpy.types.ViewLayer | None) -> None:
    ours = [
        obj
        for obj in objects
        if obj.is_property_set("petrichor") or records.is_layer(obj) or records.is_ours(obj)
    ]
    orphans = [
        obj for obj in ours if obj.get(records.IS_OUTPUT) and not obj.parent and records.is_editable(obj)
    ]
    ours = [obj for obj in ours if not obj.get(records.IS_OUTPUT)]
    for obj in [obj for obj in ours if records.get_records(obj) and obj.users_collection]:
        for record in [record for record in records.get_records(obj).values() if record.hidden_by]:
            if not records.is_editable(obj):
                if record.layer and records.source_of(record.layer) == obj:
                    layer.link_beside(obj, record.layer)
            elif record.layer:
                layer.ensure(record)
                layer.follow(record)
            else:  # The artist has deleted it. The next bake makes another.
                layer.remove(record)
        for record in records.get_records(obj).values():
            for entry in record.outputs:
                # A script that appends or links an object puts only that one in a collection.
                if (child := outputs.own(record, entry)) and not child.users_collection:
                    layer.link_beside(obj, child)
        shown = records.get_layer(obj)
        is_here = (
            view_layer and shown and all(view_layer.objects.get(each.name) == each for each in (obj, shown))
        )
        if is_here and shown.hide_get(view_layer=view_layer) != obj.hide_get(view_layer=view_layer):
            shown.hide_set(obj.hide_get(view_layer=view_layer), view_layer=view_layer)
    for obj in orphans:
        outputs.delete(obj)
    for obj in [obj for obj in ours if records.is_layer(obj) and records.is_editable(obj)]:
        source = records.source_of(obj)
        if not source or records.get_layer(source) != obj:
            layer.delete(obj)
        elif not source.users_collection and obj.users_collection:
            # Delete has only unlinked the object, as its layer was still using it.
            for collection in obj.users_collection:
                collection.objects.unlink(obj)
            if _is_deleted(source, obj):
                layer.delete(obj)
                bpy.data.objects.remove(source)


def _is_deleted(source: bpy.types.Object, shown: bpy.types.Object) -> bool:
    users = bpy.data.user_map(subset=[source])[source] - {shown}
    return not source.use_fake_user and not any(isinstance(user, bpy.types.Object) for user in users)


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
