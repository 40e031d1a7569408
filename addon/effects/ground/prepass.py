"""Looks at some frames of a big ground's scene, and chooses the texel of its pages to suit the feet."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import Array, transform, unit, welded
from ...blender.read.bodies import NearBodies
from ...blender.read.scene import Bodies, SceneReader
from ...surface.chart import SurfaceTriangles
from ...surface.faces import components
from ...surface.sweep import Motion
from .scenery import Standing
from .sim import footfall
from .sim.atlas import PAGE
from .sim.bodies import Visitors
from .sim.columns import GroundSettings, Paging
from .sim.paged import MAX_PAGES
from .sim.terrain import Terrain
from .surface import GroundSurface

_USUAL_RESOLUTION = 1024
_TEXELS_A_FOOT, _TEXELS_A_DEPTH = 26, 16  # at the usual resolution
_MOST_TEXELS_A_FOOT, _MOST_TEXELS_A_DEPTH = 64, 40  # where the other asks for more
_WIDEST = 0.5  # m: a wider foot gets no larger texels
_MAX_TEXELS = 2**21  # along the ground, beyond which a UV is too rough to find one
_MAX_PAGES_IN_ALL = 24_000
_MAX_VISITED = 100_000


class FootPrepass:
    max_frames = 24

    def __init__(
        self,
        surface: GroundSurface,
        resolution: int,
        near_bodies: Callable[[SceneReader], NearBodies],
        find_cover: Callable[[Standing], Array | None],
    ) -> None:
        self._surface, self._resolution, surface.wants_scenery = surface, resolution, True
        self._near_bodies, self._find_cover = near_bodies, find_cover
        self._terrain: Terrain | None = None
        self._visitors = Visitors()
        self._visited, self._most_at_once = footfall.NONE, 0.0  # keys of squares; m²
        self._frame: int | None = None
        self._step = 1  # frames between two that are seen

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: GroundSettings) -> None:
        surface, frame = self._surface, self._surface.scene.frame_current
        if self._frame is None:
            self._settings, self._depth, self._side = settings, settings.depth, 2 * min(settings.depth, 0.15)
            self._side = max(self._side, float(surface.extent.max()) / 2**15)
        else:
            self._step = max(self._step, frame - self._frame)
        self._frame = frame
        if not self._terrain or self._terrain.triangles is not surface.triangles:
            self._terrain = Terrain(surface.triangles, surface.extent, self._side / 2)
        swept, standing, unlisted = [], [], 0.0
        for body in [body for body in bodies if body.moves]:
            found = footfall.find(body, self._terrain, self._side, self._depth)
            if found.stirs and found.keys is None:
                unlisted += float(np.prod(np.sort(body.high - body.low)[1:]))
            elif found.stirs and len(found.keys):
                swept.append(found.keys)
                pose = Motion(body.later, body.later, body.end, body.end)
                standing.append(footfall.find(pose, self._terrain, self._side, self._depth).keys)
                if self._visitors.wants(body):
                    self._visitors.add(body)
        self._visited = footfall.union(self._visited, *swept)
        squares = footfall.squares_of(footfall.union(*standing))
        reach = round(settings.rim_extent / self._side + 0.5)
        around = footfall.in_rectangles((squares - reach).clip(0), squares + reach)
        # A frame's sweep stays in the atlas for the next frame too.
        sweep = 4 * len(footfall.union(*swept)) / self._step
        at_once = (len(squares if around is None else around) + sweep) * self._side**2 + unlisted
        self._most_at_once = max(self._most_at_once, min(at_once, float(surface.extent.prod())))

    def apply(self, reader: SceneReader) -> None:
        surface, depth = self._surface, self._depth
        widths = (foot_width(body, surface.triangles, depth) for body in self._visitors.bodies.values())
        foot = min(filter(None, widths), default=min(depth, 0.15) * 1.3)
        texel = min(
            foot / _TEXELS_A_FOOT, max(depth / _TEXELS_A_DEPTH, min(foot, _WIDEST) / _MOST_TEXELS_A_FOOT)
        )
        texel = max(texel, min(depth, 0.1) / _MOST_TEXELS_A_DEPTH, depth / 128)
        texel = max(
            texel * _USUAL_RESOLUTION / self._resolution,
            float(surface.extent.max()) / _MAX_TEXELS,
            math.sqrt(self._most_at_once / (0.7 * MAX_PAGES)) / PAGE,
            math.sqrt(len(self._visited) / _MAX_PAGES_IN_ALL) * self._side / PAGE,
        )
        width, height = surface.extent.tolist()
        self._terrain = None  # On a dense ground, each takes much memory.
        terrain = Terrain(surface.triangles, surface.extent, max(depth / 4, 4 * texel))
        assert surface.scenery
        standing = surface.scenery.choose(
            self._near_bodies(reader),
            reader.bodies,
            terrain,
            self._settings,
            texel,
            bool(surface.snow_shares),
        )
        surface.paging, surface.cover = Paging(texel, (width, height)), self._find_cover(standing)
        middles = (footfall.squares_of(self._visited[:_MAX_VISITED]) + 0.5) * self._side
        surface.visited = np.column_stack([middles, np.full(len(middles), self._side)])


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
