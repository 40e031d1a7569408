"""What moving bodies do to the ground under them: they keep it dry, and stir its water. See movers.glsl."""

import math
from collections.abc import Sequence

import numpy as np

from ....gpu.field import Depth, Field, PingPong, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, draw_to_depth
from ....surface.simulation import StepInput
from ....surface.sweep import Motion
from .shelter import EMPTY, LIMIT
from .site import Site
from .windows import corner_of

_MOVER = Draw("weather/mover.glsl")
_MOVERS = Pass("weather/movers.glsl")

_STIR_SECONDS = 1.2
_MOST = 4  # windows that a body is drawn in


class Marks:
    def __init__(self, site: Site, side: int) -> None:
        self._site, self.field = site, PingPong((side, side), 4)
        self._tops, self._bottoms = Depth((side, side)), Depth((side, side))
        ground, rows = np.full((side, side), LIMIT, np.float32), []
        steps = (np.arange(side) + 0.5) / side
        for number, columns in enumerate(site.shelter.columns):
            low, scale = corner_of(number, site.tiles_across), columns.window.address[3]
            rows.append([scale, *low - columns.window.low * scale, 0, *low, *low + 1 / site.tiles_across])
            x, y = np.floor((steps - low[:, None]) * site.tiles_across * len(columns.top)).astype(int)
            in_x, in_y = ((each >= 0) & (each < len(columns.top)) for each in (x, y))
            ground[np.ix_(in_y, in_x)] = columns.top[np.ix_(y[in_y], x[in_x])]
        self._ground, self._windows = Field.from_array(ground[..., None]), Table.from_array(np.array(rows))

    def step(self, frame: StepInput, dried: float, wetted: float) -> None:
        site, seconds = self._site, frame.seconds
        if not seconds:  # What is parked has been there long enough for the ground to dry.
            parked = [body for body in frame.bodies if site.is_resting[site.rows.get(body.owner, 0)]]
            self._mark(parked, (1.0, 1.0, 0.0, 0.0))
        self._mark(
            frame.bodies, (dried, wetted, min(20 * seconds, 0.9), 1 - math.exp(-seconds / _STIR_SECONDS))
        )

    def _mark(self, bodies: Sequence[Motion], shares: tuple[float, ...]) -> None:
        pages = self._site.shelter.pages
        boxes = np.reshape([(body.low[:2], body.high[:2]) for body in bodies], (-1, 2, 1, 2))
        meets = ((boxes[:, 1] > pages.lows) & (boxes[:, 0] < pages.lows + pages.widths[:, None])).all(2)
        finest = [np.flatnonzero(each)[-_MOST:].tolist() for each in np.asarray(meets)]
        for depth, side in ((self._tops, -1.0), (self._bottoms, 1.0)):
            with draw_to_depth(depth):
                for body, chosen in [each for each in zip(bodies, finest, strict=True) if each[1]]:
                    _MOVER.instanced(
                        body.later.still,
                        len(chosen),
                        windows=self._windows,
                        matrix=body.end.T.ravel(),
                        chosen=(chosen * _MOST)[:_MOST],
                        deeper=side / LIMIT,
                    )
        _MOVERS(
            self.field,
            ground=self._ground,
            tops=self._tops,
            bottoms=self._bottoms,
            limit=LIMIT,
            empty=EMPTY,
            shares=shares,
        )
