"""Moves a map of heights from the chart to other UVs, and takes its slopes in their tangent space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, unit
from ..gpu.field import Field, PingPong, Size
from ..gpu.passes import Pass
from ..gpu.program import Draw, Geometry, draw_to

PADDING = 4  # pixels round each island that repeat its edge, for the engine's texture filter

_SLOPES = Pass("core/export/slopes.glsl")
_RESAMPLE = Draw("core/export/resample.glsl")
_COUNT = Draw("core/export/count_overlaps.glsl")
_EXTEND = Pass("core/chart/extend_gutter.glsl")


@dataclass(frozen=True)
class Sheet:
    """Triangles that carry heights from one map to another."""

    points: Array  # (T, 3, 3), in the heights' unit
    spots: Array  # (T, 3, 2): where they lie on the map that is read, in texels
    uv: Array  # (T, 3, 2): where they lie on the map that is written
    window: Sequence[float] = (-1e9, -1e9, 1e9, 1e9)  # the texels that may be read: left, bottom, right, top

    def tangents(self) -> Array:
        """The texels that a unit of length crosses along the tangent, then along the bitangent: (T, 4).

        As in MikkTSpace, the tangent follows U, and the bitangent is square to it, on the side of V.
        """
        edges, spots, uv = (each[:, 1:] - each[:, :1] for each in (self.points, self.spots, self.uv))
        along_u, along_v = (np.linalg.pinv(uv) @ edges).transpose(1, 0, 2)
        tangent = unit(along_u)
        bitangent = unit(along_v - tangent * np.sum(along_v * tangent, 1, keepdims=True))
        return (np.stack([tangent, bitangent], 1) @ np.linalg.pinv(edges, 1e-7) @ spots).reshape(-1, 4)


class Resampler:
    """Later sheets are drawn over earlier ones."""

    def __init__(self, sheets: Sequence[Sheet], source: Size, target: Size) -> None:
        self._slopes, self._drawn = Field(source, 4), PingPong(target, 4)
        self._sheets = [(_geometry(sheet), sheet.window) for sheet in sheets]

    def __call__(self, heights: Array) -> tuple[Array, Array]:
        """The heights, and unit normals in tangent space. Away from every sheet they are 0, and flat."""
        _SLOPES(self._slopes, heights=Field.from_array(heights[..., None]))
        self._drawn.now.clear(0.0)
        with draw_to(self._drawn.now):
            for geometry, window in self._sheets:
                _RESAMPLE(geometry, slopes=self._slopes, window=window)
        for _ in range(PADDING):
            _EXTEND(self._drawn, extrapolate=0.0)
        drawn = self._drawn.now.read()
        return drawn[..., 2], unit(np.dstack([-drawn[..., :2], np.ones_like(drawn[..., 0])]))


def _geometry(sheet: Sheet) -> Geometry:
    return Geometry(
        uv=sheet.uv.reshape(-1, 2),
        spot_in=sheet.spots.reshape(-1, 2),
        tangents_in=sheet.tangents().repeat(3, 0),
    )


def overlap_counts(uv: Array, side: int = 512) -> Array:
    """How many of the triangles, (T, 3, 2), lie on each texel of a square map."""
    counts = Field((side, side))
    with draw_to(counts, add=True):
        _COUNT(Geometry(uv=uv.reshape(-1, 2)))
    return counts.read()[..., 0]
