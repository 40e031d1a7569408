"""The ground simulation. It steps only the tiles that bodies disturb, or that have not yet come to rest."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....arrays import Array, transform, unit
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....gpu.regions import Region
from ....surface.chart import Chart
from ....surface.contact import Contact
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from .columns import Columns, GroundSettings
from .maps import Maps
from .rims import Rims
from .slump import Slump

_PRESS = Pass("ground/press.glsl")
_AGE_AND_REFILL = Pass("ground/age_and_refill.glsl")

_MAX_VISITORS = 32
# A fast body's move is pressed in several steps. A stride is this share of the rim's width.
_STRIDE_LENGTH = 0.65
_STRIDES_PER_FAST_STEP = 1.3  # where little is heaped, or the heap slides away at once
_STRIDE_TIME = 0.05  # s that a heap has to topple in, however fast it is pushed
_MAX_STRIDES = 6  # in a frame
_MAX_HEAP, _SCATTER_RADIUS = 3.5, 3.0  # in layer depths: a taller heap is scattered this far round
_GRAVITY_CHANGE = 0.05  # m/s²: a change of gravity that sets old tracks sliding again

_BodyKey = tuple[Shape, bytes, bytes]


class Ground:
    """Its maps are `height`, in metres above the mesh; `compaction`, from 0 to 1; and `age`, in seconds."""

    def __init__(self, chart: Chart, settings: GroundSettings) -> None:
        self._columns = columns = Columns(chart, settings)
        self._contact = Contact(chart)
        self._rims, self._slump, self._maps = Rims(columns), Slump(columns), Maps(columns)
        self._maps.draw_untouched()
        self._windows = columns.tiles.islands() if chart.grid.cropped else [columns.tiles.all]
        self._posed_triangles, self._gravity = chart.triangles, np.zeros(3)
        self._bodies: dict[_BodyKey, Region] = {}  # the tiles under each body of the last step
        self._changed = self._tall_heaps = columns.tiles.none
        self._quiet_time = np.full(columns.tiles.size[::-1], np.inf)  # s since each tile last changed
        self.marked = columns.tiles.none  # wherever there has been a track
        self.sample_bodies: dict[int, Motion] = {}  # by vertex count: the first such body to enter the layer

    @property
    def margin(self) -> int:
        """How many texels beyond `marked` a track can show."""
        return self._maps.margin

    def step(self, frame: StepInput, settings: GroundSettings) -> None:
        columns, tiles = self._columns, self._columns.tiles
        has_new_settings, is_bent = (
            settings != columns.settings,
            columns.chart.triangles is not self._posed_triangles,
        )
        columns.settings, self._posed_triangles = settings, columns.chart.triangles
        if is_bent:
            tiles.measure()
        if has_new_settings or is_bent or np.linalg.norm(frame.gravity - self._gravity) > _GRAVITY_CHANGE:
            self._quiet_time[self.marked.mask], self._gravity = 0, frame.gravity

        poses = set() if has_new_settings or is_bent else {(shape, end) for shape, _, end in self._bodies}
        skip_start = {body for body in frame.bodies if (body.earlier, body.start.tobytes()) in poses}
        disturbed = self._disturbed_tiles(frame.bodies, has_new_settings or is_bent)
        changed = tiles.none
        for window in self._windows:
            changed |= self._press(frame, disturbed.grown(1) & window, skip_start)
        # This comes first, so that sliding smooths the step that it leaves at the edge of its tiles.
        changed |= self._slump.topple(self._tall_heaps & ~disturbed, frame)
        if settings.slides:
            unsettled = (
                changed | disturbed & self.marked | tiles.where(self._quiet_time < settings.slump_time / 2)
            )
            changed |= self._slump.slide(unsettled, frame)
        self._changed, self._tall_heaps = self._maps.compare(changed)
        self._quiet_time = np.where(self._changed.mask, 0, self._quiet_time + frame.seconds)
        self.marked |= self._changed
        self._age_tracks(frame.seconds, has_new_settings)

    def maps(self) -> dict[str, Field]:
        return dict(self._maps.fields)

    def state(self) -> dict[str, Array]:
        return {
            "layer": self._columns.layer.now.read(),
            "gravity": self._gravity.copy(),
            "quiet_time": self._quiet_time.copy(),
            "changed": self._changed.indices,
            "tall_heaps": self._tall_heaps.indices,
            "marked": self.marked.indices,
            "visitors": np.array(list(self.sample_bodies), int),
        } | nested(
            maps=self._maps.state(),
            slump=self._slump.state(),
            contact=self._contact.state(),
            under={_digest(key): under.indices for key, under in self._bodies.items() if under},
            **{
                f"visitor {vertex_count}": _visitor_state(body)
                for vertex_count, body in self.sample_bodies.items()
            },
        )

    def restore(self, state: State, frame: StepInput, settings: GroundSettings) -> None:
        columns, tiles = self._columns, self._columns.tiles
        columns.settings, self._posed_triangles = settings, columns.chart.triangles
        tiles.measure()
        columns.layer.upload(state["layer"])
        self._gravity, self._quiet_time = state["gravity"].copy(), state["quiet_time"].copy()
        self._changed, self._tall_heaps = (
            tiles.from_indices(state["changed"]),
            tiles.from_indices(state["tall_heaps"]),
        )
        self.marked = tiles.from_indices(state["marked"])
        self._maps.restore(part_of(state, "maps"))
        self._slump.restore(part_of(state, "slump"))
        self._contact.restore(part_of(state, "contact"))
        under = {digest: tiles.from_indices(indices) for digest, indices in part_of(state, "under").items()}
        self._bodies = {key: under.get(_digest(key), tiles.none) for key in map(_key, frame.bodies)}
        vertex_counts = state["visitors"].tolist()
        self.sample_bodies = {
            vertex_count: _visitor(part_of(state, f"visitor {vertex_count}"))
            for vertex_count in vertex_counts
        }

    def _disturbed_tiles(self, bodies: Sequence[Motion], everything: bool) -> Region:
        """The tiles where a body moves, appears, goes or stops, or has had material heaped against it."""
        tiles, reach = self._columns.tiles, self._columns.settings.contact_distance
        before, self._bodies, disturbed = self._bodies, {}, tiles.none
        for body in bodies:
            key = _key(body)
            if key in before and not body.moves and not everything:
                under = before.pop(key)
                disturbed |= under & self._changed
            else:
                under = tiles.overlapping(body.low, body.high, reach)
                disturbed |= under
            if under and body.moves:
                self._record_visitor(body)
            self._bodies[key] = under
        for under in before.values():
            disturbed |= under
        return disturbed

    def _record_visitor(self, body: Motion) -> None:
        vertex_count, depth = len(body.later.points), self._columns.settings.depth
        is_wanted = vertex_count not in self.sample_bodies and len(self.sample_bodies) < _MAX_VISITORS
        if is_wanted and self._columns.tiles.overlapping(body.low, body.high, depth):
            self.sample_bodies[vertex_count] = Motion(body.later, body.later, body.end, body.end)

    def _press(self, frame: StepInput, region: Region, skip_start: set[Motion]) -> Region:
        """Presses the layer down and carries out the rims. Gives where it may have changed."""
        if not region:
            return region
        columns, settings = self._columns, self._columns.settings
        low, high = region.box
        low, high = low - 2 * settings.contact_distance, high + 2 * settings.contact_distance
        near = [body for body in frame.bodies if ((body.low < high) & (body.high > low)).all()]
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
            self._contact.gap(
                near,
                0.0,
                settings.contact_distance,
                *span,
                settings.depth,
                region,
                skip_start=skip_later if span[0] else skip_at_first,
            )
            for span in pairwise(np.linspace(0, 1, steps + 1).tolist())
        )
        gap = next(gaps)
        for _ in range(steps):
            columns.layer.step(_PRESS, region, gap=gap, **columns.inputs)
            if settings.compaction < 1:
                changed |= self._rims.raise_around(region)
            heights = columns.tiles.maxima(columns.layer.now, changed | self._tall_heaps & region)
            # Asking for the next gap now lets the GPU draw it while Python sends the passes below.
            gap = next(gaps, gap)
            # A plough heaps faster than a heap can topple, so the top of a tall heap is scattered round it.
            if too_tall := heights.over(_MAX_HEAP * settings.depth):
                changed |= self._rims.spread(too_tall, scatter_radius, _MAX_HEAP * settings.depth)
            changed |= self._slump.topple(heights.over(settings.depth), substep)
        # Sliding is slow, so it pays to narrow the region to the tiles that really changed.
        return changed | (self._maps.compare(region)[0] if settings.slides else region)

    def _count_strides(self, bodies: Sequence[Motion]) -> float:
        """How many strides the fastest body in the layer takes in this frame.

        A body must not jump over the heap ahead of it, or the heap would depend on the frame rate.
        """
        columns, settings, furthest = self._columns, self._columns.settings, 0.0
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

    def _age_tracks(self, seconds: float, has_new_settings: bool) -> None:
        """Ages and refills every track, and brings the maps up to date."""
        columns, fill_time = self._columns, self._columns.settings.fill_time
        if has_new_settings:
            self._maps.draw_untouched()
        if not self.marked:
            return
        columns.layer.step(
            _AGE_AND_REFILL, self.marked, seconds=seconds, fill_time=fill_time, **columns.inputs
        )
        if stale := self.marked if has_new_settings or fill_time else self._changed:
            self._maps.draw(stale)
        self._maps.draw_age(self.marked)


def _key(body: Motion) -> _BodyKey:
    return body.later, body.start.tobytes(), body.end.tobytes()


def _digest(key: _BodyKey) -> str:
    """Names a body alike in every process, in whatever order the bodies come."""
    shape, start, end = key
    return hashlib.blake2b(shape.points.tobytes() + start + end, digest_size=8).hexdigest()


def _visitor_state(body: Motion) -> dict[str, Array]:
    shape = body.later
    return {"points": shape.points, "triangles": shape.triangles, "edges": shape.edges, "matrix": body.end}


def _visitor(state: State) -> Motion:
    shape = Shape(state["points"], state["triangles"], state["edges"])
    return Motion(shape, shape, state["matrix"], state["matrix"])
