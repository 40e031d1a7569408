"""Bakes the physics that a bake has relied on, so that any one frame renders right by itself.

What Petrichor has baked, it frees before the next bake. The artist's own bakes are left alone.
"""

import math
from collections.abc import Iterable, Iterator

import bpy

from ..blender.read import physics, units
from ..blender.read.physics import Cache

_OURS = "petrichor_baked_physics"  # a custom property of each cache's owner


def free(context: bpy.types.Context) -> None:
    caches = [cache for cache in physics.caches(context.scene) if cache.owner.is_editable]
    for cache in caches:
        if cache.name in cache.owner.get(_OURS, {}) and cache.points.is_baked:
            with context.temp_override(point_cache=cache.points):  # type: ignore[attr-defined]
                bpy.ops.ptcache.free_bake()
    for cache in caches:
        cache.owner.pop(_OURS, None)


def relied_on(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> list[Cache]:
    """The caches, not yet baked, that move these objects or what they follow."""
    found, waiting = set(), list(objects)
    while waiting:
        if (obj := waiting.pop()) and obj not in found:
            found.add(obj)
            waiting += [
                obj.parent,
                *(getattr(each, "target", None) for each in (*obj.constraints, *obj.modifiers)),
            ]
            waiting += [getattr(each, "object", None) for each in obj.modifiers]
    owners = {
        *found,
        *([scene] if any(obj.rigid_body and obj.rigid_body.type == "ACTIVE" for obj in found) else []),
    }
    caches = (cache for cache in physics.caches(scene) if cache.owner in owners and cache.owner.is_editable)
    return [cache for cache in caches if not cache.points.is_baked and not cache.points.use_external]


def play_out(scene: bpy.types.Scene, caches: list[Cache]) -> Iterator[None]:
    """Fills the caches to the scene's end, and a frame beyond for motion blur."""
    last = max(
        (math.ceil(cache.points.frame_end / units.stretch(scene)) for cache in caches), default=-math.inf
    )
    for frame in range(
        scene.frame_current + 1, int(max(min(last, scene.frame_end + 1), scene.frame_current)) + 1
    ):
        scene.frame_set(frame)
        yield


def keep(context: bpy.types.Context, caches: list[Cache]) -> None:
    for cache in caches:
        with context.temp_override(point_cache=cache.points):  # type: ignore[attr-defined]
            bpy.ops.ptcache.bake_from_cache()
        cache.owner[_OURS] = {**cache.owner.get(_OURS, {}), cache.name: True}
