"""Steps the layer. It works only in the tiles that bodies disturb, or that have not yet come to rest."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....arrays import Array, transform, unit
from ....gpu.field import Field, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, draw_to
from ....gpu.regions import Region
from ....surface.contact import Contact
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ....surface.tiles import COPY
from .columns import Columns
from .maps import Maps
from .rims import Rims
from .slump import Slump

_PRESS = Pass("ground/press.glsl")
_AGE_AND_REFILL = Pass("ground/age_and_refill.glsl")
_LAND = Draw("ground/land.glsl")

_MIN_VISIBLE = 2e-4  # of the depth: less than a half float can show
_MIN_SLIDING = 0.015  # of the depth in a slump time: what moves less has come to rest
# A fast body's move is pressed in several steps. A stride is this share of the rim's width.
_STRIDE_LENGTH = 0.65
_STRIDES_PER_FAST_STEP = 1.3  # where little is heaped, or the heap slides away at once
_STRIDE_TIME = 0.05  # s that a heap has to topple in, however fast it is pushed
_MAX_STRIDES = 6  # in a frame
_MAX_HEAP, _SCATTER_RADIUS = 3.5, 3.0  # in layer depths: a taller heap is scattered this far round


@dataclass(frozen=True)
class Disturbance:
    """What bodies do to the layer in one step."""

    tiles: Region
    bodies: Sequence[Motion]


class Layer:
    def __init__(self, columns: Columns, capture_side: int = 0) -> None:
        self.columns, tiles = columns, columns.tiles
        self._contact = Contact(columns.chart, side=capture_side)
        self.rims, self._slump, self.maps = Rims(columns), Slump(columns), Maps(columns)
        self.changed = self.tall_heaps = self._landed = tiles.none
        self.quiet_time = np.full(tiles.size[::-1], np.inf)  # s since each tile last changed
        self.marked = tiles.none  # wherever there has been a track

    @property
    def unsettled(self) -> Region:
        """The tiles that may go on changing by themselves."""
        settings = self.columns.settings
        if not settings.slides:
            return self.tall_heaps
        return self.tall_heaps | self.columns.tiles.where(self.quiet_time < settings.slump_time / 2)

    def land(self, texels: Array, thickness: Array) -> None:
        """Adds to the columns at these texels, (N, 2), for the next step to take up."""
        layer, tiles = self.columns.layer, self.columns.tiles
        table = Table.from_array(np.column_stack([texels, thickness, thickness]))
        with draw_to(layer.now, add=True):
            _LAND.numbered(len(texels), landings=table, size=layer.now.size)
        self._landed = tiles.from_indices(texels // tiles.side @ (1, tiles.size[0]))
        layer.touch(self._landed)

    def step(self, frame: StepInput, stir: Disturbance, skip_start: set[Motion]) -> None:
        """The bodies in `skip_start` have been pressed in where they start from."""
        columns, settings, disturbed = self.columns, self.columns.settings, stir.tiles
        changed = self._press(replace(frame, bodies=stir.bodies), disturbed.grown(1), skip_start)
        changed, self._landed = changed | self._landed, columns.tiles.none
        # This comes first, so that sliding smooths the step that it leaves at the edge of its tiles.
        changed |= self._slump.topple(self.tall_heaps & ~disturbed, frame)
        if settings.slides:
            moving = columns.tiles.where(self.quiet_time < settings.slump_time / 2)
            changed |= self._slump.slide(changed | disturbed & self.marked | moving, frame)
        found, least = self.maps.compare(changed), _MIN_VISIBLE * settings.depth
        self.changed, self.tall_heaps = found.over(least), found.over(settings.depth, 1)
        moving = found.over(max(least, _MIN_SLIDING * settings.depth * frame.seconds / settings.slump_time))
        self.quiet_time = np.where(moving.mask, 0, self.quiet_time + frame.seconds)
        self.marked |= self.changed
        if self.marked:
            inputs = {"seconds": frame.seconds, "fill_time": settings.fill_time, **columns.inputs}
            columns.layer.step(_AGE_AND_REFILL, self.marked, **inputs)
            self.maps.note(self.marked if settings.fill_time else self.changed)

    def state(self) -> dict[str, Array]:
        return {
            "layer": self.columns.layer.now.read(),
            "quiet_time": self.quiet_time.copy(),
            "changed": self.changed.indices,
            "tall_heaps": self.tall_heaps.indices,
            "marked": self.marked.indices,
        } | nested(maps=self.maps.state(), slump=self._slump.state(), contact=self._contact.state())

    def restore(self, state: State) -> None:
        self.columns.layer.upload(state["layer"])
        self.quiet_time = state["quiet_time"].copy()
        self.changed, self.tall_heaps, self.marked = (
            self.columns.tiles.from_indices(state[name]) for name in ("changed", "tall_heaps", "marked")
        )
        self.maps.restore(part_of(state, "maps"))
        self._slump.restore(part_of(state, "slump"))
        self._contact.restore(part_of(state, "contact"))

    @functools.cached_property
    def _joined_gaps(self) -> Field:
        return Field(self.columns.chart.size)

    def _gap(self, parts: list[Disturbance], span: tuple[float, float], skip_start: set[Motion]) -> Field:
        settings = self.columns.settings
        for part in parts:
            gap = self._contact.gap(
                part.bodies,
                0.0,
                settings.contact_distance,
                *span,
                settings.depth,
                part.tiles,
                skip_start=skip_start,
            )
            if len(parts) == 1:
                return gap
            COPY(self._joined_gaps, part.tiles.tile_list, previous=gap)
        return self._joined_gaps

    def _parts(self, region: Region, bodies: Sequence[Motion]) -> list[Disturbance]:
        boxes = np.array([(body.low, body.high) for body in bodies]).reshape(-1, 2, 3)
        boxes += 2 * self.columns.settings.contact_distance * np.array([[-1], [1]])
        parts = []
        for part in self.columns.tiles.parts(region):
            low, high = part.box
            is_near = ((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(1)
            if (low <= high).all():  # Otherwise all of it is off the mesh.
                parts.append(Disturbance(part, [bodies[index] for index in np.flatnonzero(is_near).tolist()]))
        return parts

    def _press(self, frame: StepInput, region: Region, skip_start: set[Motion]) -> Region:
        """Presses the layer down and carries out the rims. Gives where it may have changed."""
        columns, settings = self.columns, self.columns.settings
        parts = self._parts(region, frame.bodies) if region else []
        if not parts:
            return columns.tiles.none
        region = functools.reduce(Region.__or__, (part.tiles for part in parts))
        near = list({body: None for part in parts for body in part.bodies})
        changed, strides = columns.tiles.none, min(self._count_strides(near), _MAX_STRIDES)
        may_take_fast_steps = settings.compaction > 0.9 or (settings.slides and settings.slump_time < 0.5)
        per_step = _STRIDES_PER_FAST_STEP if may_take_fast_steps and strides < _MAX_STRIDES else 1
        steps = math.ceil(strides / per_step) or 1
        scatter_radius = _SCATTER_RADIUS * settings.depth * math.sqrt(max(strides / steps, 1))
        substep = replace(frame, seconds=max(frame.seconds, strides * _STRIDE_TIME) / steps)
        # Past the limit on strides, each step draws its first pose again. Otherwise the rim would land in the
        # track behind the body.
        skip_at_first, skip_later = (skip_start, set(near)) if strides < _MAX_STRIDES else (set(), set())
        gaps = (
            self._gap(parts, span, skip_later if span[0] else skip_at_first)
            for span in pairwise(np.linspace(0, 1, steps + 1).tolist())
        )
        # On big ground, what stands there from the start may be a shed, and was there before the layer.
        has_rims = (settings.compaction < 1 or settings.throw) and (frame.seconds or not settings.paging)
        gap = next(gaps)
        for _ in range(steps):
            columns.layer.step(_PRESS, region, gap=gap, **columns.inputs)
            if has_rims:
                changed |= self.rims.raise_around(region)
            heights = columns.tiles.maxima(columns.layer.now, changed | self.tall_heaps & region)
            # Asking for the next gap now lets the GPU draw it while Python sends the passes below.
            gap = next(gaps, gap)
            # A plough heaps faster than a heap can topple, so the top of a tall heap is scattered round it.
            if too_tall := heights.over(_MAX_HEAP * settings.depth):
                changed |= self.rims.spread(too_tall, scatter_radius, _MAX_HEAP * settings.depth)
            changed |= self._slump.topple(heights.over(settings.depth), substep)
        # Sliding is slow, so it pays to narrow the region to the tiles that really changed.
        return changed | (
            self.maps.compare(region).over(_MIN_VISIBLE * settings.depth) if settings.slides else region
        )

    def _count_strides(self, bodies: Sequence[Motion]) -> float:
        """How many strides the fastest body in the layer takes in this frame.

        A body must not jump over the heap ahead of it, or the heap would depend on the frame rate.
        """
        columns, settings, furthest = self.columns, self.columns.settings, 0.0
        if settings.compaction == 1:
            return 0.0
        lift = columns.chart.triangles.lift
        up = np.zeros(3) if lift is None else unit(lift)
        for body in bodies:
            moved = transform(body.end, body.later.box.mean(0)) - transform(
                body.start, body.earlier.box.mean(0)
            )
            travel = float(np.linalg.norm(moved - up * (moved @ up)))
            if travel > furthest and columns.tiles.overlapping(body.low, body.high, settings.depth):
                furthest = travel
        return furthest / max(_STRIDE_LENGTH * settings.rim_width, 2 * columns.chart.texel)
