"""Answers a changed setting with a new still, for an effect that has no bake."""

import contextlib
import time
from collections.abc import Iterable, Iterator

import bpy
import numpy as np

from .. import props
from ..bake import showing
from ..blender import kinds, records
from ..blender.effect import Key, SimulatedEffect
from ..blender.kinds import AnyEffect, Simulated
from ..blender.write import curves, playback
from ..errors import PetrichorError
from ..gpu import recycling
from . import catching_up, live, status_cache
from .scene_settings import PetrichorScene

_DELAY = 0.15  # s after the last change, so that dragging a slider stays smooth

_waiting: dict[Key, float] = {}  # when each effect was changed
_holds: list[None] = []


@contextlib.contextmanager
def held() -> Iterator[None]:
    """Lets an operator set many settings without a still for each."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def is_held() -> bool:
    return bool(_holds)


def readers(group: bpy.types.PropertyGroup) -> list[AnyEffect]:
    """The effects that read this group of settings."""
    if isinstance(scene := group.id_data, bpy.types.Scene):
        return [effect for effect in kinds.editable(scene.objects) if group in effect.outside_settings(scene)]
    found = kinds.effects_on(props.owner(group))
    if isinstance(group, records.PetrichorRecord):
        return [effect for effect in found if effect.spec.id == group.name]
    if isinstance(group, tuple(kind.effect.spec.settings_type for kind in kinds.KINDS.values())):
        return [effect for effect in found if isinstance(group, effect.spec.settings_type)]
    return found


def changed(group: bpy.types.PropertyGroup) -> None:
    """Hears of a change to any setting that a simulation reads."""
    status_cache.forget()
    if isinstance(group, PetrichorScene):
        live.end()
    if isinstance(group.id_data, bpy.types.Scene) and not _holds:
        catching_up.tidy()  # A copy of a scene may still share its original's weather.
    renew([] if _holds else readers(group))


def renew(effects: Iterable[AnyEffect]) -> None:
    """Gives those that have no bake a new still: at once, or in a window between events."""
    for effect in effects:
        if isinstance(effect, SimulatedEffect) and effect.record.maps and not effect.record.baked:
            live.faults.pop(effect.key, None)
            if bpy.app.background:
                _refresh(bpy.context, effect)
            else:
                _waiting[effect.key] = time.monotonic()


def sync_looks(group: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    """The `update` of a setting that needs no new maps."""
    scene = group.id_data if isinstance(group.id_data, bpy.types.Scene) else context.scene
    with sparing_edits(context):
        for effect in readers(group):
            kinds.look_of(effect).sync(scene)


def retime(obj: bpy.types.Object) -> None:
    with sparing_edits(bpy.context):
        playback.retime(obj)


@contextlib.contextmanager
def sparing_edits(context: bpy.types.Context) -> Iterator[None]:
    """A script sets a value and then keys it. To read the scene in between would reset it to its old keys."""
    if _holds:  # An operator has had the scene evaluated already.
        yield
        return
    with held(), curves.keeping_unkeyed_values() as put_back:
        context.view_layer.update()
        put_back()
        yield


def rescaled(obj: bpy.types.Object) -> None:
    """Marks keep their size in metres, so a surface that has been scaled needs a new still."""
    for effect in [] if _holds or bpy.app.background else kinds.editable([obj]):
        is_same = np.allclose(obj.matrix_world.to_scale()[:], effect.record.scale, 1e-3, 0)
        if effect.spec.on_mesh and not is_same and not effect.record.baked:
            _waiting[effect.key] = time.monotonic()


def tick(context: bpy.types.Context) -> None:
    due = {key for key, when in _waiting.items() if time.monotonic() > when + _DELAY}
    for effect in kinds.simulated_on(*context.scene.objects) if due else ():
        if effect.key in due and not effect.record.baked:
            live.end(effect.key)
            _refresh(context, effect)
    for key in due:
        del _waiting[key]


def _refresh(context: bpy.types.Context, effect: Simulated) -> None:
    try:
        with sparing_edits(context):
            showing.show_still(context, effect)
    except PetrichorError as error:
        live.faults[effect.key] = str(error)
        print(f"Petrichor: {error}")
    recycling.release()
    status_cache.forget()


def cancel() -> None:
    _waiting.clear()
    live.faults.clear()
