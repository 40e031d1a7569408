"""Where water stands. Each hollow fills from the ground that drains into it, until it spills.

One static map then shows any amount of water: see `flood_map`.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....surface.faces import regions
from . import noise
from .shelter import EMPTY, RATIO

_SHALLOWEST = 2e-5  # m
_DEEPEST = 0.3  # m. A deeper hollow is a yard or a pit, and its floor has hollows of its own
_RELIEF = ((2.6, 1.0), (1.1, 0.45), (0.45, 0.16), (0.19, 0.05))  # wavelengths in metres, and their shares
_NEVER = 3.0  # the level of ground that no puddle reaches


def spill_heights(ground: Array) -> Array:
    """The height to which water can stand on each texel. It runs off the map's edge, and off the ground's."""
    water = np.full_like(ground, np.inf)
    is_outlet = ground <= EMPTY
    is_outlet[[0, -1]] = is_outlet[:, [0, -1]] = True
    water[is_outlet] = ground[is_outlet]
    while True:
        before = water.copy()
        for level, floor in (
            (water, ground),
            (water[::-1], ground[::-1]),
            (water.T, ground.T),
            (water.T[::-1], ground.T[::-1]),
        ):
            for row in range(1, len(level)):
                np.minimum(level[row], np.maximum(floor[row], level[row - 1]), out=level[row])
        if np.array_equal(water, before):
            return water


def _lowest_reached(ground: Array) -> Array:
    """For each texel, the flat index of the one at which water from it comes to rest."""
    index = np.arange(ground.size).reshape(ground.shape)
    target, lowest = index.copy(), ground.copy()
    padded, padded_index = np.pad(ground, 1, "edge"), np.pad(index, 1, "edge")
    for window in (np.s_[:-2, 1:-1], np.s_[2:, 1:-1], np.s_[1:-1, :-2], np.s_[1:-1, 2:]):
        is_lower = padded[window] < lowest
        target[is_lower], lowest[is_lower] = padded_index[window][is_lower], padded[window][is_lower]
    reached: Array = target.ravel()
    while not np.array_equal(further := reached[reached], reached):
        reached = further
    return reached


@dataclass(frozen=True)
class Hollows:
    """For each texel. Its hollow holds `level` squared of its full volume when the water reaches it."""

    level: Array  # above 1 on the banks
    capacity: Array  # the millimetres of rain, on all that drains into its hollow, that fill that
    basin: Array  # its hollow's number, or -1

    @classmethod
    def find(cls, ground: Array) -> "Hollows":
        spill = spill_heights(ground)
        if (is_deep := spill - ground > _DEEPEST).any():
            # A drain at the lowest point of each.
            pit = regions(is_deep).ravel()
            order = np.lexsort((ground.ravel(), pit))
            drains = order[np.unique(pit[order], return_index=True)[1]]
            drained = ground.copy()
            drained.ravel()[drains[pit[drains] >= 0]] = EMPTY
            spill = np.maximum(spill_heights(drained), ground)
        depth = np.where(ground > EMPTY, spill - ground, 0).ravel()
        pool = regions((depth > _SHALLOWEST).reshape(ground.shape)).ravel()
        basin, count = pool[_lowest_reached(ground)], pool.max() + 1
        basin = np.where(pool >= 0, pool, basin)
        inside = np.flatnonzero(pool >= 0)
        inside = inside[np.lexsort((-depth[inside], pool[inside]))]  # Each pool from its bottom up.
        numbers, depths = pool[inside], depth[inside]
        firsts = np.searchsorted(numbers, np.arange(count))
        summed = np.cumsum(depths)
        under = (
            summed
            - (summed - depths)[firsts][numbers]
            - (np.arange(len(inside)) - firsts[numbers] + 1) * depths
        )
        # One more entry stands for no hollow, at index -1.
        volume = np.append(np.bincount(numbers, depths, count), 0)
        deepest, brim = np.append(depths[firsts], 1), np.append(spill.ravel()[inside[firsts]], -np.inf)
        catchment = np.append(np.bincount(basin[basin >= 0], minlength=count), 1)
        level = 1 + (ground.ravel() - brim[basin]).clip(0) / deepest[basin]
        level[inside] = np.sqrt(under.clip(0) / volume[numbers])
        level = np.where(ground.ravel() > EMPTY, level.clip(0, _NEVER), _NEVER)
        capacity = 1000 * volume / catchment
        return cls(*(each.reshape(ground.shape) for each in (level, capacity[basin], basin)))


def _without_wires(ground: Array) -> Array:
    """Leaves out what is high and only a few texels wide, which would dam the water under it."""

    def spread(values: Array, choose: np.ufunc) -> Array:
        for axis in (0, 1):
            values = choose.reduce([np.roll(values, step, axis) for step in range(-2, 3)])
        return values

    opened = spread(spread(ground, np.minimum), np.maximum)
    return np.where((ground - opened > _DEEPEST) & (opened > EMPTY), opened, ground)


def flood_map(tops: Array, width: float, origin: Array, unevenness: float, seed: int) -> Array:
    """For each of `tops`. Red holds `Hollows.level`, green its `capacity`, and blue the ground's height.

    Water stands where red is under 1, and its square times green is under the millimetres gathered.
    Modelled ground is flatter than any real one, so it is given dips of about `unevenness` metres.
    """
    maps, side = np.ones((*tops.shape, 4)), tops.shape[1]
    steps = (np.arange(side) + 0.5) / side - 0.5
    for level in reversed(range(len(tops))):
        size, ground = width * RATIO**level, _without_wires(tops[level].astype(float))
        x, y = origin[0] + steps * size, origin[1] + steps[:, None] * size
        # The longest dips are kept on even the coarsest map, so that far ground has puddles too.
        waves = [
            (max(length, 3 * size / side), share)
            for length, share in _RELIEF
            if length > 2 * size / side or share == 1
        ]
        dips = sum(
            share * noise.relief(x, y, length, seed + index) for index, (length, share) in enumerate(waves)
        )
        hollows = Hollows.find(np.where(ground > EMPTY, ground + unevenness * dips, EMPTY))
        maps[level, ..., :3] = np.dstack([hollows.level, hollows.capacity.clip(1e-3, 1e4), ground])
        if level + 1 < len(tops):  # It fades into the next, so that no puddle is cut off at its edge.
            outer = _middle_enlarged(maps[level + 1, ..., :2])
            fade = ((np.maximum(np.abs(steps), np.abs(steps[:, None])) - 0.4) / 0.08).clip(0, 1)[..., None]
            maps[level, ..., :2] += (outer - maps[level, ..., :2]) * fade
    return maps


def _middle_enlarged(values: Array) -> Array:
    side = len(values)
    at = (np.arange(side) + 0.5 - side / 2) / RATIO + side / 2 - 0.5
    low, share = at.astype(int), (at % 1)[:, None, None]
    for _ in range(2):
        values = (values[low] * (1 - share) + values[low + 1] * share).transpose(1, 0, 2)
    return values
