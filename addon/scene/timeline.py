"""Moves through a scene's frames, so that its physics gives what playback would."""

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def kept(scene: Any) -> Iterator[None]:
    """Returns to the current frame afterwards."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def run_up(scene: Any, first: int) -> list[int]:
    """The frames to visit, ending with `first`. Physics that is not baked runs from its own start."""
    caches = [scene.rigidbody_world.point_cache] if scene.rigidbody_world else []
    frames = {first}
    for obj in scene.objects:
        caches += [system.point_cache for system in obj.particle_systems if system.settings.type == "EMITTER"]
        for modifier in obj.modifiers:
            if modifier.type in {"CLOTH", "SOFT_BODY"}:
                caches.append(modifier.point_cache)
            elif modifier.type == "NODES" and modifier.bakes:
                frames.update(range(scene.frame_start, first))
    for cache in caches:
        if not cache.is_baked:
            frames.update(range(cache.frame_start, min(cache.frame_end + 1, first)))
    return sorted(frames)
