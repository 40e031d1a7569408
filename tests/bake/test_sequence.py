"""Files hold the whole map, though only what changed is read back; and a bake gives its memory back."""

import contextlib
import gc

import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake import exr
from bl_ext.user_default.petrichor.addon.bake.sequence import MapFiles
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from bl_ext.user_default.petrichor.addon.gpu.passes import fill
from bl_ext.user_default.petrichor.addon.gpu.tiles import Mirrored, Tiles
from shapes import flat_chart


def test_each_file_holds_the_map_as_it_then_was(tmp_path):
    tiles, random = Tiles(flat_chart(1, 0.7, 99)), np.random.default_rng(4)
    tracked, plain, expected = Mirrored(tiles), Field(tiles.chart.size), []
    with contextlib.closing(exr.Writer()) as writer:
        files = MapFiles(writer)
        for frame in range(40):
            field = plain if 15 <= frame < 22 else tracked
            if frame % 3:  # In the other frames, nothing changes.
                region = tiles.where(random.random(tiles.none.mask.shape) < 0.1)
                fill(field, frame, region.cover)
                tracked.stale |= region
            files.write(field, tmp_path / f"{frame}.exr")
            expected.append(field.read())
        writer.wait()
    for frame, values in enumerate(expected):
        assert np.array_equal(exr.read(tmp_path / f"{frame}.exr"), values), frame


@pytest.mark.parametrize("name", effects.NAMES)
def test_textures_are_freed_without_the_garbage_collector(scene, name):
    def held():
        return sum(isinstance(each, Field) and each.size != (1, 1) for each in gc.get_objects())

    obj = effects.make(name, last=3)
    gc.collect()
    gc.disable()
    try:
        before = held()
        studio.bake(obj)
        assert held() == before
    finally:
        gc.enable()
