"""Moves through a scene's frames, so that its physics gives what playback would."""

import contextlib
from collections.abc import Iterable, Iterator

import bpy

from . import physics, units
from .scene import SceneReader


@contextlib.contextmanager
def restoring_frame(scene: bpy.types.Scene) -> Iterator[None]:
    """Returns to the current frame afterwards."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def follow(reader: SceneReader, walkers: Iterable[Iterator[int]]) -> Iterator[None]:
    """Puts the scene at each frame that the walkers yield, once for all that want it. Yields as it goes."""
    wanted = {walker: (0, next(walker)) for walker in walkers}  # each with how often it has gone back
    now = None
    while wanted:
        turn, frame = min(wanted.values())
        route = [frame] if now == frame - 1 else run_up(reader.scene, frame)
        for now in [each for each in route if now is None or not each <= now < frame]:
            reader.go_to(now)
            yield
        for walker in [walker for walker, wish in wanted.items() if wish == (turn, frame)]:
            coming = next(walker, None)
            if coming is None:
                del wanted[walker]
            else:
                wanted[walker] = turn + (coming <= frame), coming


def run_up(scene: bpy.types.Scene, first: int) -> list[int]:
    """The frames to visit, ending with `first`. Physics that is not baked runs from its own start."""
    frames, stretch = {first}, units.stretch(scene)
    if any(
        isinstance(each, bpy.types.NodesModifier) and each.bakes
        for obj in scene.objects
        for each in obj.modifiers
    ):
        frames.update(range(scene.frame_start, first))
    for cache in [each.points for each in physics.caches(scene) if not each.points.is_baked]:
        frames.update(
            range(int(cache.frame_start // stretch), min(int(cache.frame_end // stretch) + 1, first))
        )
    return sorted(frames)
