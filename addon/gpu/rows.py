"""Lists that stay on the GPU: tables that grow, their running totals, and a sort. None needs atomics."""

from ..arrays import Array
from .field import Table
from .program import Input, Kernel

_RUN = 32  # rows that one invocation takes, as in lib/running_totals.glsl
_DIGIT_BITS = 4


class RowKernel(Kernel):
    """Its invocations run across, one for each row or run of rows."""

    def __init__(self, file: str) -> None:
        super().__init__(file, (64, 1))


_ADD_UP = RowKernel("core/rows/add_up.glsl")
_COUNT_DIGITS = RowKernel("core/rows/count_digits.glsl")
_SORT_BY_DIGIT = RowKernel("core/rows/sort_by_digit.glsl")


class Rows(Table):
    """A table that keeps its texture while that has room."""

    def __init__(self, length: int = 4, rows: Array | None = None) -> None:
        super().__init__(0 if rows is None else len(rows), length, rows)

    def resize(self, count: int) -> None:
        """Makes room for so many rows, whose values are then undefined."""
        self.count = count
        if count >= 256 * self.size[1]:
            self.size = self.size[0], (count + count // 2) // 256 + 1
            self.renew()

    def first_rows(self, count: int) -> Array:
        lines = self.read_part(0, 0, self.size[0], max(count - 1, 0) // 256 + 1)
        return lines.reshape(-1, self.size[0] // 64)[:count]


def _runs(count: int) -> int:
    return -(-count // _RUN)


class RunningTotals:
    """Sums each column of a table over the rows before each row. lib/running_totals.glsl reads the sums."""

    def __init__(self, length: int) -> None:
        self._table, self._width, self._counts = Rows(length), length // 4, [1, 1]

    def begin(self, count: int) -> Rows:
        """Returns the table, for a kernel to fill its first `count` rows. There must be one or more."""
        self._counts = [count, _runs(count)]
        while self._counts[-1] > 1:
            self._counts.append(_runs(self._counts[-1]))
        self._table.resize(sum(self._counts))
        return self._table

    def add_up(self) -> dict[str, Input]:
        """Returns the inputs of lib/running_totals.glsl."""
        first = 0
        for count in self._counts[:-1]:
            _ADD_UP((_runs(count), self._width), sums=self._table, level=(first, count))
            first += count
        return {"running_totals": self._table, "summed_rows": (self._counts[0], first)}

    def totals(self) -> Array:
        """Reads back each column's sum over all rows."""
        line, place = divmod(self._table.count - 1, 256)
        return self._table.read_part(place * self._width, line, self._width, 1).ravel()


class Sorter:
    """Sorts rows of four values by the first, which is a whole number. Equal rows keep their order."""

    def __init__(self) -> None:
        self.rows, self._spare, self._digits = Rows(), Rows(), RunningTotals(2**_DIGIT_BITS)

    def sort(self, greatest: int) -> None:
        count, runs = self.rows.count, _runs(self.rows.count)
        self._spare.resize(count)
        for shift in range(0, greatest.bit_length() if count else 0, _DIGIT_BITS):
            digit: dict[str, Input] = {"unsorted": self.rows, "digit": (count, shift)}
            _COUNT_DIGITS((runs, 1), **digit, tallies=self._digits.begin(runs))
            _SORT_BY_DIGIT((runs, 1), **digit, **self._digits.add_up(), sorted=self._spare)
            self.rows, self._spare = self._spare, self.rows
