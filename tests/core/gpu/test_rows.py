"""Running totals and the sort on the GPU, against NumPy."""

import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.gpu.rows import Rows, RunningTotals, Sorter


def fill(table, values):
    """Keeps its size, which may have rows to spare."""
    texels = np.full((256 * table.size[1], values.shape[1]), np.nan)
    texels[: len(values)] = values
    table.upload(texels)


def test_a_table_keeps_its_texture_while_that_has_room():
    table = Rows()
    table.resize(1000)
    texture = table.texture
    table.resize(10), table.resize(1200)
    assert table.texture is texture
    table.resize(5000)
    assert table.size[1] * 256 > 5000 == table.count


def test_each_column_is_summed_whatever_the_count():
    totals = RunningTotals(8)
    for count in (33_000, 1, 32, 33, 1025):
        values = np.random.default_rng(count).integers(0, 100, (count, 8))
        fill(totals.begin(count), values)
        totals.add_up()
        assert (totals.totals() == values.sum(0)).all()


@pytest.mark.parametrize("greatest", [0, 15, 16, 65_535])
def test_rows_are_sorted_and_equal_ones_keep_their_order(greatest):
    sorter = Sorter()
    for count in (33_000, 1, 33):
        values = np.random.default_rng(count).integers(0, greatest + 1, (count, 4))
        values[:, 1] = np.arange(count)
        sorter.rows.resize(count)
        fill(sorter.rows, values)
        sorter.sort(greatest)
        assert (sorter.rows.rows() == values[np.argsort(values[:, 0], kind="stable")]).all()
