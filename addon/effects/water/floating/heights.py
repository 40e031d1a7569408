"""Reads the height of baked water from its files, as its modifiers add it up."""

import functools
from pathlib import Path

import numpy as np

from ....arrays import Array, transform
from ....bake import checkpoint, exr
from ....bake.cache import folders, paths
from ....blender.read import mesh
from ....blender.records import PetrichorRecord
from ....nodes import chart
from ..sim import breeze, windows


def _sampled(values: Array | None, uv: Array, wraps: bool = False) -> Array:
    """Bilinear. A file that is missing is calm."""
    if values is None:
        return np.zeros((len(uv), 4))
    size = np.array(values.shape[1::-1])
    at = uv * size - 0.5
    low, found = np.floor(at).astype(int), 0.0
    for corner in np.ndindex(2, 2):
        x, y = ((low + corner) % size if wraps else (low + corner).clip(0, size - 1)).T
        found = found + values[y, x] * (1 - np.abs(at - low - corner)).prod(1)[:, None]
    return np.asarray(found)


def to_uv(record: PetrichorRecord) -> Array:
    """(2, 4), from the water's own space."""
    attributes = mesh.mesh_of(record.guide).attributes
    u, v, offset = (mesh.vectors_of(attributes[name]) for name in chart.GUIDE_ATTRIBUTES)
    face = np.abs(offset[:, 2]).argmax()
    return np.column_stack([[u[face], v[face]], offset[face, :2]])


class Heights:
    def __init__(self, record: PetrichorRecord, folder: Path, metres: float) -> None:
        self._record, self._folder, self._rows = record, folder, np.vstack([to_uv(record), np.zeros(4)])
        self._names, self._extent = (
            {each.name for each in record.maps},
            np.array(record.size) * record.texel * metres,
        )
        self._findings = checkpoint.read_arrays(folder / folders.FINDINGS) or {}
        self._read = functools.lru_cache(8)(exr.read)

    def __call__(self, frame: int, points: Array) -> Array:
        """In metres, at points of the water's own space."""
        frames, uv = self._record.frames, transform(self._rows, points)[:, :2]
        frame = min(max(frame, frames[0]), frames[-1])

        def read(name: str) -> Array | None:
            return self._read(self._folder / paths.file_name(name, frame, frames))

        found = _sampled(read("height"), uv)[:, 0]
        if "breeze" in self._names:
            depth, exposure = _sampled(read("shore"), uv).T[:2]
            ramp = ((depth + 0.01) / 0.13).clip(0, 1)
            for index, name in enumerate(breeze.NAMES):
                on_tile = uv * self._extent * breeze.FINER**index / self._findings["breeze_width"]
                found += _sampled(read(name), on_tile, True)[:, 2] * exposure * ramp**2 * (3 - 2 * ramp)
        if "near" in self._names and (table := read("windows")) is not None and table.any():
            found += self._near(read("near"), table, uv)
        return found * ((uv > 0) & (uv < 1)).all(1)

    def _near(self, atlas: Array | None, table: Array, uv: Array) -> Array:
        found, side = np.zeros(len(uv)), int(self._findings["windows"][1])
        for slot, (centre, (width, count, *tiles)) in enumerate(table.astype(float)):
            if count:
                offset = (uv - centre[:2] - centre[2:] / 1024) * self._extent / self._extent.max() / width
                room = windows.reach(side) / (np.abs(offset).max(1) + 1e-6)
                level = np.floor(np.log2(room)).clip(0, count - 1)
                place = (
                    offset * 2 ** level[:, None]
                    + 0.5
                    - 0.5 / side
                    + np.column_stack([level, 0 * level + slot])
                )
                found += _sampled(atlas, place / tiles)[:, 2] * (room > 1)
        return found
