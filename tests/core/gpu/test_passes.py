"""Passes fill what they are asked to, on every kind of driver."""

import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.gpu import barrier, driver, field, pacing, regions
from bl_ext.user_default.petrichor.addon.gpu.field import Field, PingPong
from bl_ext.user_default.petrichor.addon.gpu.passes import fill
from bl_ext.user_default.petrichor.addon.gpu.tile_lists import TileList
from bl_ext.user_default.petrichor.addon.surface import tiles
from bl_ext.user_default.petrichor.addon.surface.selection import MARK_FIELD, Selector
from shapes import flat_chart


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize(("side", "share"), [(1, 0.5), (2, 0.5), (16, 0.3), (16, 1), (16, 0)])
def test_a_part_is_filled_and_nothing_else(channels, side, share):
    random, size = np.random.default_rng(3), (101, 70)
    values = random.uniform(1, 2, (*size[::-1], channels)).astype(np.float32)
    mask = random.random((-(-size[1] // side), -(-size[0] // side))) < share
    mask[0] = mask[:, 0] = False
    target = Field(size, channels)
    tiles.COPY(
        target,
        regions.Tiling(mask.shape[::-1], side).where(mask).tile_list,
        previous=Field.from_array(values),
    )
    inside = mask.repeat(side, 0).repeat(side, 1)[: size[1], : size[0], None]
    assert np.array_equal(target.read(), values * inside)


@pytest.mark.parametrize("name", effects.NAMES + effects.LARGE)
def test_every_driver_bakes_the_same_frames(scene, monkeypatch, name):
    """The second bake takes the ways of a card whose OpenGL needs fields to be redrawn."""
    obj, bakes = effects.make(name, resolution=64, last=4), []
    for is_card in (False, True):
        monkeypatch.setattr(driver, "is_software", lambda is_card=is_card: not is_card)
        monkeypatch.setattr(field, "framebuffer_listeners", [barrier.redraw] * is_card)
        studio.bake(obj)
        bakes.append(effects.files(obj))
    in_software, on_a_card = bakes
    assert in_software.keys() == on_a_card.keys() and any(np.ptp(values) for values in in_software.values())
    for map_name in {"pages": ["live"], "windows": ["near"], "weather": ["movers", "ripples"]}.get(name, ()):
        assert np.ptp(in_software[f"{map_name}_0004.exr"])
    for file, values in in_software.items():
        assert np.abs(values - on_a_card[file]).max() <= 2e-3 * np.abs(values).max(), file


def test_a_long_run_of_passes_is_broken_by_read_backs(monkeypatch):
    reads, state = [], PingPong((4, 4))
    fill(state.now, 3.0)
    state.now.read()
    monkeypatch.setattr(field, "read_listeners", [*field.read_listeners, reads.append])
    tiles.COPY.repeat(state, TileList(state.now.box), [{}] * (2 * pacing.MAX_DISPATCHES + 1))
    assert len(reads) == 2
    monkeypatch.setattr(pacing, "MAX_INVOCATIONS", 100)
    for _ in range(14):
        tiles.COPY(state)
    assert len(reads) == 4 and (state.now.read() == 3).all()


@pytest.mark.parametrize("is_software", [False, True])
@pytest.mark.parametrize("margin", [0, 5, 33])
def test_the_gpu_selects_the_tiles_that_numpy_would(monkeypatch, is_software, margin):
    monkeypatch.setattr(driver, "is_software", lambda: is_software)
    tiling, random = tiles.Tiles(flat_chart(1.0, 0.7, 200)), np.random.default_rng(margin)
    selector, (width, height) = Selector(tiling), tiling.chart.size
    for _ in range(2):  # The first marks must not outlast their turn.
        values = np.zeros((16 * tiling.size[1], 16 * tiling.size[0], 1))
        values[random.integers(height, size=4), random.integers(width, size=4), 0] = 1, 1, 3, 3
        selector.mark(MARK_FIELD, tiling.all, (0.5, 2), map=Field.from_array(values[:height, :width]))
    most = values.reshape(tiling.size[1], 16, -1, 16).max((1, 3))
    for passed, limit in enumerate((0.5, 2), 1):
        selection, filled = selector.select(passed, margin), Field(tiling.chart.size)
        fill(filled, 1.0, selection.tile_list)
        expected = tiling.where(most > limit).grown(margin)
        assert (
            np.array_equal(filled.read()[::16, ::16, 0] > 0, expected.mask)
            and not expected & ~selection.bound
        )
