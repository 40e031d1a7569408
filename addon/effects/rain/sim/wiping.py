"""Bodies that move across the glass push its water ahead of them."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array, transform, unit
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface.chart import GUTTER, Chart
from ....surface.contact import Contact
from ....surface.simulation import StepInput
from ....surface.sweep import Motion
from . import physics
from .drops import STRIDE
from .settings import RainSettings
from .water import Water

_LEAST_GAP = Pass("rain/least_gap.glsl")

_SHED_RATE = 6.0  # a second: the rate at which a blade sheds the water that it is pushing
_MAX_PUSHED = 60 * physics.MICROLITRE
_STEPS = 24


class Wipers:
    def __init__(self, chart: Chart, settings: RainSettings) -> None:
        self._chart, self.contact = chart, Contact(chart, pane_thickness=settings.thickness)
        self._least = Field((-(-chart.size[0] // 32), -(-chart.size[1] // 32)))
        self.bodies: list[Motion] = []

    def gap(self, frame: StepInput, settings: RainSettings) -> Field | None:
        """Returns how near the moving bodies came to each texel, or None if none is near the glass."""
        chart, lift = self._chart, self._chart.triangles.lift
        reach = (settings.touch_distance + settings.thickness) * (1 if lift is None else np.linalg.norm(lift))
        low, high = chart.low - reach - GUTTER * chart.texel, chart.high + reach + GUTTER * chart.texel
        self.bodies = [
            body
            for body in frame.bodies
            if (body.low < high).all() and (body.high > low).all() and _moves(body, 0.05 * chart.texel)
        ]
        return self.contact.gap(self.bodies, 0.0, settings.touch_distance) if self.bodies else None

    def is_within(self, gap: Field, distance: float) -> bool:
        """Tells whether any texel of the gap is under that distance."""
        _LEAST_GAP(self._least, gap=gap)
        return bool(self._least.read().min() < distance)


def _moves(body: Motion, distance: float) -> bool:
    """Whether it moves that far over the glass. A car's frame only trembles, by rounding."""
    if body.earlier is body.later:
        before, after = body.earlier.box, body.later.box
    else:
        before, after = body.earlier.points, body.later.points
    return bool(np.abs(transform(body.end, after) - transform(body.start, before)).max() > distance)


def wipe(
    water: Water, gaps: Array, reach: float, bodies: Sequence[Motion], seconds: float, texel: float
) -> None:
    """Bodies swept the texels whose gap is under `reach`. Drops there go to the edge of the sweep."""
    glass, drops = water.glass, water.drops
    which = np.flatnonzero(glass.look_up(gaps, drops["triangle"].astype(int), drops["place"]) < reach)
    if not len(which):
        return
    triangle, place = drops["triangle"][which].astype(int), drops["place"][which].astype(float)
    shift = glass.to_rest_pose(triangle, _shifts(bodies, glass.posed(triangle, place))) / glass.scale
    travel = np.linalg.norm(shift, axis=1, keepdims=True)
    step = unit(shift) * np.maximum(1.5 * travel / _STEPS, texel / glass.scale)
    lost, pushing = np.zeros(len(which), bool), np.arange(len(which))
    for _ in range(_STEPS):
        triangle[pushing], place[pushing], lost[pushing] = glass.walk(
            triangle[pushing], place[pushing] + step[pushing]
        )
        pushing = pushing[(glass.look_up(gaps, triangle[pushing], place[pushing]) < reach) & ~lost[pushing]]
        if not len(pushing):
            break
    lost[pushing] = True

    left = np.minimum(drops["volume"][which] * np.exp(-_SHED_RATE * seconds), _MAX_PUSHED) * ~lost
    water.budget.wiped += float((drops["volume"][which] - left).sum())
    drops["triangle"][which], drops["place"][which], drops["volume"][which] = triangle, place, left
    for name in ("tail", "shed", "parent"):
        drops[name][which] = 0
    drops["stride"][which] = -STRIDE
    water.drops = drops


def _shifts(bodies: Sequence[Motion], places: Array) -> Array:
    """How far the nearest body moved in this frame, at each place."""
    nearest, shifts = np.full(len(places), np.inf), np.zeros_like(places)
    for body in bodies:
        own = transform(np.linalg.pinv(body.end), places)
        box = body.later.box
        distance = np.linalg.norm(transform(body.end, own.clip(box.min(0), box.max(0))) - places, axis=1)
        closer = distance < nearest
        own = before = own[closer]
        if body.earlier is not body.later:
            stride = 1 + len(body.later.points) // 300
            now, then = body.later.points[::stride], body.earlier.points[::stride]
            vertex = (np.sum(now**2, 1) - 2 * own @ now.T).argmin(1)
            before = own + (then - now)[vertex]
        nearest[closer], shifts[closer] = distance[closer], places[closer] - transform(body.start, before)
    return shifts
