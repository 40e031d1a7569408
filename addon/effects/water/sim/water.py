"""Water: waves of every length, each at its own speed, with what they throw up and leave behind.

| Map | Holds |
|---|---|
| `height` | Metres |
| `foam` | Its density |
| `shore` | Depth; the share of the weather that arrives; how high waves have lately reached; 1 on the mesh |
| `waders` | See `wetting` |
| `near`, `windows` | On wide water. See `windows` |
| `breeze`, `breeze_fine` | If there can be wind. See `breeze` |
| `rings` | If rain's rings are too fine for `height`: their slopes, on a tile |
| `ice` | If it can freeze: the share that has, and the share of the snow that arrives |
| `caustics` | See `Caustics.paint` |
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.rings import Rings
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ...waves.sim import splashes, wading
from . import shores, spots
from .basin import Basin
from .breeze import Breeze
from .cascade import Cascade
from .caustics import Caustics
from .dispersion import Liquid
from .disturbances import Disturbances
from .foam import Foam
from .hulls import Hulls
from .plane import Plane
from .settings import WaterSettings
from .waves import Waves, visited_side
from .wetting import Wetting

_SHORE = Pass("water/shore.glsl")
_ICE = Pass("water/ice.glsl")

_LEAD_IN = 1.0  # s of rain before the first frame
_LEAD_IN_STEPS = 12
_SHORE_TEXELS = 256


class Water:
    """Runs on one flat island."""

    def __init__(self, chart: Chart, settings: WaterSettings) -> None:
        self._chart, self._settings, self.plane = chart, settings, Plane(chart)
        self._loop = settings.loop
        self._shores, self._splashes = shores.Shores(chart, settings.absorb), splashes.Splashes(chart)
        self.hulls, self.disturbances, self.wetting = Hulls(), Disturbances(), Wetting()
        self._foam = Foam(self.plane, 1024 if settings.is_wide else 512)
        self._rings = Rings(settings.seed) if settings.has_rings else None
        speed, lap = float(np.linalg.norm(settings.wind)), self._loop * settings.frame_seconds
        self.breeze = Breeze(speed, settings.fetch, settings.seed, lap) if settings.fetch else None
        self._shore = Field(self.plane.reduced(_SHORE_TEXELS), 4)
        self._shelter = Field.from_array(
            (settings.shelter() if settings.shelter else np.ones((1, 1)))[..., None]
        )
        self._sheet = Field.from_array(self._shores.sheet(self._shore.size)[..., None])
        self._caustics: Caustics | None = None
        self._ice: tuple[tuple[float, bool], Field] | None = None  # with what it was made for
        self._fitted: tuple[float, ...] = ()  # the settings that the basin was made for
        self._frames, self._lap_time, self._time, self._drift = 0, 0.0, 0.0, np.zeros(2)
        self._steps = 0

    def step(self, frame: StepInput, settings: WaterSettings) -> None:
        self._settings, seconds = settings, frame.seconds
        frame = replace(frame, touches=()) if settings.ice == 1 else frame
        on_map = replace(settings, rain=0.0) if self._rings else settings
        landing, taps, others = self._splashes.in_frame(frame, on_map, self._lap_time)
        bodies = self._levelled(frame.bodies)
        standing, moving = self._sorted(list(bodies.values()))
        closed = self.hulls.closed(standing, self.plane)
        shores_are_new = self._shores.update(closed, set(closed) - set(standing), self.plane)
        if not self._steps:
            self._start(self._shores.shoals)
        self._fit(frame, shores_are_new)
        if not self._steps and settings.rain > 0:
            self._lead_in()
        self._steps, landing, taps = self._steps + 1, self._in_plane(landing), self._in_plane(taps)
        wading_now = self.hulls.closed(
            list(filter({bodies[each] for each in others}.__contains__, moving)), self.plane
        )
        if seconds > 0:
            random = np.random.default_rng([settings.seed % 2**32, self._steps])
            span = self._time, seconds
            cavities, patches = self.disturbances.step(
                moving, self.hulls, self._basin, random, span, settings.spray
            )
            self._foam.add(patches)
            due = self.disturbances.due(self._time, self._time + seconds)
            due["depth"] *= settings.body_strength
            groups = self.waves.focus(wading_now, np.concatenate([landing, taps, cavities]), seconds)
            self._run(groups, np.concatenate([landing, due]), seconds)
            self._tick(seconds)
        elif len(taps):
            self.waves.focus([], taps, 0.0)
        self.waves.dent(taps, 1 / settings.lifetime)
        self._height = self.waves.height((1 + math.cos(math.pi * self._frames / (self._loop or 1))) / 2)
        self._foam.step(self._height, self._bed, self.plane, self._wind, self._time, seconds)
        self.wetting.step(list(bodies.values()), self.plane, seconds)

    def _start(self, shoals: bool) -> None:
        settings, self._shoals = self._settings, shoals
        loops = self._loop > 0 and not settings.has_rings
        self.waves = Waves(self.plane, settings.absorb, settings.is_wide, loops, shoals)

    def _levelled(self, bodies: Sequence[Motion]) -> dict[Motion, Motion]:
        """Each as it would stand if a swell under it were flat. The plane catches up with the chart."""
        before = self.plane
        if self._chart.triangles is not before.triangles:
            self.plane = Plane(self._chart)
        if not before.has_swell and not self.plane.has_swell:
            return {body: body for body in bodies}
        return {
            body: replace(
                body,
                start=before.lowered(body.start, body.earlier),
                end=self.plane.lowered(body.end, body.later),
            )
            if body.moves
            else body
            for body in bodies
        }

    def _sorted(self, bodies: Sequence[Motion]) -> tuple[list[Motion], list[Motion]]:
        """Those that stand in or under the water, and those that move in it. A bed always stands."""
        plane, groups = self.plane, (list[Motion](), list[Motion]())
        for body in bodies:
            box = plane.box(body)
            if box[0, 2] > shores.SWASH or not plane.meets(box):
                continue
            is_bed = (np.ptp(box, axis=0)[:2] > 0.9 * plane.extent).all()
            if not is_bed and wading.travel(body) > wading.STILL_TRAVEL * min(plane.texel, 0.02):
                groups[1].extend([body] * bool(box[0, 2] < 0 < box[1, 2]))
            elif body.names[0] in self._settings.floats:
                self.hulls.of(body, plane)
            else:
                groups[0].append(body)
        return groups

    def _fit(self, frame: StepInput, shores_are_new: bool) -> None:
        settings = self._settings
        wanted = (
            round(float(np.linalg.norm(frame.gravity)), 3),
            settings.tension,
            settings.viscosity,
            settings.depth,
        )
        if shores_are_new or wanted != self._fitted:
            deepest, self._fitted = self._shores.deepest(settings.depth), wanted
            has_bed = bool(deepest) and not np.isnan(self._shores.bed).all()
            self._basin = Basin(
                self.plane, self._shores, Liquid(*wanted[:3], deepest or settings.depth), has_bed
            )
            self.waves.fit(self._basin)
            bed = shores.resized(self._shores.bed, self._shore.size[::-1])
            bed = np.nan_to_num(bed, nan=settings.thickness or shores.DEEP)
            # A film on a floor has no shore.
            self._bed = Field.from_array((bed if deepest else bed.clip(0.1))[..., None])
        self._basin.plane = self.plane

    def _in_plane(self, found: Array) -> Array:
        return spots.dents(self.plane.place(found["place"]), found["radius"], found["depth"], found["time"])

    @property
    def _wind(self) -> Array:
        return self.plane.from_surface[:2, :3] @ self._settings.wind

    def _run(self, groups: dict[Cascade, list[Motion]], dents: Array, seconds: float) -> None:
        settings = self._settings
        self.waves.run(
            groups, dents, seconds, settings.substeps or 1, 1 / settings.lifetime, settings.body_strength
        )

    def _tick(self, seconds: float) -> None:
        if self._rings:
            self._rings.step(self._frames, seconds, self._settings.rain)
        self._frames, self._lap_time, self._time = (
            self._frames + 1,
            self._lap_time + seconds,
            self._time + seconds,
        )
        self._drift = self._drift + 0.5 * self._wind * seconds
        if self._frames == self._loop:
            self._start_lap()

    def _lead_in(self) -> None:
        """Rain is already falling in the first frame. A loop is run through once, to learn how it ends."""
        settings = self._settings
        seconds = settings.frame_seconds if self._loop else _LEAD_IN / _LEAD_IN_STEPS
        if self._rings:
            for number in range(-round(1.5 * _LEAD_IN / seconds) if self._loop else -_LEAD_IN_STEPS // 2, 0):
                self._rings.step(number % self._loop if self._loop else number, seconds, settings.rain)
            return
        for index in range(self._loop or _LEAD_IN_STEPS):
            time = index * seconds - _LEAD_IN * (not self._loop)
            self._run({}, self._in_plane(self._splashes.rain(settings, time, time + seconds)), seconds)
        if self._loop:
            self._start_lap()

    def _start_lap(self) -> None:
        self.waves.start_lap()
        self._frames, self._lap_time = 0, 0.0

    def maps(self) -> dict[str, Field]:
        settings, windows = self._settings, self.waves.windows
        _SHORE(
            self._shore,
            bed=self._bed,
            crests=self._foam.crests.now,
            shelter=self._shelter,
            sheet=self._sheet,
            liquid=1 - (settings.ice or 0.0),
        )
        found = {"height": self._height, "shore": self._shore, "waders": self.wetting.map()}
        found |= windows.maps(self.plane) if windows else {}
        found["foam"] = self._foam.paint(self.plane, self._time, settings.foam, windows, found.get("near"))
        found |= self.breeze.maps(self._wind, self._drift, self._time) if self.breeze else {}
        found |= {"rings": self._rings.slopes()} if self._rings else {}
        found |= {} if settings.ice is None else {"ice": self._ice_map(settings.ice, settings.is_snowy)}
        if settings.light is not None:
            self._caustics = self._caustics or Caustics(self._chart)
            found["caustics"] = self._caustics.paint(self._height, settings.light, settings.depth)
        elif settings.caustics:
            found["caustics"] = Field.from_array(np.ones((1, 1, 1)))
        return found

    def _ice_map(self, share: float, is_snowy: bool) -> Field:
        if not self._ice or self._ice[0] != (share, is_snowy):
            field = Field(self._shore.size, 4)
            _ICE(field, shelter=self._shelter, facts=(share, float(is_snowy), *field.size))
            self._ice = (share, is_snowy), field
        return self._ice[1]

    def findings(self) -> dict[str, Array]:
        """Each of the `marks` is a place that had fine waves, in the map's metres, and their spacing."""
        windows, visited = self.waves.windows, np.array(sorted(self.waves.visited), float).reshape(-1, 3)
        middles = (visited[:, 1:] + 0.5) * visited_side(self.plane.texel, visited[:, :1])
        on_map = self.plane.uv(middles) * self.plane.size * self.plane.texel
        return {
            "windows": np.array((windows.most_used, windows.side) if windows else (0, 0)),
            "marks": np.column_stack([on_map, self.plane.texel / 2 ** visited[:, 0]]),
            "breeze_width": np.array(self.breeze.width if self.breeze else 1.0),
            "spray": self.disturbances.spray.births,
            "wetted": np.array(self.wetting.names, str),
            "wet_to": np.array(self.wetting.highest),
        } | nested(hulls=self.hulls.state())

    def _parts(self) -> dict[str, Waves | Hulls | Disturbances | Wetting | Foam | splashes.Splashes]:
        return {
            "waves": self.waves,
            "hulls": self.hulls,
            "disturbances": self.disturbances,
            "wetting": self.wetting,
            "foam": self._foam,
            "splashes": self._splashes,
        }

    def state(self) -> dict[str, Array]:
        return {
            "clock": np.array([self._frames, self._lap_time, self._time, *self._drift]),
            "steps": np.array(self._steps),
            "shoals": np.array(self._shoals),
            **({"rings": self._rings.waves.now.read()} if self._rings else {}),
        } | nested(
            shores=self._shores.state(),
            caustics=self._caustics.state() if self._caustics else {},
            **{name: part.state() for name, part in self._parts().items()},
        )

    def restore(self, state: State, frame: StepInput, settings: WaterSettings) -> None:
        self._settings, self._steps, clock = settings, int(state["steps"]), state["clock"]
        self._frames, self._lap_time, self._time, self._drift = (
            int(clock[0]),
            float(clock[1]),
            float(clock[2]),
            clock[3:],
        )
        self.plane = Plane(self._chart)
        self._start(bool(state["shoals"]))
        for name, part in self._parts().items():
            part.restore(part_of(state, name))
        self._shores.restore(part_of(state, "shores"))
        self._fit(frame, True)
        self._height = self.waves.height((1 + math.cos(math.pi * self._frames / (self._loop or 1))) / 2)
        if self._rings:
            self._rings.waves.now.upload(state["rings"])
        if caustics := part_of(state, "caustics"):
            self._caustics = Caustics(self._chart)
            self._caustics.restore(caustics)
