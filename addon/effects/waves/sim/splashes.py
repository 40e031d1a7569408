"""Sources that act in an instant: touches, raindrops, and small bodies that plunge through."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, transform
from ....gpu.field import Field
from ....gpu.program import Draw, Input, draw_to
from ....surface import rainfall
from ....surface.chart import Chart, SurfaceTriangles
from ....surface.decals import Decals
from ....surface.fingers import bvh_tree, find_surface_point
from ....surface.simulation import StepInput, Touch
from ....surface.state import State
from ....surface.sweep import Motion

_DENT = Draw("waves/dent.glsl")
_DISC = Draw("waves/disc.glsl")

SPLASH = np.dtype([("place", "f4", 3), ("radius", "f4"), ("depth", "f4"), ("time", "f8")])  # m and s
NONE = np.zeros(0, SPLASH)

STEEPNESS = 0.9  # a dent's depth over its radius, at strength 1
_MIN_RADIUS = 2.0  # the radius, in texels, under which a dent's rings would show the grid
_DENT_EXTENT = 3.5  # radii at which a dent ends
_DRAG_DEPTH = 0.3  # the share of a touch's dent that it leaves in each radius that it is dragged
_SMALLEST_DROP = 0.7e-3  # m: smaller ones merge with the surface, and leave no crater to speak of
_RAIN_SPAN = 0.125  # s of rain drawn at once, so that the drops do not depend on the frame rate
_MAX_DROPS = 20_000  # in one span


@dataclass(frozen=True, kw_only=True)
class Sources:
    """The settings that water and membranes share."""

    body_strength: float = 1.0
    rain: float = 0.0  # mm/h
    rain_strength: float = 1.0
    shelter: Callable[[], Array] | None = None  # the share of the rain that lands, over the map
    seed: int = 0


class Splashes:
    """Finds a chart's splashes and draws them. Distances are taken in space, so seams do not show."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._decals = Decals(chart)
        self._strokes: dict[int | None, Array] = {}  # where each was in the last frame
        self._shelter: Array | None = None

    def state(self) -> dict[str, Array]:
        return {"strokes": np.array(list(self._strokes), int), "places": np.array([*self._strokes.values()])}

    def restore(self, state: State) -> None:
        self._strokes = dict(zip(state["strokes"].tolist(), state["places"], strict=True))

    def in_frame(self, frame: StepInput, sources: Sources, time: float) -> tuple[Array, Array, list[Motion]]:
        """Gives the splashes within a frame that starts at `time`, the taps at its end, and the other bodies.

        The other bodies made no splash. They are slow enough for `Wading` to follow.
        """
        plunges, others = self.plunges(frame.bodies, frame.seconds)
        plunges["depth"] *= sources.body_strength
        trails, taps = self._touches(frame.touches, frame.seconds)
        return np.concatenate([plunges, trails, self.rain(sources, time, time + frame.seconds)]), taps, others

    def _touches(self, touches: Sequence[Touch], seconds: float) -> tuple[Array, Array]:
        """Splashes along the strokes that have moved, and for the touches that have just landed."""
        trails, taps = [], []
        strokes: dict[int | None, Array] = {}
        for touch in touches:
            spot, radius = find_surface_point(touch, self._chart.triangles), touch.size / 2
            if spot is None:
                continue
            place, depth = spot[0], STEEPNESS * radius * touch.strength
            start = strokes.get(touch.stroke, self._strokes.get(touch.stroke))
            if start is not None and not touch.jumped:
                radii = float(np.linalg.norm(place - start)) / radius
                count = min(math.ceil(2 * radii), 256)
                for share in (np.arange(count) + 0.5) / max(count, 1):
                    weight = min(radii / count, 0.5) * _DRAG_DEPTH
                    trails.append((start + share * (place - start), radius, depth * weight, share * seconds))
            else:
                taps.append((place, radius, depth, 0))
            if touch.stroke is not None:
                strokes[touch.stroke] = place
        self._strokes = strokes
        return np.array(trails, SPLASH), np.array(taps, SPLASH)

    def rain(self, sources: Sources, start: float, end: float) -> Array:
        """The drops that land between two times. `time` counts from `start`."""
        rate, seed = sources.rain, sources.seed
        if rate <= 0 or end <= start:
            return NONE
        spans = range(math.floor(start / _RAIN_SPAN), math.floor(end / _RAIN_SPAN) + 1)
        falling = (_raindrops(self._chart.triangles, rate, seed, span) for span in spans)
        drops, lots = (np.concatenate(each) for each in zip(*falling, strict=True))
        if sources.shelter:
            shares = self._shelter = sources.shelter() if self._shelter is None else self._shelter
            x, y = (lots[:, :2] * len(shares)).astype(int).clip(0, len(shares) - 1).T
            drops = drops[lots[:, 2] < shares[y, x]]
        drops = drops[(drops["time"] >= start) & (drops["time"] < end)]
        drops["time"] -= start
        drops["depth"] *= sources.rain_strength
        return drops

    def plunges(self, bodies: Sequence[Motion], seconds: float) -> tuple[Array, list[Motion]]:
        """Splashes for the bodies that cross the surface within one frame, and a list of the other bodies."""
        rows, others = [], []
        for body in bodies:
            strike = self._strike(body) if body.moves else None
            if strike is None:
                others.append(body)
            else:
                place, radius, share = strike
                rows.append((place, radius, STEEPNESS * radius, share * seconds))
        return np.array(rows, SPLASH), others

    def _strike(self, body: Motion) -> tuple[Array, float, float] | None:
        """Where a fast body hits, its crater's radius, and the share of the frame. None if it misses."""
        before, after = transform(body.start, body.earlier.box), transform(body.end, body.later.box)
        start, moved = before.mean(0), after.mean(0) - before.mean(0)
        radius, travel = float(np.linalg.norm(after[7] - after[0])) / 3, float(np.linalg.norm(moved))
        if travel < 2 * radius or not radius:
            return None
        place, normal, _, distance = bvh_tree(self._chart.triangles).ray_cast(
            start, moved / travel, travel + radius
        )
        # One that starts this near was counted in the frame before.
        if distance is None or distance < radius or abs(moved @ np.array(normal)) < 2 * radius:
            return None
        return np.array(place), 2 * radius, min(distance / travel, 0.999)

    def dent(self, target: Field, splashes: Array, wet: Field, channels: Sequence[int], rim: bool) -> None:
        """Adds a dent for each splash to the chosen channels, where `wet` is positive.

        A `rim` round it holds as much as the dent took away.
        """
        if not len(splashes):
            return
        # A dent that has to be widened is made shallower, which keeps the RMS height of its waves.
        radius = np.maximum(splashes["radius"], _MIN_RADIUS * self._chart.texel)
        depth = splashes["depth"] * splashes["radius"] / radius
        with draw_to(target, add=True):
            self._draw(_DENT, target, splashes, radius, depth, wet=wet, channels=channels, rim=rim)

    def disc(self, target: Field, splashes: Array, radius: float) -> None:
        """Sets every channel to each splash's strength, within `radius` metres of it."""
        if len(splashes):
            strength = splashes["depth"] / splashes["radius"] / STEEPNESS
            with draw_to(target):
                self._draw(_DISC, target, splashes, np.full(len(splashes), radius), strength)

    def _draw(
        self, draw: Draw, target: Field, splashes: Array, radius: Array, amount: Array, /, **inputs: Input
    ) -> None:
        if self._decals.triangles is not self._chart.triangles:
            self._decals = Decals(self._chart)
        place, decals = splashes["place"], self._decals
        columns = {"centre_in": np.column_stack([place, radius]), "amount_in": amount[:, None]}
        if quads := decals.quads(place, radius * _DENT_EXTENT, target.size, **columns):
            draw(quads, places=self._chart.places, **inputs)


@functools.lru_cache(4)
def _raindrops(triangles: SurfaceTriangles, rate: float, seed: int, span: int) -> tuple[Array, Array]:
    """Splashes, and for each its UV and a random number."""
    random = np.random.default_rng([seed % 2**32, span % 2**32])
    diameters, flux = rainfall.impacts(rate)
    cumulative_flux, cumulative_area = (
        np.cumsum(flux * (diameters >= _SMALLEST_DROP)),
        np.cumsum(triangles.areas),
    )
    expected = cumulative_flux[-1] * cumulative_area[-1] * _RAIN_SPAN
    # On a lake there are too many drops to draw, and each is far under a texel. So one splash stands for
    # many.
    drops_per_splash = max(expected / _MAX_DROPS, 1.0)
    count = random.poisson(expected / drops_per_splash)
    diameter = diameters[np.searchsorted(cumulative_flux, random.uniform(0, cumulative_flux[-1], count))]
    triangle = np.searchsorted(cumulative_area, random.uniform(0, cumulative_area[-1], count))

    drops = np.zeros(count, SPLASH)
    corners = random.dirichlet((1, 1, 1), count)[:, :, None]
    drops["place"] = (triangles.points[triangle] * corners).sum(1)
    drops["radius"] = rainfall.crater_radius(diameter)
    drops["depth"] = (
        STEEPNESS * drops["radius"] * np.minimum(diameter / 1.5e-3, 1) * math.sqrt(drops_per_splash)
    )
    drops["time"] = (span + random.uniform(0, 1, count)) * _RAIN_SPAN
    return drops, np.column_stack([(triangles.uv[triangle] * corners).sum(1), random.random(count)])
