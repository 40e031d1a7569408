"""Moves through a scene's frames, so that its physics gives what playback would."""

import contextlib
from collections.abc import Iterable, Iterator

import bpy


@contextlib.contextmanager
def restoring_frame(scene: bpy.types.Scene) -> Iterator[None]:
    """Returns to the current frame afterwards."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def follow(scene: bpy.types.Scene, readers: Iterable[Iterator[int]]) -> Iterator[None]:
    """Puts the scene at each frame that the readers yield, once for all that want it. Yields as it goes."""
    wanted = {reader: (0, next(reader)) for reader in readers}  # each with how often it has gone back
    now = None
    while wanted:
        turn, frame = min(wanted.values())
        route = [frame] if now == frame - 1 else run_up(scene, frame)
        for now in [each for each in route if now is None or not each <= now < frame]:
            scene.frame_set(now)
            yield
        for reader in [reader for reader, wish in wanted.items() if wish == (turn, frame)]:
            coming = next(reader, None)
            if coming is None:
                del wanted[reader]
            else:
                wanted[reader] = turn + (coming <= frame), coming


def run_up(scene: bpy.types.Scene, first: int) -> list[int]:
    """The frames to visit, ending with `first`. Physics that is not baked runs from its own start."""
    caches = [scene.rigidbody_world.point_cache] if scene.rigidbody_world else []
    frames = {first}
    for obj in scene.objects:
        caches += [system.point_cache for system in obj.particle_systems if system.settings.type == "EMITTER"]
        for modifier in obj.modifiers:
            if isinstance(modifier, bpy.types.ClothModifier | bpy.types.SoftBodyModifier):
                caches.append(modifier.point_cache)
            elif isinstance(modifier, bpy.types.NodesModifier) and modifier.bakes:
                frames.update(range(scene.frame_start, first))
    for cache in caches:
        if not cache.is_baked:
            frames.update(range(cache.frame_start, min(cache.frame_end + 1, first)))
    return sorted(frames)
