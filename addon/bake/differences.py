"""Stores a map in which few texels change: a base every few frames, and each frame's difference from it."""

from pathlib import Path

from ..arrays import Array
from ..blender.write.playback import BASE
from ..gpu.field import Field
from ..gpu.passes import Pass
from . import exr
from .cache import paths

_DIFFERENCE = Pass("core/tiles/difference.glsl")


class Differences:
    """For the map of this name. If it `is_whole`, its base is one empty texel."""

    def __init__(self, name: str, is_whole: bool, folder: Path, frames: range) -> None:
        self._name, self._is_whole, self._folder, self._frames = name, is_whole, folder, frames
        self._base: Field | None = None

    def split(self, maps: dict[str, Field], frame: int) -> dict[str, Field]:
        """The maps to write."""
        whole, name = maps[self._name], self._name + BASE
        is_due = paths.base_frame(frame, self._frames) == frame
        if self._is_whole:
            return maps | ({name: Field((1, 1), 4)} if is_due else {})
        if not self._base:
            path = self._folder / paths.file_name(name, frame, self._frames)
            self._base, self._rest = (
                Field(whole.size, 4, None if is_due else exr.read(path)),
                Field(whole.size, 4),
            )
        if is_due:
            _DIFFERENCE(self._base, map=whole, base=whole, HAS_BASE=False)
        _DIFFERENCE(self._rest, map=whole, base=self._base, HAS_BASE=True)
        return maps | {self._name: self._rest} | ({name: self._base} if is_due else {})


def read(folder: Path, name: str, frame: int, frames: range) -> Array | None:
    """A whole map, however it is stored. None if a file is missing or damaged."""
    values, base = (
        exr.read(folder / paths.file_name(name, frame, frames)),
        folder / paths.file_name(name + BASE, frame, frames),
    )
    if values is None or not base.exists():
        return values
    return None if (under := exr.read(base)) is None else values + under
