"""The share of the open ground's depth that snow has at each place. All lying snow is shaped by it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....surface import filters
from . import drifts, noise
from .drifts import Drifts
from .scenery import Batch, Scenery
from .shelter import LIMIT, Columns, Shelter, tops_of
from .snowpack import LEAST_DEPTH
from .ways import WINDS
from .windows import edge_distance

_UP = np.array([0.0, 0.0, 1.0])
_THROUGH_A_CROWN = 0.16  # of the exposure round it
_SWELL = (-1, -0.3, 1), (-0.2, 0, 0.08)  # by the noise. A thaw opens the hollows first
_LEAST_DRIFTED = 40.0  # m. A narrower window would not hold a drift and its cause


@dataclass(frozen=True)
class Fall:
    """The snowfall that has shaped what lies."""

    depth: float  # m, in the open
    wind: Array  # its way, as long as snow drifts hard: up to 1
    seed: int = 0

    @classmethod
    def of(cls, depth: float, wind: Array, gusts: float, temperature: float, seed: int) -> "Fall":
        blowing = drifts.blowing(float(np.hypot(*wind[:2])), gusts, temperature) * bool(wind[:2].any())
        return cls(max(depth, LEAST_DEPTH), drifts.way_of(wind) * blowing, seed)

    @property
    def blowing(self) -> float:
        return float(np.hypot(*self.wind))


def _spread(columns: Columns, fall: Fall) -> Array:
    """Lets snow sift through crowns and eddy into the lee. Returns the share that lies on the floor."""
    texel, floor, top, depth = columns.texel, columns.floor, columns.top, fall.depth
    is_open, is_floor = top - floor < 0.3, floor > -LIMIT
    exposure = columns.under[..., :WINDS].mean(2)
    is_ragged = np.logical_and(
        *(np.abs(np.roll(top, 1, axis) + np.roll(top, -1, axis) - 2 * top) > 0.1 + texel for axis in (0, 1))
    )
    crown = filters.smoothstep(filters.blurred(is_ragged & ~is_open, max(0.4 / texel, 1.5)), 0.08, 0.25)
    around = filters.blurred(exposure, min(1.3 / texel, 0.2 * len(top)))
    sifted = crown * _THROUGH_A_CROWN * around
    eddied = is_open * (1 - crown) * 0.7 * filters.blurred(is_open, max(0.15 / texel, 0.5)) ** 2
    if fall.blowing:  # It blows in under eaves.
        eddied = np.maximum(eddied, fall.blowing * 1.2 * filters.blurred(is_open, 0.7 / texel).clip(0, 0.5))
    exposure = np.maximum(exposure, np.maximum(sifted, eddied))
    exposure += (filters.blurred(exposure, max(0.12 / texel, 0.6)) - exposure) * crown
    columns.under[..., :WINDS] += (exposure - columns.under[..., :WINDS].mean(2))[..., None]
    columns.over[..., :WINDS] = np.where(
        (top <= floor + texel)[..., None], columns.under[..., :WINDS], columns.over[..., :WINDS]
    )
    # It banks against whatever stands in it.
    radius = min(max(round(2.6 * depth / texel), 1), 12)
    lowest = -filters.greatest(-np.where(is_floor, floor, LIMIT), radius)
    step, foot = (
        ((rise - 0.8 * radius * texel) / depth).clip(0, 1)
        for rise in (floor - lowest, filters.greatest(floor, radius) - floor)
    )
    bank = filters.blurred(step, min(max(1.2 * depth / texel, 0.8), 12)) * foot * (1 - step)
    return share_of(exposure) * (1 + 1.7 * bank)


def share_of(exposure: Array) -> Array:
    """Returns the share of the depth. Eddies carry snow about, so half the sky gives nearly all of it."""
    return 1 - (1 - exposure.clip(0, 1)) ** 2


class Snowfield:
    """Tells how deep snow lies. It also rewrites the shelter's exposure, so that materials agree."""

    def __init__(
        self,
        shelter: Shelter,
        fall: Fall,
        origin: Array,
        batches: Sequence[Batch] = (),
        lids: Sequence[Batch] = (),
    ) -> None:
        """The `batches` stand in the wind. No snow lies under the `lids`, however close they are."""
        self.shelter, self.fall, self.origin = shelter, fall, origin
        self._floors = [_spread(columns, fall) for columns in shelter.columns]
        scenery, self._lids = Scenery(lids), list[Array]()
        for columns in shelter.columns if lids else ():
            tops = tops_of(scenery, columns.window, len(columns.heights))
            self._lids.append(-filters.greatest(-tops, 1) + (0.01 + 0.3 * columns.texel))
        windows, loose = shelter.pages.windows, fall.blowing * fall.depth
        wide = [windows[0], *(each for each in windows[1:] if each.width > _LEAST_DRIFTED)]
        self._drifts = [
            (each, Drifts.find(batches, shelter, each, drifts.way_of(fall.wind), loose * drifts.FETCH, loose))
            for each in (wide if batches and fall.blowing > 0.01 else ())
        ]

    def shares(self, points: Array) -> Array:
        """Returns the share of the depth at each point of a surface that faces up."""
        shares, on_floor = np.ones(len(points), np.float32), np.zeros(len(points), bool)
        for number, inside in self.shelter.by_window(points):
            columns, here = self.shelter.columns[number], points[inside]
            over = here[:, 2] - columns.floor[at := columns.texels_at(here)]
            is_on = on_floor[inside] = (over < 0.1 + 2 * columns.texel) & (over > -0.01 - 1.3 * columns.texel)
            places = (here[:, :2] - columns.window.low) / columns.texel
            is_brink = here[:, 2] - over - filters.bilinear(columns.floor, places) > 0.02 + columns.texel
            lying = np.where(
                is_brink, self._floors[number][at], filters.bilinear(self._floors[number], places)
            )
            # A texel may have seen the ground through a crack.
            asides = np.array([(0, 0, 0), (1, 1, 0)]) * columns.texel
            reaching = (
                columns.exposure(here[~is_on] + each, _UP, np.full(WINDS, 1 / WINDS)) for each in asides
            )
            aloft = share_of(np.maximum(*reaching))
            lying[~is_on] = np.maximum(aloft, np.minimum(lying[~is_on], 0.5) * (over[~is_on] > 0))
            shares[inside] = lying * (
                np.abs(self._lids[number][at] - 0.25 - here[:, 2]) > 0.25 if self._lids else 1
            )
        x, y = (points[:, :2] + self.origin[:2]).T
        seed = self.fall.seed
        thin = (4 * shares * (1 - shares)).clip(0)
        shares *= (
            1 + 0.11 * noise.relief(x, y, 1.3, seed) + np.interp(noise.relief(x, y, 2.9, seed + 3), *_SWELL)
        )
        some = np.flatnonzero(on_floor & (thin > 0.05))  # What drops from a crown dimples the snow under it.
        shares[some] *= 1 + 0.5 * thin[some] * noise.relief(x[some], y[some], 0.27, seed + 1)
        if self._drifts:
            shares[on_floor] = self._drifted(points[on_floor], shares[on_floor])
        return shares

    def _drifted(self, points: Array, shares: Array) -> Array:
        gain = self._drifts[0][1].at(points)
        for window, finer in self._drifts[1:]:
            own = filters.smoothstep(edge_distance(window, points), 0.0, 0.15)
            inside = own > 0
            gain[inside] += (finer.at(points[inside]) - gain[inside]) * own[inside]
        across, along = self._drifts[0][1].axes @ (points[:, :2] + self.origin[:2]).T
        ridges = np.abs(noise.relief(0.25 * along + 0.15 * across, across, 0.7, self.fall.seed + 2))
        carved = shares * (1 + self.fall.blowing * (0.24 - 0.7 * ridges))
        return (carved + gain / self.fall.depth * (2 * shares).clip(0, 1)).clip(0)
