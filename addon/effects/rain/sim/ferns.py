"""Grows ferns of ice on a grid. Lengths are in its cells, and times in steps.

A stem curves across the glass, and puts out side branches as it goes. Each tip stops at another fern.
"""

import math

import numpy as np

from ....arrays import Array

# shaders/rain/strokes.glsl reads these in fours.
STROKE = np.dtype(
    [
        ("start", "f4", 2),
        ("way", "f4", 2),  # from there to its end
        ("time", "f4"),
        ("width", "f4"),
        ("weight", "f4"),  # how thick its ice is
        ("facet", "f4"),  # the angle of the way that its fern's ice leans
    ]
)
_TIP = np.dtype(
    [(name, "f4") for name in ("x", "y", "heading", "curl", "speed", "due", "gone", "length")]
    + [(name, "f4") for name in ("breadth", "fan", "weight", "facet")]
    + [(name, "i4") for name in ("fern", "parent", "is_stem")]
)

_SIXTY = math.pi / 3
_BRANCHING = 0.55  # side branches in a cell of stem, on each side
_FORKING = 0.04  # new stems in a cell of stem
_SPROUTING = 0.035  # the share of side branches that end in the open and go on as stems
_SHELTERED = 14  # cells in which a new stem may cross its parent
_CELLS_A_STAR = 70
_PATCH = 260  # cells across
_NO_GLASS = -1


class _Growth:
    def __init__(self, is_glass: Array, random: np.random.Generator) -> None:
        self._owners, self._random, self._ferns = np.where(is_glass, 0, _NO_GLASS), random, 0
        self.strokes = [np.zeros(0, STROKE)]

    def stems(self, tips: Array, size: Array | float) -> Array:
        """Makes each of the tips the start of a new fern."""
        count, uniform = len(tips), self._random.uniform
        size = size * uniform(0.45, 1.0, count) ** 1.5
        tips["parent"], tips["fern"] = tips["fern"], self._ferns + 1 + np.arange(count)
        tips["is_stem"], tips["gone"], tips["length"] = 1, 0, 20 + 210 * size
        tips["curl"] = self._random.choice([-1, 1], count) * uniform(0.5, 2.1, count) / tips["length"]
        tips["speed"], tips["breadth"] = 0.35 + 0.65 * size, (5 + 32 * size) * uniform(0.6, 1.2, count)
        tips["fan"], tips["weight"] = _SIXTY * uniform(0.45, 1.05, count), uniform(0.55, 1.1, count) ** 2
        tips["facet"] = uniform(0, math.tau, count)
        self._ferns += count
        return tips

    def _branches(self, stems: Array) -> Array:
        random, side = self._random, np.repeat([-1, 1], len(stems))
        kept = random.random(len(side)) < _BRANCHING
        tips, side = np.tile(stems, 2)[kept], side[kept]
        along, count = tips["gone"] / tips["length"], len(tips)
        lobes = 1 + 0.3 * np.sin(tips["gone"] * 7 / tips["breadth"] + 5 * tips["facet"] + side)
        outline = np.minimum(0.35 + 3 * along, 1) * np.sqrt(1.02 - along.clip(0, 1)) * lobes
        tips["length"] = tips["breadth"] * outline * random.uniform(0.55, 1.15, count)
        tips["heading"] += side * (tips["fan"] + random.normal(0, 0.05, count))
        tips["curl"] += (
            side * (2.2 * (0.85 - tips["fan"]) + random.normal(0, 0.1, count)) / (tips["length"] + 4)
        )
        tips["speed"] *= random.uniform(0.32, 0.6, count)
        tips["weight"] *= random.uniform(0.55, 1.2, count)
        tips["is_stem"], tips["gone"], tips["due"] = 0, 0, 0
        return tips

    def _forks(self, stems: Array) -> Array:
        tips = stems[self._random.random(len(stems)) < _FORKING]
        side = self._random.choice([-1, 1], len(tips))
        tips["heading"] += side * 0.6 * tips["fan"]
        tips = self.stems(tips, np.minimum(tips["length"] / 130, 1))
        tips["curl"] = side * np.abs(tips["curl"])
        return tips

    def cells(self, tips: Array) -> tuple[Array, Array]:
        height, width = self._owners.shape
        return tips["y"].astype(int) % height, tips["x"].astype(int) % width

    def advance(self, tips: Array, time: int) -> Array:
        """Moves each tip by one cell. Returns those that go on, and the new ones."""
        random, (height, width) = self._random, self._owners.shape
        along = tips["gone"] / tips["length"]
        tips["heading"] += tips["curl"] * (0.65 + 1.6 * along**2) + random.normal(0, 0.022, len(tips))
        strokes = np.zeros(len(tips), STROKE)
        strokes["start"] = np.column_stack([tips["x"], tips["y"]])
        strokes["way"] = _ways(tips["heading"])
        strokes["time"], strokes["facet"] = time, tips["facet"]
        strokes["width"] = np.where(tips["is_stem"], 0.36, 0.24) * (1 - 0.45 * along)
        strokes["weight"] = tips["weight"] * np.where(tips["is_stem"], 0.85, 0.55)
        self.strokes += [
            strokes,
            _barbs(strokes, np.minimum(0.5 + 0.12 * tips["breadth"], 2.6) * (1.1 - along), random),
        ]

        tips["x"], tips["y"] = ((strokes["start"] + strokes["way"]) % (width, height)).T
        tips["gone"] += 1
        cell = self.cells(tips)
        owner = self._owners[cell]
        is_own = (owner == tips["fern"]) | (owner == tips["parent"]) & (
            tips["gone"] < _SHELTERED * tips["is_stem"]
        )
        self._owners[cell] = np.where(owner == 0, tips["fern"], owner)
        is_free, is_grown = (owner == 0) | is_own, tips["gone"] >= tips["length"]
        sprouts = tips[
            (owner == 0) & is_grown & (random.random(len(tips)) < _SPROUTING + tips["is_stem"] / 2)
        ]
        tips = tips[is_free & ~is_grown]
        stems = tips[tips["is_stem"] > 0]
        return np.concatenate([tips, self._branches(stems), self._forks(stems), self.stems(sprouts, 0.8)])


def _ways(headings: Array) -> Array:
    return np.column_stack([np.cos(headings), np.sin(headings)])


def _barbs(strokes: Array, lengths: Array, random: np.random.Generator) -> Array:
    barbs, side = np.tile(strokes, 2), np.repeat([-1, 1], len(strokes))
    count, (x, y) = len(barbs), barbs["way"].T.copy()
    barbs["start"] += barbs["way"] * random.random((count, 1))
    way = _ways(np.arctan2(y, x) + side * random.normal(0.9 * _SIXTY, 0.08, count))
    barbs["way"] = way * (np.tile(lengths, 2) * random.uniform(0.3, 1.0, count))[:, None]
    barbs["time"] += 3
    barbs["width"], barbs["weight"] = 0.17, barbs["weight"] * random.uniform(0.3, 0.9, count)
    return barbs


def _chill(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    """Returns how fast ice grows in each cell, up to 1. Some broad patches of the glass are colder."""
    rows, columns = np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij", sparse=True)
    spectrum = np.exp(-np.hypot(rows, columns) * _PATCH + 1j * random.uniform(0, math.tau, shape))
    spectrum[0, 0] = 0
    values = np.fft.ifft2(spectrum).real
    return 0.72 + 0.28 * np.tanh(values / (values.std() + 1e-300))


def grow(is_glass: Array, seeds: Array, random: np.random.Generator) -> Array:
    """Returns strokes. A seed is a place, a heading, a time and a size up to 1. The grid's sides join."""
    growth, tips, time = _Growth(is_glass, random), np.zeros(len(seeds), _TIP), 0
    tips["x"], tips["y"], tips["heading"] = seeds[:, :3].T
    tips = growth.stems(tips, seeds[:, 4])
    tips["due"], tips["parent"] = -seeds[:, 3] * tips["speed"], _NO_GLASS
    chill = _chill(is_glass.shape, random)
    while len(tips):
        tips["due"] += tips["speed"] * chill[growth.cells(tips)]
        moves, time = tips["due"] >= 1, time + 1
        tips["due"] -= moves
        tips = np.concatenate([tips[~moves], growth.advance(tips[moves], time)])
    return np.concatenate(growth.strokes)


def stars(times: Array, random: np.random.Generator) -> Array:
    """Returns the strokes of lone crystals, which form ahead of ferns that come at these times."""
    count = times.size // _CELLS_A_STAR
    places = random.random((count, 2)) * times.shape[::-1]
    column, row = places.astype(int).T
    strokes, turn = np.zeros((6, count), STROKE), random.uniform(0, _SIXTY, count)
    size = 0.15 + random.exponential(0.25, count)
    for index, arms in enumerate(strokes):
        arms["way"] = _ways(turn + index * _SIXTY) * (size * random.uniform(0.4, 1.3, count))[:, None]
    strokes["start"], strokes["facet"] = places, 6 * turn
    strokes["time"] = times[row, column] * (1 - random.exponential(0.25, count)).clip(0.1)
    strokes["width"], strokes["weight"] = 0.17, random.uniform(0.06, 0.35, count)
    return strokes.ravel()
