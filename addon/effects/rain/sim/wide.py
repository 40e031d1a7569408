"""Rain on a surface that is too wide for one map. `plan.py` describes its atlas.

The window and the patches are one piece of glass to the solver. In a patch, the map `drops` holds the slope
along the map's own axes in red and green, and each drop's rank in blue. Two maps lie on the whole chart, and
their product says how much of a patch shows: `cover_final` (exposure.glsl), and `cover` (cover.glsl), which
is one texel until something wipes.
"""

from dataclasses import replace

import numpy as np

from ....arrays import Array
from ....gpu import readback
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass, fill
from ....gpu.program import Input
from ....strips import Strips
from ....surface import cropping
from ....surface.chart import GUTTER, Chart, Grid, SurfaceTriangles
from ....surface.layout import upright_plane
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from .frost import Frost
from .glass import exposure_of
from .plan import LEVEL, Plan
from .settings import RainSettings
from .simulation import Patches, Rain
from .wiping import Wipers

_COVER = Pass("rain/cover.glsl")
_EXPOSURE = Pass("rain/exposure.glsl")
_WINDOW = Pass("rain/window.glsl")

_STREAKS = ((0.035, 0.7), 0.22), ((0.3, 1.6), 0.16)  # metres across and up, and strength
_RISE_MARGIN = 0.1  # by which a normal's rise inside a triangle, or beside it, may differ from its corners'
_FETCH = 0.5  # m
_REWETTING = 240.0  # s times mm/h in which wiped glass is mostly wet again


class Atlas:
    """It is as much coarser than the plan as `whole` is, for a preview."""

    def __init__(self, whole: Chart, plan: Plan) -> None:
        self._whole, self._plan = whole, plan
        self._side = side = max(round(plan.side * max(whole.size) / max(plan.whole.size)), 8 * GUTTER)
        self._texel, self._size = plan.texel * plan.side / side, (side * plan.size[0] // plan.side, side)
        self.first_patch = self._size[0] - side
        edges = np.linspace(self.first_patch, self._size[0], len(plan.normals) + 1).round().astype(int)
        rects = np.column_stack([edges[:-1], 0 * edges[1:], edges[1:], 0 * edges[1:] + side])
        self._patches = [self._patch(index, rect) for index, rect in enumerate(rects)]
        self._metres = np.array(plan.whole.size) * plan.whole.texel
        self.window: Chart | None = None
        if plan.corner:
            low, high = (
                (plan.corner + each * np.array(self._texel)) / self._metres
                for each in (GUTTER, side - GUTTER)
            )
            self._parents, self._corners = cropping.crop(whole.triangles.uv, low, high)
            self._corners[..., :2] = (
                (self._corners[..., :2] * self._metres - plan.corner) / self._texel / self._size
            )
            own = (plan.whole.islands * plan.whole.texel - np.tile(plan.corner, 2)) / self._texel
            rects = np.concatenate([own.round().astype(int).clip(0, side), rects])
            self.window = Chart(Grid(self._size, self._texel, rects), self._cropped())
        self.chart = Chart(Grid(self._size, self._texel, rects), self._joined())
        self._pose = whole.triangles

    def _patch(self, index: int, rect: Array) -> tuple[Array, Array, Array]:
        """Its points, normals and UVs. It floats beside the surface, so that their drops never meet."""
        normal, low, high = np.array(self._plan.normals[index]), rect[:2] + GUTTER, rect[2:] - GUTTER
        texels = np.where(np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]), high, low)
        middle = self._whole.high + self._side * self._texel * (0.8 + 1.6 * index)
        points = middle + (texels - (low + high) / 2) * self._texel @ upright_plane(
            normal, np.array(self._plan.up)
        )
        return points, np.broadcast_to(normal, points.shape), texels / self._size

    def _cropped(self) -> SurfaceTriangles:
        return cropping.pieces(self._whole.triangles, self._parents, self._corners)

    def _joined(self) -> SurfaceTriangles:
        own = [
            (each.points, each.normals, each.uv) for each in ([self.window.triangles] if self.window else [])
        ]
        points, normals, uv = map(np.concatenate, zip(*own, *self._patches, strict=True))
        return replace(self._whole.triangles, points=points, normals=normals, uv=uv, lift=None)

    def follow(self) -> None:
        if self.window and self._pose is not self._whole.triangles:
            self._pose = self._whole.triangles
            self.window.pose(self._cropped())
            self.chart.pose(self._joined())

    def places_of(self, is_shown: Array) -> Field:
        """Returns the chart's places, less those that none of these triangles of the whole surface reads."""
        rise = self._whole.triangles.normals[is_shown] @ self._plan.up
        is_read = (rise < LEVEL + _RISE_MARGIN).any(), (rise > LEVEL - _RISE_MARGIN).any()
        patches = np.repeat(is_read if len(self._patches) > 1 else True, 2)
        kept = np.concatenate([is_shown[self._parents], patches]) if self.window else patches
        if kept.all() or not kept.any():
            return self.chart.places
        return Chart(self.chart.grid, self.chart.triangles.chosen(kept)).places

    def exposure(self, of_whole: Field | None, places: Field | None = None) -> Field | None:
        """Returns the whole chart's exposure on the atlas. It is 0 where that has none of the `places`."""
        corner, ones = self._plan.corner, Field((1, 1), 4, np.ones(4))
        if not places and not (of_whole and corner):
            return None
        exposure, scales = Field(self._size), self._whole.size / self._metres
        to_whole = (*(corner or (0, 0)) * scales, *self._texel * scales)
        _WINDOW(
            exposure,
            whole=of_whole or ones,
            places=places or ones,
            to_whole=to_whole,
            first_patch=self.first_patch,
        )
        return exposure


def _streaks(chart: Chart, settings: RainSettings) -> dict[str, Input]:
    """Wide glass is wetter in some long, upright bands than in others, which is what shows from afar."""
    random, grids, spacings = np.random.default_rng([settings.seed, 3]), [], []
    for wavelengths, share in _STREAKS:
        spacing = chart.texel / settings.scale / np.array(wavelengths)
        width, height = np.ceil(np.minimum((np.array(chart.size) - 1) * spacing, chart.size) + 2).astype(int)
        grids.append(Field.from_array(share * random.normal(size=(height, width, 1))))
        spacings += spacing.tolist()
    return {"narrow_streaks": grids[0], "broad_streaks": grids[1], "spacings": spacings}


def _fetch(chart: Chart, scale: float) -> Field:
    """From 0 at an island's top to 1 where enough glass lies above to feed a stream."""
    fed = np.zeros((*chart.size[::-1], 1), np.float32)
    for left, bottom, right, top in chart.grid.islands:
        below_top = np.arange(top - bottom)[::-1, None, None] * chart.texel / scale
        fed[bottom:top, left:right] = (below_top / _FETCH).clip(0, 1)
    return Field.from_array(fed)


def _flow(frame: StepInput, settings: RainSettings) -> float:
    """In steps, so that the map seldom changes. A strong wind tears streams up."""
    wind = np.linalg.norm(settings.wind - frame.velocity[:, 3]) + abs(settings.slipstream)
    return round(20 * min((settings.rate / 40) ** 0.5, 1.3) * float(np.clip(2.5 - wind / 6, 0, 1))) / 20


class WideRain:
    def __init__(self, chart: Chart, settings: RainSettings) -> None:
        assert settings.plan
        self._atlas, masked = Atlas(chart, settings.plan), exposure_of(chart, settings.mask)
        whole, exposure = Field(chart.size, 4), Field(chart.size)
        _EXPOSURE(
            exposure,
            whole=whole,
            normals=chart.normals,
            mask=masked or Field((1, 1), 1, np.ones(1)),
            fed=_fetch(chart, settings.scale),
            **_streaks(chart, settings),
            upright=(*settings.plan.up, LEVEL),
        )
        is_shown = settings.shown() if settings.shown else None
        shown = None if is_shown is None or is_shown.all() else self._atlas.places_of(is_shown)
        patches = Patches(
            self._atlas.first_patch,
            self._atlas.window,
            self._atlas.exposure(exposure),
            self._atlas.exposure(masked, shown),
            shown,
        )
        self.rain, self._wipers = Rain(self._atlas.chart, settings, patches), Wipers(chart, settings)
        self.frost = Frost(chart, settings) if settings.frost else None
        self.final_maps = {"cover_final": Strips.of(readback.read(whole)[::-1])}
        self._size, self._cover, self._flow = chart.size, PingPong((1, 1), 4), -1.0
        fill(self._cover.now, 1.0)

    @property
    def _is_wiped(self) -> bool:
        return self._cover.now.size == self._size

    def step(self, frame: StepInput, settings: RainSettings) -> None:
        self._atlas.follow()
        gap = self._wipers.gap(frame, settings) if frame.seconds else None
        if gap and not self._is_wiped and self._wipers.is_within(gap, settings.touch_distance * 0.99):
            self._cover = PingPong(self._size, 4)
            fill(self._cover.now, 1.0)
        self.rain.step(frame, settings)
        if self.frost:
            self.frost.step(frame.seconds, settings, gap)
        before, self._flow = self._flow, _flow(frame, settings)
        if self._is_wiped or self._flow != before:
            rates = np.array([settings.rate / _REWETTING, 2 / settings.fog_time, 2 / settings.droplet_time])
            _COVER(
                self._cover,
                gap=gap or self._cover.now,
                touch_distance=settings.touch_distance if gap and self._is_wiped else -1.0,
                flow=self._flow,
                growth=1 - np.exp(-frame.seconds * rates),
            )

    def maps(self) -> dict[str, Field]:
        return self.rain.maps() | {"cover": self._cover.now} | (self.frost.maps() if self.frost else {})

    def state(self) -> dict[str, Array]:
        own = {"cover": self._cover.now.read(), "flow": np.array(self._flow)}
        frost = self.frost.state() if self.frost else {}
        return own | nested(rain=self.rain.state(), frost=frost, contact=self._wipers.contact.state())

    def restore(self, state: State, frame: StepInput, settings: RainSettings) -> None:
        self._atlas.follow()
        self.rain.restore(part_of(state, "rain"), frame, settings)
        if self.frost:
            self.frost.restore(part_of(state, "frost"))
        self._wipers.contact.restore(part_of(state, "contact"))
        self._cover, self._flow = PingPong(state["cover"].shape[1::-1], 4), float(state["flow"])
        self._cover.now.upload(state["cover"])
