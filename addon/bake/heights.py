"""Reads an effect's heights and its other maps of one channel from its bake, however they are stored."""

from pathlib import Path

from ..arrays import Array
from ..blender import kinds
from ..blender.kinds import Simulated
from ..blender.look import MapReader
from . import differences

HEIGHT = "height"  # in metres, whatever the bake calls that map


def reader(effect: Simulated, folder: Path, side: int) -> MapReader:
    look = kinds.look_of(effect)

    def read(frame: int, name: str) -> Array | None:
        stored = effect.spec.export_map if name == HEIGHT else name
        values = differences.read(folder, stored, frame, effect.record.frames)
        return None if values is None else look.heights(values) if name == HEIGHT else values[..., 0]

    return look.map_reader(folder, side) or read
