"""Regions against the masks that they stand for."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.gpu.regions import Tiling


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, 0.01, 0.3, 1]), st.integers(0, 3))
@example(8, 5, 0.3, 1)
@example(15, 33, 0.01, 2)
def test_a_region_behaves_as_its_mask(width, height, share, tiles):
    first, second = np.random.default_rng(width).random((2, height, width)) < share
    tiling = Tiling((width, height), 4)
    a, b = tiling.where(first), tiling.where(second)
    assert np.array_equal((a | b).mask, first | second) and np.array_equal((a & ~b).mask, first & ~second)

    places = np.argwhere(first)[:, ::-1]
    apart = np.abs(np.indices((height, width))[::-1].transpose(1, 2, 0)[:, :, None] - places).max(
        3, initial=0
    )
    assert np.array_equal(a.grown(4 * tiles).mask, (apart <= tiles).any(2))
    assert np.array_equal(a.corners, 4 * places)
    assert a.extent == ((*places.min(0), *places.max(0) + 1) if len(places) else ())
