"""Starts, feeds and ends live previews. `watch` calls `tick` from a timer."""

import contextlib
import time
from collections import defaultdict
from typing import Any

from ..bake.preview import Preview
from ..blender import records
from ..blender.read import units
from ..errors import PetrichorError
from ..surface.simulation import Touch

_AFTER_A_TOUCH = 6.0  # s for which a paused preview runs on
_AFTER_A_MOVE = 2.0

previews: dict[int, Preview] = {}  # by the object's session_uid
faults: dict[int, str] = {}  # why an object's still or preview is not what its settings say
_fixed: dict[int, list[Any]] = {}
_touches: dict[int, list[Touch]] = defaultdict(list)
_held: dict[int, Touch] = {}  # where the pointer rests
_clock = {"awake until": 0.0, "stepped": 0.0}


def _fixed_settings(group: Any) -> list[Any]:
    """Those that cannot be keyed, and so are read only when a simulation starts."""
    found = []
    for prop in group.bl_rna.properties:
        if prop.is_runtime and not prop.is_hidden and prop.identifier not in {"active_touch", "touches"}:
            value = getattr(group, prop.identifier)
            if prop.type == "POINTER" and prop.is_readonly:
                found += _fixed_settings(value)
            elif not prop.is_animatable:
                found.append(value)
    return found


def can_preview(obj: Any) -> bool:
    return records.has_effect(obj) and obj.is_editable and not records.of(obj).baked and obj.visible_get()


def start(context: Any, obj: Any) -> Preview:
    key = obj.session_uid
    if key not in previews:
        previews[key] = Preview(context, obj)
        _fixed[key] = _fixed_settings(obj.petrichor)
    return previews[key]


def end(key: int | None = None) -> None:
    """Ends one object's preview, or all."""
    for each in list(previews) if key is None else [key]:
        _touches.pop(each, None)
        _held.pop(each, None)
        if preview := previews.pop(each, None):
            with contextlib.suppress(ReferenceError):
                preview.close()


def touch(obj: Any, made: Touch | None) -> None:
    """Presses on an object whose preview has started, or lifts the pointer from it."""
    if made:
        _touches[obj.session_uid].append(made)
        _held[obj.session_uid] = made
    else:
        _held.pop(obj.session_uid, None)
    _wake(_AFTER_A_TOUCH)


def moved() -> None:
    _wake(_AFTER_A_MOVE)


def _wake(seconds: float) -> None:
    _clock["awake until"] = max(_clock["awake until"], time.monotonic() + seconds)


def tick(context: Any, is_playing: bool) -> bool:
    """Gives whether anything is running."""
    scene, now = context.scene, time.monotonic()
    if not is_playing and not previews:
        return False
    if is_playing and previews and not any(preview.is_behind(scene) for preview in previews.values()):
        return True
    wanted = {obj.session_uid: obj for obj in scene.objects if can_preview(obj)}
    for key in previews.keys() - wanted.keys():
        end(key)
    is_awake = now < _clock["awake until"] or bool(_held)
    idle = now - _clock["stepped"]
    is_due = is_awake and not is_playing and idle >= units.frame_seconds(scene)
    for key, obj in wanted.items():
        try:
            if key in previews and _fixed[key] != _fixed_settings(obj.petrichor):
                end(key)
            if is_playing and scene.petrichor.live_preview and key not in faults:
                start(context, obj)
            if key in previews and (is_due or previews[key].is_behind(scene)):
                made = _touches.pop(key, [_held[key]] if key in _held else [])
                previews[key].advance(context, min(idle, 0.1), made)
                _clock["stepped"] = now
        except PetrichorError as error:
            end(key)
            faults[key] = str(error)
    return bool(previews) and (is_playing or is_awake)
