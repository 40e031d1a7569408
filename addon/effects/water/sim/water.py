"""Water: every wavelength travels at its own speed, which is exact in Fourier space.

The map is transformed, advanced and transformed back a few times a frame, and walls act between
those steps. A margin round the chart keeps waves from wrapping to the far side.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, area_vectors, unit
from ....gpu import fourier
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ...waves.sim import splashes
from ...waves.sim.wading import Wading, split_still_and_moving
from .caustics import Caustics
from .shores import Shores

_BOUNDARIES = Pass("water/boundaries.glsl")
_PAD = Pass("water/pad.glsl")
_ADVANCE = Pass("waves/advance.glsl")
_HEIGHT = Pass("water/height.glsl")

_DENSITY = 998.0  # kg/m³
_LEAD_IN = 1.0  # s of rain before the first frame
_LEAD_IN_STEPS = 12
_MAX_SUBSTEPS = 6
_ABSORPTION = 3.6  # a stiffer sponge reflects long waves, and a softer one lets them through
_LAYERS = (0.01, 0.08)  # depths to which a body's draught is felt, as shares of the longer side


@dataclass(frozen=True)
class WaterSettings(splashes.Sources):
    depth: float = 2.0  # m
    lifetime: float = 4.0  # s in which a wave falls to 1/e of its height, viscosity apart
    viscosity: float = 1e-6  # m²/s
    tension: float = 0.0728  # N/m
    absorb: bool = False  # whether waves leave through the outline; fixed for the whole run
    substeps: int = 0  # in a frame; 0 chooses
    loop: int = 0  # frames after which rain repeats, or 0; fixed for the whole run
    frame_seconds: float = 1 / 24
    caustics: bool = False
    light: Array | None = None  # the way that light travels; with none, the floor is lit evenly


def unevenness(triangles: Array) -> float:
    """How far (T, 3, 3) triangles stray from a plane, as a share of their longest extent."""
    vectors, points = area_vectors(triangles), triangles.reshape(-1, 3)
    normal = np.linalg.eigh(vectors.T @ unit(vectors))[1][:, 2]
    return float(np.ptp(points @ normal) / max(np.ptp(points, axis=0).max(), 1e-30))


class Water:
    """Runs on one flat island. Its map `height` is in metres; `caustics` is described at `Caustics.paint`."""

    def __init__(self, chart: Chart, settings: WaterSettings) -> None:
        self._chart = chart
        self._settings = settings
        self._side = max(chart.size) * chart.texel
        self._layers = _LAYERS[0] * self._side, _LAYERS[1] * self._side
        # The longest wave that is absorbed is a quarter of the map, and it takes a sponge as thick.
        self._margin = max(chart.size) // (4 if settings.absorb else 8)
        width, height = (fourier.fast_length(length + self._margin) for length in chart.size)
        self._waves, self._pushed = PingPong((width, height), 2), PingPong((width, height), 2)
        self._shores = Shores(chart, (width, height), self._margin / 2 * settings.absorb)
        self._wading = Wading(chart)
        self._splashes = splashes.Splashes(chart)
        self._height = Field(chart.size)
        self._caustics: Caustics | None = None
        # The waves left from a loop's last lap. They fade out as the loop runs, so that its ends meet.
        self._last_lap = PingPong((width, height), 2) if settings.loop else None
        self._loop = settings.loop
        self._frames, self._time, self._last_step, self._started = 0, 0.0, 0.0, False

    def step(self, frame: StepInput, settings: WaterSettings) -> None:
        self._settings = settings
        self._gravity = float(np.linalg.norm(frame.gravity))
        landing, taps, others = self._splashes.in_frame(frame, settings, self._time)
        standing, moving = split_still_and_moving(others, self._chart)
        self._shores.update_walls(standing)
        self._stir(np.concatenate([landing, taps]), moving)
        if not self._started and settings.rain > 0:
            self._lead_in()
        self._started = True
        if frame.seconds > 0:
            self._run(frame.seconds, self._steps(frame.seconds), landing, moving, self._last_lap)
            self._frames, self._time = self._frames + 1, self._time + frame.seconds
            if self._frames == self._loop:
                self._start_lap()
        self._dent(taps)

    def maps(self) -> dict[str, Field]:
        fade = (1 + math.cos(math.pi * self._frames / self._loop)) / 2 if self._loop else 0.0
        last_lap = self._last_lap or self._waves
        _HEIGHT(
            self._height, waves=self._waves.now, last_lap=last_lap.now, shores=self._shores.field, fade=fade
        )
        settings = self._settings
        if not settings.caustics:
            return {"height": self._height}
        if settings.light is None:
            return {"height": self._height, "caustics": Field.from_array(np.ones((1, 1, 1)))}
        self._caustics = self._caustics or Caustics(self._chart)
        return {
            "height": self._height,
            "caustics": self._caustics.paint(self._height, settings.light, settings.depth),
        }

    def state(self) -> dict[str, Array]:
        return {
            "waves": self._waves.now.read(),
            **({"last_lap": self._last_lap.now.read()} if self._last_lap else {}),
            "frames": np.array(self._frames),
            "time": np.array(self._time),
            "last_step": np.array(self._last_step),
        } | nested(
            shores=self._shores.state(),
            wading=self._wading.state(),
            splashes=self._splashes.state(),
            caustics=self._caustics.state() if self._caustics else {},
        )

    def restore(self, state: State, frame: StepInput, settings: WaterSettings) -> None:
        self._settings, self._started = settings, True
        self._waves.now.upload(state["waves"])
        if self._last_lap:
            self._last_lap.now.upload(state["last_lap"])
        self._frames, self._time, self._last_step = (
            int(state["frames"]),
            float(state["time"]),
            float(state["last_step"]),
        )
        _, others = self._splashes.plunges(frame.bodies, frame.seconds)
        standing, _ = split_still_and_moving(others, self._chart)
        self._shores.restore(part_of(state, "shores"), standing)
        self._wading.restore(part_of(state, "wading"))
        self._splashes.restore(part_of(state, "splashes"))
        if caustics := part_of(state, "caustics"):
            self._caustics = Caustics(self._chart)
            self._caustics.restore(caustics)

    def _stir(self, landing: Array, moving: Sequence[Motion]) -> None:
        radii = landing["radius"][:, None] + self._chart.texel
        boxes = (
            [(self._chart.low, self._chart.high)]
            if self._settings.rain > 0
            else [
                *zip(landing["place"] - radii, landing["place"] + radii, strict=True),
                *((body.low, body.high) for body in moving),
            ]
        )
        self._shores.stir(*np.array(boxes).reshape(-1, 2, 3).transpose(1, 0, 2))

    def _lead_in(self) -> None:
        """Rain is already falling in the first frame. A loop is run through once, to learn how it ends."""
        seconds = self._settings.frame_seconds if self._loop else _LEAD_IN / _LEAD_IN_STEPS
        steps, time = (self._steps(seconds), 0.0) if self._loop else (1, -_LEAD_IN)
        for _ in range(self._loop or _LEAD_IN_STEPS):
            self._run(seconds, steps, self._splashes.rain(self._settings, time, time + seconds), (), None)
            time += seconds
        self._start_lap()

    def _start_lap(self) -> None:
        if self._last_lap:
            self._waves, self._last_lap = self._last_lap, self._waves
            self._waves.now.fill(0.0)
            self._frames, self._time = 0, 0.0

    def _steps(self, seconds: float) -> int:
        """Walls reflect a wave well only if it turns through about a radian in a step."""
        wanted = math.ceil(seconds * self._frequency(self._side / 128) / 1.2)
        return self._settings.substeps or min(max(wanted, 1), _MAX_SUBSTEPS)

    def _run(
        self, seconds: float, steps: int, landing: Array, moving: Sequence[Motion], last_lap: PingPong | None
    ) -> None:
        when = (landing["time"] / seconds * steps).astype(int).clip(0, steps - 1)
        for index, push in enumerate(self._wading.pushes(moving, steps, self._layers)):
            self._dent(landing[when == index])
            self._advance(self._waves, seconds / steps, push)
            if last_lap:
                self._advance(last_lap, seconds / steps, None)
            self._last_step = seconds / steps

    def _dent(self, landing: Array) -> None:
        self._splashes.dent(self._waves.now, landing, self._shores.field, channels=(1, 0, 0, 0), rim=True)

    def _advance(self, waves: PingPong, seconds: float, push: Field | None) -> None:
        settings, texel = self._settings, self._chart.texel
        longest = self._margin * texel
        speed = max(self._frequency(length) * length / math.tau for length in (longest, longest / 8))
        _BOUNDARIES(waves, shores=self._shores.field, absorption=_ABSORPTION * speed * seconds / longest)
        fourier.transform(waves)
        if push:
            _PAD(self._pushed.now, map=push)
            fourier.transform(self._pushed)
        _ADVANCE(
            waves,
            pushes=self._pushed.now,
            liquid=(self._gravity, settings.tension / _DENSITY, settings.depth, settings.viscosity),
            layers=self._layers,
            push=settings.body_strength if push else 0.0,
            blur=np.clip(self._wading.spacing / texel / 2, 1, 3),
            seconds=seconds,
            last_seconds=self._last_step or seconds,
            decay=1 / settings.lifetime,
            texel=texel,
        )
        fourier.transform(waves, inverse=True)

    def _frequency(self, wavelength: float) -> float:
        """In radians a second."""
        k, settings = math.tau / wavelength, self._settings
        restoring = self._gravity * k + settings.tension / _DENSITY * k**3
        return math.sqrt(restoring * math.tanh(k * settings.depth))
