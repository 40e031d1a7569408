"""The map `table`: 128 texels square, so that Simplify leaves it alone. They count from the bottom left.

| Texels | Hold |
|---|---|
| `SKY` | The wind's x and y, the rate of rain, and the share of the shot's most water that drips |
| `DRIFT` | How far the air has drifted, less the mean wind's share: x and y in whole metres, and the rest |
| `GUSTS` | The phases and the strength of `gusts` |
| `FALLING`, `WETTED` | Each wind's share of what falls now, and of the wetness so far |
| `SNOWING` | The rate of snow, and how hard it drifts |
| `ICE` | `snowpack.Ice` |
| From `AMOUNTS` | For each row: its dampness, its film, how far its water has run, and how full puddles are |
| From `SNOW` | For each row: `snowpack.shown` |
| From `ADDRESSES` | For each row: `Site.addresses` |
| From line `PAGES_LINE` | The address of each page's window |
"""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Table
from ....gpu.passes import Pass
from .site import Site
from .windows import PAGES

_TABLE = Pass("weather/table.glsl")

SIDE = 128
SKY, DRIFT, GUSTS, FALLING, WETTED, SNOWING, ICE, AMOUNTS = range(8)
MAX_ROWS = 680
SNOW, ADDRESSES = AMOUNTS + MAX_ROWS, AMOUNTS + 2 * MAX_ROWS
PAGES_LINE = SIDE - PAGES


class Writer:
    """Uploads what never changes once, and in each frame only the rest."""

    def __init__(self, site: Site) -> None:
        values, pages = np.zeros((SIDE, SIDE, 4), np.float32), site.shelter.pages
        values[PAGES_LINE:, :PAGES] = np.array([each.address for each in pages.windows])[pages.numbers]
        values.reshape(-1, 4)[ADDRESSES : ADDRESSES + len(site.addresses)] = site.addresses
        self._unchanging, self._map = Field.from_array(values), Field((SIDE, SIDE), 4)

    def write(self, first: Array, snow: Array) -> Field:
        """Returns the map, given its texels up to the last row's amounts, and each row's snow."""
        changing = Table.from_array(np.vstack([first, snow]))
        starts = len(first), SNOW, SNOW + len(snow)
        _TABLE(self._map, unchanging=self._unchanging, changing=changing, starts=starts)
        return self._map
