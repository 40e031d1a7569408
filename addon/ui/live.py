"""Starts, feeds and ends live previews. `timer` calls `tick`."""

import contextlib
import time
from collections import defaultdict

import bpy

from ..bake.preview import Preview
from ..blender import kinds, records
from ..blender.effect import Key
from ..blender.kinds import Simulated
from ..blender.read import units
from ..errors import PetrichorError
from ..surface.simulation import Touch
from .scene_settings import scene_props

_AFTER_A_TOUCH = 6.0  # s for which a paused preview runs on
_AFTER_A_MOVE = 2.0

previews: dict[Key, Preview] = {}
faults: dict[Key, str] = {}  # why an effect's still or preview is not what its settings say
_fixed: dict[Key, list[object]] = {}
_touches: dict[Key, list[Touch]] = defaultdict(list)
_held: dict[Key, Touch] = {}  # where the pointer rests
_clock = {"awake until": 0.0, "stepped": 0.0}


def _fixed_settings(effect: Simulated) -> list[object]:
    """Those that cannot be keyed, and so are read only when a simulation starts."""
    own = (prop for prop in effect.props.bl_rna.properties if prop.is_runtime and not prop.is_hidden)
    names = [
        prop.identifier
        for prop in own
        if not prop.is_animatable and prop.identifier not in {"active_touch", "touches"}
    ]
    return [effect.resolution, effect.object_props.bodies, *(getattr(effect.props, name) for name in names)]


def can_preview(effect: Simulated) -> bool:
    return records.is_editable(effect.object) and not effect.record.baked and effect.object.visible_get()


def start(context: bpy.types.Context, effect: Simulated) -> Preview:
    if effect.key not in previews:
        previews[effect.key] = Preview(context, effect)
        _fixed[effect.key] = _fixed_settings(effect)
    return previews[effect.key]


def end(key: Key | None = None) -> None:
    """Ends one effect's preview, or all."""
    for each in list(previews) if key is None else [key]:
        _touches.pop(each, None)
        _held.pop(each, None)
        if preview := previews.pop(each, None):
            with contextlib.suppress(ReferenceError):
                preview.close()


def touch(key: Key, made: Touch | None) -> None:
    """Presses on an effect whose preview has started, or lifts the pointer from it."""
    if made:
        _touches[key].append(made)
        _held[key] = made
    else:
        _held.pop(key, None)
    _wake(_AFTER_A_TOUCH)


def moved() -> None:
    _wake(_AFTER_A_MOVE)


def _wake(seconds: float) -> None:
    _clock["awake until"] = max(_clock["awake until"], time.monotonic() + seconds)


def tick(context: bpy.types.Context, is_playing: bool) -> bool:
    """Gives whether anything is running."""
    scene, now = context.scene, time.monotonic()
    if not is_playing and not previews:
        return False
    if is_playing and previews and not any(preview.is_behind(scene) for preview in previews.values()):
        return True
    wanted = {effect.key: effect for effect in kinds.simulated_on(*scene.objects) if can_preview(effect)}
    for key in previews.keys() - wanted.keys():
        end(key)
    is_awake = now < _clock["awake until"] or bool(_held)
    idle = now - _clock["stepped"]
    is_due = is_awake and not is_playing and idle >= units.frame_seconds(scene)
    for key, effect in wanted.items():
        try:
            if key in previews and _fixed[key] != _fixed_settings(effect):
                end(key)
            if is_playing and scene_props(scene).live_preview and key not in faults:
                start(context, effect)
            if key in previews and (is_due or previews[key].is_behind(scene)):
                made = _touches.pop(key, [_held[key]] if key in _held else [])
                began = time.monotonic()
                previews[key].advance(context, round(min(idle, 0.1), 2), made)
                if is_playing and not bpy.app.background:
                    previews[key].keep_up(context, time.monotonic() - began, idle)
                _clock["stepped"] = now
        except PetrichorError as error:
            end(key)
            faults[key] = str(error)
    return bool(previews) and (is_playing or is_awake)
