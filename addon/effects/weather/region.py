"""The part of the world that the weather covers, and the survey that finds out about it."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import bpy
import numpy as np

from ...arrays import Array, bounds, box_corners, lengths
from ...blender.read import units
from ...blender.read.scene import Bodies, BodyKey, SceneReader, scene_of
from ...blender.read.surface import Surface
from ...errors import PetrichorError
from ...surface.chart import Grid, SurfaceTriangles
from ...surface.layout import Layout
from ...surface.sweep import Motion
from . import figures, labels, movers, probe, roles, statics, views
from .sim import snowpack, wetting, windows
from .sim.scenery import Scenery
from .sim.shelter import Shelter
from .sim.simulation import WeatherSettings
from .sim.site import Site
from .sim.snowfield import Fall, Snowfield
from .sim.ways import Ways
from .sim.windows import Window
from .winter.foliage import Foliage

_STRAY = 0.02  # a body's size over its distance from the rest, under which no window is widened for it
_GRID = 64.0, 64.0, 16.0  # m. The origin lies on it, so that patterns stay put as the camera is moved
_FARTHEST = 1e7  # m


@dataclass(frozen=True)
class Surveyed:
    site: Site
    still: list[statics.Part]  # what neither travels nor sways
    swaying: list[statics.Part]
    travellers: figures.Travellers
    eyes: Array  # where the cameras go
    side: int  # of a tile, in texels
    is_freezing: bool  # at any time
    snow: Snowfield | None
    foliage: Foliage | None


class Region(Surface):
    """Its space is the world's, in metres. `Survey` finds the origin, and what moves."""

    surveyed: Surveyed

    def __init__(self, holder: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> None:
        self.object, self.depsgraph, self.scene = holder, depsgraph, scene_of(depsgraph)
        self.metres, self.only, self.gravity = units.metres(self.scene), set(), np.zeros(3)
        self.mean_wind, self.staying = np.zeros(2), set[BodyKey]()
        self._passed: tuple[Bodies | None, Array] = None, np.zeros(0, bool)
        self.centre_on(np.zeros(3))
        self.points = box_corners(np.full(3, -_FARTHEST), np.full(3, _FARTHEST))
        up, corners = np.array([0.0, 0, 1]), np.array([[(0.0, 0, 0), (1, 0, 0), (0, 1, 0)]])
        self.layout = Layout(
            Grid((8, 8), 0.125, np.array([(0, 0, 8, 8)])), np.zeros(1, int), np.eye(4)[None, :2], up[None]
        )
        self.triangles = SurfaceTriangles(
            corners, np.broadcast_to(up, corners.shape), corners[..., :2], np.eye(3), up
        )

    @property
    def is_surveyed(self) -> bool:
        return hasattr(self, "surveyed")

    def centre_on(self, origin: Array) -> None:
        self.origin, self.from_world = origin, statics.space_about(origin, self.metres)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        self.depsgraph = depsgraph

    def passes_over(self, every: Bodies) -> Array:
        """Tells which bodies are a part of the scenery. Snow on trees notes how that sways."""
        if self.is_surveyed and self.surveyed.foliage:
            self.surveyed.foliage.note(self.scene.frame_current, every)
        if not self.only:
            return np.ones(len(every.items), bool)
        base, passed = self._passed
        known = passed[: len(base.items)] if base and base is every.base else passed[:0]
        rest = np.array([body.key in self.staying for body in every.items[len(known) :]], bool)
        self._passed = every.base, np.append(known, rest)
        return self._passed[1]


class Survey:
    """Looks at some of the frames, for where the cameras go, what moves, and the wind on average."""

    max_frames = 12

    def __init__(self, region: Region, left_out: roles.LeftOut, resolution: int) -> None:
        self._region, self._left_out, self._side = region, left_out, max(resolution // 16, 8) * 8
        self._tracker: movers.Tracker | None = None
        self._skies: list[WeatherSettings] = []

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: WeatherSettings) -> None:
        if self._tracker:
            self._tracker.note(every)
        self._tracker = self._tracker or movers.Tracker(every, self._region.metres)
        self._skies.append(settings)

    def _ways(self) -> tuple[Ways, float]:
        """Returns the ways that the weather comes from, and the heaviest rate."""
        first = self._skies[0]
        rates, winds, gusts = (
            np.array([getattr(sky, name) for sky in self._skies]) for name in ("rate", "wind", "gusts")
        )
        self._region.mean_wind = np.average(winds, 0, rates + 1e-9)
        ways = Ways.of_shot(winds, rates, float(np.average(gusts, 0, rates + 1e-9)), first.is_snow)
        return ways, max(float(rates.max()), wetting.EARLIER_RATE * (first.start_wetness > 0), 1e-9)

    def _fall(self) -> Fall | None:
        """Returns the snowfall that shapes the snow, at its deepest."""
        first, times = self._skies[0], np.diff([sky.now for sky in self._skies])
        if not first.is_snow:
            return None
        conditions = np.array([(sky.rate, sky.temperature, sky.pace) for sky in self._skies])
        deepest = snowpack.history(first.snow_depth, conditions, times)[:, 3].max()
        return Fall.of(deepest, self._region.mean_wind, first.gusts, first.temperature, first.seed)

    def _centre(self, every: Bodies, is_present: Array) -> tuple[Array, Array]:
        """Gives the region its origin. Returns the scene's corners from there, and the cameras' places."""
        region = self._region
        if not is_present.any():
            raise PetrichorError("The scene has nothing for the weather to fall on. Add a ground first")
        box = _extent(every.low[is_present], every.high[is_present]) * region.metres
        eyes = np.reshape(
            [matrix[:3, 3] * region.metres for _, matrix, _ in self._cameras] or [box[0]], (-1, 3)
        )
        region.centre_on(np.round(eyes[0].clip(*box) / _GRID) * _GRID)
        return box - region.origin, eyes - region.origin

    @property
    def _cameras(self) -> list[tuple[str, Array, Array]]:
        return [view for sky in self._skies for view in sky.cameras]

    def _staying(self, company: list[movers.Figure], is_present: Array) -> Array:
        """Tells which of the tracker's bodies are scenery. The region reads only the others in each frame."""
        region, tracker = self._region, self._tracker
        bodies, travels = tracker.first.items, tracker.travelling()
        travels[[index for figure in company for index in figure.bodies]] = True
        region.staying = {body.key for body in compress(bodies, ~travels)}
        region.only = {body.owner for body in compress(bodies, is_present & travels)}
        region.only |= tracker.newcomers - self._left_out.objects
        return is_present & ~travels

    def apply(self, reader: SceneReader) -> None:
        region, tracker, first = self._region, self._tracker, self._skies[0]
        body_roles = statics.roles_of(reader, region.metres, self._left_out)
        (low, high), eyes = self._centre(reader.bodies, statics.is_present(body_roles))

        # The tracker lists the first frame's bodies in an order of its own.
        now = tracker.first.indices_in(reader.bodies)
        first_roles = np.where(now >= 0, body_roles[now], "IGNORE")
        company = tracker.figures(statics.is_present(first_roles))
        stays = self._staying(company, statics.is_present(first_roles))
        sways = stays & (tracker.sway > 0)
        still, swaying = (
            statics.read(reader, body_roles, now[each], region.from_world) for each in (stays & ~sways, sways)
        )

        (ways, heaviest), mapped = self._ways(), figures.mapped(company)
        hidden = statics.hidden_shelters(reader, region.from_world)
        batches = [*(part.batch for part in (*still, *swaying)), *hidden]
        scenery = Scenery(batches)
        seen = views.seen(scenery, self._cameras, region.from_world, low, high)
        pages = windows.choose(Window.around(low - 0.5, high + 0.5, 1.2), seen)
        across = windows.tiles_across(len(pages.windows) + bool(mapped))
        found = Shelter.find(scenery, pages.placed(across), ways, self._side)

        fall = self._fall()
        travellers = figures.Travellers(reader, tracker, first_roles, region.metres, fall)
        tiles = figures.tiles(len(mapped), len(pages.windows), across, self._side)
        tile_of = dict(zip(map(id, mapped), tiles, strict=True))
        for figure in company:
            travellers.add(figure, tile_of.get(id(figure)))
        self._label_scenery(travellers, [*still, *swaying], np.flatnonzero(sways), now)
        for index in np.flatnonzero(body_roles == statics.DOME).tolist():
            travellers.label(index, None, slack=labels.NEVER_WET)
        lids = [part.batch for part in (*still, *swaying) if part.is_water or part.has_layer]
        snow = Snowfield(found, fall, region.origin, batches, lids) if fall else None
        foliage = None
        if snow:
            nods = statics.is_present(first_roles) & ~stays & tracker.keep_their_place()
            parts = [*still, *swaying, *statics.read(reader, body_roles, now[nods], region.from_world)]
            foliage = self._snow_on(parts, snow, eyes, travellers, sways, nods)
            still, swaying = foliage.parts[: len(still)], foliage.parts[len(still) :][: len(swaying)]
        rows = {obj.session_uid: row for obj, row in travellers.rows.items()}
        amounts = np.array(travellers.addresses), np.array(travellers.is_resting), travellers.drip_vertices
        wettest = max(*(sky.water for sky in self._skies), wetting.EARLIER_RATE * (first.start_wetness > 0))
        site = Site(found, ways, across, heaviest, wettest if fall else heaviest, rows, *amounts)
        is_freezing = any(sky.temperature < 0 for sky in self._skies)
        region.surveyed = Surveyed(
            site, still, swaying, travellers, eyes, self._side, is_freezing, snow, foliage
        )

    def _snow_on(
        self,
        parts: list[statics.Part],
        snow: Snowfield,
        eyes: Array,
        travellers: figures.Travellers,
        sways: Array,
        nods: Array,
    ) -> Foliage:
        """Lays clumps on trees, and a blanket of its own on each other thing that only rocks.

        What `nods` travels, but keeps its place, as the crown of a swaying trunk does.
        """
        region, tracker, scene = self._region, self._tracker, self._region.scene
        with contextlib.closing(probe.Prober(scene.frame_current)) as prober:
            foliage = Foliage(parts, snow, eyes, region.from_world, prober)
        keys = {tracker.first.items[index].key: index for index in np.flatnonzero(sways | nods).tolist()}
        foliage.watch(
            {key: tracker.deforms(index) for key, index in keys.items()}, scene.frame_end - scene.frame_start
        )
        rocking = {key for key, index in keys.items() if sways[index] and tracker.carries_snow(index)}
        every = (
            ((part, *each) for part in foliage.parts for each in enumerate(part.bodies)) if rocking else ()
        )
        travellers.lay_snow(
            [(part, n) for part, n, body in every if body.key in rocking], snow, region.from_world
        )
        return foliage

    def _label_scenery(
        self, travellers: figures.Travellers, parts: list[statics.Part], swaying: Array, now: Array
    ) -> None:
        """Gives slack to what sways or is displaced. One thing that sways takes its patterns along."""
        tracker, every, sways = travellers.tracker, travellers.reader.bodies, dict[bpy.types.Object, int]()
        for index in swaying[np.argsort(tracker.sway[swaying])]:
            sways[tracker.first.items[index].source] = index
        for index in sways.values():
            matrix = self._region.from_world @ every.matrices[now[index]]
            slack = float(np.clip(1.5 * tracker.sway[index], 0.03, 1.0))
            is_loose = movers.is_loose(tracker.first.items[index])
            travellers.label(now[index], None if is_loose else matrix, not tracker.is_rigid(index), slack)
        for part in [part for part in parts if part.slack]:
            travellers.label(every.index[part.bodies[0].key], None, slack=part.slack)


def _extent(low: Array, high: Array) -> Array:
    """Returns the corners of a box round the bodies, less any that are small and far from the rest."""
    sizes, middles = (high - low).max(1), (low + high) / 2
    order = np.argsort(middles, 0)
    weights = np.cumsum((sizes**2 + 1e-12)[order], 0)
    median = middles[order[(weights >= weights[-1] / 2).argmax(0), range(3)], range(3)]
    distances = lengths(middles - median)
    counts = (sizes >= _STRAY * distances) | (distances <= 2 * np.quantile(distances, 0.9, method="lower"))
    return bounds(np.concatenate([low[counts], high[counts]]))
