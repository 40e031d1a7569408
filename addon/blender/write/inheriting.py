"""Makes an object of ours that renders in place of the artist's look as theirs does, to a material too."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object

from ...props import has_custom
from ..read import digest
from . import curves

RAYS = [
    f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
]
PROBES = [f"hide_probe_{kind}" for kind in ("volume", "sphere", "plane")]
VISIBILITY = (*RAYS, *PROBES, "display_type")

_ALWAYS = ("is_holdout", "is_shadow_catcher", "pass_index", "lightgroup", "show_in_front", "color")
_INHERITED = "petrichor_inherited"  # on ours: the custom properties that it has been given


def follow(source: Object, ours: Object, names: Iterable[str] = ()) -> None:
    """Copies the usual settings, these others and the custom properties. It changes nothing that is right."""
    for name in (*_ALWAYS, *names):
        if not _drive(source, ours, name, getattr(source, name)) and _differ(
            getattr(source, name), getattr(ours, name)
        ):
            setattr(ours, name, getattr(source, name))
    # An Attribute node looks on the object, and then on its data.
    holders = {name: block for block in filter(None, (source.data, source)) for name in _numbers(block)}
    had = list(ours.get(_INHERITED, {}).keys())
    for name in set(had) - holders.keys():
        curves.undrive(ours, _path(name))
        ours.pop(name, None)
    for name, block in holders.items():
        is_driven = has_custom(ours, name) and _drive(block, ours, _path(name), block[name])
        if not is_driven and _differ(block[name], ours.get(name)):
            ours[name] = block[name]
            _drive(block, ours, _path(name), block[name])
            ours.update_tag()
    if set(had) != holders.keys():
        ours[_INHERITED] = dict.fromkeys(holders, True)


def _path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def _numbers(block: bpy.types.ID) -> list[str]:
    values = ((name, value) for name, value in block.items() if not name.startswith("petrichor"))
    return [name for name, value in values if isinstance(value, int | float) or hasattr(value, "typecode")]


def _differ(first: object, second: object) -> bool:
    return not np.array_equal(np.array(first), np.array(second))


def _drive(source: bpy.types.ID, ours: Object, path: str, value: object) -> bool:
    """An animated value needs a driver, which renders without the extension. Returns whether it has one."""
    is_keyed, is_driven = digest.is_keyed(source, path), curves.is_path_driven(ours, path)
    if is_driven and not is_keyed:
        curves.undrive(ours, path)
    elif is_keyed and not is_driven and np.array(value).ndim:
        for index in range(np.size(np.array(value))):
            curves.drive(ours, path, "value", index, value=(source, f"{path}[{index}]"))
    elif is_keyed and not is_driven:
        curves.drive(ours, path, "value", value=(source, path))
    return is_keyed


def hide_in_view_layer(source: Object, ours: Object, view_layer: bpy.types.ViewLayer) -> None:
    is_hidden = source.hide_get(view_layer=view_layer)
    if ours.hide_get(view_layer=view_layer) != is_hidden:
        ours.hide_set(is_hidden, view_layer=view_layer)
