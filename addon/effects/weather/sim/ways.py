"""The directions that the weather comes from. A shear is the metres across for each metre up."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array

WINDS = 3  # that shelter is worked out for, along the way of a keyed one

_SOAKING = 2.5  # Rain wets a surface through, even where most of it is kept off.


def _ring(count: int) -> Array:
    angles = 0.65 + np.arange(count) * math.tau / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


SIDES = 2.5 * _ring(4)  # They reach in under a bridge, and tell what is outdoors.


def _fall_speed(is_snow: bool) -> float:
    """Flakes lean further than drops, but eddies bring them into the lee, so not by their whole drift."""
    return 5.0 if is_snow else 6.5


def lean(wind: Array, is_snow: bool) -> Array:
    """Returns the shear of what falls in a wind, which has x and y on its last axis."""
    slope = -wind / _fall_speed(is_snow)
    return slope / np.maximum(np.linalg.norm(slope, axis=-1, keepdims=True) / 1.2, 1)


@dataclass(frozen=True)
class Ways:
    leans: Array  # (WINDS, 2)
    spread: float  # of the shears round each, by gusts
    is_snow: bool

    @classmethod
    def of_shot(cls, winds: Array, rates: Array, gusts: float, is_snow: bool) -> "Ways":
        falling = rates >= 1e-3 * rates.max()
        leans, rates = lean(winds[falling], is_snow), rates[falling] + 1e-9
        middle = np.average(leans, 0, rates)
        axes = np.linalg.svd(leans - middle)[2]
        along, across = axes @ (leans - middle).T
        spread = 0.08 + gusts / _fall_speed(is_snow) * 0.7 + float(np.average(np.abs(across), 0, rates))
        steps = np.linspace(along.min(), along.max(), WINDS) * (np.ptp(along) > 0.3 * spread)
        return cls(middle + np.outer(steps, axes[0]), min(spread, 0.6), is_snow)

    @property
    def is_steady(self) -> bool:
        return bool((self.leans == self.leans[0]).all())

    @property
    def gain(self) -> float:
        return 1.0 if self.is_snow else _SOAKING

    @property
    def shears(self) -> Array:
        if self.is_steady:
            return self.leans[0] + self.spread * _ring(8) * np.tile((1.1, 0.6), 4)[:, None]
        return (self.leans[:, None] + self.spread * _ring(4)).reshape(-1, 2)

    @property
    def weights(self) -> Array:
        """Returns each shear's share of what falls, in each wind."""
        return np.full((8, WINDS), 1 / 8) if self.is_steady else np.repeat(np.eye(WINDS), 4, 0) / 4

    def shares(self, wind: Array) -> Array:
        """Returns how much this wind is like each of the three."""
        if self.is_steady:
            return np.full(WINDS, 1 / WINDS)
        way = self.leans[-1] - self.leans[0]
        along = np.clip((lean(wind, self.is_snow) - self.leans[0]) @ way / (way @ way), 0, 1)
        return (1 - np.abs(along * (WINDS - 1) - np.arange(WINDS))).clip(0)
