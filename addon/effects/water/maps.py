"""Reads the water's maps, in shader nodes and in Geometry Nodes alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...blender.effect import Findings
from ...blender.records import PetrichorRecord
from ...blender.write import images, playback
from ...nodes.builder import Out, Tree
from ...nodes.chart import blend, switch
from .sim import breeze, windows

Texel = tuple[Out, Out]  # its colour, and its alpha

_LIVE_WINDOWS = 3
_SWELL = 3.7  # times as long as the wind's own waves


@dataclass(frozen=True)
class Facts:
    """What nodes need to know of a run. A bake of release 0.1.0 has only the first two."""

    to_uv: Array  # (3, 4): from the object's space to UV, and to metres above the water
    extent: Array  # of the whole map, in metres
    windows: int = 0
    window_side: int = 1
    breeze_width: float = 1.0

    @classmethod
    def of(cls, to_uv: Array, extent: Array, findings: Findings, is_live: bool) -> "Facts":
        if not findings:
            return cls(to_uv, extent)
        used, side = findings["windows"].tolist()
        return cls(
            to_uv, extent, _LIVE_WINDOWS if is_live and side else used, side, float(findings["breeze_width"])
        )

    @property
    def to_object(self) -> Array:
        """Columns: where a metre along the map's x and y, and a metre of height, move a point."""
        return np.linalg.inv(self.to_uv[:, :3] * np.append(self.extent, 1)[:, None])


class Maps:
    def __init__(self, t: Tree, record: PetrichorRecord, facts: Facts, uv: Out) -> None:
        self._t, self._record, self._facts, self.uv = t, record, facts, uv * (1.0, 1.0, 0.0)
        self._between = t.parameter(playback.BETWEEN, 0.0)
        self.place = self.uv * t.parameter("Extent", (*facts.extent.tolist(), 0.0))

    def __contains__(self, name: str) -> bool:
        return name in self._record.maps

    def texel(self, name: str, uv: Out, is_next: bool = False, **options: str) -> Texel:
        return images.sample(self._record, name, uv, is_next, **options)

    def _blended(self, read: Callable[[bool], Texel]) -> Texel:
        (colour, alpha), (next_colour, next_alpha) = read(False), read(True)
        return self._mixed("VECTOR", colour, next_colour), self._mixed("FLOAT", alpha, next_alpha)

    def _mixed(self, kind: str, now: Out, following: Out) -> Out:
        """On a whole frame, a switch spares Geometry Nodes the next one."""
        t, mixed = self._t, blend(now, following, self._between)
        return switch(t, kind, self._between > 0.0, now, mixed) if t.tree.type == "GEOMETRY" else mixed

    def blended(self, name: str, uv: Out, **options: str) -> Texel:
        """Between this frame's and the next's."""
        return self._blended(lambda is_next: self.texel(name, uv, is_next, **options))

    def near(self) -> Texel:
        """All the windows together: slopes and height, and foam. Call it only if there are any."""

        def read(is_next: bool) -> Texel:
            colours, alphas = zip(
                *(self._window(slot, is_next) for slot in range(self._facts.windows)), strict=True
            )
            return sum(colours[1:], colours[0]), sum(alphas[1:], alphas[0])

        return self._blended(read)

    def _window(self, slot: int, is_next: bool) -> Texel:
        t, side, extent = self._t, self._facts.window_side, self._facts.extent
        (centre, rest), (sizes, rows) = (
            self.texel("windows", t.vector(u, (slot + 0.5) / windows.MOST), is_next, interpolation="Closest")
            for u in (0.25, 0.75)
        )
        (u, v, u_rest), (width, count, columns) = centre.parts(), sizes.parts()
        offset = (self.uv - t.vector(u, v) - t.vector(u_rest, rest) * (1 / 1024)) * (1 / width)
        offset *= (*(extent / extent.max()).tolist(), 0.0)
        far, reach = t.math("MAXIMUM", *t.math("ABSOLUTE", offset).parts()[:2]), windows.reach(side)
        level = t.math("FLOOR", t.math("LOGARITHM", reach / (far + 1e-6), 2.0))
        level = t.math("MAXIMUM", t.math("MINIMUM", level, count - 1), 0.0)
        offset = t.math(
            "MINIMUM", t.math("MAXIMUM", offset * t.math("POWER", 2.0, level), (-reach,) * 3), (reach,) * 3
        )
        uv = (offset + t.vector(level + (0.5 - 0.5 / side), slot + 0.5 - 0.5 / side)) / t.vector(
            columns, rows, 1.0
        )
        (colour, alpha), inside = (
            self.texel("near", uv, is_next, interpolation="Cubic"),
            (far < reach) * (count > 0.5),
        )
        return colour * inside, alpha * inside

    def breeze(self, shore: Out) -> tuple[Texel, Out]:
        """The long waves and the fine ones, where the `shore` map lets wind raise them."""
        depth, exposure, _ = shore.parts()
        share, width = (
            exposure * depth.ramp(-0.01, 0.12),
            self._t.parameter("Breeze Width", self._facts.breeze_width),
        )
        (long, whitecaps), (fine, _) = (
            self.blended(name, self.place * (breeze.FINER**index / width), extension="REPEAT")
            for index, name in enumerate(breeze.NAMES)
        )
        return (long * share, whitecaps * share), fine * share

    def swell(self) -> Out:
        """The long waves' slopes again, larger and turned, as if left by older wind. It hides the repeat."""
        x, y, _ = (self.place * (1 / (_SWELL * self._facts.breeze_width))).parts()
        across, up, _ = self.blended(breeze.NAMES[0], self._t.vector(y, -x), extension="REPEAT")[0].parts()
        return self._t.vector(-up, across)

    def gusts(self) -> Out:
        """From 0 in a lull to 1."""
        scale = 1 / (breeze.GUSTS_WIDER * self._facts.breeze_width)
        return self.texel(breeze.NAMES[1], self.place * scale, extension="REPEAT")[1]
