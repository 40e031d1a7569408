"""Lifts swinging feet, so that a walk cycle that was made for a flat floor leaves prints and not a trench.

A foot swings while it overtakes its own body. No part of a sledge does, and of a wheel only the top.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....arrays import Array, area_vectors, lengths, transform, unit
from ....surface.sweep import Motion, Shape

_LIFT = 0.85  # of the layer's depth
# Paces are speeds along the figure's way, as shares of its own.
_SWINGING = 1.05, 1.3  # from the first of these a part begins to be lifted, and at the second it fully is
_PLANTED = 0.6  # A figure with no slower part is not walking.
_SAMPLES = 300  # triangles of each body


def lifted(bodies: Sequence[Motion], lift: Array, depth: float) -> list[Motion]:
    """`lift` is where a metre of height moves a point."""
    figures, changed = defaultdict(list), dict[Motion, Motion]()
    for body in bodies:
        figures[body.figure or body].append(body)
    for parts in figures.values():
        is_jointed = len(parts) > 1 or parts[0].earlier is not parts[0].later
        if is_jointed and any(part.moves for part in parts):
            changed |= _lift_figure(parts, lift, depth)
    return [changed.get(body, body) for body in bodies]


def _lift_figure(parts: list[Motion], lift: Array, depth: float) -> dict[Motion, Motion]:
    up = unit(lift)
    moves, areas = (np.concatenate(each) for each in zip(*map(_sampled, parts), strict=True))
    way = np.array([_median(column, areas) for column in (moves - np.outer(moves @ up, up)).T])
    if lengths(way) < 0.01 * depth:
        return {}
    to_pace = way / (way @ way)
    if (moves @ to_pace).min() > _PLANTED:
        return {}

    def rise(moved: Array) -> Array:
        return np.multiply.outer(np.interp(moved @ to_pace, _SWINGING, (0, _LIFT * depth)), lift)

    found = {}
    for part in parts:
        if part.earlier is not part.later:
            start, end = part.points(0), part.points(1)
            if (raised := rise(end - start)).any():
                earlier, later = (
                    Shape(each + raised, part.later.triangles, part.later.edges) for each in (start, end)
                )
                found[part] = replace(
                    part, earlier=earlier, later=later, start=np.eye(4), end=np.eye(4), swings=False
                )
        elif (raised := rise(transform(part.end - part.start, part.later.middle))).any():
            shift = np.zeros((4, 4))
            shift[:3, 3] = raised
            found[part] = replace(part, start=part.start + shift, end=part.end + shift)
    return found


def _sampled(body: Motion) -> tuple[Array, Array]:
    """How far some of its triangles move, and the area that each stands for. A rigid body moves as one."""
    every = 1 + len(body.later.triangles) // _SAMPLES
    triangles = body.later.triangles[::every]
    end = body.points(1, triangles)
    areas = lengths(area_vectors(end)) * every
    if body.earlier is body.later:
        return transform(body.end - body.start, body.later.middle)[None], areas.sum()[None]
    return (end - body.points(0, triangles)).mean(1), areas


def _median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, total[-1] / 2)]])
