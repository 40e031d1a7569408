"""Where the wind takes lying snow, and where it leaves it.

What stands in the wind can trap snow up to the outline that Tabler measured at fences. The wind fills that
from upwind, as far as its load lasts, and takes up what it has lost from open ground. Maps have their
first axis along the wind.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....arrays import Array, area_vectors, lengths
from ....surface import filters
from .scenery import Batch, scattered
from .shelter import LIMIT, Shelter
from .windows import Window

FETCH = 30.0  # m of open ground over which the wind takes up its load

_LEVELS = np.array([0, 0.2, 0.4, 0.7, 1.0, 1.4, 2.0, 2.8])  # m above the ground
# A full drift's depth by the distance from a fence, both in that fence's heights.
_UPWIND = (-12, -8, -3, -1, 0), (0, 0.2, 0.5, 0.45, 0.4)
_LEE = (0, 1, 3, 6, 12, 20, 30), (0.4, 0.65, 1.05, 1.2, 0.98, 0.47, 0)
_CLOSED = 0.45  # A fence that is about half open traps as much as any.
_SIDE, _FINEST = 448, 0.08  # cells, and m
_MAX_SAMPLES = 1_000_000
_STEEPEST = 0.5  # A surface that rises more is a thing on the ground.


def blowing(speed: float, gusts: float, temperature: float) -> float:
    """Returns how hard snow drifts, from 0 to 1. Fresh snow starts at half the wind that old snow needs."""
    cold = min(max(temperature, -27), 0)
    return float(filters.smoothstep((speed + gusts / 2) / (9.43 + 0.18 * cold + 0.0033 * cold**2), 0.5, 1.3))


@dataclass(frozen=True)
class Drifts:
    middle: Array
    axes: Array  # (2, 2): the way across the wind, and the way along it
    cell: float
    gain: Array  # m of depth, which is negative where snow is scoured
    ground: Array  # its height, under whatever stands on it

    @classmethod
    def find(
        cls, batches: Sequence[Batch], shelter: Shelter, window: Window, way: Array, load: float, loose: float
    ) -> "Drifts":
        """The wind brings a `load` in m³ for each metre across it, and can take up a `loose` depth."""
        axes, middle = np.array([(way[1], -way[0]), way]), window.low + window.width / 2
        width = window.width * np.abs(way).sum()
        side = int(np.clip(width / _FINEST, 32, _SIDE))
        cell, steps = width / side, (np.arange(side) + 0.5 - side / 2) * width / side
        floor = shelter.floor_at(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) @ axes + middle)
        floor = np.where(floor > -LIMIT, floor, LIMIT).reshape(side, side)
        ground = _under_things(floor, _STEEPEST * cell)
        blocked = _blocked(batches, middle, axes, cell, -filters.greatest(-ground, 1))
        return cls(middle, axes, cell, _carried(blocked, floor - ground < 0.3, cell, load, loose), ground)

    def at(self, points: Array) -> Array:
        places = (points[:, :2] - self.middle) @ (self.axes.T / self.cell) + len(self.gain) / 2
        over = points[:, 2] - filters.bilinear(self.ground, places)
        return filters.bilinear(self.gain, places) * filters.smoothstep(over, 0.7, 0.3)


def _under_things(floor: Array, rise: float) -> Array:
    ramp = rise * np.arange(len(floor))
    for _ in range(4):
        floor = np.rot90(np.minimum.accumulate(floor - ramp, 1) + ramp)
    return floor


def _blocked(batches: Sequence[Batch], middle: Array, axes: Array, cell: float, ground: Array) -> Array:
    """Returns for each level the share of each cell's cross-section that upright faces fill."""
    side, count, upright = len(ground), len(_LEVELS) - 1, []
    for batch in [each for each in batches if each.is_seen and len(each.triangles)]:
        low, high = batch.boxes
        is_near = np.maximum(low[:, :2] - middle, middle - high[:, :2]).max(1) < 0.71 * side * cell
        if len(linear := batch.matrices[is_near, :3, :3]):
            vectors = area_vectors(batch.points[batch.triangles] @ linear[0].T)
            areas = lengths(vectors) * (np.abs(vectors[:, 2]) < 0.6 * lengths(vectors))
            upright.append((batch, is_near, vectors @ np.linalg.pinv(linear[0]).T, areas))
    total = sum(areas.sum() * is_near.sum() for _, is_near, _, areas in upright)
    each_area, filled = max(0.012 * cell, total / _MAX_SAMPLES), np.zeros(count * side * side)
    for batch, is_near, normals, areas in upright:
        chosen, shares = scattered(areas / each_area)
        own, matrices = (shares @ batch.points[batch.triangles[chosen]])[:, 0], batch.matrices[is_near]
        turned = matrices[:, :3, :3].transpose(0, 2, 1)
        points, facing = own @ turned + matrices[:, None, :3, 3], normals[chosen] @ turned
        sizes = lengths(facing).clip(1e-30)
        # A closed thing shows the wind half of its faces.
        frontal = 0.5 * each_area * np.abs(facing[..., :2] @ axes[1]) * sizes / areas[chosen] ** 2
        x, y = np.floor((points[..., :2] - middle) @ (axes.T / cell) + side / 2).reshape(-1, 2).astype(int).T
        level = np.searchsorted(_LEVELS, points[..., 2].ravel() - ground[y % side, x % side]) - 1
        counts = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < side) & (level >= 0) & (level < count)
        np.add.at(filled, ((level * side + y) * side + x)[counts], frontal.ravel()[counts])
    return filled.reshape(count, side, side) / (cell * np.diff(_LEVELS)[:, None, None])


def _traps(blocked: Array, cell: float) -> tuple[Array, Array, Array, Array]:
    """Returns the full drifts upwind of things and in their lee, how tall those are, and where they stand."""
    side = blocked.shape[1]
    apart = np.subtract.outer(*[np.arange(side)] * 2) * cell
    near = (np.abs(apart) < 0.75 + cell).astype(np.float32)
    upwind, lee, tall, below, standing = np.zeros((5, side, side), np.float32)

    def outline(shape: tuple[Sequence[float], Sequence[float]], height: float, is_lee: bool) -> Array:
        return height * np.interp(apart / max(height, 1e-9), *shape) * ((apart >= 0) == is_lee)

    for level, (low, high) in zip(blocked, pairwise(_LEVELS), strict=True):
        # The wind closes in behind what is narrower than it is tall.
        level = filters.blurred_down(level.T, max(0.4 * high / cell, 0.4 / cell, 1)).T / _CLOSED
        whole = near @ level
        below += np.minimum(whole, 1) * (high - low)
        level *= np.minimum(1.5 * below / high, 1) ** 2 / np.maximum(whole, 1)
        upwind += (outline(_UPWIND, high, False) - outline(_UPWIND, low, False)).astype(np.float32) @ level
        lee += (outline(_LEE, high, True) - outline(_LEE, low, True)).astype(np.float32) @ level
        reach = ((apart > -12 * high) & (apart < 30 * high)).astype(np.float32)
        tall = np.maximum(tall, np.minimum(reach @ level, 1) * np.float32(high))
        standing = np.minimum(below / high, 1) if high <= 1 else standing
    return np.minimum(upwind, 0.5 * tall), np.minimum(lee, 1.2 * tall), tall, standing


def _carried(blocked: Array, is_ground: Array, cell: float, load: float, loose: float) -> Array:
    upwind, lee, tall, standing = _traps(blocked, cell)
    soft = filters.blurred(standing, 0.5 / cell)
    # The wind speeds up where it goes round a corner.
    scoured = (np.abs(np.gradient(soft, cell, axis=1)) * 7 * (1 - soft) ** 2).clip(0, 1)
    room = (upwind + lee) * is_ground
    settling = (0.04 * upwind + lee) * (1 - 0.95 * scoured) / (2.2 * tall**2 + 0.1)
    bared = (1 - (room / max(loose, 1e-9)).clip(0, 1)) * is_ground
    gain, carried = np.zeros(room.shape, np.float32), np.full(len(room), load)
    for line in range(len(room)):
        taken = ((load - carried) / FETCH).clip(0, 0.6 * loose) * bared[line]
        taken = np.maximum(taken, 0.9 * loose * scoured[line] * is_ground[line])
        left = np.minimum(room[line], carried * -np.expm1(-settling[line] * cell) / cell)
        gain[line] = left - taken
        carried -= gain[line] * cell
    # The flanks of a tall drift slump.
    slumping = min(0.3 * float(gain.max()), 0.6) / cell
    return filters.blurred(gain, slumping) / filters.blurred(is_ground, slumping).clip(0.2)


def way_of(wind: Array) -> Array:
    speed = math.hypot(*wind[:2])
    return wind[:2] / speed if speed else np.array([1.0, 0.0])
