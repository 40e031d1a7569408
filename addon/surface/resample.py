"""Moves a map of heights from the chart to other UVs, and takes its slopes in their tangent space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, unit
from ..gpu.field import ByteField, Field, PingPong, Size
from ..gpu.passes import Pass
from ..gpu.program import Draw, Geometry, draw_to
from ..gpu.regions import Region, Tiling
from .tiles import COPY, SIDE

# So many pixels round each island repeat its edge, for the engine's texture filter. It must be even.
PADDING = 4

_SLOPES = Pass("core/export/slopes.glsl")
_RESAMPLE = Draw("core/export/resample.glsl")
_COUNT = Draw("core/export/count_overlaps.glsl")
_GREYS, _NORMALS = Pass("core/export/greys.glsl"), Pass("core/export/normals.glsl")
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
    """Later sheets are drawn over earlier ones. Away from every sheet the heights are 0, and flat."""

    def __init__(self, sheets: Sequence[Sheet], source: Size, target: Size) -> None:
        self._slopes, self._drawn = Field(source, 4), PingPong(target, 4)
        self._sheets = [(_geometry(sheet), sheet.window) for sheet in sheets]
        self._greys, self._normals = ByteField((-(-target[0] // 2), target[1])), ByteField(target)
        self._draw_sheets()
        self._edges = _tiles_at_edges(self._drawn.now.read()[..., 3] > 0)

    def _draw_sheets(self) -> None:
        self._drawn.now.clear(0.0)
        with draw_to(self._drawn.now):
            for geometry, window in self._sheets:
                _RESAMPLE(geometry, slopes=self._slopes, window=window)

    def draw(self, heights: Array) -> None:
        _SLOPES(self._slopes, heights=Field.from_array(heights[..., None]))
        self._draw_sheets()
        COPY(self._drawn.spare, self._edges.grown(1).tile_list, previous=self._drawn.now)
        _EXTEND.repeat(self._drawn, self._edges.tile_list, [{}] * PADDING, extrapolate=0.0)

    def greys(self, low: float, high: float) -> Array:
        """Returns the drawn heights as 16 bits, (height, width, 1), with the top row first."""
        _GREYS(self._greys, drawn=self._drawn.now, range=(low, (high - low) or 1.0))
        width, height = self._drawn.now.size
        return self._greys.read().view("<u2").reshape(height, -1, 1)[:, :width]

    def normals(self, is_green_down: bool) -> Array:
        """Returns their normals in tangent space as bytes, (height, width, 3), with the top row first."""
        _NORMALS(self._normals, drawn=self._drawn.now, green=-1.0 if is_green_down else 1.0)
        return self._normals.read()[..., :3]


def _tiles_at_edges(is_drawn: Array) -> Region:
    """Returns the tiles that may hold padding."""
    height, width = is_drawn.shape
    tiles = np.pad(is_drawn, ((0, -height % SIDE), (0, -width % SIDE)), "edge")
    tiles = tiles.reshape(-1, SIDE, tiles.shape[1] // SIDE, SIDE)
    tiling = Tiling((tiles.shape[2], tiles.shape[0]), SIDE)
    counts = tiles.sum((1, 3))
    return tiling.where(counts > 0).grown(PADDING) & tiling.where(counts < SIDE**2)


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
