"""A small picture of an effect's relief, lit from the side."""

import numpy as np

from ..arrays import Array
from ..blender import kinds
from ..blender.kinds import Simulated
from ..blender.write import images
from . import heights
from .cache import links

_SIDE = 256


def draw(effect: Simulated, frame: int) -> Array:
    """Square RGBA, bottom row first. It is empty where the map cannot be read."""
    record, picture = effect.record, np.zeros((_SIDE, _SIDE, 4), np.float32)
    entry, folder = record.maps.get(effect.spec.export_map), links.folder_in_use(record)
    if folder and effect.spec.export_map:
        frames = record.frames
        relief = heights.reader(effect, folder, _SIDE)(
            min(max(frame, frames.start - 1), frames[-1]), heights.HEIGHT
        )
    else:
        values = images.values_of(entry.image) if entry and entry.image else None
        relief = None if values is None else kinds.look_of(effect).heights(values)
    if relief is None:
        return picture
    scale = _SIDE / max(relief.shape)
    rows, columns = (
        ((np.arange(max(round(side * scale), 2)) + 0.5) / scale).clip(0, side - 1).astype(int)
        for side in relief.shape
    )
    small = relief[np.ix_(rows, columns)]
    slope = np.subtract(*np.gradient(small)[::-1])
    shade = 0.5 + 0.3 * np.tanh(slope / (2 * slope.std() + 1e-20))
    shade += 0.15 * (small - np.median(small)) / (np.ptp(small) + 1e-20)
    bottom, left = ((_SIDE - side) // 2 for side in small.shape)
    picture[bottom : bottom + len(rows), left : left + len(columns)] = np.dstack(
        [shade] * 3 + [0 * shade + 1]
    )
    return picture
