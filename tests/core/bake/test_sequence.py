"""Files hold the whole map, though only what changed is read back; and a bake gives its memory back."""

import contextlib
import gc
import threading
import time

import bpy
import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake import differences, exr, image_files
from bl_ext.user_default.petrichor.addon.bake import writer as writing
from bl_ext.user_default.petrichor.addon.bake.map_files import MapFiles
from bl_ext.user_default.petrichor.addon.bake.writer import WORTH_WORKERS, Writer
from bl_ext.user_default.petrichor.addon.blender import kinds
from bl_ext.user_default.petrichor.addon.errors import PetrichorError
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from bl_ext.user_default.petrichor.addon.gpu.passes import fill
from bl_ext.user_default.petrichor.addon.surface.tiles import DirtyTrackedField, Tiles
from shapes import flat_chart


def writer_with(workers):
    """Waits until they have started."""
    made, deadline = Writer(WORTH_WORKERS * workers), time.monotonic() + 60
    while workers and not made.ready():
        assert time.monotonic() < deadline, "no worker started"
        time.sleep(0.02)
    return contextlib.closing(made)


def test_a_bake_that_has_workers_leaves_its_final_maps_whole(scene, monkeypatch):
    """The bake stops any worker that is still busy when it ends."""
    with writer_with(workers=True):
        monkeypatch.setattr(writing, "WORTH_WORKERS", 0)
    ground = effects.make("pages", last=2)
    studio.bake(ground)
    finals = list(studio.folder_of(ground).glob("*_final_*.exr"))
    assert len(finals) >= 2 and all(exr.read(path) is not None for path in finals)


WRITERS = pytest.mark.parametrize("workers", [False, True], ids=["here", "in workers"])


@WRITERS
def test_each_file_holds_the_map_as_it_then_was(tmp_path, workers):
    tiles, random = Tiles(flat_chart(1, 0.7, 99)), np.random.default_rng(4)
    tracked, plain, expected = DirtyTrackedField(tiles), Field(tiles.chart.size), []
    with writer_with(workers) as writer:
        files = MapFiles(writer, image_files.ZIP)
        for frame in range(40):
            field = plain if 15 <= frame < 22 else tracked
            if frame % 3:  # In the other frames, nothing changes.
                region = tiles.where(random.random(tiles.none.mask.shape) < 0.1)
                fill(field, frame, region.tile_list)
                tracked.stale |= region
            files.write(field, tmp_path / f"{frame}.exr")
            expected.append(field.read())
        writer.wait()
        assert threading.active_count() == 1
    for frame, values in enumerate(expected):
        assert np.array_equal(exr.read(tmp_path / f"{frame}.exr"), values), frame


@WRITERS
def test_a_file_that_cannot_be_written_gives_its_cause(tmp_path, workers):
    with writer_with(workers) as writer:
        buffer = writer.buffer((8, 8, 1), np.float16)
        buffer.values[:] = 1
        with pytest.raises(FileNotFoundError, match="雨"):
            writer.write(tmp_path / "雨" / "a.exr", buffer, image_files.RLE)
            writer.wait()
        buffer.values[0] = np.inf
        with pytest.raises(PetrichorError, match="too large for a map"):
            writer.write(tmp_path / "a.exr", buffer, image_files.RLE)
            writer.wait()


def test_a_worker_that_is_killed_is_reported_and_replaced(tmp_path):
    with writer_with(workers=True) as writer, pytest.raises(OSError, match="has ended"):
        for worker in writer._workers:
            worker.process.kill()
            worker.process.wait()
        writer.write(tmp_path / "a.exr", writer.buffer((8, 8, 1), np.float16), image_files.ZIP)
        writer.wait()
    with writer_with(workers=True) as writer:
        assert writer.write(tmp_path / "a.exr", writer.buffer((8, 8, 1), np.float16), image_files.ZIP).worker
        writer.wait()
    assert not exr.read(tmp_path / "a.exr").any()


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


def test_a_look_is_never_given_the_freed_render_depsgraph(scene, monkeypatch):
    obj, given = effects.make("water", last=2), []
    look = type(kinds.look_of(studio.effect(obj)))
    monkeypatch.setattr(look, "fit", lambda _, surface, *rest: given.append(surface.depsgraph.as_pointer()))
    studio.bake(obj)
    assert given == [bpy.context.view_layer.depsgraph.as_pointer()]


@WRITERS
@pytest.mark.parametrize("size", [(37, 50), (2101, 7)])
def test_a_base_and_a_difference_add_up_to_each_frame(tmp_path, workers, size):
    random, frames, wanted = np.random.default_rng(0), range(1, 6), []
    values = np.zeros((*size[::-1], 4))
    with writer_with(workers) as writer:
        stored, bases = (
            differences.Differences("a", False, tmp_path, frames, writer),
            MapFiles(writer, image_files.ZIP),
        )
        for frame, share in enumerate((1, 0, 0.002, 0.05, 1, 0)):
            values = np.where(
                random.random(values.shape) < share, random.integers(-40, 40, values.shape) / 8, values
            )
            wanted.append(values if frame < 5 else wanted[0])
            for name, field in stored.write({"a": Field.from_array(wanted[-1])}, frame).items():
                bases.write(field, tmp_path / f"{name}_{frame:04d}.exr")
        writer.wait()
    for frame, values in enumerate(wanted):
        assert np.array_equal(differences.read(tmp_path, "a", frame, frames), values)
