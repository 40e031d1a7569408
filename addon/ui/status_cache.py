"""What the Bake panel shows of the active object. It is worked out between redraws, as it reads files."""

import time
from typing import Any

import bpy.utils.previews

from ..bake import status, thumbnail
from ..blender import records

_SETTLE = 0.4  # s without an edit before the scene is looked at again
_EVERY = 5.0  # s between looks while the panel is drawn, since files can go missing unannounced

_known: dict[int, status.Status] = {}  # by the object's session_uid
_state: dict[str, Any] = {"due": None, "edited": True, "looked": 0.0, "shown": None, "icons": None}


def forget() -> None:
    _state["due"], _state["edited"] = time.monotonic() + _SETTLE, True


def of(context: Any, obj: Any) -> tuple[status.Status | None, int]:
    """The object's last known status, and the icon of its map, or 0. A newer look follows if need be."""
    is_other = _state["shown"] != (obj.session_uid, context.scene.frame_current)
    if _state["due"] is None and (is_other or time.monotonic() > _state["looked"] + _EVERY):
        _state["due"] = 0.0
    has_icon = _state["icons"] and _state["shown"] and _state["shown"][0] == obj.session_uid
    return _known.get(obj.session_uid), _state["icons"]["map"].icon_id if has_icon else 0


def tick(context: Any) -> bool:
    """Gives whether the panel needs drawing again."""
    obj = context.view_layer.objects.active
    if _state["due"] is None or time.monotonic() < _state["due"]:
        return False
    _state["due"] = None
    if not obj or not records.has_effect(obj) or not _is_in_sight(context):
        _state["looked"] = 0.0
        return False
    earlier = None if _state["edited"] else _known.get(obj.session_uid)
    _known.clear()
    _known[obj.session_uid], _state["edited"] = status.of(context, obj, earlier), False
    if _state["icons"] is None:
        icons: Any = bpy.utils.previews.new()
        icons.new("map")
        _state["icons"] = icons
    pixels, icon = thumbnail.of(obj, context.scene.frame_current), _state["icons"]["map"]
    icon.image_size = pixels.shape[1::-1]
    icon.image_pixels_float.foreach_set(pixels.ravel())
    _state["shown"], _state["looked"] = (obj.session_uid, context.scene.frame_current), time.monotonic()
    return True


def sidebars(context: Any) -> list[Any]:
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    regions = (region for area in areas if area.type == "VIEW_3D" for region in area.regions)
    return [region for region in regions if region.type == "UI" and region.width > 1]


def _is_in_sight(context: Any) -> bool:
    return any(region.active_panel_category == "Petrichor" for region in sidebars(context))


def release() -> None:
    if _state["icons"] is not None:
        bpy.utils.previews.remove(_state["icons"])
    _known.clear()
    _state.update(due=None, shown=None, icons=None)
