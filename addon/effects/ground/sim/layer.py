"""Steps the layer. It works only in the tiles that bodies disturb, or that have not yet come to rest."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....arrays import Array, transform, unit
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....gpu.regions import Region
from ....surface.contact import Contact
from ....surface.selection import MARK_FIELD, Selection, covering
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from .columns import Columns
from .landing import Landings
from .maps import Maps
from .rims import Rims
from .slump import Slump

_PRESS = Pass("ground/press.glsl")
_AGE_AND_REFILL = Pass("ground/age_and_refill.glsl")
_REPORT = Pass("ground/report.glsl")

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
    """`step` only queues work. `finish` then reads back the one report from which Python learns of it."""

    def __init__(self, columns: Columns, capture_side: int = 0) -> None:
        self.columns, tiles = columns, columns.tiles
        self._contact = Contact(columns.chart, side=capture_side)
        self.rims, self._slump, self.maps = Rims(columns), Slump(columns), Maps(columns)
        self._report, self._reported = Field(tiles.size, 4), tiles.none
        self.changed = self.tall_heaps = tiles.none
        self.quiet_time = np.full(tiles.size[::-1], np.inf)  # s since each tile last changed
        self.marked = tiles.none  # wherever there has been a track

    @property
    def unsettled(self) -> Region:
        """The tiles that may go on changing by themselves."""
        settings = self.columns.settings
        if not settings.slides:
            return self.tall_heaps
        return self.tall_heaps | self.columns.tiles.where(self.quiet_time < settings.slump_time / 2)

    def step(self, frame: StepInput, landings: Landings, stir: Disturbance, skip_start: set[Motion]) -> None:
        """The bodies in `skip_start` have been pressed in where they start from."""
        columns, settings, slump, disturbed = self.columns, self.columns.settings, self._slump, stir.tiles
        changed = landings.add_to(columns.layer, columns.tiles)
        changed |= self._press(replace(frame, bodies=stir.bodies), disturbed.grown(1), skip_start)
        # This comes first, so that sliding smooths the step that it leaves at the edge of its tiles.
        changed |= slump.topple(Selection.of((self.tall_heaps & ~disturbed).grown(slump.max_jump)), frame)
        if settings.slides:
            moving = columns.tiles.where(self.quiet_time < settings.slump_time / 2)
            self.maps.mark_changed(changed, _MIN_VISIBLE * settings.depth)
            columns.selector.include(disturbed & self.marked | moving)
            changed |= slump.slide(columns.selector.select(margin=slump.max_jump), frame)
        changed |= self.tall_heaps
        self._reported, inputs = changed, {"last_drawn": self.maps.last_drawn, "thrown": self.rims.thrown}
        _REPORT(self._report, covering(changed).coarser(columns.tiles.side), layer=columns.layer, **inputs)

    def finish(self, seconds: float) -> Array:
        """Returns the cubic metres that each tile has thrown, if `rims` was told to throw."""
        columns, settings, tiles = self.columns, self.columns.settings, self.columns.tiles
        report = self._report.read() if self._reported else np.zeros((*tiles.size[::-1], 4), np.float32)
        moved, heights, thrown = report.transpose(2, 0, 1)[:3] * self._reported.mask
        least = _MIN_VISIBLE * settings.depth
        self.changed, self.tall_heaps = tiles.where(moved > least), tiles.where(heights > settings.depth)
        is_moving = moved > max(least, _MIN_SLIDING * settings.depth * seconds / settings.slump_time)
        self.quiet_time = np.where(is_moving, 0, self.quiet_time + seconds)
        self.marked |= self.changed
        if self.marked:
            inputs = {"seconds": seconds, "fill_time": settings.fill_time, **columns.inputs}
            _AGE_AND_REFILL(columns.layer, self.marked.tile_list, **inputs)
            self.maps.note(self.marked if settings.fill_time else self.changed)
        return thrown * columns.chart.texel**2

    def state(self) -> dict[str, Array]:
        return {
            "layer": self.columns.layer.read(),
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
        return gap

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
        near_rims = region.grown(self.rims.reach(settings.rim_width) + columns.tiles.side)
        for gap in gaps:
            if has_rims:
                changed |= self.rims.press(gap, region)
            else:
                _PRESS(columns.layer, region.tile_list, gap=gap, **columns.inputs)
            changed |= self._lower_heaps(near_rims & (changed | self.tall_heaps), scatter_radius, substep)
        return changed | region

    def _lower_heaps(self, region: Region, scatter_radius: float, substep: StepInput) -> Region:
        """A plough heaps faster than a heap can topple, so the top of a tall heap is scattered round it."""
        selector, depth = self.columns.selector, self.columns.settings.depth
        selector.mark(MARK_FIELD, region, (depth, _MAX_HEAP * depth), is_exact=True, map=self.columns.layer)
        too_tall = selector.select(2, self.rims.reach(scatter_radius))
        scattered = self.rims.spread(too_tall, scatter_radius, _MAX_HEAP * depth)
        return scattered | self._slump.topple(selector.select(1, self._slump.max_jump), substep)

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
