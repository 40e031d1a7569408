"""What soles and tyres pick up from the layer, and print onto clean ground beyond it.

A print is a copy of the body's lowest faces, laid flat on whatever it stands on.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mathutils.bvhtree import BVHTree

from ....arrays import Array, area_vectors, lengths, transform, unit
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from .columns import GroundSettings
from .terrain import Terrain

CORNER = np.dtype([("place", "f4", 3), ("birth", "f4"), ("load", "f4")])  # three to a triangle

# In metres, for a layer of 10 cm or more. In a thinner one they shrink, down to `_LEAST_SCALE`.
_SOLE = 0.008  # Faces so near a body's lowest point make its print.
_HOVER, _SINK = (
    0.02,
    0.06,
)  # Animation is seldom exact, so a body this far over or in the ground stands on it.
_LIFT = 0.0015  # of a print over the ground
_LEAST_SCALE = 0.2
_CLEAN = 0.25  # of the layer's depth: ground with less is clean
_MAX_POSES = 32  # in a frame
_MAX_TRIANGLES = 400_000


@dataclass
class _Carrier:
    load: float  # from 1 as it leaves the layer, down to 0
    touching: Array  # the triangles that have printed, and are still down


class Stains:
    def __init__(self) -> None:
        self._carriers: dict[str, _Carrier] = {}
        self._trees: dict[Shape, BVHTree] = {}
        self._corners, self._count = [np.zeros(0, CORNER)], 0

    def step(self, bodies: Sequence[Motion], terrain: Terrain, settings: GroundSettings, now: float) -> None:
        seen, floors = Counter[str](), [body for body in bodies if not body.moves]
        self._trees = {body.later: self._trees[body.later] for body in floors if body.later in self._trees}
        for body in bodies:
            name = f"{body.names} {len(body.later.triangles)}"
            seen[name] += 1
            if body.moves:
                self._follow(f"{name} {seen[name]}".encode().hex(), body, floors, terrain, settings, now)

    def _follow(
        self,
        key: str,
        body: Motion,
        floors: list[Motion],
        terrain: Terrain,
        settings: GroundSettings,
        now: float,
    ) -> None:
        up, end = terrain.up, body.points(1)
        if _is_in_layer(end[(end @ up).argmin()], terrain, settings.depth):
            self._carriers[key] = _Carrier(1.0, np.zeros(0, int))
            return
        if not (carrier := self._carriers.get(key)):
            return
        middles = (
            transform(matrix, shape.middle)
            for matrix, shape in ((body.start, body.earlier), (body.end, body.later))
        )
        carrier.load -= float(lengths(np.subtract(*middles))) / settings.carry_distance
        if carrier.load <= 0:
            del self._carriers[key]
            return
        count = min(math.ceil(body.turn / 0.08) or 1, _MAX_POSES)
        for time in np.linspace(0, 1, count + 1)[1:].tolist():
            self._print(
                carrier, body.points(time), body.later.triangles, floors, terrain, settings.depth, now
            )

    def _print(
        self,
        carrier: _Carrier,
        points: Array,
        triangles: Array,
        floors: list[Motion],
        terrain: Terrain,
        depth: float,
        now: float,
    ) -> None:
        up, scale = terrain.up, min(max(depth / 0.1, _LEAST_SCALE), 1.0)
        support = self._support(points[(points @ up).argmin()], up, floors, terrain, scale)
        if not support or _is_in_layer(support[0], terrain, depth):
            carrier.touching = np.zeros(0, int)
            return
        place, normal = support
        gaps = (points - place) @ normal
        near = np.flatnonzero(gaps[triangles].mean(1) < gaps.min() + 3 * _SOLE * scale)
        is_down = gaps[triangles[near]].mean(1) < gaps.min() + _SOLE * scale
        is_down &= np.abs(unit(area_vectors(points[triangles[near]])) @ normal) > 0.7
        was_down = np.isin(near, carrier.touching)
        new, carrier.touching = triangles[near[is_down & ~was_down]].ravel(), near[is_down | was_down]
        if len(new) and self._count < _MAX_TRIANGLES:
            # No two lie at the same height, where they would flicker.
            lifts = _LIFT * scale * (1 + (self._count + np.arange(len(new)) // 3) * 0.618 % 1 / 2)
            corners = np.zeros(len(new), CORNER)
            corners["place"] = points[new] + np.outer(lifts - gaps[new], normal)
            corners["birth"], corners["load"] = now, carrier.load
            self._corners.append(corners)
            self._count += len(new) // 3

    def _support(
        self, point: Array, up: Array, floors: list[Motion], terrain: Terrain, scale: float
    ) -> tuple[Array, Array] | None:
        """The place and normal of the highest surface that a point stands on."""
        start, end, found = point + up * _SINK * scale, point - up * _HOVER * scale, []
        for body in floors:
            if (body.low <= np.maximum(start, end)).all() and (body.high >= np.minimum(start, end)).all():
                shape, inverse = body.later, np.linalg.pinv(body.end)
                if shape not in self._trees:
                    self._trees[shape] = BVHTree.FromPolygons(shape.points.tolist(), shape.triangles.tolist())
                first, last = transform(inverse, start), transform(inverse, end)
                hit, normal, _, _ = self._trees[shape].ray_cast(
                    first.tolist(), unit(last - first).tolist(), float(lengths(last - first))
                )
                if hit is not None:
                    found.append(
                        (transform(body.end, np.array(hit)), unit(np.array(normal) @ inverse[:3, :3]))
                    )
        if terrain.under(terrain.locate(point[None]))[0, 1] <= _CLEAN and (own := terrain.hit(start, end)):
            found.append(own)
        if not found:
            return None
        place, facing = max(found, key=lambda each: each[0] @ up)
        return place, facing * np.sign(facing @ up)

    def corners(self) -> Array:
        """In surface space."""
        return np.concatenate(self._corners)

    def state(self) -> dict[str, Array]:
        carriers = {key: np.append(each.load, each.touching) for key, each in self._carriers.items()}
        return {"corners": self.corners()} | nested(carriers=carriers)

    def restore(self, state: State) -> None:
        self._corners, self._count = [state["corners"]], len(state["corners"]) // 3
        self._carriers = {
            key: _Carrier(float(each[0]), each[1:].astype(int))
            for key, each in part_of(state, "carriers").items()
        }


def _is_in_layer(point: Array, terrain: Terrain, depth: float) -> bool:
    spot = terrain.locate(point)
    floor, share = terrain.under(spot[None])[0]
    return bool(share > _CLEAN and spot[2] < floor + depth * share)
