"""Bodies that move across the glass push its water ahead of them."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array, transform, unit
from ....surface.sweep import Motion
from . import physics
from .drops import STRIDE
from .water import Water

_SHED_RATE = 6.0  # a second: the rate at which a blade sheds the water that it is pushing
_MAX_PUSHED = 60 * physics.MICROLITRE
_STEPS = 24


def moves(body: Motion, distance: float) -> bool:
    """Whether it moves that far over the glass. A car's frame only trembles, by rounding."""
    if body.earlier is body.later:
        before, after = body.earlier.box, body.later.box
    else:
        before, after = body.earlier.points, body.later.points
    return bool(np.abs(transform(body.end, after) - transform(body.start, before)).max() > distance)


def wipe(water: Water, touched: Array, bodies: Sequence[Motion], seconds: float, texel: float) -> None:
    """`touched` marks the texels that bodies swept. Drops on them go to the edge that the body reached."""
    glass, drops = water.glass, water.drops
    which = np.flatnonzero(glass.look_up(touched, drops["triangle"].astype(int), drops["place"]))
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
        pushing = pushing[glass.look_up(touched, triangle[pushing], place[pushing]) & ~lost[pushing]]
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
