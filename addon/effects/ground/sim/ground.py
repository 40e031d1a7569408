"""The ground's simulation: a layer on one map or on pages, the bodies that press it, and what they throw."""

from collections.abc import Callable, Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....surface.chart import Chart
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from . import gait, throwing
from .bodies import Visitors
from .columns import GroundSettings
from .layer import Disturbance
from .paged import PagedMap
from .stains import Stains
from .terrain import Terrain
from .whole import WholeMap

_GRAVITY_CHANGE = 0.05  # m/s²: a change of gravity that sets old tracks sliding again


class _Terrains:
    """Gives the Terrain of a chart's present pose."""

    def __init__(self, chart: Chart, settings: GroundSettings) -> None:
        self._chart, paging = chart, settings.paging
        self._extent = np.array(paging.extent) if paging else np.array(chart.size) * chart.texel
        self._spacing = max(settings.depth / 4, 4 * (paging.texel if paging else chart.texel))
        self._cover = settings.cover() if settings.cover else None
        self._last: Terrain | None = None

    def __call__(self) -> Terrain:
        if not self._last or self._last.triangles is not self._chart.triangles:
            self._last = Terrain(self._chart.triangles, self._extent, self._spacing, self._cover)
        return self._last


class Ground:
    """A step is finished only when its result is asked for, so the GPU works while the scene is read."""

    def __init__(self, chart: Chart, settings: GroundSettings) -> None:
        self._chart, self._posed_triangles, self._gravity = chart, chart.triangles, np.zeros(3)
        self.terrain, paging = _Terrains(chart, settings), settings.paging
        self._area = PagedMap(chart, settings, paging, self.terrain) if paging else WholeMap(chart, settings)
        self.visitors, self._clods, self.stains = Visitors(), throwing.Clods(), Stains()
        self._pressed: set[tuple[Shape, bytes]] = set()  # the poses that the last step ended in
        self._finishing: Callable[[], None] | None = None

    @property
    def area(self) -> PagedMap | WholeMap:
        self._finish()
        return self._area

    @property
    def clods(self) -> throwing.Clods:
        self._finish()
        return self._clods

    def _finish(self) -> None:
        finishing, self._finishing = self._finishing, None
        if finishing:
            finishing()

    def step(self, frame: StepInput, settings: GroundSettings) -> None:
        area, before = self.area, self.area.layer.columns.settings
        area.layer.columns.settings = settings
        if is_bent := self._chart.triangles is not self._posed_triangles:
            self._posed_triangles = self._chart.triangles
            area.follow_pose()
        # Snowfall changes the fill time in every frame, which is no reason to press everything again.
        is_renewed = is_bent or (settings.depth, settings.repose) != (before.depth, before.repose)
        if settings != before or is_bent or np.linalg.norm(frame.gravity - self._gravity) > _GRAVITY_CHANGE:
            area.layer.quiet_time[area.layer.marked.mask], self._gravity = 0, frame.gravity

        bodies = self._as_they_press(frame.bodies, settings)
        landings = self._clods.advance(frame.seconds, area.layer.columns.chart.texel)
        stir = area.prepare(bodies, landings, is_renewed)
        pressed = set() if is_renewed else self._pressed
        skip_start = {body for body in bodies if (body.earlier, body.start.tobytes()) in pressed}
        throw = self._choose_throwers(frame, stir)
        area.layer.step(frame, landings.moved(*area.locate(landings.low)), stir, skip_start)
        self._pressed = {(body.later, body.end.tobytes()) for body in bodies}
        for body in filter(self.visitors.wants, frame.bodies):
            if area.layer.columns.tiles.overlapping(body.low, body.high, settings.depth):
                self.visitors.add(body)
        if (
            settings.pick_up
            and self._chart.triangles.lift is not None
            and any(body.moves for body in frame.bodies)
        ):
            self.stains.step(frame.bodies, self.terrain(), settings, self.clods.seconds)

        def finishing() -> None:
            throw(area.layer.finish(frame.seconds))
            area.finish(frame.seconds, settings != before)

        self._finishing = finishing

    def _as_they_press(self, bodies: Sequence[Motion], settings: GroundSettings) -> Sequence[Motion]:
        lift = self._chart.triangles.lift
        return bodies if settings.wading or lift is None else gait.lifted(bodies, lift, settings.depth)

    def _choose_throwers(self, frame: StepInput, stir: Disturbance) -> Callable[[Array], None]:
        """Returns a function that throws the volumes that the tiles then lose."""
        layer, lift = self._area.layer, self._chart.triangles.lift
        settings, tiles = layer.columns.settings, layer.columns.tiles
        can_throw = (
            settings.throw and frame.seconds and stir.tiles and lift is not None and not settings.own_gravity
        )
        if not (can_throw and frame.gravity @ lift < 0):
            layer.rims.throw(None)
            return lambda _: None
        clods, terrain = self._clods, self.terrain()
        throwers = throwing.throwers(frame, stir.bodies, terrain, settings)
        thrower_of = np.zeros(tiles.size[::-1], int)
        for number, thrower in enumerate(throwers, 1):
            thrower_of[tiles.overlapping(thrower.low, thrower.high, settings.depth).mask] = number
        layer.rims.throw(np.array([0, *(each.share for each in throwers)])[thrower_of] if throwers else None)

        def throw(thrown: Array) -> None:
            volumes = np.bincount(thrower_of.ravel(), thrown.ravel(), len(throwers) + 1)[1:]
            for thrower, volume in zip(throwers, volumes.tolist(), strict=True):
                if volume > 1e-5 * settings.depth**3:
                    clods.throw(thrower, volume, frame, terrain, settings)

        return throw

    def maps(self) -> dict[str, Field]:
        return self.area.maps()

    def state(self) -> dict[str, Array]:
        parts = nested(
            area=self.area.state(),
            visitors=self.visitors.state(),
            clods=self.clods.state(),
            stains=self.stains.state(),
        )
        return {"gravity": self._gravity.copy()} | parts

    def restore(self, state: State, frame: StepInput, settings: GroundSettings) -> None:
        self.area.layer.columns.settings, self._posed_triangles = settings, self._chart.triangles
        self._gravity, bodies = state["gravity"].copy(), self._as_they_press(frame.bodies, settings)
        self.area.restore(part_of(state, "area"), bodies)
        self._pressed = {(body.later, body.end.tobytes()) for body in bodies}
        self.visitors.restore(part_of(state, "visitors"))
        self.clods.restore(part_of(state, "clods"))
        self.stains.restore(part_of(state, "stains"))
