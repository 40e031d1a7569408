"""Brings effects up to date with the objects and materials that the artist adds, deletes and edits."""

import bpy

from ..blender import kinds, records
from ..blender.read import references
from ..blender.write import layering, playback, traits
from ..nodes import group, overlay
from . import layers

_in_use: dict[int, bool] = {}  # whether the file has any group of ours, by its count of node groups
_counts: dict[int, tuple[int, ...]] = {}  # of objects and materials, when each scene last changed
_newcomers: set[int] = set()  # the scenes in which those have changed since
_edited: set[int] = set()  # and the materials and groups
_uses: dict[int, tuple[int, ...]] = {}  # what each object and Geometry Nodes group pointed to, when last seen
_timing: list[tuple[float, bool]] = []  # of the scenes, at the last look
_last_linked = [0]  # `_newest_linked`, at the last look


def is_in_use() -> bool:
    """Tells whether the file has anything of ours. In one that has not, an edit must cost next to nothing."""
    count = len(bpy.data.node_groups)
    if count not in _in_use:
        _in_use.clear()
        _in_use[count] = any(map(group.is_ours, bpy.data.node_groups))
    return _in_use[count]


def forget() -> None:
    """Call when data has come or gone other than by an edit."""
    _in_use.clear()
    _timing.clear()


def _newest_linked() -> int:
    """Grows when a library is read or reloaded. Blender 4.5 calls no handler for a reload."""
    data = bpy.data
    blocks = (*data.objects, *data.materials, *data.collections) if data.libraries else ()
    return max((each.session_uid for each in blocks if each.library), default=0)


def reload() -> None:
    _last_linked[:] = [_newest_linked()]
    tidy()
    for kind in kinds.KINDS.values() if is_in_use() else ():
        kind.look.reload()


def _uses_other(block: bpy.types.Object | bpy.types.NodeTree) -> bool:
    """Tells whether it has been given other data or materials since the last call, or made local."""
    used = references.of(block)
    if isinstance(block, bpy.types.Object):
        used += filter(
            None, (block.data, block.instance_collection, *(each.material for each in block.material_slots))
        )
    now = tuple(each.session_uid * (-1 if each.library else 1) for each in (block, *used))
    if isinstance(block, bpy.types.Object):  # Paint, and how it renders, matter too.
        now += len(getattr(block.data, "attributes", ())), block.is_holdout, block.is_shadow_catcher
    before, _uses[block.session_uid] = _uses.get(block.session_uid), now
    return before != now


def tidy() -> None:
    """Takes away what deleted effects have left, and what has come from another file without its effect."""
    for kind in kinds.KINDS.values() if is_in_use() else ():
        kind.look.tidy()


def catch_up(scene: bpy.types.Scene, only_if_new: bool = False) -> None:
    """Brings the scene's effects to what the artist has added or changed. Call it between edits."""
    if not is_in_use():
        return
    if scene.session_uid in _newcomers or not only_if_new:
        reload() if _newest_linked() > _last_linked[0] else tidy()
        for effect in kinds.editable(scene.objects):
            if effect.spec.on_scene:
                kinds.look_of(effect).sync(scene)
                for obj in scene.objects:
                    _uses_other(obj)
            elif effect.record.outputs or effect.record.static_maps:
                kinds.look_of(effect).drop_strays(scene)
    _newcomers.discard(scene.session_uid)
    timing = [playback.between_frames(each) for each in bpy.data.scenes]
    if timing != _timing:
        _timing[:] = timing
        for effect in kinds.editable(bpy.data.objects):
            if effect.record.baked:
                playback.rest_blends(effect.record)
    for block in (*bpy.data.materials, *bpy.data.node_groups) if _edited or not only_if_new else ():
        tree = getattr(block, "node_tree", block)
        is_due = block.is_editable and (block.session_uid in _edited or not only_if_new)
        if is_due and isinstance(tree, bpy.types.ShaderNodeTree) and not group.is_ours(block):
            overlay.follow(tree)
            traits.follow(tree)
    _edited.clear()


def after_edit(depsgraph: bpy.types.Depsgraph) -> None:
    updated, scene = [update.id.original for update in depsgraph.updates], depsgraph.scene
    for block in updated:
        tree = getattr(block, "node_tree", block)
        if isinstance(tree, bpy.types.ShaderNodeTree) and tree.is_editable:
            _edited.add(block.session_uid)
            if block.get(records.IS_SHARED) or isinstance(block, bpy.types.World):
                _newcomers.add(scene.session_uid)
            for record in playback.not_driving(tree):
                playback.drive(record)
        elif isinstance(block, bpy.types.Object | bpy.types.GeometryNodeTree) and not group.is_ours(block):
            _newcomers.update([scene.session_uid] * _uses_other(block))
        elif isinstance(block, bpy.types.Material) and block.library:
            _newcomers.update([scene.session_uid] * (block.session_uid > _last_linked[0]))
        elif isinstance(block, bpy.types.Collection) and block != scene.collection:
            _newcomers.add(scene.session_uid)
    if any(isinstance(block, bpy.types.Collection | bpy.types.Scene) for block in updated):
        layers.keep_up(bpy.data.objects, depsgraph.view_layer)
    else:
        objects = (records.subject(block) for block in updated if isinstance(block, bpy.types.Object))
        layers.keep_up(objects, None)
    counts = (
        len(bpy.data.objects),
        len(depsgraph.view_layer.objects),
        len(bpy.data.materials),
        layering.switches(scene),
        *(hash(kind.look.watched(scene)) for kind in kinds.KINDS.values()),
    )
    if counts != _counts.get(scene.session_uid):
        _counts[scene.session_uid] = counts
        _newcomers.add(scene.session_uid)
