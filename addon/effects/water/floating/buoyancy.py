"""How deep a body floats, and how it answers the waves. Lengths are in metres, and z is up."""

import math
from dataclasses import dataclass
from itertools import pairwise

import bmesh
import numpy as np

from ....arrays import Array

_GRAVITY = 9.81
_COLUMNS = 40  # along a side of the body
_PROBES = 120
_DAMPING = 0.3  # of what would stop it from ringing
_ADDED_MASS = 0.6  # of the water that it displaces, which has to move with it
_STEEPEST = 0.45


@dataclass(frozen=True)
class Rest:
    """How it lies in calm water."""

    level: float  # of the water, in the space of the points
    probes: Array  # (N, 3): spread over its waterline's area
    frequency: float  # at which it bobs, in radians a second


def _planes(points: Array) -> Array:
    """Those of the convex hull, (F, 4). Each gives a negative product with a point inside, and a 1."""
    mesh = bmesh.new()
    bmesh.ops.convex_hull(mesh, input=[mesh.verts.new(point) for point in points.tolist()])
    mesh.normal_update()
    found = np.array(
        [(*face.normal.to_tuple(), -face.normal.dot(face.verts[0].co)) for face in mesh.faces]
    ).reshape(-1, 4)
    mesh.free()
    return found * -np.sign(found @ np.append(points.mean(0), 1))[:, None]


def rest(points: Array, density: float) -> Rest:
    """By Archimedes, for the convex hull of the points, so that an open boat counts with its air."""
    low, size = points.min(0), np.ptp(points, axis=0)
    flat = (np.indices((_COLUMNS,) * 2).reshape(2, -1).T + 0.5) / _COLUMNS * size[:2] + low[:2]
    planes = _planes(points[:: 1 + len(points) // 20_000])
    rise = np.where(np.abs(planes[:, 2]) < 1e-9, 1e-9, planes[:, 2])
    crossings = -(flat @ planes[:, :2].T + planes[:, 3]) / rise
    bottom = np.where(rise < 0, crossings, low[2]).max(1, initial=low[2])
    top = np.where(rise > 0, crossings, low[2] + size[2]).min(1, initial=low[2] + size[2])
    levels = np.linspace(low[2], low[2] + size[2], 200)
    volumes = (np.minimum(levels[:, None], top) - bottom).clip(0).sum(1)
    level = float(np.interp(density * volumes[-1], volumes, levels))
    is_afloat = (bottom <= level) & (top >= level)
    probes = flat[is_afloat] if is_afloat.sum() > 8 else flat
    mean_draught = max(density * volumes[-1] / len(probes), 1e-3)
    chosen = np.random.default_rng(0).permutation(len(probes))[: _PROBES // 2]
    # In opposite pairs, so that their middle is that of the whole.
    probes = np.concatenate([probes[chosen], 2 * probes.mean(0) - probes[chosen]])
    return Rest(
        level, np.insert(probes, 2, level, 1), math.sqrt(_GRAVITY / (mean_draught * (1 + _ADDED_MASS)))
    )


def answer(heights: Array, places: Array, frequency: float, seconds: float) -> Array:
    """Its rise at the middle of its probes and its two slopes, for each frame, as a mass on a spring.

    `heights` holds the water's at each probe in each frame, and `places` their x and y from that middle.
    """
    wanted = np.array(
        [
            np.linalg.lstsq(np.insert(at, 0, 1, 1), each, None)[0]
            for at, each in zip(places, heights, strict=True)
        ]
    )
    steps = max(math.ceil(frequency * seconds / 0.2), 1)
    now, speed, found = wanted[0].copy(), np.zeros(3), [wanted[0]]
    for before, after in pairwise(wanted):
        for share in np.arange(steps) / steps:
            pull = frequency**2 * (before + (after - before) * share - now)
            speed += (
                (pull + 2 * _DAMPING * frequency * ((after - before) / seconds - speed)) * seconds / steps
            )
            now += speed * seconds / steps
        found.append(now.copy())
    return np.clip(found, (-np.inf, -_STEEPEST, -_STEEPEST), (np.inf, _STEEPEST, _STEEPEST))
