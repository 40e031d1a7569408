"""A child empty that instances a collection of ours in place of the linked one of the artist's empty.

Theirs keeps its collection with instancing turned off, since Make Library Override looks there.
"""

import bpy
from bpy.types import Collection, Object

from ...props import has_custom
from .. import records
from . import inheriting, outputs

_PROXY = "petrichor_proxy"  # on the artist's empty
_COPIED = (*inheriting.VISIBILITY, "hide_render", "hide_viewport", "hide_select", "empty_display_size")

_selected: dict[int, bool] = {}  # whether each proxy was, by `session_uid`


def is_involved(obj: Object) -> bool:
    """Tells whether the object is a proxy, or has had one."""
    return has_custom(obj, _PROXY) or is_proxy(obj)


def is_proxy(obj: Object) -> bool:
    return has_custom(obj, records.PROXY_OF)


def of(obj: Object) -> Object | None:
    proxy = obj.get(_PROXY)
    return proxy if proxy and proxy.parent == obj else None


def add(obj: Object, collection: Collection) -> None:
    proxy = obj[_PROXY] = bpy.data.objects.new(f"{obj.name} Weathered", None)
    proxy.parent, proxy[records.PROXY_OF] = obj, obj.instance_collection
    proxy.instance_type, proxy.instance_collection = "COLLECTION", collection
    proxy.lock_location = proxy.lock_rotation = proxy.lock_scale = (True,) * 3  # type: ignore[assignment]
    _turn_instancing(obj, "NONE")
    _follow(obj, proxy)


def _turn_instancing(obj: Object, kind: str) -> None:
    collection = obj.instance_collection
    obj.instance_type = kind  # type: ignore[assignment]
    if obj.instance_collection != collection:
        obj.instance_collection = collection


def _follow(obj: Object, proxy: Object) -> None:
    inheriting.follow(obj, proxy, _COPIED)
    outputs.link_beside(obj, proxy)


def remove(*objects: Object) -> None:
    """Gives these empties their own instancing back."""
    proxies = list(filter(None, map(of, objects)))
    for obj in [obj for obj in objects if has_custom(obj, _PROXY)]:
        is_real = of(obj) and of(obj).instance_type == "NONE"  # Make Instances Real has done that.
        obj[_PROXY] = None
        del obj[_PROXY]
        if obj.instance_type == "NONE" and not is_real:
            _turn_instancing(obj, "COLLECTION")
    _delete(proxies)


def _delete(proxies: list[Object]) -> None:
    doomed = set(proxies)
    for child in [obj for obj in bpy.data.objects if obj.parent in doomed] if doomed else ():
        child.parent = child.parent.parent
    if doomed:
        bpy.data.batch_remove(doomed)


def keep_up(objects: list[Object], view_layer: bpy.types.ViewLayer | None) -> None:
    """Catches up with what the artist has done to these proxies and empties."""
    owners = {obj.parent if is_proxy(obj) else obj for obj in objects} - {None}
    strays = [obj for obj in objects if is_proxy(obj) and not (obj.parent and of(obj.parent) == obj)]
    ended = []
    for obj in [obj for obj in owners if has_custom(obj, _PROXY)]:
        proxy = of(obj)
        if not records.is_editable(obj):
            if proxy and obj.users_collection and not proxy.users_collection:
                outputs.link_beside(obj, proxy)
        elif (
            proxy
            and obj.users_collection
            and (obj.instance_type, proxy.instance_type) == ("NONE", "COLLECTION")
            and obj.instance_collection == proxy[records.PROXY_OF]
        ):
            _follow(obj, proxy)
            if view_layer and all(view_layer.objects.get(each.name) == each for each in (obj, proxy)):
                _act_as_one(obj, proxy, view_layer)
        else:
            ended.append(obj)
    remove(*ended)
    _delete([obj for obj in strays if obj.is_editable])


def _act_as_one(obj: Object, proxy: Object, view_layer: bpy.types.ViewLayer) -> None:
    """A click selects the proxy. Moving and overriding want the empty, and Make Instances Real the proxy."""
    own, of_proxy = (each.select_get(view_layer=view_layer) for each in (obj, proxy))
    wanted = own if of_proxy == _selected.get(proxy.session_uid, False) else of_proxy
    is_swapped = own != of_proxy and view_layer.objects.active == (obj if own else proxy)
    wanted = _selected[proxy.session_uid] = wanted or is_swapped
    for each in (obj, proxy) if (own, of_proxy) != (wanted, wanted) else ():
        each.select_set(wanted, view_layer=view_layer)
    if view_layer.objects.active == proxy:
        view_layer.objects.active = obj
    inheriting.hide_in_view_layer(obj, proxy, view_layer)
