"""Footprints: steps the layer, in the tiles that bodies stir or that have not yet come to rest."""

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
_WEATHER = Pass("ground/age_and_refill.glsl")

_MOST_VISITORS = 32
_STRIDE = 0.65  # of the rim's width: the furthest that a body goes in one step, where ridges stand
_LEAP = 1.3  # strides in one step, where little is heaped or the heap slides away at once
_STRIDE_TIME = 0.05  # s that a heap has to topple in, however fast it is pushed
_MOST_STRIDES = 6  # in a frame
_TOWER, _STREWN = 3.5, 3.0  # depths: the height from which a heap is strewn, and how far
_TILT = 0.05  # m/s²: a change of gravity that sets old tracks sliding again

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
        self._changed = self._tall = columns.tiles.none
        self._calm = np.full(columns.tiles.size[::-1], np.inf)  # s since each tile last changed
        self.marked = columns.tiles.none  # wherever there has been a track
        self.visitors: dict[int, Motion] = {}  # by vertex count: the first such body to enter the layer

    @property
    def margin(self) -> int:
        """How many texels beyond `marked` a track can show."""
        return self._maps.margin

    def step(self, frame: StepInput, settings: GroundSettings) -> None:
        columns, tiles = self._columns, self._columns.tiles
        is_new, is_bent = settings != columns.settings, columns.chart.triangles is not self._posed_triangles
        columns.settings, self._posed_triangles = settings, columns.chart.triangles
        if is_bent:
            tiles.measure()
        if is_new or is_bent or np.linalg.norm(frame.gravity - self._gravity) > _TILT:
            self._calm[self.marked.mask], self._gravity = 0, frame.gravity

        poses = set() if is_new or is_bent else {(shape, end) for shape, _, end in self._bodies}
        skip_start = {body for body in frame.bodies if (body.earlier, body.start.tobytes()) in poses}
        stirred = self._stirred(frame.bodies, is_new or is_bent)
        changed = tiles.none
        for window in self._windows:
            changed |= self._press(frame, stirred.grown(1) & window, skip_start)
        # This comes first, so that sliding smooths the step that it leaves at the edge of its tiles.
        changed |= self._slump.topple(self._tall & ~stirred, frame)
        if settings.slides:
            unsettled = changed | stirred & self.marked | tiles.where(self._calm < settings.slump_time / 2)
            changed |= self._slump.slide(unsettled, frame)
        self._changed, self._tall = self._maps.compare(changed)
        self._calm = np.where(self._changed.mask, 0, self._calm + frame.seconds)
        self.marked |= self._changed
        self._weather(frame.seconds, is_new)

    def maps(self) -> dict[str, Field]:
        return dict(self._maps.fields)

    def state(self) -> dict[str, Array]:
        return {
            "layer": self._columns.layer.now.read(),
            "gravity": self._gravity.copy(),
            "calm": self._calm.copy(),
            "changed": self._changed.indices,
            "tall": self._tall.indices,
            "marked": self.marked.indices,
            "visitors": np.array(list(self.visitors), int),
        } | nested(
            maps=self._maps.state(),
            slump=self._slump.state(),
            contact=self._contact.state(),
            under={_digest(key): under.indices for key, under in self._bodies.items() if under},
            **{f"visitor {kind}": _visitor_state(body) for kind, body in self.visitors.items()},
        )

    def restore(self, state: State, frame: StepInput, settings: GroundSettings) -> None:
        columns, tiles = self._columns, self._columns.tiles
        columns.settings, self._posed_triangles = settings, columns.chart.triangles
        tiles.measure()
        columns.layer.upload(state["layer"])
        self._gravity, self._calm = state["gravity"].copy(), state["calm"].copy()
        self._changed, self._tall = tiles.from_indices(state["changed"]), tiles.from_indices(state["tall"])
        self.marked = tiles.from_indices(state["marked"])
        self._maps.restore(part_of(state, "maps"))
        self._slump.restore(part_of(state, "slump"))
        self._contact.restore(part_of(state, "contact"))
        under = {digest: tiles.from_indices(indices) for digest, indices in part_of(state, "under").items()}
        self._bodies = {key: under.get(_digest(key), tiles.none) for key in map(_key, frame.bodies)}
        kinds = state["visitors"].tolist()
        self.visitors = {kind: _visitor(part_of(state, f"visitor {kind}")) for kind in kinds}

    def _stirred(self, bodies: Sequence[Motion], everything: bool) -> Region:
        """Where a body moves, has come, gone or stopped, or has had material heaped against it."""
        tiles, reach = self._columns.tiles, self._columns.settings.reach
        before, self._bodies, stirred = self._bodies, {}, tiles.none
        for body in bodies:
            key = _key(body)
            if key in before and not body.moves and not everything:
                under = before.pop(key)
                stirred |= under & self._changed
            else:
                under = tiles.reached(body.low, body.high, reach)
                stirred |= under
            if under and body.moves:
                self._note_visit(body)
            self._bodies[key] = under
        for under in before.values():
            stirred |= under
        return stirred

    def _note_visit(self, body: Motion) -> None:
        kind, depth = len(body.later.points), self._columns.settings.depth
        is_wanted = kind not in self.visitors and len(self.visitors) < _MOST_VISITORS
        if is_wanted and self._columns.tiles.reached(body.low, body.high, depth):
            self.visitors[kind] = Motion(body.later, body.later, body.end, body.end)

    def _press(self, frame: StepInput, region: Region, skip_start: set[Motion]) -> Region:
        """Presses the layer down and carries out the rims. Gives where it may have changed."""
        if not region:
            return region
        columns, settings = self._columns, self._columns.settings
        low, high = region.box
        low, high = low - 2 * settings.reach, high + 2 * settings.reach
        near = [body for body in frame.bodies if ((body.low < high) & (body.high > low)).all()]
        changed, strides = columns.tiles.none, min(self._strides(near), _MOST_STRIDES)
        may_leap = settings.compaction > 0.9 or (settings.slides and settings.slump_time < 0.5)
        steps = math.ceil(strides / (_LEAP if may_leap and strides < _MOST_STRIDES else 1)) or 1
        strewn = _STREWN * settings.depth * math.sqrt(max(strides / steps, 1))
        snapshot = replace(frame, seconds=max(frame.seconds, strides * _STRIDE_TIME) / steps)
        # Over strides that are too long, a body's first pose keeps its rim out of its own track.
        at_first, later = (skip_start, set(near)) if strides < _MOST_STRIDES else (set(), set())
        gaps = (
            self._contact.gap(
                near,
                0.0,
                settings.reach,
                *span,
                settings.depth,
                region,
                skip_start=later if span[0] else at_first,
            )
            for span in pairwise(np.linspace(0, 1, steps + 1).tolist())
        )
        gap = next(gaps)
        for _ in range(steps):
            columns.layer.step(_PRESS, region, gap=gap, **columns.inputs)
            if settings.compaction < 1:
                changed |= self._rims.raise_round(region)
            heights = columns.tiles.maxima(columns.layer.now, changed | self._tall & region)
            # A card draws the next step's bodies while the passes below are being sent to it.
            gap = next(gaps, gap)
            # A scoop gathers faster than a heap can topple, so the top of a tower is strewn round it.
            if towers := heights.over(_TOWER * settings.depth):
                changed |= self._rims.spread(towers, strewn, _TOWER * settings.depth)
            changed |= self._slump.topple(heights.over(settings.depth), snapshot)
        # Sliding is dear, so it pays to find out first where it is not needed.
        return changed | (self._maps.compare(region)[0] if settings.slides else region)

    def _strides(self, bodies: Sequence[Motion]) -> float:
        """A body must not leap over the heap ahead of it, or the heap would depend on the frame rate."""
        columns, settings, furthest = self._columns, self._columns.settings, 0.0
        if settings.compaction == 1:
            return 0.0
        lift = columns.chart.triangles.lift
        up = np.zeros(3) if lift is None else unit(lift)
        for body in bodies:
            way = transform(body.end, body.later.box.mean(0)) - transform(
                body.start, body.earlier.box.mean(0)
            )
            travel = float(np.linalg.norm(way - up * (way @ up)))
            if travel > furthest and columns.tiles.reached(body.low, body.high, settings.depth):
                furthest = travel
        return furthest / max(_STRIDE * settings.rim_width, 2 * columns.chart.texel)

    def _weather(self, seconds: float, is_new: bool) -> None:
        """Moves time on in every track, and brings the maps up to date."""
        columns, fill_time = self._columns, self._columns.settings.fill_time
        if is_new:
            self._maps.draw_untouched()
        if not self.marked:
            return
        columns.layer.step(_WEATHER, self.marked, seconds=seconds, fill_time=fill_time, **columns.inputs)
        if stale := self.marked if is_new or fill_time else self._changed:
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
