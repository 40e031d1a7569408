"""The shapes of what is in the air, as one packed image of square cells.

Each row of the image holds one kind. A shape lies upright in its cell, from -1 to 1 each way.
"""

import math

import bpy
import numpy as np

from ..arrays import Array
from . import tiles

ACROSS, _SIDE = 8, 64  # cells in a row, and texels along a cell
# The first cell of each kind. A row of crowns is one crown's life, and a row of flakes is one flake's turn.
DISC, STREAKS, CROWNS, FLAKES, PUFFS, VEILS = 0, 8, 16, 32, 56, 60
CROWN_ROWS, FLAKE_ROWS, CLOUDLETS = 2, 3, 4
CROWN_FOOT = -0.7  # where a crown stands in its cell

_X, _Y = np.meshgrid(*[(np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1] * 2)


def _fading(values: Array, start: float, end: float = 0.96) -> Array:
    share = ((end - np.abs(values)) / (end - start)).clip(0, 1)
    return share**2 * (3 - 2 * share)


def _blurred(picture: Array, across: float, up: float) -> Array:
    """Blurs it by Gaussians of these widths in texels."""
    x, y = np.meshgrid(*[np.fft.fftfreq(_SIDE) * math.tau] * 2)
    return np.fft.ifft2(np.fft.fft2(picture) * np.exp(-((x * across) ** 2 + (y * up) ** 2) / 2)).real


def _dots(x: Array, y: Array, width: float) -> Array:
    """Returns a picture with a soft dot at each place. One alone has a peak of 1."""
    counts = np.histogram2d(y, x, _SIDE, ((-1, 1), (-1, 1)))[0]
    return _blurred(counts, width, width) * math.tau * width**2


def _streak(random: np.random.Generator) -> Array:
    """A falling drop wobbles, so its highlights come and go along its path."""
    beats, phases = random.uniform(4, 13, 2), random.uniform(0, math.tau, 2)
    glints = np.sin(beats[0] * _Y + phases[0]) ** 2 * (0.6 + 0.4 * np.sin(0.3 * beats[1] * _Y + phases[1]))
    return _fading(_X, 0.15) * _fading(_Y, 0.45) * (0.55 + 0.45 * glints)


def _crown(seed: int, age: float) -> Array:
    """A thin wall flares up and sinks. Its rim throws droplets, which fly on."""
    random = np.random.default_rng(seed)
    jets, reach = random.uniform(0, math.tau, 11), random.uniform(0.4, 1.0, 11)
    angles, up = random.uniform(0, math.tau, 6000), random.random(6000)
    points = np.exp(9 * (np.cos(angles[:, None] - jets) - 1) * 4) @ reach
    foot, rise = 0.16 + 0.3 * age**0.5, 0.55 * math.sin(math.pi * age**0.6)

    def seen(radius: Array, angle: Array, height: Array, width: float) -> Array:
        return _dots(radius * np.cos(angle), CROWN_FOOT + height + 0.25 * radius * np.sin(angle), width)

    wall = seen(foot + 0.3 * rise * up**2, angles, rise * up * (0.7 + 0.45 * points), 0.7)
    flown = reach * (0.35 + age)
    droplets = seen(foot + 0.36 * flown, jets, 1.15 * flown - 0.25 * age**2, 1.3)
    return (wall / wall.max() * 1.3 * (1 - 0.7 * age) + droplets) * _fading(_X, 0.85) * _fading(_Y, 0.85)


def _flake(seed: int, turn: float) -> Array:
    """A loose, flat clump of crystals, seen part of the way through half a turn."""
    random = np.random.default_rng(seed)
    places = np.zeros((1, 3))
    for step in random.uniform(-1, 1, (90, 3)) * (0.2, 0.18, 0.11):
        places = np.vstack([places, places[random.integers(len(places))] + step])
    places -= places.mean(0)
    places *= 0.74 / np.quantile(np.linalg.norm(places, axis=1), 0.95)
    tumbled = places[:, 0] * math.cos(turn) + places[:, 2] * math.sin(turn) + 1j * places[:, 1]
    spun = tumbled * np.exp(1j * turn)
    return (1 - np.exp(-1.3 * _dots(spun.real, spun.imag, 2.2))) * _fading(np.hypot(_X, _Y), 0.8)


def _cloudlet(random: np.random.Generator, across: float, up: float) -> Array:
    grain = _blurred(random.normal(size=_X.shape), across, up)
    return (0.7 + 0.2 * grain / grain.std()) * _fading(_X, 0.0) * _fading(_Y, 0.0)


def _atlas() -> Array:
    random, steps = np.random.default_rng(1), (np.arange(ACROSS) + 0.5) / ACROSS
    cells = [
        *[_fading(np.hypot(_X, _Y), 0.35, 1.0)] * ACROSS,
        *(_streak(random) for _ in steps),
        *(_crown(row, age) for row in range(CROWN_ROWS) for age in steps),
        *(_flake(row, share * math.pi) for row in range(FLAKE_ROWS) for share in steps),
        *(_cloudlet(random, 4.0, 7.0) for _ in range(CLOUDLETS)),
        *(_cloudlet(random, 0.7, 4.0) for _ in range(CLOUDLETS)),
    ]
    whole = np.reshape(cells, (ACROSS, ACROSS, _SIDE, _SIDE)).swapaxes(1, 2).clip(0, 1)
    return np.round(whole.reshape(ACROSS * _SIDE, -1, 1) * 64) / 64 * (1, 0, 0, 0) + (0, 0, 0, 1)


def image() -> bpy.types.Image:
    """Returns the image, whose red tells how much of each place a shape covers."""
    return tiles.packed("sprites", _atlas)
