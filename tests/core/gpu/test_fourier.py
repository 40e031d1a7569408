import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.gpu import fourier
from bl_ext.user_default.petrichor.addon.gpu.field import Field, PingPong


@pytest.mark.parametrize("size", [(320, 96), (60, 25), (4, 1280)])
def test_it_matches_numpy_and_inverts(size):
    values = np.random.default_rng(1).normal(size=(*size[::-1], 2))
    state = PingPong(size, 2)
    state.now = Field.from_array(values)
    fourier.transform(state)
    expected = np.fft.fft2(values @ (1, 1j))
    assert np.abs(state.now.read() @ (1, 1j) - expected).max() < 1e-5 * np.abs(expected).max()
    fourier.transform(state, inverse=True)
    assert np.abs(state.now.read() - values).max() < 5e-5


@pytest.mark.parametrize("radix", fourier._RADICES)
def test_every_root_is_as_exact_as_a_float(radix):
    values = np.zeros((radix, radix, 2))
    values[1, :, 0] = np.random.default_rng(2).normal(size=radix)
    state = PingPong((radix, radix), 2)
    state.now = Field.from_array(values)
    fourier.transform(state)
    expected = np.fft.fft2(values @ (1, 1j))
    assert np.abs(state.now.read() @ (1, 1j) - expected).max() < 4e-7 * np.abs(expected).max()


@given(st.integers(16, 10_000))
def test_a_quick_length_wastes_little(least):
    assert least <= fourier.fast_length(least) <= 1.25 * least
