"""Footprints: a layer that keeps the deepest dent made in it."""

from dataclasses import dataclass

from ..gpu.chart import Chart, soften
from ..gpu.contact import Contact
from ..gpu.field import Field, State
from ..gpu.program import Pass
from .base import Frame

_PRESS = Pass("ground/press.glsl")
_HEIGHT = Pass("ground/height.glsl")


@dataclass(frozen=True)
class GroundSettings:
    depth: float  # m
    softness: float  # m: how far the edge of a print is rounded off
    crumble: float  # m: how far its wall strays from the body's outline


class Ground:
    """Its map, `height`, is the layer's thickness in metres."""

    def __init__(self, chart: Chart, settings: GroundSettings) -> None:
        self._chart = chart
        self._rest = chart.places
        self._settings = settings
        self._contact = Contact(chart)
        self._dent = State(chart.size)
        self._soft = State(chart.size)

    def step(self, frame: Frame, settings: GroundSettings) -> None:
        self._settings = settings
        gap = self._contact.gap(frame.bodies, floor=0.0, reach=settings.depth)
        _PRESS(self._dent, gap=gap, depth=settings.depth)

    def maps(self) -> dict[str, Field]:
        settings, texel = self._settings, self._chart.texel
        # Under about a texel of blur, a wall shows the grid as stairs.
        soften(self._soft, self._dent.now, self._rest, min(max(settings.softness / texel, 0.8), 16.0))
        _HEIGHT(
            self._soft,
            places=self._rest,
            depth=settings.depth,
            crumble=settings.crumble,
            texel=texel,
        )
        return {"height": self._soft.now}
