"""Open boats. The air inside one displaces water as a solid would, and no water shows there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array, transform
from ....surface.contact import heights_of
from ....surface.state import State
from ....surface.sweep import Motion, Shape
from .plane import Plane

SIDE = 192  # texels of a hull's map
MOST = 8  # whose insides are kept clear

_LEAST_SHARE = 0.4  # of what a boat covers that is hollow. An island with a pond in it has less
_MOST_SHARE = 0.5  # of the water's length and width. A larger hollow is a tub that holds the water
_SHORTEST = 0.03  # m
_TRIED = 400  # shapes in a bake


@dataclass(frozen=True)
class Hull:
    to_map: Array  # (4, 4): from its own space to the UV of `inside`, and to height from 0 to 1
    inside: Array  # (SIDE, SIDE, 2): the least and the greatest height that is inside
    shape: Shape  # with a lid

    def holds(self, points: Array) -> Array:
        """Of points in its own space, those that are in its hollow."""
        places = transform(self.to_map, points)
        x, y = (places[:, :2] * SIDE).astype(int).clip(0, SIDE - 1).T
        return (places[:, 2] > self.inside[y, x, 0]) & (places[:, 2] < self.inside[y, x, 1])


class Hulls:
    def __init__(self) -> None:
        self._known: dict[Shape, Hull | None] = {}
        self.found: dict[
            tuple[str, ...], tuple[Array, Array]
        ] = {}  # `to_map` and `inside`, by the body's names

    def of(self, body: Motion, plane: Plane) -> Hull | None:
        shape = body.later
        if shape not in self._known and shape is body.earlier and len(self._known) < _TRIED:
            box = plane.box(body)
            size = np.ptp(box, axis=0)[:2]
            if (
                box[0, 2] < 0 < box[1, 2]
                and size.max() > _SHORTEST
                and (size < _MOST_SHARE * plane.extent).any()
            ):
                self._known[shape] = _hull(shape, np.linalg.pinv(plane.from_surface @ body.end)[:3, 2])
        hull = self._known.get(shape)
        if hull and len(self.found) < MOST:
            self.found.setdefault(body.names, (hull.to_map, hull.inside))
        return hull

    def closed(self, bodies: Sequence[Motion], plane: Plane) -> list[Motion]:
        hulls = (self.of(body, plane) for body in bodies)
        return [
            replace(body, earlier=hull.shape, later=hull.shape) if hull else body
            for body, hull in zip(bodies, hulls, strict=True)
        ]

    def state(self) -> dict[str, Array]:
        to_map, inside = (np.array([each[index] for each in self.found.values()]) for index in (0, 1))
        return {"names": np.array(list(self.found), str), "to_map": to_map, "inside": inside}

    def restore(self, state: State) -> None:
        maps = zip(state["to_map"], state["inside"], strict=True)
        self.found = dict(zip(map(tuple, state["names"].tolist()), maps, strict=True))


def _hull(shape: Shape, up: Array) -> Hull | None:
    """`up` is in the shape's own space, and its nearest axis is taken."""
    axis, extent = int(np.abs(up).argmax()), np.ptp(shape.box, axis=0)
    if not extent.all():
        return None
    to_map = np.eye(4)
    to_map[:3, :3] = np.roll(np.diag(0.96 / extent), 2 - axis, 0) * [[1], [1], [np.sign(up[axis])]]
    to_map[:3, 3] = 0.5 - to_map[:3, :3] @ shape.middle
    alone, to_pixels = [Motion(shape, shape, np.eye(4), np.eye(4))], to_map * [[SIDE], [SIDE], [1], [1]]
    top, bottom = (heights_of(alone, to_pixels, (SIDE, SIDE), *way) for way in ((1, 0), (0, 1)))
    covered = ~np.isnan(top)
    brim = _filled(np.nan_to_num(top))
    is_hollow = covered & (brim > top + 0.02)
    if is_hollow.sum() < _LEAST_SHARE * covered.sum() or not is_hollow.any():
        return None
    level = float(np.median(brim[is_hollow]))
    # The middle of the planking is hidden from both sides.
    floor = np.where(is_hollow, (top + bottom) / 2, np.where(covered, np.maximum(bottom, level), 1.5))
    inside = np.dstack([floor, np.full_like(floor, level)])
    return Hull(to_map, inside, _with_lid(shape, is_hollow, level, np.linalg.inv(to_pixels)))


def _filled(heights: Array) -> Array:
    """The level to which each texel would fill before it spilt."""
    level = np.pad(np.full_like(heights[1:-1, 1:-1], np.inf), 1)
    for _ in range(12):
        before = level.copy()
        for turn in range(4):
            floors, levels = np.rot90(heights, turn), np.rot90(level, turn)
            for row in range(1, len(levels)):
                levels[row] = np.minimum(levels[row], np.maximum(floors[row], levels[row - 1]))
        if np.array_equal(before, level):
            break
    return level


def _with_lid(shape: Shape, is_hollow: Array, level: float, to_shape: Array) -> Shape:
    """A strip for each run of hollow texels."""
    rows, columns = np.nonzero(np.diff(is_hollow, prepend=False, append=False))
    x, y = columns.reshape(-1, 2)[:, [0, 1, 1, 0]], rows[::2, None] + (0, 0, 1, 1)
    points = transform(to_shape, np.dstack([x, y, np.full(x.shape, level)]).reshape(-1, 3))
    triangles = len(shape.points) + np.arange(len(x))[:, None] * 4 + (0, 1, 2, 0, 2, 3)
    return Shape(
        np.concatenate([shape.points, points.astype(shape.points.dtype)]),
        np.concatenate([shape.triangles, triangles.reshape(-1, 3)]),
        shape.edges,
    )
