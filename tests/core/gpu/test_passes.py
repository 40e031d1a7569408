"""Passes fill what they are asked to, on every kind of driver."""

import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.gpu import barrier, driver, field, regions
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from bl_ext.user_default.petrichor.addon.surface import tiles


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


@pytest.mark.parametrize("name", effects.NAMES)
def test_every_driver_bakes_the_same_frames(scene, monkeypatch, name):
    """The second bake takes the ways of a card whose OpenGL needs fields to be redrawn."""
    obj, bakes = effects.make(name, resolution=64, last=4), []
    for is_card in (False, True):
        monkeypatch.setattr(driver, "is_software", lambda is_card=is_card: not is_card)
        monkeypatch.setattr(field, "framebuffer_listeners", [barrier.redraw] * is_card)
        studio.bake(obj)
        bakes.append(effects.files(obj))
    drawn, dispatched = bakes
    assert drawn.keys() == dispatched.keys() and any(np.ptp(values) for values in drawn.values())
    for file, values in drawn.items():
        assert np.abs(values - dispatched[file]).max() <= 2e-3 * np.abs(values).max(), file
