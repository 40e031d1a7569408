"""The part of the world that the weather covers, which is finest round what the camera sees."""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Array, box_corners, unit
from ...blender.effect import Findings
from ...blender.read import units
from ...blender.read.scene import Bodies, BodyKey, SceneReader, scene_of
from ...blender.read.surface import Surface
from ...errors import PetrichorError
from ...surface.chart import Grid, SurfaceTriangles
from ...surface.layout import Layout
from ...surface.sweep import Motion
from . import riding, statics
from .sim import shelter, snow
from .sim.shelter import Drawer, Shelter
from .sim.simulation import MAX_ROWS, WeatherSettings
from .sim.site import MOVERS_WIDTH, Site

_WIDTH = 32.0  # m, of the finest level, unless the scene is smaller or the camera travels
_AHEAD = 5.0  # m in front of the camera
_MOVED = 1e-4  # m


class Region(Surface):
    """Its space is the world's, in metres. `Survey` finds the middle, and what moves."""

    site: Site
    still: statics.Statics

    def __init__(self, holder: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> None:
        self.object, self.depsgraph, self.scene = holder, depsgraph, scene_of(depsgraph)
        self.metres, self.only, self.gravity = units.metres(self.scene), set(), np.zeros(3)
        self.rows: dict[bpy.types.Object, int] = {}
        self.mean_wind, self.heaviest = np.zeros(2), 0.0
        self.riding: Findings = {}
        self.centre_on(np.zeros(3), _WIDTH)
        up, corners = np.array([0.0, 0, 1]), np.array([[(0.0, 0, 0), (1, 0, 0), (0, 1, 0)]])
        self.layout = Layout(
            Grid((8, 8), 0.125, np.array([(0, 0, 8, 8)])), np.zeros(1, int), np.eye(4)[None, :2], up[None]
        )
        self.triangles = SurfaceTriangles(
            corners, np.broadcast_to(up, corners.shape), corners[..., :2], np.eye(3), up
        )

    def centre_on(self, origin: Array, width: float) -> None:
        self.origin, self.width = origin, width
        self.from_world = statics.space_about(origin, self.metres)
        reach = np.array([1, 1, 0]) * width * shelter.RATIO ** (shelter.LEVELS - 1) / 2 + (
            0,
            0,
            shelter.LIMIT,
        )
        self.points = box_corners(-reach, reach)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        self.depsgraph = depsgraph


class Survey:
    """Looks at some of the frames, for where the camera goes, what moves, and the wind on average."""

    max_frames = 12

    def __init__(self, region: Region, left_out: statics.LeftOut, resolution: int) -> None:
        self._region, self._left_out, self._resolution = region, left_out, resolution
        self._seen: list[Bodies] = []  # the last frame's
        self._movers: dict[bpy.types.Object, bool] = {}  # each with whether it is at rest as the shot begins
        self._first: list[Bodies] = []
        self._unsteady: set[BodyKey] = set()
        self._cameras: list[Array] = []
        self._skies: list[WeatherSettings] = []

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: WeatherSettings) -> None:
        if self._seen:
            for owner in _changed(self._seen[-1], every, _MOVED / self._region.metres):
                self._movers.setdefault(owner, len(self._skies) > 1)
        if self._first and settings.is_snow:
            self._unsteady |= riding.unsteady(self._first[0], every)
        self._seen, self._first = [every], self._first or [every]
        self._skies.append(settings)
        if settings.camera is not None:
            self._cameras.append(settings.camera)

    def apply(self, reader: SceneReader) -> None:
        region, every = self._region, reader.bodies
        indices = statics.solid_bodies(reader, region.metres, self._left_out)
        if not indices:
            raise PetrichorError("The scene has nothing for the weather to fall on. Add a ground first")
        self._frame(every.low[indices].min(0) * region.metres, every.high[indices].max(0) * region.metres)
        solid = {every.items[index].owner for index in indices}
        known = {body.owner for body in every.items}
        movers = sorted(
            (
                obj
                for obj in self._movers
                if obj in solid or (obj not in known and obj not in self._left_out.objects)
            ),
            key=lambda obj: obj.name_full,
        )
        region.only, region.rows = (
            set(movers),
            {obj: 1 + index % (MAX_ROWS - 1) for index, obj in enumerate(movers)},
        )
        is_resting = np.zeros(min(len(movers) + 1, MAX_ROWS), bool)
        is_resting[list(region.rows.values())] = [self._movers[obj] for obj in movers]

        rates, winds = (
            np.array([each.rate for each in self._skies]) + 1e-9,
            np.array([each.wind for each in self._skies]),
        )
        region.mean_wind, region.heaviest = np.average(winds, 0, rates), float(rates.max())
        gusts = float(np.average([each.gusts for each in self._skies], 0, rates))
        shears = shelter.shears_for(winds, rates, gusts, self._skies[0].is_snow)

        width, side = region.width, self._resolution
        still = region.still = statics.read(
            reader, indices, region.from_world, width, lambda body: body.owner not in region.only
        )
        levels = shelter.levels_for(still.points, width)
        drawer = Drawer(still.points + np.outer(still.lifts, (0, 0, 1)), still.triangles, side // 2)
        tops = np.array([drawer.heights(width * shelter.RATIO**level) for level in range(levels)])
        rows = {obj.session_uid: row for obj, row in region.rows.items()}
        region.site = Site(
            Shelter.of_mesh(still.points, still.triangles, shears, width, side, levels),
            Shelter.of_mesh(
                still.points, still.triangles, shelter.shears(np.zeros(2), 1.6), width, side // 2, 1
            ),
            tops,
            drawer.heights(width * MOVERS_WIDTH),
            lambda uid: rows.get(uid, 0),
            is_resting,
        )
        if self._skies[0].is_snow:
            moving, carriers = [i for i in indices if every.items[i].owner in region.only], defaultdict(list)
            for index in [i for i in moving if every.items[i].key not in self._unsteady]:
                carriers[every.items[index].owner].append(index)
            depth = max(self._skies[0].snow_depth, snow.LEAST_DEPTH)
            region.riding = riding.findings(reader, moving, region.metres, carriers, shears, depth)

    def _frame(self, low: Array, high: Array) -> None:
        """The finest level lies before the camera, or over the whole of a small scene."""
        middle, extent = (low + high) / 2, float((high - low)[:2].max())
        origin, width = (
            np.append(middle[:2], low[2]),
            float(np.clip(1.3 * extent + (high - low)[2], 1.0, _WIDTH)),
        )
        if self._cameras and extent > _WIDTH:
            places = np.array([each[:3, 3] for each in self._cameras]) * self._region.metres
            ways = -unit(np.array([each[:3, 2] for each in self._cameras]))
            seen = (places + ways * _AHEAD).clip(low, high)
            origin = (seen.min(0) + seen.max(0)) / 2
            origin[2] = np.clip(places[:, 2].mean() - 1.6, low[2], high[2])
            width += float(np.ptp(seen[:, :2], axis=0).max())
        self._region.centre_on(origin, width)


def _changed(before: Bodies, after: Bodies, tolerance: float) -> set[bpy.types.Object]:
    """The owners of bodies that have come, gone, moved or changed shape."""
    then = after.indices_in(before)
    both = np.flatnonzero(then >= 0)
    moves = np.concatenate(
        [after.low[both] - before.low[then[both]], after.high[both] - before.high[then[both]]], 1
    )
    turns = np.abs(after.matrices[both, :3, :3] - before.matrices[then[both], :3, :3]).max((1, 2), initial=0)
    differing = [
        *np.flatnonzero(then < 0),
        *both[(np.abs(moves).max(1, initial=0) > tolerance) | (turns > 1e-5)],
    ]
    gone = (before.items[index] for index in np.flatnonzero(before.indices_in(after) < 0))
    return {body.owner for body in (*gone, *(after.items[index] for index in differing))}
