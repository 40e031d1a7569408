"""The map `table`: 128 texels square, so that Simplify leaves it alone. They count from the bottom left.

| Texels | Hold |
|---|---|
| `SKY` | The wind's x and y, the rate, and the share of the shot's most water that is still draining |
| `DRIFT` | How far the air has drifted, less the mean wind's share: x and y in whole metres, and the rest |
| `FALLING`, `WETTED` | Each wind's share of what falls now, and of the wetness so far |
| From `AMOUNTS` | For each row: its dampness, its film, how far its water has run, and how full puddles are |
| From `SNOW` | For each row: the metres of snow |
| From `ADDRESSES` | For each row: `Site.addresses` |
| From line `PAGES_LINE` | The address of each page's window |
"""

import numpy as np

from ....arrays import Array
from .site import Site
from .windows import PAGES

SIDE = 128
SKY, DRIFT, FALLING, WETTED, AMOUNTS = range(5)
MAX_ROWS = 680
SNOW, ADDRESSES = AMOUNTS + MAX_ROWS, AMOUNTS + 2 * MAX_ROWS
PAGES_LINE = SIDE - PAGES


def of_site(site: Site) -> Array:
    """Returns the texels in a row, with all that does not change."""
    values, pages = np.zeros((SIDE, SIDE, 4), np.float32), site.shelter.pages
    values[PAGES_LINE:, :PAGES] = np.array([each.address for each in pages.windows])[pages.numbers]
    texels = values.reshape(-1, 4)
    texels[ADDRESSES : ADDRESSES + len(site.addresses)] = site.addresses
    return texels
