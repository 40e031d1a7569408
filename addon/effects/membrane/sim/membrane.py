"""A membrane: the wave equation on any mesh, in which every wavelength travels at one speed.

A texel holds its height now and one step ago. Its other two channels hold the same for a spring
that sources set ringing, which is what makes a touch send out several rings and not one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....errors import PetrichorError
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from ....surface.chart import Chart, blur_map
from ....surface.contact import Contact
from ....surface.laplacian import Laplacian
from ....surface.seams import Seams
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ...waves.sim import splashes
from ...waves.sim.wading import Wading, moving_near

_STEP = Pass("membrane/step.glsl")
_PUSH = Pass("membrane/push.glsl")
_CLASSIC = Pass("membrane/classic.glsl")
_HEIGHT = Pass("membrane/height.glsl")

MAX_STEPS = 10_000  # in a frame
CLASSIC_RADIUS = 5  # texels
CLASSIC_HEIGHT = 4  # texels that the classic recurrence's height of 1 stands for

_VISCOSITY = 0.04  # texels: wears away what is too fine for the grid
_MAX_DENT = 0.0125  # the deepest that a body dents the membrane, as a share of its longest side
_PARTS = 4  # of a frame, each with its own push from bodies and its own raindrops


@dataclass(frozen=True)
class MembraneSettings(splashes.Sources):
    speed: float = 0.5  # m/s
    lifetime: float = 1.5  # s in which a wave falls to 1/e of its height
    wobble: float = 0.0  # Hz at which a touched spot shakes, or 0 for a single ring
    absorb: bool = False  # whether waves leave through the outline; fixed for the whole run
    classic: bool = False  # one step a frame of the classic recurrence; fixed for the whole run


class Membrane:
    """Its map, `height`, is in metres. It keeps the distances that it had in its first pose."""

    def __init__(self, chart: Chart, settings: MembraneSettings) -> None:
        self._chart = chart
        self._settings = settings
        self._classic = settings.classic
        self._seams = Seams(chart)
        self._absorb = settings.absorb and not settings.classic
        self._laplacian = Laplacian(chart, self._seams, free=self._absorb)
        self._waves = PingPong(chart.size, 4)
        self._splashes = splashes.Splashes(chart)
        self._wading = Wading(chart, two_sided=True)
        self._contact = Contact(chart)
        self._smoothed = PingPong(chart.size)
        self._time, self._last_step = 0.0, 0.0

    def step(self, frame: StepInput, settings: MembraneSettings) -> None:
        self._settings = settings
        landing, taps, others = self._splashes.in_frame(frame, settings, self._time)
        moving = moving_near(others, self._chart)
        if frame.seconds > 0:
            self._time += frame.seconds
            (self._run_classic if self._classic else self._run)(frame.seconds, landing, moving)
        self._add_splashes(taps)

    def maps(self) -> dict[str, Field]:
        scale = CLASSIC_HEIGHT * self._chart.texel if self._classic else 1.0
        _HEIGHT(self._smoothed.now, state=self._waves.now, scale=scale)
        self._seams.stitch(self._smoothed)
        return {"height": self._smoothed.now}

    def state(self) -> dict[str, Array]:
        return {
            "waves": self._waves.now.read(),
            "time": np.array(self._time),
            "last_step": np.array(self._last_step),
        } | nested(
            splashes=self._splashes.state(), wading=self._wading.state(), contact=self._contact.state()
        )

    def restore(self, state: State, frame: StepInput, settings: MembraneSettings) -> None:
        self._settings = settings
        self._waves.now.upload(state["waves"])
        self._time, self._last_step = float(state["time"]), float(state["last_step"])
        self._splashes.restore(part_of(state, "splashes"))
        self._wading.restore(part_of(state, "wading"))
        self._contact.restore(part_of(state, "contact"))

    def _add_splashes(self, landing: Array) -> None:
        if self._classic:
            self._splashes.disc(self._waves.now, landing, CLASSIC_RADIUS * self._chart.texel)
        else:
            self._splashes.dent(self._waves.now, landing, self._laplacian.live, (1, 1, 1, 1), rim=False)

    def _run_classic(self, seconds: float, landing: Array, moving: Sequence[Motion]) -> None:
        self._add_splashes(landing)
        self._seams.stitch(self._waves)
        contact_depth = self._chart.texel / 100
        _CLASSIC(
            self._waves,
            live=self._laplacian.live,
            gap=self._contact.gap(moving, -contact_depth, 0.0),
            contact_depth=contact_depth,
            strength=self._settings.body_strength,
        )

    def _run(self, seconds: float, landing: Array, moving: Sequence[Motion]) -> None:
        settings, texel = self._settings, self._chart.texel
        # Stable while (courant² + 2 courant viscosity) stiffness is under 2.
        max_courant = math.sqrt(_VISCOSITY**2 + 1.9 / self._laplacian.stiffness) - _VISCOSITY
        steps = math.ceil(seconds * max(settings.speed / texel / max_courant, 8 * settings.wobble, 1e-9))
        if steps > MAX_STEPS:
            raise PetrichorError(
                "Waves at {:g} m/s take {:,} steps a frame on this map, and the limit is {:,}. Lower "
                "Speed or the resolution",
                settings.speed,
                steps,
                MAX_STEPS,
            )
        parts = min(_PARTS, steps)
        steps_per_part = math.ceil(steps / parts)
        part_of_splash = (landing["time"] / seconds * parts).astype(int).clip(0, parts - 1)
        side = float((self._chart.high - self._chart.low).max())
        max_dent = _MAX_DENT * side
        for part, push in enumerate(self._wading.pushes(moving, parts, max_dent)):
            self._add_splashes(landing[part_of_splash == part])
            if push:
                blur_map(self._smoothed, push, self._chart.places, min(max(side / 250 / texel, 1.0), 16.0))
                depth = max_dent * settings.body_strength
                _PUSH(self._waves, push=self._smoothed.now, live=self._laplacian.live, depth=depth)
            for _ in range(steps_per_part):
                self._advance(seconds / (parts * steps_per_part))

    def _advance(self, step_seconds: float) -> None:
        settings, laplacian = self._settings, self._laplacian
        courant = settings.speed * step_seconds / self._chart.texel
        wave_decay = math.exp(-step_seconds / settings.lifetime)
        # The spring loses 1/e of its amplitude in a period.
        spring_decay = math.exp(-step_seconds * settings.wobble) if settings.wobble else wave_decay
        _STEP(
            self._waves,
            sides=laplacian.sides,
            corners=laplacian.corners,
            spans=laplacian.spans,
            seam_links=laplacian.seam_links,
            skewed=laplacian.skewed,
            tension=(courant**2, courant * _VISCOSITY),
            spring=(2 * spring_decay * math.cos(math.tau * settings.wobble * step_seconds), spring_decay**2),
            wave_decay=wave_decay,
            drag=courant / 2 * self._absorb,
            step_ratio=step_seconds / (self._last_step or step_seconds),
        )
        self._last_step = step_seconds
