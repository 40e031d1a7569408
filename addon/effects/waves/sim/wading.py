"""Bodies that move in a surface. Waves come from changes in their draught: how deep they are under it."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ....arrays import Array, transform
from ....gpu.field import Field
from ....gpu.passes import Pass, fill
from ....gpu.regions import Region
from ....surface.chart import Chart, SurfaceTriangles
from ....surface.contact import Contact
from ....surface.fingers import bvh_tree
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ....surface.tiles import Tiles

_ADD_DRAUGHT = Pass("waves/add_draught.glsl")

STILL_TRAVEL = 0.002  # texels in a frame: a resting rigid body trembles by less
_MAX_POSES = 32  # in a frame

Pose = tuple[tuple[float, float], Array]  # a span of the frame, and its weight in the next three steps


def travel(body: Motion) -> float:
    """How far the body's fastest point goes in the frame, in metres."""
    if not body.moves:
        return 0.0
    rigid = body.earlier is body.later
    before, after = (shape.box if rigid else shape.points for shape in (body.earlier, body.later))
    return float(np.linalg.norm(transform(body.end, after) - transform(body.start, before), axis=1).max())


def moving_near(bodies: Sequence[Motion], chart: Chart) -> list[Motion]:
    """The moving bodies whose boxes meet the surface's."""
    near = (body for body in bodies if (body.low <= chart.high).all() and (body.high >= chart.low).all())
    return [body for body in near if travel(body) > STILL_TRAVEL * chart.texel]


def width(body: Motion) -> float:
    """The middle one of its three sizes."""
    return float(np.sort(np.linalg.norm(body.end[:3, :3], axis=0) * np.ptp(body.later.box, axis=0))[1])


def schedule(bodies: Sequence[Motion], parts: int, texel: float) -> list[list[Pose]]:
    """The poses in which to measure draught, before each of a frame's parts and after the last.

    Each change is spread over three parts by a quadratic spline. With less smoothing, the separate steps
    show as beads along a wake.
    """
    wanted = math.ceil(
        max((travel(each) / max(2 * texel, width(each) / 12) for each in bodies), default=0) / parts
    )
    count = min(wanted, math.ceil(_MAX_POSES / parts))
    found: list[list[Pose]] = [[] for _ in range(parts + 1)]
    if count:
        blur = 0.5 / (parts * count) if count < wanted else 0.0  # Poses too far apart are joined by sweeping.
        found[0].append(((0, 0), np.array([-0.5, -0.5, 0])))
        found[-1].append(((1, 1), np.array([0.5, 0.5, 0])))
        for part, share in itertools.product(range(parts), (np.arange(count) + 0.5) / count):
            time, weights = (part + share) / parts, np.array([1 - share, 2 * share - 1, -share]) / count
            found[part].append(((max(time - blur, 0), min(time + blur, 1)), weights))
    return found


def _is_behind(body: Motion, triangles: SurfaceTriangles) -> bool:
    """Whether the body is on the far side of a sheet. A closed or much curved surface has no far side."""
    if triangles.lift is None:
        return False
    middle = body.hull.mean(0)
    nearest = np.array(bvh_tree(triangles).find_nearest(middle)[0])
    return bool((middle - nearest) @ triangles.lift < -0.05 * np.ptp(body.hull @ triangles.lift))


class Wading:
    """Draught is measured as the share of a layer that a body fills.

    On a `two_sided` sheet, a body that is mostly behind it has a negative draught.
    """

    def __init__(self, chart: Chart, two_sided: bool = False) -> None:
        self._chart, self._two_sided = chart, two_sided
        self._tiles, self._posed_triangles = Tiles(chart), chart.triangles
        self._contact = Contact(chart)
        self._queue = [Field(chart.size) for _ in range(3)]
        self._pending = 0

    def state(self) -> dict[str, Array]:
        return {
            "queue": np.array([field.read() for field in self._queue]),
            "pending": np.array(self._pending),
        } | nested(contact=self._contact.state())

    def restore(self, state: State) -> None:
        for field, values in zip(self._queue, state["queue"], strict=True):
            field.upload(values)
        self._pending = int(state["pending"])
        self._contact.restore(part_of(state, "contact"))

    def pushes(self, bodies: Sequence[Motion], parts: int, depth: float) -> Iterator[Field | None]:
        """Yields the change in draught, as a share of `depth`, for each of the frame's `parts`, or None."""
        region = self._tiles_under(bodies)

        sides: dict[bool, list[Motion]] = {}
        for body in bodies:
            sides.setdefault(self._two_sided and _is_behind(body, self._chart.triangles), []).append(body)

        def add_draught(times: tuple[float, float], weights: Array) -> None:
            for behind, group in sides.items() if region else ():
                gap = self._contact.gap(group, -2 * depth, 0.0, *times, within=region, behind=behind)
                first, second, third = self._queue
                shares = np.append(weights, 0) * (1 - 2 * behind)
                _ADD_DRAUGHT(
                    first, region.tile_list, second=second, third=third, gap=gap, depth=depth, weights=shares
                )
            self._pending = len(self._queue)

        *each_part, at_end = schedule(bodies, parts, self._chart.texel)
        for poses in each_part:
            for pose in poses:
                add_draught(*pose)
            yield self._queue[0] if self._pending else None
            if self._pending:
                self._pending -= 1
                self._queue.append(self._queue.pop(0))
                fill(self._queue[-1], 0.0)
        for pose in at_end:
            add_draught(*pose)

    def _tiles_under(self, bodies: Sequence[Motion]) -> Region:
        if bodies and self._posed_triangles is not self._chart.triangles:
            self._posed_triangles = self._chart.triangles
            self._tiles.measure()
        region = self._tiles.none
        for body in bodies:
            region |= self._tiles.overlapping(body.low, body.high, 0.0)
        return region.grown(1)
