"""The squares of the world that the weather has maps of, and their places in one atlas.

One window holds the whole scene. Finer ones lie round whatever a camera sees, each three times as narrow as
the last. A grid of pages tells which window serves each place. Lengths are in metres.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array

PAGES = 112  # along each side of their grid. The outermost lead to the widest window
PLANES = 3  # of the atlas, side by side
FINEST = 20.0  # m, unless the cameras see only small things
MAX_WINDOWS = 24

_RATIO = 3
_MARGIN = 1.12  # a window's width over that of the pages which it serves
_VIEWS_ACROSS = 1.5  # widths of the picture that a window should hold, where a camera sees it
_LEAST_GAIN = 0.04  # the share of a picture that is worth a window


@dataclass(frozen=True)
class Window:
    low: Array  # its least x and y
    width: float
    base: float  # a height near which the heights that matter lie
    # What leads from a place to the atlas: an offset for x, y and z, and then the scale. See `placed`.
    address: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)

    @classmethod
    def around(cls, low: Array, high: Array, margin: float = _MARGIN) -> "Window":
        width = max(float((high - low)[:2].max()) * margin, 0.01)
        return cls((low + high)[:2] / 2 - width / 2, width, float(low[2]))

    def placed(self, corner: Array, side: float) -> "Window":
        """Returns it with a tile of a plane, moved a little so that half floats hold its address exactly.

        The atlas repeats, and is `PLANES` wide.
        """
        scale = float(np.float16(side / self.width))
        exact = np.append(corner - self.low * scale, -self.base * scale)
        wrapped = np.append(exact[:2] % (PLANES, 1), exact[2])
        offset = wrapped.astype(np.float16).astype(float)
        moved = (wrapped - offset) / scale
        return Window(self.low + moved[:2], side / scale, self.base + moved[2], (*offset.tolist(), scale))


@dataclass(frozen=True)
class Seen:
    """Places that cameras see."""

    points: Array
    widths: Array  # of the picture at each
    weights: Array  # the share of a picture that each fills


@dataclass(frozen=True)
class Pages:
    windows: Sequence[Window]  # from the widest on
    numbers: Array  # (PAGES, PAGES): the window of each
    low: Array
    side: float  # of a page

    @classmethod
    def of_one(cls, window: Window) -> "Pages":
        return cls([window], np.zeros((PAGES, PAGES), int), window.low, window.width / PAGES)

    @functools.cached_property
    def lows(self) -> Array:
        return np.array([each.low for each in self.windows])

    @functools.cached_property
    def widths(self) -> Array:
        return np.array([each.width for each in self.windows])

    def window_at(self, points: Array) -> Array:
        x, y = np.floor((points[:, :2] - self.low) / self.side).clip(0, PAGES - 1).astype(int).T
        return self.numbers[y, x]

    def placed(self, across: int) -> "Pages":
        """Returns them with their windows in the first tiles of a plane that has so many along a side."""
        windows = [each.placed(corner_of(n, across), 1 / across) for n, each in enumerate(self.windows)]
        return replace(self, windows=windows)


def corner_of(tile: int, across: int) -> Array:
    return np.array([tile % across, tile // across]) / across


def edge_distance(window: Window, points: Array) -> Array:
    """Returns how far each point is inside the pages that the window serves, as a share of its width."""
    return 0.5 / _MARGIN - np.abs((points[..., :2] - window.low) / window.width - 0.5).max(-1)


def choose(whole: Window, seen: Seen) -> Pages:
    """Lays windows over what is seen. A long journey gets wider ones, so that there are not too many."""
    usual = float(np.quantile(seen.widths, 0.9, method="lower"))
    finest = float(np.clip(2 * usual, min(whole.width / _RATIO**4, FINEST), FINEST))
    whole = replace(whole, base=float(np.median(seen.points[:, 2])))
    while len((pages := _covering(whole, seen, finest)).windows) > MAX_WINDOWS:
        finest *= 1.3
    return pages


def _covering(whole: Window, seen: Seen, finest: float) -> Pages:
    is_near = seen.widths * _VIEWS_ACROSS <= max(finest * _RATIO, seen.widths.min() * _VIEWS_ACROSS)
    least, most = seen.points[is_near, :2].min(0), seen.points[is_near, :2].max(0)
    side = max(finest / 4, float((most - least).max()) / (PAGES - 12))
    low, numbers = (least + most - side * PAGES) / 2, np.zeros((PAGES, PAGES), int)
    pages = np.floor((seen.points[:, :2] - low) / side).astype(int)
    weights, squares = seen.weights * ((pages > 0) & (pages < PAGES - 1)).all(1), []
    counts = {max(round(finest * _RATIO**level / side), 2) for level in range(6)}
    for count in sorted(each for each in counts if each < PAGES - 2 and 1.5 * each * side < whole.width):
        wanting = weights * (seen.widths * _VIEWS_ACROSS <= count * side)
        for corner, inside in _squares(pages, wanting, count):
            squares.append((corner, count, float(np.median(seen.points[inside, 2]))))
            weights = np.where(inside, 0.02 * weights, weights)  # They still draw the next size round them.
    windows = [whole]
    for (x, y), count, base in reversed(squares):
        numbers[y : y + count, x : x + count] = len(windows)
        corner = np.append(low + np.array([x, y]) * side, base)
        windows.append(Window.around(corner, corner + count * side))
    return Pages(windows, numbers, low, side)


def _squares(pages: Array, weights: Array, count: int) -> list[tuple[Array, Array]]:
    """Returns the corners of squares of so many pages that hold most of the weight, with what each holds."""
    squares: list[tuple[Array, Array]] = []
    corners = np.arange(1, PAGES - count)
    # A tent favours the square that has its weight in the middle.
    offsets = np.arange(PAGES) - corners[:, None] - (count - 1) / 2
    tents = (np.abs(offsets) < count / 2) * (1 - 0.2 * np.abs(offsets) / count)
    while weights.any() and len(squares) <= MAX_WINDOWS:
        grid = np.bincount(pages.clip(0, PAGES - 1) @ (1, PAGES), weights, PAGES**2).reshape(PAGES, PAGES)
        gains = tents @ grid @ tents.T
        if squares and gains.max() < _LEAST_GAIN:
            break
        corner = corners[list(divmod(int(gains.argmax()), len(corners)))[::-1]]
        inside = np.asarray(((pages >= corner) & (pages < corner + count)).all(1))
        squares.append((corner, inside))
        weights = weights * ~inside
    return squares


def tiles_across(count: int) -> int:
    return math.ceil(math.sqrt(count))
