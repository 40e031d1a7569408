"""What the panel shows of the active object's bakes. It is worked out between redraws, as it reads files."""

import time
from dataclasses import dataclass, field

import bpy
import bpy.utils.previews

from ..bake import status, thumbnail
from ..blender import kinds
from ..blender.effect import Key
from ..blender.kinds import Simulated

_SETTLE = 0.4  # s without an edit before the scene is looked at again
_EVERY = 5.0  # s between looks while the panel is drawn, since files can go missing unannounced


@dataclass
class _State:
    known: dict[Key, status.Status] = field(default_factory=dict)
    icons: bpy.utils.previews.ImagePreviewCollection | None = None  # by the effect's id
    due: float | None = None  # when to look again
    is_edited: bool = True
    looked: float = 0.0
    frame: int = 0  # that the icons show


_state = _State()


def forget() -> None:
    _state.due, _state.is_edited = time.monotonic() + _SETTLE, True


def last_status(context: bpy.types.Context, effect: Simulated) -> status.Status | None:
    """A newer look follows if need be."""
    is_other = effect.key not in _state.known or _state.frame != context.scene.frame_current
    if _state.due is None and (is_other or time.monotonic() > _state.looked + _EVERY):
        _state.due = 0.0
    return _state.known.get(effect.key)


def icon(effect: Simulated) -> int:
    """Of its map, or 0."""
    return _state.icons[effect.spec.id].icon_id if _state.icons and effect.key in _state.known else 0


def tick(context: bpy.types.Context) -> bool:
    """Gives whether the panel needs drawing again."""
    if _state.due is None or time.monotonic() < _state.due:
        return False
    scene, effects, _state.due = context.scene, kinds.simulated_on(context.view_layer.objects.active), None
    if not effects or not _is_in_sight(context):
        _state.looked = 0.0
        return False
    earlier = {} if _state.is_edited else _state.known
    if _state.icons is None:
        _state.icons = bpy.utils.previews.new()
    for effect in effects:
        pixels = thumbnail.draw(effect, scene.frame_current)
        preview = _state.icons.get(effect.spec.id) or _state.icons.new(effect.spec.id)
        preview.image_size = pixels.shape[1::-1]  # type: ignore[assignment]
        preview.image_pixels_float.foreach_set(pixels.ravel())  # type: ignore[arg-type]
    _state.known = {
        each.key: status.read(scene, context.view_layer, each, earlier.get(each.key)) for each in effects
    }
    _state.is_edited, _state.frame, _state.looked = False, scene.frame_current, time.monotonic()
    return True


def sidebars(context: bpy.types.Context) -> list[bpy.types.Region]:
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    regions = (region for area in areas if area.type == "VIEW_3D" for region in area.regions)
    return [region for region in regions if region.type == "UI" and region.width > 1]


def _is_in_sight(context: bpy.types.Context) -> bool:
    return any(region.active_panel_category == "Petrichor" for region in sidebars(context))


def release() -> None:
    if _state.icons is not None:
        bpy.utils.previews.remove(_state.icons)
    _state.known, _state.due, _state.icons = {}, None, None
