"""Reads an effect's heights from its bake, however they are stored."""

from collections.abc import Callable
from pathlib import Path

from ..arrays import Array
from ..blender import kinds
from ..blender.kinds import Simulated
from . import differences


def reader(effect: Simulated, folder: Path, side: int) -> Callable[[int], Array | None]:
    """It gives a frame's heights in metres, or None if a file is missing or damaged."""
    look = kinds.look_of(effect)

    def read(frame: int) -> Array | None:
        values = differences.read(folder, effect.spec.export_map, frame, effect.record.frames)
        return None if values is None else look.heights(values)

    return look.height_reader(folder, side) or read
