"""A surface's chart: where each texel lies on the mesh, and which way the mesh faces there.

Positions are in surface space, which has the object's rotation and place but measures in metres.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, area_vectors, in_parts, lengths
from ..gpu.field import ByteField, Field, PingPong, Size
from ..gpu.passes import Pass
from ..gpu.program import Draw, Geometry, draw_to

GUTTER = 3  # texels round each island that continue its surface, so that filters can cross the edge

_TRIANGLES_PER_DRAW = 50_000  # so that a large terrain is never on the GPU whole

_RASTERISE = Draw("core/chart/rasterise.glsl")
_EXTEND = Pass("core/chart/extend_gutter.glsl")
_COVERAGE = Pass("core/chart/coverage.glsl")
_BLUR = Pass("core/chart/blur.glsl")


@dataclass(frozen=True)
class Grid:
    """The map that a surface is laid out on."""

    size: Size
    texel: float  # metres along a texel's side, on a face that lies square to its island
    islands: Array  # (K, 4): left, bottom, right and top in texels, gutters included


@dataclass(frozen=True, eq=False)
class SurfaceTriangles:
    """The surface's triangles in one pose."""

    points: Array  # (T, 3, 3)
    normals: Array  # (T, 3, 3), on the side that the effect lies on
    uv: Array  # (T, 3, 2)
    to_object: Array  # (3, 3): turns a direction in surface space into object space
    lift: Array | None  # where a metre of height moves a point; None where that is along its normal
    weights: Array | None = None  # (T, 3): the share of a layer's depth at each corner, where that varies

    @property
    def areas(self) -> Array:
        return in_parts(lambda part: lengths(area_vectors(self.points[part])), len(self.points))

    def chosen(self, kept: Array) -> "SurfaceTriangles":
        """Returns some of them, without their weights."""
        return replace(
            self, points=self.points[kept], normals=self.normals[kept], uv=self.uv[kept], weights=None
        )


class Chart:
    """Two fields over the map: `places` holds each texel's position, and `normals` its normal.

    In both, alpha is 1 on the mesh, 0.5 in a gutter, and 0 elsewhere.
    """

    def __init__(self, grid: Grid, triangles: SurfaceTriangles) -> None:
        self.grid = grid
        self.size = grid.size
        self.texel = grid.texel
        self.pose(triangles)

    def pose(self, triangles: SurfaceTriangles) -> None:
        """Follows a surface that deforms. Fields from earlier poses keep their values."""
        self.triangles = triangles
        self.low, self.high = (
            np.array([each(triangles.points[..., axis]) for axis in range(3)], float)
            for each in (np.min, np.max)
        )
        self.__dict__.pop("_fields", None)

    @functools.cached_property
    def _fields(self) -> tuple[Field, Field]:
        """Drawn on first use, as a simulation on pages needs neither."""
        return self._rasterised(self.triangles.points)

    @property
    def places(self) -> Field:
        return self._fields[0]

    @property
    def normals(self) -> Field:
        return self._fields[1]

    def on_mesh(self) -> Array:
        """Returns a boolean for each texel, as (rows, columns)."""
        width, height = self.size
        packed = ByteField((-(-width // 4), height))
        _COVERAGE(packed, places=self.places)
        return packed.read().reshape(height, -1)[:, :width] > 0

    def interpolate(self, values: Array) -> Field:
        """Interpolates three values at each triangle corner, (T, 3, 3), over the map and its gutters."""
        return self._rasterised(values)[0]

    def _rasterised(self, values: Array) -> tuple[Field, Field]:
        places, normals = PingPong(self.size, 4), PingPong(self.size, 4)
        rasterise(places.now, normals.now, self.triangles.uv, values, self.triangles.normals)
        for _ in range(GUTTER):
            _EXTEND(places, extrapolate=1.0)
            _EXTEND(normals, extrapolate=0.0)
        return places.now, normals.now


def rasterise(places: Field, normals: Field, uv: Array, points: Array, facing: Array) -> None:
    """Draws triangles over what the fields hold. The arrays have a row for each, with its three corners."""
    with draw_to(places, normals):
        for first in range(0, len(uv), _TRIANGLES_PER_DRAW):
            part = slice(first, first + _TRIANGLES_PER_DRAW)
            _RASTERISE(
                Geometry(
                    uv=uv[part].reshape(-1, 2),
                    point=points[part].reshape(-1, 3),
                    facing=facing[part].reshape(-1, 3),
                )
            )


def blur_map(target: PingPong, source: Field, places: Field, sigma: float) -> None:
    """Blurs the first channel of a map by a Gaussian of `sigma` texels, into `target.now`."""
    _BLUR(target.spare, previous=source, places=places, direction=(1, 0), sigma=sigma)
    _BLUR(target.now, previous=target.spare, places=places, direction=(0, 1), sigma=sigma)
