"""Joins a chart's islands: each gutter texel beside a seam repeats the surface beyond it."""

import numpy as np

from ..arrays import Array, unit
from ..gpu.field import Field, PingPong
from ..gpu.passes import Pass
from .chart import GUTTER, Chart

_STITCH = Pass("core/chart/stitch_seams.glsl")

_AROUND = np.indices((2 * GUTTER + 3,) * 2).reshape(2, -1).T - GUTTER - 1
_MAX_HOPS = 3
_MIN_ON_MESH = 0.02  # the least share of a read that must fall on the mesh
_SPACING = 2  # texels between the points on an edge from which gutter texels are searched for


class Seams:
    """`on_mesh` marks the texels that lie on the mesh, and `seam_gutter` the gutter texels beside a seam.

    Those listed in `texels` repeat the map at `sources`. Whole coordinates are texels' centres.
    """

    def __init__(self, chart: Chart) -> None:
        cover = chart.places.read()[..., 3]
        self.on_mesh: Array = cover > 0.75
        self.seam_gutter: Array = np.zeros_like(self.on_mesh)
        self.texels, self.sources = np.zeros((0, 2), int), np.zeros((0, 2))
        if len(chart.grid.islands) == 1:
            return
        texels, sources = _unfold(chart, (cover > 0.25) & ~self.on_mesh)
        self.seam_gutter[texels[:, 1], texels[:, 0]] = True
        links = np.indices(self.on_mesh.shape, np.float32)[::-1].transpose(1, 2, 0).copy()
        links[self.seam_gutter] = sources  # Both are in the order of the map's rows.
        # An island may be thinner than a texel. Then the link is followed on to the next island.
        for _ in range(_MAX_HOPS):
            off_mesh = bilinear_taps(self.on_mesh, sources)[1].sum(1) < _MIN_ON_MESH
            x, y = np.round(sources[off_mesh]).astype(int).clip(0, np.array(chart.size) - 1).T
            sources[off_mesh] = links[y, x]
        links[self.seam_gutter] = sources
        is_readable = bilinear_taps(self.on_mesh, sources)[1].sum(1) >= _MIN_ON_MESH
        self.texels, self.sources = texels[is_readable], sources[is_readable]
        self._links, self._on_mesh = Field.from_array(links), Field.from_array(self.on_mesh[..., None])

    def stitch(self, state: PingPong) -> None:
        """Fills the gutters beside seams."""
        if len(self.texels):
            _STITCH(state, links=self._links, on_mesh=self._on_mesh)


def bilinear_taps(mask: Array, places: Array) -> tuple[Array, Array]:
    """The flat indices of the four texels round each place, and their weights, or 0 outside the mask."""
    height, width = mask.shape
    corners = np.floor(places).astype(int).clip(0, (width - 2, height - 2))[:, None] + list(np.ndindex(2, 2))
    indices = corners @ (1, width)
    return indices, (1 - np.abs(places[:, None] - corners)).clip(0).prod(2) * mask.flat[indices]


def _borders(points: Array, texels: Array) -> tuple[Array, Array]:
    """The islands' border edges, as indices of their first corners; and the twin of each, or -1."""
    step = np.ptp(points, axis=0).max() * 1e-6
    keys = np.round((points - points.min(0)) / step).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    vertex = np.unique(keys, return_inverse=True)[1]
    corner = np.arange(len(points))
    ends = np.sort([vertex, vertex[_next_corner(corner, 1)]], axis=0)
    edge = ends[0] * len(points) + ends[1]
    order = np.argsort(edge, kind="stable")
    pairs = np.flatnonzero(edge[order][1:] == edge[order][:-1])
    twin = np.full(len(points), -1)
    twin[order[pairs]], twin[order[pairs + 1]] = order[pairs + 1], order[pairs]
    middles = texels + texels[_next_corner(corner, 1)]
    border = (twin < 0) | (np.abs(middles - middles[twin]).max(1) > 1)
    return corner[border], twin[border]


def _next_corner(corner: Array, by: int) -> Array:
    return corner - corner % 3 + (corner + by) % 3


def _edge_axes(points: Array, texels: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """How a metre on the mesh moves across the map: along each edge, and square to it into its triangle."""
    third = 3 * (first - first % 3) + 3 - first - second
    along, to_third = points[second] - points[first], points[third] - points[first]
    length = np.linalg.norm(along, axis=1, keepdims=True).clip(1e-12)
    foot = np.sum(to_third * unit(along), 1, keepdims=True)
    altitude = np.linalg.norm(to_third - foot * unit(along), axis=1, keepdims=True).clip(1e-12)
    lengthwise = (texels[second] - texels[first]) / length
    return lengthwise, (texels[third] - texels[first] - foot * lengthwise) / altitude


def _unfold(chart: Chart, gutter: Array) -> tuple[Array, Array]:
    """Gutter texels whose nearest border is a seam, and where each falls when the far side is laid flat."""
    points, texels = (
        chart.triangles.points.reshape(-1, 3),
        (chart.triangles.uv * chart.size - 0.5).reshape(-1, 2),
    )
    first, twin = _borders(points, texels)
    start, run = texels[first], texels[_next_corner(first, 1)] - texels[first]

    counts = np.ceil(np.linalg.norm(run, axis=1) / _SPACING).astype(int) + 1
    edge = np.repeat(np.arange(len(first)), counts)
    share = (np.arange(len(edge)) - np.repeat(np.cumsum(counts) - counts, counts)) / (counts[edge] - 1).clip(
        1
    )
    near = np.round(start[edge] + share[:, None] * run[edge]).astype(np.int32)[:, None] + _AROUND
    near = near.reshape(-1, 2).clip(0, np.array(chart.size) - 1)
    wanted = gutter[near[:, 1], near[:, 0]]
    near, edge = near[wanted], np.repeat(edge, len(_AROUND))[wanted]
    offset, direction = near - start[edge], run[edge]
    share = (np.sum(offset * direction, 1) / np.sum(direction * direction, 1).clip(1e-12)).clip(0, 1)
    order = np.argsort(np.linalg.norm(offset - share[:, None] * direction, axis=1), kind="stable")
    nearest = order[np.unique(near[order] @ (1, chart.size[0]), return_index=True)[1]]
    nearest = nearest[twin[edge[nearest]] >= 0]
    near, offset, first, twin = near[nearest], offset[nearest], first[edge[nearest]], twin[edge[nearest]]

    ends = twin, _next_corner(twin, 1)
    apart = [np.linalg.norm(points[end] - points[first], axis=1) for end in ends]
    origin, other = np.where(apart[0] <= apart[1], ends, ends[::-1])
    here = np.stack(_edge_axes(points, texels, first, _next_corner(first, 1)), 2)
    metres = (np.linalg.pinv(here) @ offset[..., None])[..., 0]
    lengthwise, inward = _edge_axes(points, texels, origin, other)
    return near, texels[origin] + metres[:, :1] * lengthwise - metres[:, 1:] * inward
