"""The one static image that materials read, and the rows of the table that lead into it.

Its three planes hold the layer `under`, the heights and the layer `over` of `shelter`. Each is a square of
tiles: one for each window, and a last one that the moving things share. A place times a window's scale, plus
its offset, is `uvw`: x and y run from 0 to 1 over a plane, and heights are stored in the same measure.
"""

from collections.abc import Iterable

import numpy as np

from ....arrays import Array
from .shelter import Columns
from .windows import PLANES

IN_THE_OPEN = 0.008, 0.008, 1000.0, 0.0  # the address of a moving thing that has no map

_STEP = 1 / 64  # Layers are rounded to this, which makes the file small.


def picture(every: Iterable[Columns], side: int) -> Array:
    """Returns half floats, with planes of so many texels a side."""
    planes = np.zeros((side, PLANES, side, 4), np.float16)
    for columns in every:
        (*offset, z, scale), count = columns.window.address, len(columns.heights)
        x, y = np.round((columns.window.low * scale + offset) * side).astype(int) % side
        tile = planes[y : y + count, :, x : x + count]
        tile[:, 1] = (columns.heights * np.float32(scale) + np.float32(z)).clip(-6e4, 6e4)
        tile[:, 0], tile[:, 2] = (np.round(each / _STEP) * _STEP for each in (columns.under, columns.over))
    return planes.reshape(side, PLANES * side, 4)
