"""Sets of a map's tiles. A step works with hundreds, so each is one integer, with a bit for each tile."""

import functools
import math

import numpy as np

from ..arrays import Array
from .field import Size
from .tile_lists import TileList


class Tiling:
    """A map's tiles, `size` of them across and up. Each is `side` texels wide."""

    bounds: Array  # for `Region.box`: (6, rows, columns), each tile's lowest corner and its highest, negated

    def __init__(self, size: Size, side: int) -> None:
        self.size, self.side = size, side
        # Rows are whole bytes, with a bit to spare so that a sideways shift stays out of the next row.
        self.stride = (size[0] // 8 + 1) * 8
        self.all_bits = self.where(np.ones(size[::-1], bool)).bits

    # These are properties: as attributes they would make a reference cycle that keeps textures alive.
    @property
    def none(self) -> "Region":
        return Region(self, 0)

    @property
    def all(self) -> "Region":
        return Region(self, self.all_bits)

    def where(self, mask: Array, left: int = 0, bottom: int = 0) -> "Region":
        """The tiles that are set in a mask of (rows, columns), which starts at this tile."""
        rows = np.zeros((len(mask), self.stride), bool)
        rows[:, left : left + mask.shape[1]] = mask
        bits = int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")
        return Region(self, bits << bottom * self.stride)

    def grown_bits(self, region: "Region", steps: int) -> int:
        bits = region.bits
        for _ in range(steps):
            bits |= bits << self.stride | bits >> self.stride
            bits = (bits | bits << 1 | bits >> 1) & self.all_bits
        return bits

    def from_indices(self, indices: Array) -> "Region":
        """The region with these `Region.indices`."""
        mask = np.zeros(self.size[::-1], bool)
        mask.flat[indices] = True
        return self.where(mask)


class Region:
    """A set of tiles, with the operators of a set. To run a pass in it, give the pass its `tile_list`."""

    def __init__(self, tiles: Tiling, bits: int) -> None:
        self.tiles, self.bits = tiles, bits

    def __bool__(self) -> bool:
        return bool(self.bits)

    def __or__(self, other: "Region") -> "Region":
        return self._with(self.bits | other.bits)

    def __and__(self, other: "Region") -> "Region":
        return self._with(self.bits & other.bits)

    def __invert__(self) -> "Region":
        return self._with(self.bits ^ self.tiles.all_bits)

    def _with(self, bits: int) -> "Region":
        """Gives this same region if the bits are unchanged, so that its cached `tile_list` is reused."""
        return self if bits == self.bits else Region(self.tiles, bits)

    def grown(self, texels: float) -> "Region":
        steps = min(math.ceil(texels / self.tiles.side), max(self.tiles.size))
        return self._with(self.tiles.grown_bits(self, steps)) if self and steps else self

    @functools.cached_property
    def thickness(self) -> int:
        """The most tiles that lead from any of its own to one outside it."""
        steps, outside, longest = 0, ~self, max(self.tiles.size)
        while outside and ~outside and steps < longest:
            steps, outside = steps + 1, outside.grown(1)
        return steps if outside else longest

    @functools.cached_property
    def mask(self) -> Array:
        """A boolean for each tile, as (rows, columns)."""
        (width, height), stride = self.tiles.size, self.tiles.stride
        packed = np.frombuffer(self.bits.to_bytes(height * stride // 8, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool).reshape(height, stride)[:, :width]

    @property
    def indices(self) -> Array:
        """The indices of its tiles, counted row after row."""
        return np.flatnonzero(self.mask)

    @functools.cached_property
    def extent(self) -> tuple[int, ...]:
        """Left, bottom, right and top in tiles. It is empty if the region is."""
        if not self.bits:
            return ()
        stride, folded = self.tiles.stride, self.bits
        bottom, last = _lowest_bit(folded) // stride, (folded.bit_length() - 1) // stride
        folded >>= bottom * stride
        for power in reversed(range((last - bottom).bit_length())):
            folded |= folded >> (stride << power)
        folded &= (1 << stride) - 1
        return _lowest_bit(folded), bottom, folded.bit_length(), last + 1

    @functools.cached_property
    def _cropped(self) -> tuple[Array, Size]:
        """The mask within the extent, and the tile that it starts at."""
        left, bottom, right, top = self.extent or (0, 0, 0, 0)
        return self.mask[bottom:top, left:right], (left, bottom)

    @functools.cached_property
    def box(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of this part of the surface."""
        left, bottom, right, top = self.extent
        bounds = self.tiles.bounds[:, bottom:top, left:right].reshape(6, -1)
        bounds = bounds.compress(self._cropped[0].ravel(), 1).min(1)
        return bounds[:3], -bounds[3:]

    @functools.cached_property
    def corners(self) -> Array:
        """The lowest texel of each tile, as (x, y)."""
        mask, first = self._cropped
        return (np.argwhere(mask)[:, ::-1] + first) * self.tiles.side

    @functools.cached_property
    def tile_list(self) -> TileList:
        mask, first = self._cropped
        return TileList.of_mask(mask, self.tiles.side, *first)


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
