"""Where water stands. Each hollow fills from the ground that drains into it, until it spills.

One static map then shows any amount of water: see `flood`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.program import Kernel
from ....surface.faces import regions
from . import noise
from .shelter import LIMIT, Columns, Shelter
from .ways import WINDS
from .windows import edge_distance

_SPILL = Kernel("weather/spill.glsl", (64, 1))

_SHALLOWEST = 2e-5  # m
_DEEPEST = 0.3  # m. A deeper hollow is a yard or a pit, and its floor has hollows of its own
_RELIEF = ((2.6, 1.0), (1.1, 0.45), (0.45, 0.16), (0.19, 0.05))  # wavelengths in metres, and their shares
_UNEVENNESS = 0.007  # m. Modelled ground is flatter than any real one, so it is given dips this deep
_MODELLED = 0.025  # m. A deeper hollow is the artist's, and water runs into it even under a bridge
_SEAM = 0.07  # the share of a window's width in which its puddles give way to those round it
_NEVER = 3.0  # the level of ground that no puddle reaches


def spill_heights(ground: Array) -> Array:
    """The height to which water can stand on each texel. It runs off the map's edge, and off the ground's."""
    is_outlet = ground < -LIMIT
    is_outlet[[0, -1]] = is_outlet[:, [0, -1]] = True
    level = np.where(is_outlet, ground, 1e30)
    water, floor = (Field.from_array(each[..., None]) for each in (level, ground))
    while True:
        for along in ((1, 0), (0, 1)) * 4:
            _SPILL((ground.shape[along[1]], 1), ground=floor, water=water, along=along)
        before, level = level, water.read()[..., 0]
        if np.array_equal(level, before):
            return level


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
    deepest: Array  # its hollow's greatest depth

    @classmethod
    def find(cls, ground: Array, landing: Array) -> "Hollows":
        """Both maps are of 32-bit floats. `landing` is the share of the rain that each texel gets."""
        spill = spill_heights(ground)
        if (is_deep := spill - ground > _DEEPEST).any():
            # A drain at the lowest point of each.
            pit = regions(is_deep).ravel()
            order = np.lexsort((ground.ravel(), pit))
            drains = order[np.unique(pit[order], return_index=True)[1]]
            drained = ground.copy()
            drained.ravel()[drains[pit[drains] >= 0]] = -2 * LIMIT
            spill = np.maximum(spill_heights(drained), ground)
        depth = np.where(ground > -LIMIT, spill - ground, 0).ravel().astype(float)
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
        deepest, brim = (
            np.append(depths[firsts], 1e-9),
            np.append(spill.ravel()[inside[firsts]].astype(float), -np.inf),
        )
        fed = np.maximum(landing.ravel(), 0.5 * (deepest[basin] > _MODELLED))
        catchment = np.append(np.bincount(basin + 1, fed, count + 1)[1:].clip(1e-9), 1)
        level = 1 + (ground.ravel() - brim[basin]).clip(0) / deepest[basin]
        level[inside] = np.sqrt(under.clip(0) / volume[numbers])
        level = np.where(ground.ravel() > -LIMIT, level.clip(0, _NEVER), _NEVER)
        capacity = 1000 * volume / catchment
        return cls(*(each.reshape(ground.shape) for each in (level, capacity[basin], basin, deepest[basin])))


def _without_wires(ground: Array) -> Array:
    """Leaves out what is high and only a few texels wide, which would dam the water under it."""

    def spread(values: Array, choose: np.ufunc) -> Array:
        for axis in (0, 1):
            values = choose.reduce([np.roll(values, step, axis) for step in range(-2, 3)])
        return values

    opened = spread(spread(ground, np.minimum), np.maximum)
    return np.where((ground - opened > _DEEPEST) & (opened > -LIMIT), opened, ground)


def flood(shelter: Shelter, origin: Array, millimetres: float, seed: int) -> None:
    """Fills the last channel of each layer with how deep the water stands once so much has gathered.

    That is 1 at the bottom of a full hollow, 0 at a puddle's edge, and less on the banks.
    """
    every, grounds, landings = shelter.columns, [], []
    for columns in every:
        x, y = np.moveaxis(_places(columns, 2) + origin[:2], -1, 0)
        dips = _dips(x[:1], y[:, :1], 2 * columns.texel, seed).astype(np.float32)
        top, floor = columns.top[::2, ::2], columns.floor[::2, ::2]
        grounds += [
            _without_wires(floor) + dips,
            np.where(top > floor + columns.texel, top + dips, -2 * LIMIT),
        ]
        landings += [layer[::2, ::2, :WINDS].min(2) for layer in (columns.under, columns.over)]
    ground, landing = np.array(grounds, np.float32), np.array(landings)
    ground[:, [0, -1]] = -2 * LIMIT  # All are flooded at once, with a ditch between each and the next.
    hollows = Hollows.find(*(each.reshape(-1, ground.shape[2]) for each in (ground, landing)))
    full = np.sqrt(millimetres / hollows.capacity.clip(1e-3)).clip(0, 1)
    depths = full - hollows.level - 0.5 * (1 - full / 0.15).clip(0)
    is_shallow = hollows.deepest < _MODELLED
    depths = np.maximum(depths - 2 * is_shallow * (1 - landing.reshape(depths.shape) / 0.6).clip(0), -1)
    for number, (under, over) in enumerate(depths.reshape(-1, 2, *ground.shape[1:])):
        columns = every[number]
        _fade_into(under, columns, every[:number])
        columns.under[..., 3] = _enlarged(under, len(columns.under))
        is_roofed = columns.top > columns.floor + columns.texel
        columns.over[..., 3] = np.where(is_roofed, _enlarged(over, len(columns.over)), columns.under[..., 3])


def _places(columns: Columns, stride: int) -> Array:
    steps = (np.arange(0, len(columns.heights), stride) + 0.5) * columns.texel
    return columns.window.low + np.dstack(np.meshgrid(steps, steps))


def _dips(x: Array, y: Array, texel: float, seed: int) -> Array:
    """The longest dips are kept on even the coarsest map, so that far ground has puddles too."""
    waves = [(max(length, 3 * texel), share) for length, share in _RELIEF if length > 2 * texel or share == 1]
    reliefs = [share * noise.relief(x, y, length, seed + n) for n, (length, share) in enumerate(waves)]
    return _UNEVENNESS * np.sum(reliefs, 0)


def _fade_into(depths: Array, columns: Columns, earlier: Sequence[Columns]) -> None:
    """Blends a window's edge into the windows that it lies on, so that no puddle is cut off there."""
    places = _places(columns, 2)
    own = (edge_distance(columns.window, places) / _SEAM).clip(0, 1)
    edge, around = places[own < 1], depths[own < 1]
    for number, other in enumerate(earlier):
        inside = (edge_distance(other.window, edge) > 0) | (number == 0)
        around[inside] = other.under[other.texels_at(edge[inside])][:, 3]
    depths[own < 1] += (around - depths[own < 1]) * (1 - own[own < 1])


def _enlarged(values: Array, side: int) -> Array:
    for _ in range(2):
        between = (values + np.concatenate([values[1:], values[-1:]])) / 2
        values = np.stack([values, between], 1).reshape(-1, values.shape[1])[:side].T
    return values
