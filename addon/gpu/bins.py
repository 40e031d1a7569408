"""Sorts boxes into the tiles of a map, so that a pass need test only the boxes near each texel."""

from ..arrays import Array
from .field import Field, Size
from .passes import Pass
from .program import Input
from .rows import RowKernel, Rows, RunningTotals, Sorter

_FIND_STARTS = RowKernel("core/rows/find_starts.glsl")
_DIGEST = Pass("core/rows/digest_tiles.glsl")

_MIN_BITS, _MAX_BITS = 3, 6  # An entry has six bits for each side of its box.
MAX_ENTRIES = 2_000_000  # above which tiles are made larger
_LANES = 64  # invocations that share each item, if one covers very many tiles


class Bins:
    """A box has an entry in each tile that it covers. An item may have several boxes."""

    def __init__(self, size: Size) -> None:
        self._size, self.bits = size, _MIN_BITS  # A tile's side is 2 to this power.
        self._counts, self._sorter, self._starts = RunningTotals(4), Sorter(), Rows()
        self._digests: Field | None = None

    @property
    def _tiles(self) -> Size:
        return ((self._size[0] - 1) >> self.bits) + 1, ((self._size[1] - 1) >> self.bits) + 1

    @property
    def _tiling(self) -> tuple[int, int]:
        return self.bits, self._tiles[0]

    def fill(self, boxes: RowKernel, count: int, /, **inputs: Input) -> None:
        """`boxes` is a kernel that includes lib/list_boxes.glsl, and `count` is that of its items."""
        entries = self._sorter.rows
        entries.resize(0)
        if not count:
            return
        finest = min(max((max(self._size) - 1).bit_length() - 8, _MIN_BITS), _MAX_BITS)
        for bits in range(finest, _MAX_BITS + 1):
            self.bits = bits
            unused: dict[str, Input] = {"running_totals": self._starts, "summed_rows": (count, 0)}
            counts, listing = self._counts.begin(count), (*self._tiling, 1)
            boxes((count, 1), **inputs, **unused, listed=counts, listing=listing, IS_COUNTING=True)
            sums = self._counts.add_up()
            total, huge = self._counts.totals()[:2].tolist()
            if total <= MAX_ENTRIES:
                break
        if not total:
            return
        entries.resize(int(total))
        lanes, tiles = _LANES if huge else 1, self._tiles[0] * self._tiles[1]
        listing = (*self._tiling, lanes)
        boxes((count, lanes), **inputs, **sums, listed=entries, listing=listing, IS_COUNTING=False)
        self._sorter.sort(tiles - 1)
        self._starts.resize(tiles)
        _FIND_STARTS((int(total), 1), entries=self._sorter.rows, count=int(total), starts=self._starts)

    @property
    def inputs(self) -> dict[str, Input]:
        """These are the inputs of lib/bins.glsl."""
        entries = self._sorter.rows
        return {"bin_entries": entries, "bin_starts": self._starts, "bins": (*self._tiling, entries.count)}

    def digests(self) -> Array:
        """For each tile, a number that changes with what is in its boxes."""
        if not self._digests or self._digests.size != self._tiles:
            self._digests = Field(self._tiles)
        _DIGEST(self._digests, **self.inputs)
        return self._digests.read()[..., 0]
