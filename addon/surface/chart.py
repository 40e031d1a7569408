"""A surface's chart: where each texel lies on the mesh, and which way the mesh faces there.

Positions are in surface space, which has the object's rotation and place but measures in metres.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, area_vectors
from ..gpu.field import Field, PingPong, Size
from ..gpu.passes import Pass
from ..gpu.program import Draw, Geometry, onto

GUTTER = 3  # texels round each island that continue its surface, so that filters can cross the edge

_RASTERISE = Draw("core/chart/rasterise.glsl")
_EXTEND = Pass("core/chart/extend_gutter.glsl")
_SOFTEN = Pass("core/chart/blur.glsl")


@dataclass(frozen=True)
class Grid:
    """The map that a surface is laid out on."""

    size: Size
    texel: float  # metres along a texel's side, on a face that lies square to its island
    islands: Array  # (K, 4): left, bottom, right and top in texels, gutters included
    cropped: bool = False  # whether the islands are windows on a larger surface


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
        return np.linalg.norm(area_vectors(self.points), axis=1)


class Chart:
    """`places` holds a position and `normals` a normal. Alpha is 1 on the mesh, 0.5 in a gutter, else 0."""

    def __init__(self, grid: Grid, triangles: SurfaceTriangles) -> None:
        self.grid = grid
        self.size = grid.size
        self.texel = grid.texel
        self.pose(triangles)

    def pose(self, triangles: SurfaceTriangles) -> None:
        """Follows a surface that deforms. Fields from earlier poses keep their values."""
        self.triangles = triangles
        self.low, self.high = triangles.points.min((0, 1)), triangles.points.max((0, 1))
        self.places, self.normals = self._rasterised(triangles.points)

    def spread(self, values: Array) -> Field:
        """Blends three numbers at each triangle's corners, (T, 3, 3), over the map and its gutters."""
        return self._rasterised(values)[0]

    def _rasterised(self, values: Array) -> tuple[Field, Field]:
        places, normals = PingPong(self.size, 4), PingPong(self.size, 4)
        corners = Geometry(
            uv=self.triangles.uv.reshape(-1, 2),
            point=values.reshape(-1, 3),
            facing=self.triangles.normals.reshape(-1, 3),
        )
        with onto(places.now, normals.now):
            _RASTERISE(corners)
        for _ in range(GUTTER):
            _EXTEND(places, carry_on=1.0)
            _EXTEND(normals, carry_on=0.0)
        return places.now, normals.now


def soften(target: PingPong, source: Field, places: Field, spread: float) -> None:
    """Blurs the first channel of a map by a Gaussian of `spread` texels, into `target.now`."""
    _SOFTEN(target.spare, previous=source, places=places, way=(1, 0), spread=spread)
    _SOFTEN(target.now, previous=target.spare, places=places, way=(0, 1), spread=spread)
