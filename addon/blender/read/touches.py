"""The touches that are stored on an effect: taps, and strokes that were recorded with the Touch tool."""

from collections.abc import Iterable, Iterator

from ..touch_settings import StoredTouch


def under_way(
    touches: Iterable[StoredTouch], frame: int, frames: int
) -> Iterator[tuple[int, StoredTouch, tuple[float, ...], float]]:
    """Each place touched in so many frames up to this one: the touch's index, the touch, where, how hard."""
    for index, touch in enumerate(touches if frames else ()):
        since = frame - touch.frame
        if not 0 <= since < touch.duration + frames - 1:
            continue
        passed = [point for point in touch.path if point.frame <= since]
        points = [point for point in passed if point.frame > since - frames] or passed[-1:]
        for offset, pressure in [(point.offset, point.pressure) for point in points] or [((0, 0, 0), 1.0)]:
            place = tuple(a + b for a, b in zip(touch.location, offset, strict=False))
            yield index, touch, place, touch.strength * pressure
