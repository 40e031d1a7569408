"""Tells what travels through a shot from what only sways, and gives each a space of its own.

What sways, such as grass, a flag or the sea, stays a part of the scenery. What travels has a row of amounts.
Things that travel together are a *figure*, which has one row and a small map of its own shelter.
"""

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...arrays import Array, lengths, rotation_of, transform
from ...blender.read import mesh
from ...blender.read.scene import Bodies, Body

_MOVED = 1e-4  # m
_TRAVELLED, _SHIFTED, _TURNED = 0.5, 0.02, 0.2  # m by its middle, m by its origin, and radians
_APART = 0.3  # m by which the parts of a figure may shift among themselves
_ROOMY = 1.3  # m across, from which a body may have a cabin
_BENT = 0.03  # of its size, by which a rigid body's box may change
_TILTED, _TUMBLED, _SPUN = 0.25, 1.2, 0.6  # radians. The last is within its figure


def is_loose(body: Body) -> bool:
    """Tells whether particles or nodes scatter it, so that it has no properties of its own."""
    return body.kind != "SELF" and body.owner.instance_type != "COLLECTION"


@dataclass(frozen=True)
class Figure:
    owners: list[Object]
    bodies: list[int]  # with the largest first
    steady: list[int]  # those that keep their shape and their place in it, and so can shelter the others
    is_resting: bool  # as the shot begins


class Tracker:
    """Compares frames with the first. Its arrays have an entry for each body of that one, in metres."""

    def __init__(self, first: Bodies, metres: float) -> None:
        self.first, self._metres = first, metres
        self.sizes = (first.high - first.low).max(1, initial=0) * metres
        self.sway, self._drift, self._shift, self._turn, self._tilt, self._bend, self._roam = np.zeros(
            (7, len(first.items))
        )
        self.newcomers: set[Object] = set()  # the owners of bodies that the first frame lacks
        self._starts: Array | None = None  # whether each has moved by the second frame that is seen
        self._poses: list[tuple[Array, Array, Array]] = []  # of the bodies that have changed

    def note(self, every: Bodies) -> None:
        first, metres, then = self.first, self._metres, every.indices_in(self.first)
        self.newcomers |= {every.items[index].owner for index in np.flatnonzero(then < 0)}
        gone = np.bincount(then[then >= 0], minlength=len(first.items)) == 0
        self.sway[gone] = self._drift[gone] = np.inf
        now = np.flatnonzero(then >= 0)
        then = then[now]
        moves = np.hstack([every.low[now] - first.low[then], every.high[now] - first.high[then]]) * metres
        turns = np.abs(every.matrices[now, :3, :3] - first.matrices[then, :3, :3]).max((1, 2), initial=0)
        differs = (np.abs(moves).max(1, initial=0) > _MOVED) | (turns > 1e-5)
        now, then, moves = now[differs], then[differs], moves[differs]
        new, old = every.matrices[now], first.matrices[then]
        turned, scales = new[:, :3, :3] @ np.linalg.pinv(old[:, :3, :3]), _scales(old) * metres
        boxes = (every.boxes[now] - first.boxes[then]) * scales[:, None]
        for most, values in (
            (self.sway, np.abs(moves).max(1, initial=0).clip(_MOVED)),
            (self._drift, lengths(moves[:, :3] + moves[:, 3:]) / 2),
            (self._shift, lengths(new[:, :3, 3] - old[:, :3, 3]) * metres),
            (self._turn, np.abs(turned - np.eye(3)).max((1, 2), initial=0)),
            (self._tilt, lengths(turned[:, :, 2] - (0, 0, 1))),
            (self._bend, np.ptp(boxes, axis=1).max(1, initial=0)),
            (self._roam, lengths(boxes.mean(1))),
        ):
            most[then] = np.fmax(most[then], values)
        self._starts = self.sway > 0 if self._starts is None else self._starts
        self._poses.append((then, turned, (every.low[now] + every.high[now]) * (metres / 2)))

    def travelling(self) -> Array:
        is_far = self._drift > np.maximum(_TRAVELLED, 0.1 * self.sizes)
        for index in np.flatnonzero(~is_far & ((self._shift > _SHIFTED) | (self._turn > _TURNED))):
            is_far[index] = not is_loose(self.first.items[index])
        return is_far

    def keep_their_place(self) -> Array:
        return (self._drift < np.maximum(_TRAVELLED, 0.25 * self.sizes)) & (self._tilt < 2 * _TILTED)

    def is_rigid(self, index: int) -> bool:
        return bool(self._bend[index] <= _BENT * self.sizes[index])

    def deforms(self, index: int) -> bool:
        return bool(self._bend[index] + self._roam[index] > _MOVED)

    def _keeps_its_shape(self, index: int) -> bool:
        """Tells whether one map of its shelter holds for the shot. A rigged car's does, but not a face's."""
        width = (self.first.high - self.first.low)[index, :2].min() * self._metres
        return self.is_rigid(index) and (width > _ROOMY or not self.deforms(index))

    def roams(self, index: int) -> bool:
        """Tells whether bones or shape keys take the body away from its object."""
        return bool(self._roam[index] > _APART)

    def carries_snow(self, index: int) -> bool:
        is_still = not self.deforms(index) and self._tilt[index] < _TILTED
        return bool(is_still and np.isfinite(self.sway[index]) and not is_loose(self.first.items[index]))

    def figures(self, is_present: Array) -> list[Figure]:
        """Returns them with the largest first. An owner belongs to one if most of it travels."""
        items, travels, owned = self.first.items, self.travelling(), defaultdict[Object, list[int]](list)
        owners = {items[index].owner for index in np.flatnonzero(travels & is_present)}
        for index in sorted(np.flatnonzero(is_present) if owners else (), key=lambda each: -self.sizes[each]):
            if items[index].owner in owners and not is_loose(items[index]):
                owned[items[index].owner].append(int(index))
        groups = [
            each
            for each in owned.values()
            if np.average(travels[each], 0, self.sizes[each] ** 2 + 1e-9) > 0.5
        ]
        groups.sort(key=lambda each: (-round(self.sizes[each[0]], 4), items[each[0]].names))
        heads = np.array([each[0] for each in groups], int)
        (turns, middles), is_free, figures = self._paths(heads), np.ones(len(heads), bool), []
        for number, head in enumerate(heads):
            if not is_free[number]:
                continue
            apart = np.maximum(
                self.first.low[heads] - self.first.high[head], self.first.low[head] - self.first.high[heads]
            )
            near = np.flatnonzero(is_free & (apart.max(1) * self._metres < _TRAVELLED))
            offsets = middles[:, near] - middles[:, [number]]
            strays = lengths(offsets - offsets[0] @ turns[:, number].transpose(0, 2, 1)).max(0)
            members = near[~(strays > _APART)]
            is_free[members] = False
            figures.append(self._figure([index for each in members for index in groups[each]]))
        return figures

    def _paths(self, indices: Array) -> tuple[Array, Array]:
        """Returns how each body has turned since the first frame, and its middle, in each frame."""
        count, place = len(self._poses) + 1, np.full(len(self.sizes), -1)
        place[indices] = np.arange(len(indices))
        turns = np.tile(np.eye(3), (count, len(indices), 1, 1))
        middles = np.tile((self.first.low + self.first.high)[indices] * (self._metres / 2), (count, 1, 1))
        for frame, (changed, turned, now) in enumerate(self._poses, 1):
            known = place[changed] >= 0
            turns[frame, place[changed[known]]], middles[frame, place[changed[known]]] = (
                turned[known],
                now[known],
            )
        return turns, middles

    def _figure(self, bodies: list[int]) -> Figure:
        turns = self._paths(np.array(bodies))[0]
        spins = np.abs(turns - turns[:, :1]).max((0, 2, 3))
        steady = [
            index
            for index, spin in zip(bodies, spins, strict=True)
            if spin < _SPUN and self._keeps_its_shape(index)
        ]
        return Figure(
            list(dict.fromkeys(self.first.items[index].owner for index in bodies)),
            bodies,
            steady if self._tilt[bodies[0]] < _TUMBLED else [],
            self._starts is not None and not self._starts[bodies].any(),
        )


def _scales(matrices: Array) -> Array:
    return lengths(matrices[:, :3, :3].transpose(0, 2, 1))


def from_generated(body: Body) -> Array | None:
    """Returns the matrix that best takes a mesh's Generated coordinates, which bend with it, to its pose."""
    rest, posed = body.source and body.source.data, body.evaluated
    if not (isinstance(rest, bpy.types.Mesh) and isinstance(posed, bpy.types.Mesh) and rest.vertices):
        return None
    size, before, after = np.array(rest.texspace_size), mesh.points_of(rest), mesh.points_of(posed)
    to_rest, fit = np.diag([*2 * size, 1.0]), np.eye(4)
    to_rest[:3, 3] = np.array(rest.texspace_location) - size
    if len(before) == len(after) and np.isfinite(after).all():
        fit[:3, :3] = rotation_of((after - after.mean(0)).T.astype(float) @ (before - before.mean(0)))
    fit[:3, 3] = np.nanmean(after, 0) - transform(fit, before.mean(0))
    return fit @ to_rest
