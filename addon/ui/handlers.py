"""Blender's application handlers. None runs on a frame change, and none calls the GPU in a render."""

import atexit

import bpy
from bpy.app.handlers import persistent

from .. import hidden_render
from ..bake.cache import links, saving, session
from ..blender import kinds
from ..blender.read import render_depsgraph
from ..blender.read.scene import IS_COPY
from ..blender.write import images, migrations
from ..gpu import recycling
from ..nodes import group
from . import catching_up, cli, faults, layers, live, notices, operators, refresh, status_cache
from .operators.base import running


@persistent
def _before_save(target: str, _: None = None) -> None:
    live.end()
    recycling.release()
    if catching_up.is_in_use():
        layers.keep_up(bpy.data.objects, None)
        for scene in [scene for scene in bpy.data.scenes if scene.is_editable]:
            catching_up.catch_up(scene)
    for fault in saving.before_save(target):
        notices.warn(fault)


def _end_save(target: str, is_written: bool) -> None:
    for fault in saving.after_save(target, is_written):
        notices.warn(fault)
    status_cache.forget()


@persistent
def _after_save(target: str, _: None = None) -> None:
    _end_save(target, is_written=True)


@persistent
def _after_failed_save(target: str, _: None = None) -> None:
    _end_save(target, is_written=False)


@persistent
def _after_undo(*_: object) -> None:
    catching_up.forget()
    if catching_up.is_in_use() or session.current.held:
        links.after_undo()
        session.note()


def _bring_up_to_date() -> None:
    catching_up.forget()
    if not catching_up.is_in_use():
        return
    migrations.seal_old_groups()
    migrations.keep_fitted_refiners()
    migrations.upgrade_overlays()
    group.upgrade_all()
    with refresh.held():
        migrations.migrate(bpy.data.objects)
    for effect in kinds.simulated_on(*bpy.data.objects):
        images.keep_raw(effect.record)


@persistent
def _after_append(*_: object) -> None:
    """Deletes nothing, as Blender has yet to hand over what it has brought."""
    _bring_up_to_date()
    session.note()


@persistent
def _before_data_is_replaced(*_: object) -> None:
    operators.modal.stop()
    live.end()
    refresh.cancel()
    faults.cancel()
    status_cache.forget()


@persistent
def _before_load(file: str, _: None = None) -> None:
    _before_data_is_replaced()
    saving.before_load(file)


@persistent
def _after_edit(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if running or not catching_up.is_in_use() or scene.get(IS_COPY):
        return
    status_cache.forget()
    if live.previews and any(update.is_updated_transform for update in depsgraph.updates):
        live.moved()
    for update in depsgraph.updates:
        obj = update.id.original
        if update.is_updated_transform and isinstance(obj, bpy.types.Object):
            refresh.rescaled(obj)
    catching_up.after_edit(depsgraph)


@persistent
def _before_render(scene: bpy.types.Scene, _: object = None) -> None:
    live.end()
    hidden_render.note_render()
    if not bpy.app.is_job_running("RENDER"):  # A script waits for it, so no timer has run.
        catching_up.catch_up(scene)
        # Unless each layer is read after a change to collections, the render crashes.
        for layer in scene.view_layers:
            _ = layer.objects.active
    faults.warn_of_render(scene)


@persistent
def _after_load(*_: object) -> None:
    cli.note_loaded()
    render_depsgraph.discard_copies()
    recycling.release()
    _bring_up_to_date()
    catching_up.reload()
    saving.after_load()


_HANDLERS = {
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _after_failed_save,
    "load_post": _after_load,
    "load_pre": _before_load,
    "undo_pre": _before_data_is_replaced,
    "redo_pre": _before_data_is_replaced,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "blend_import_post": _after_append,
    "depsgraph_update_post": _after_edit,
    "render_init": _before_render,
}


def add() -> None:
    # It stays when the extension is turned off, since the undo steps and their bakes do.
    atexit.unregister(saving.at_exit)
    atexit.register(saving.at_exit)
    saving.catch_up()
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def remove() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
