"""Notes where bodies go on big ground, and lays the map over those places alone."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np

from ...arrays import Array, transform, unit, welded
from ...blender.read.scene import Bodies, SceneReader
from ...surface.chart import Chart, Grid, SurfaceTriangles
from ...surface.faces import components
from ...surface.layout import windows
from ...surface.sweep import Motion
from ...surface.tiles import SIDE, Tiles
from .sim.columns import GroundSettings
from .surface import GroundSurface

BIG = 5.0  # m along its longer side, beyond which a ground gets a prepass

_ROUGH = 384  # texels
_MAX_WINDOWS = 16
_GAIN = 1.25  # the least by which windows must sharpen the map
_TREMBLE = 0.01  # of the depth in a frame: a foot that moves less, like a swaying tree's, stands still


def is_big(surface: GroundSurface) -> bool:
    points = surface.triangles.uv.reshape(-1, 2) * surface.layout.grid.size * surface.layout.grid.texel
    return surface.lift_axis is not None and np.ptp(points, axis=0).max() > BIG * 1.001


class ContactPrepass:
    """Rectangles are left, bottom, right and top, in metres across the whole ground's map."""

    max_frames = sys.maxsize

    def __init__(self, surface: GroundSurface, resolution: int) -> None:
        self._surface, self._resolution, grid = surface, resolution, surface.layout.grid
        # Only the rough shape of the ground is needed, whatever the resolution.
        size = tuple(max(side * _ROUGH // max(grid.size), 8) for side in grid.size)
        rough = Grid((size[0], size[1]), grid.texel * max(grid.size) / _ROUGH, grid.islands)
        self._tiles = Tiles(Chart(rough, surface.triangles), side=2)
        self._to_map = surface.layout.to_uv[0] * np.array(grid.size)[:, None] * grid.texel
        self._trodden = np.zeros((0, 4))
        self._standing: dict[bytes, Array | None] | None = None  # each body's rectangle, by its last pose
        self._drift = 0.0

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: GroundSettings) -> None:
        """Takes in one frame."""
        surface, tiles, depth = self._surface, self._tiles, settings.depth
        if surface.triangles is not tiles.chart.triangles:
            tiles.chart.pose(surface.triangles)
            tiles.measure()
            # A ground that bends carries its map along, so the same spot may now lie elsewhere on it.
            self._drift = float(np.abs((surface.points - surface.faces.points) @ self._to_map[:, :3].T).max())
        before, standing, trodden = self._standing, {}, []
        for body in bodies:
            start = body.start.tobytes()
            if before is not None and start in before and not body.moves:
                rect = before[start]
            else:
                rect = self._rect(body, depth, settings.rim_extent + self._drift)
                if before is not None and (start not in before or self._treads(body, depth)):
                    trodden.append(rect)
            standing[body.end.tobytes()] = rect
        starts = {body.start.tobytes() for body in bodies}
        trodden += [rect for pose, rect in (before or {}).items() if pose not in starts]  # Gone, or cut away.
        self._standing, self._trodden = standing, _joined(self._trodden, trodden)

    def _rect(self, body: Motion, depth: float, margin: float) -> Array | None:
        if not self._tiles.overlapping(body.low, body.high, depth):
            return None
        flat = body.hull @ self._to_map[:, :3].T + self._to_map[:, 3]
        return np.concatenate([flat.min(0) - margin, flat.max(0) + margin])

    def _treads(self, body: Motion, depth: float) -> bool:
        every = 1 + len(body.later.points) // 2000
        start = transform(body.start, body.earlier.points[::every])
        end = transform(body.end, body.later.points[::every])
        heights = end @ self._surface.layout.axes[0]
        return bool(np.abs(end - start)[heights < heights.min() + depth].max() > _TREMBLE * depth)

    def apply(self, reader: SceneReader) -> None:
        """Crops the surface to what moved, or to what stood on it if nothing did."""
        surface, resolution = self._surface, self._resolution
        rects = (
            self._trodden if len(self._trodden) else _joined(self._trodden, (self._standing or {}).values())
        )
        ground = surface.whole.uv.reshape(-1, 2) * surface.layout.grid.size * surface.layout.grid.texel
        rects = rects.clip(np.tile(ground.min(0), 2), np.tile(ground.max(0), 2))
        rects = rects[(rects[:, 2:] > rects[:, :2]).all(1)]
        options, apart = [], surface.layout.grid.texel
        while len(rects):
            if len(rects) <= max(min(_MAX_WINDOWS, (resolution // (4 * SIDE)) ** 2), 1):
                options.append(windows(surface.layout, rects, resolution, SIDE if len(rects) > 1 else 1))
            rects, apart = _nearer(rects, apart) if len(rects) > 1 else rects[:0], 2 * apart
        best = min(options, key=lambda layout: layout.grid.texel, default=None)
        if best and best.grid.texel * _GAIN < surface.layout.grid.texel:
            surface.crop(best)


def _joined(rects: Array, more: Iterable[Array | None]) -> Array:
    """Adds rectangles to some that do not overlap, each as one with all that it meets."""
    for new in more:
        if new is None:
            continue
        while (meets := (rects[:, :2] < new[2:]).all(1) & (rects[:, 2:] > new[:2]).all(1)).any():
            both = np.vstack([rects[meets], new])
            rects, new = rects[~meets], np.concatenate([both[:, :2].min(0), both[:, 2:].max(0)])
        rects = np.vstack([rects, new])
    return rects


def _nearer(rects: Array, apart: float) -> Array:
    """Joins the rectangles that lie within twice this distance of each other."""
    border = apart * np.array([-1, -1, 1, 1])
    return _joined(rects[:0], rects + border) - border


def foot_width(body: Motion, ground: SurfaceTriangles, depth: float) -> float:
    """The width of the largest part of a body that is within `depth` of its lowest point."""
    points, triangles = transform(body.end, body.later.points), body.later.triangles
    up = unit(points.mean(0) if ground.lift is None else ground.lift)  # Other ground is taken for a planet.
    heights = points @ up
    is_low = heights < heights.min() + depth
    triangles = triangles[is_low[triangles].any(1)]
    if not len(triangles):
        return 0.0
    parts, flat = components(welded(points)[triangles]), points - np.outer(heights, up)
    widths = []
    for part in np.argsort(-np.bincount(parts))[:8]:
        outline = flat[np.unique(triangles[parts == part])]
        narrow = np.linalg.eigh(np.cov(outline.T))[1][:, 1]
        widths.append(float(np.ptp(outline @ narrow)))
    return max(widths)
