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
from ...waves.sim.wading import Wading, still_and_moving

_STEP = Pass("membrane/step.glsl")
_PUSH = Pass("membrane/push.glsl")
_CLASSIC = Pass("membrane/classic.glsl")
_HEIGHT = Pass("membrane/height.glsl")

MOST_STEPS = 10_000  # in a frame
CLASSIC_RADIUS = 5  # texels
CLASSIC_HEIGHT = 4  # texels that the classic recurrence's height of 1 stands for

_VISCOSITY = 0.04  # texels: wears away what is too fine for the grid
_GIVE = 0.0125  # the deepest that a body dents the membrane, as a share of its longest side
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
        self._soft = PingPong(chart.size)
        self._time, self._tick = 0.0, 0.0

    def step(self, frame: StepInput, settings: MembraneSettings) -> None:
        self._settings = settings
        landing, taps, others = self._splashes.during(frame, settings, self._time)
        _, moving = still_and_moving(others, self._chart)
        if frame.seconds > 0:
            self._time += frame.seconds
            (self._run_classic if self._classic else self._run)(frame.seconds, landing, moving)
        self._land(taps)

    def maps(self) -> dict[str, Field]:
        scale = CLASSIC_HEIGHT * self._chart.texel if self._classic else 1.0
        _HEIGHT(self._soft.now, state=self._waves.now, scale=scale)
        self._seams.stitch(self._soft)
        return {"height": self._soft.now}

    def state(self) -> dict[str, Array]:
        return {
            "waves": self._waves.now.read(),
            "time": np.array(self._time),
            "tick": np.array(self._tick),
        } | nested(
            splashes=self._splashes.state(), wading=self._wading.state(), contact=self._contact.state()
        )

    def restore(self, state: State, frame: StepInput, settings: MembraneSettings) -> None:
        self._settings = settings
        self._waves.now.upload(state["waves"])
        self._time, self._tick = float(state["time"]), float(state["tick"])
        self._splashes.restore(part_of(state, "splashes"))
        self._wading.restore(part_of(state, "wading"))
        self._contact.restore(part_of(state, "contact"))

    def _land(self, landing: Array) -> None:
        if self._classic:
            self._splashes.disc(self._waves.now, landing, CLASSIC_RADIUS * self._chart.texel)
        else:
            self._splashes.dent(self._waves.now, landing, self._laplacian.live, (1, 1, 1, 1), rim=False)

    def _run_classic(self, seconds: float, landing: Array, moving: Sequence[Motion]) -> None:
        self._land(landing)
        self._seams.stitch(self._waves)
        sink = self._chart.texel / 100
        _CLASSIC(
            self._waves,
            live=self._laplacian.live,
            gap=self._contact.gap(moving, -sink, 0.0),
            sink=sink,
            strength=self._settings.body_strength,
        )

    def _run(self, seconds: float, landing: Array, moving: Sequence[Motion]) -> None:
        settings, texel = self._settings, self._chart.texel
        # Stable while (courant² + 2 courant viscosity) stiffness is under 2.
        most = math.sqrt(_VISCOSITY**2 + 1.9 / self._laplacian.stiffness) - _VISCOSITY
        steps = math.ceil(seconds * max(settings.speed / texel / most, 8 * settings.wobble, 1e-9))
        if steps > MOST_STEPS:
            raise PetrichorError(
                "Waves at {:g} m/s take {:,} steps a frame on this map, and the limit is {:,}. Lower "
                "Speed or the resolution",
                settings.speed,
                steps,
                MOST_STEPS,
            )
        parts = min(_PARTS, steps)
        each = math.ceil(steps / parts)
        when = (landing["time"] / seconds * parts).astype(int).clip(0, parts - 1)
        side = float((self._chart.high - self._chart.low).max())
        give = _GIVE * side
        for part, push in enumerate(self._wading.pushes(moving, parts, (give, 2 * give))):
            self._land(landing[when == part])
            if push:
                blur_map(self._soft, push, self._chart.places, min(max(side / 250 / texel, 1.0), 16.0))
                depth = give * settings.body_strength
                _PUSH(self._waves, push=self._soft.now, live=self._laplacian.live, depth=depth)
            for _ in range(each):
                self._advance(seconds / (parts * each))

    def _advance(self, tick: float) -> None:
        settings, laplacian = self._settings, self._laplacian
        courant = settings.speed * tick / self._chart.texel
        keep = math.exp(-tick / settings.lifetime)
        # The spring loses 1/e of its swing in a period.
        swing = math.exp(-tick * settings.wobble) if settings.wobble else keep
        _STEP(
            self._waves,
            sides=laplacian.sides,
            corners=laplacian.corners,
            spans=laplacian.spans,
            seam_links=laplacian.seam_links,
            skewed=laplacian.skewed,
            tension=(courant**2, courant * _VISCOSITY),
            spring=(2 * swing * math.cos(math.tau * settings.wobble * tick), swing**2),
            keep=keep,
            drag=courant / 2 * self._absorb,
            retime=tick / (self._tick or tick),
        )
        self._tick = tick
