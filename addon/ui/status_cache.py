"""What the panel shows of the active object's bakes. It is worked out between redraws, as it reads files."""

import math
import time
from dataclasses import dataclass, field

import bpy
import bpy.utils.previews

from ..bake import status, thumbnail
from ..bake.cache import cleaning, links
from ..blender import kinds, records
from ..blender.effect import Key
from ..blender.kinds import Simulated
from ..blender.write import playback
from ..slices import Sliced, Task

SLICE = 0.015  # s of looking between events
_SETTLE = 0.4  # s without an edit before the scene is looked at again
_EVERY = 5.0  # s between looks while the panel is drawn, since files can go missing unannounced


@dataclass
class _State:
    known: dict[Key, status.Status] = field(default_factory=dict)
    icons: bpy.utils.previews.ImagePreviewCollection | None = None  # by the effect's id
    superseded: list[int] = field(default_factory=list)  # the bytes of each such bake
    due: float | None = None  # when to look again
    task: Task[None] | None = None  # the look that is under way
    is_edited: bool = True
    looked: float = 0.0
    frame: int = 0  # that the icons show


_state = _State()


def forget() -> None:
    _state.due, _state.is_edited, _state.task = time.monotonic() + _SETTLE, True, None


def last_status(context: bpy.types.Context, effect: Simulated) -> status.Status | None:
    """A newer look follows if need be."""
    is_other = effect.key not in _state.known or _state.frame != context.scene.frame_current
    if _state.due is None and not _state.task and (is_other or time.monotonic() > _state.looked + _EVERY):
        _state.due = 0.0
    return _state.known.get(effect.key)


def superseded() -> list[int]:
    """Returns the bytes of each of the file's bakes that it no longer shows."""
    return _state.superseded


def icon(effect: Simulated) -> int:
    """Of its map, or 0."""
    return _state.icons[effect.spec.id].icon_id if _state.icons and effect.key in _state.known else 0


def tick(context: bpy.types.Context) -> bool:
    """Does a slice of any look that is due. Gives whether the panel needs drawing again."""
    if _state.due is not None and time.monotonic() >= _state.due:
        effects, _state.due = kinds.simulated_on(records.subject(context.view_layer.objects.active)), None
        effects += [
            each
            for each in filter(None, [kinds.weather(context.scene)])
            if each.key not in {other.key for other in effects}
        ]
        is_wanted = effects and _is_in_sight(context)
        _state.task, _state.looked = (
            (Task(_look(context.scene, effects)), math.inf) if is_wanted else (None, 0.0)
        )
    if not _state.task or not _state.task.advance(SLICE):
        return False
    _state.task = None
    return True


def is_looking() -> bool:
    return bool(_state.task)


def _look(scene: bpy.types.Scene, effects: list[Simulated]) -> Sliced[None]:
    earlier, found = {} if _state.is_edited else _state.known, {}
    for effect in effects:
        found[effect.key] = yield from status.reading(scene, effect, earlier.get(effect.key))
    _state.superseded = cleaning.superseded(links.homes(bpy.data.filepath))
    if _state.icons is None:
        _state.icons = bpy.utils.previews.new()
    for effect in effects:
        yield
        pixels = thumbnail.draw(effect, playback.baked_frame(effect.record, scene))
        preview = _state.icons.get(effect.spec.id) or _state.icons.new(effect.spec.id)
        preview.image_size = pixels.shape[1::-1]  # type: ignore[assignment]
        preview.image_pixels_float.foreach_set(pixels.ravel())  # type: ignore[arg-type]
    _state.known, _state.is_edited = found, False
    _state.frame, _state.looked = scene.frame_current, time.monotonic()


def sidebars(context: bpy.types.Context) -> list[bpy.types.Region]:
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    regions = (region for area in areas if area.type == "VIEW_3D" for region in area.regions)
    return [region for region in regions if region.type == "UI" and region.width > 1]


def _is_in_sight(context: bpy.types.Context) -> bool:
    return any(region.active_panel_category == "Petrichor" for region in sidebars(context))


def release() -> None:
    if _state.icons is not None:
        bpy.utils.previews.remove(_state.icons)
    _state.known, _state.due, _state.icons, _state.task = {}, None, None, None
