import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.gpu import driver, readback
from bl_ext.user_default.petrichor.addon.gpu.field import Field


@pytest.fixture(autouse=True, params=[False, True], ids=["card", "software"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(driver, "is_software", lambda: request.param)


def read(values, box=None):
    field = Field.from_array(values)
    reader = readback.Reader(field)
    found = np.zeros(reader.shape, np.float16)
    reader.read(field, box or field.box, found)
    return found[::-1]


@pytest.mark.parametrize(
    "shape", [(40, 64, 1), (33, 71, 1), (21, 35, 4), (1, 1, 1), (2100, 6, 1), (2100, 3, 4)]
)
def test_it_rounds_as_numpy_does(shape):
    random = np.random.default_rng(1)
    values = (random.uniform(-6, 6, shape) * 10 ** random.uniform(-9, 4, shape)).astype(np.float32)
    assert np.array_equal(read(values), values.astype(np.float16))


def test_ties_go_to_even_and_what_is_not_finite_stays_so():
    every = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    values = np.concatenate([every, (every[1:] + every[:-1]) / 2, [65520, 1e30, -np.inf, np.nan, 0]])
    values = np.resize(values.astype(np.float32), (250, 256, 1))
    with np.errstate(over="ignore"):
        assert np.array_equal(read(values), values.astype(np.float16), equal_nan=True)


@pytest.mark.parametrize("channels", [1, 4])
@pytest.mark.parametrize("box", [(16, 8, 21, 9), (0, 30, 50, 10), (3, 0, 8, 1)])
def test_a_box_leaves_the_rest_alone(channels, box):
    values = np.random.default_rng(2).uniform(1, 2, (40, 50, channels)).astype(np.float32)
    x, y, width, height = box
    expected = np.zeros(values.shape, np.float16)
    expected[y : y + height, x : x + width] = values[y : y + height, x : x + width]
    assert np.array_equal(read(values, box), expected)
