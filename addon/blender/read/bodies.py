"""Reads whatever is rendered near a surface, frame by frame, and joins its poses into motions."""

import functools
import math
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...arrays import Array, box_corners, cross, transform
from ...surface.sweep import Motion, Shape
from .. import kinds
from ..effect import Spec
from .scene import Bodies, Body, BodyKey, SceneReader
from .surface import Surface


@dataclass(frozen=True)
class Pose:
    matrix: Array  # to surface space
    low: Array
    high: Array
    shape: Shape | None = None  # None while the body is far from the surface

    @functools.cached_property
    def middle(self) -> list[float]:
        return ((self.low + self.high) / 2).tolist()


@dataclass(frozen=True)
class Poses:
    """One frame's bodies, as one surface sees them."""

    near: dict[BodyKey, Pose] = field(default_factory=dict)
    every: Bodies = field(default_factory=lambda: Bodies([]))
    from_world: Array = field(default_factory=lambda: np.eye(4))
    _far: dict[BodyKey, Pose | None] = field(default_factory=dict, init=False)  # those that were asked for

    def get(self, key: BodyKey) -> Pose | None:
        if key in self.near or key not in self.every.index:
            return self.near.get(key)
        if key not in self._far:
            index = self.every.index[key]
            matrix = self.from_world @ self.every.matrices[index]
            box = transform(matrix, self.every.boxes[index])
            self._far[key] = Pose(matrix, box.min(0), box.max(0)) if np.isfinite(box).all() else None
        return self._far[key]


class NearBodies:
    def __init__(
        self, reader: SceneReader, surface: Surface, spec: Spec, collection: bpy.types.Collection | None
    ) -> None:
        self._reader, self._surface, self._spec = reader, surface, spec
        self._chosen = set(collection.all_objects) if collection else None
        self._last, self._last_box = Poses(), np.zeros((0, 3))
        if spec.uses_halo_particles:
            reader.want_halos()

    def read(self, distance: float) -> Poses:
        """Meshes are read only for the bodies that may come within this distance."""
        surface, every = self._surface, self._reader.bodies
        low, high = surface.box_and_middle[0] + np.array([[-distance], [distance]])
        poses = Poses({}, every, surface.from_world)
        for body in filter(self.counts, map(every.items.__getitem__, self._candidates(low, high))):
            if not (pose := poses.get(body.key)):
                continue
            last = self._last.get(body.key) or pose
            # The margin reads a deforming body a frame before it arrives, and allows for a path that curves.
            margin = (pose.high - pose.low).max() + _step(last, pose) / 4
            is_near = (np.minimum(pose.low, last.low) < high + margin) & (
                np.maximum(pose.high, last.high) > low - margin
            )
            if is_near.all() and (shape := self._reader.shape(body, last.shape)):
                poses.near[body.key] = Pose(pose.matrix, pose.low, pose.high, shape)
        self._last = poses
        return poses

    def _candidates(self, low: Array, high: Array) -> list[int]:
        """A rough choice, in the world, that spares each surface a look at every body."""
        box = transform(np.linalg.inv(self._surface.from_world), box_corners(low, high))
        both, self._last_box = np.concatenate([box, self._last_box]), box
        least, most = self._reader.swept_boxes(self._last.every)
        margin = 2 * (most - least).max(1, keepdims=True)
        is_near = ((least - margin < both.max(0)) & (most + margin > both.min(0))).all(1)
        return np.flatnonzero(is_near & ~self._surface.passes_over(self._reader.bodies)).tolist()

    def at_rest(self, index: int) -> Motion | None:
        """Returns one of this frame's bodies as if it stood still, or None if it has no faces."""
        every = self._reader.bodies
        body, matrix = every.items[index], self._surface.from_world @ every.matrices[index]
        shape = self._reader.shape(body, None)
        return Motion(shape, shape, matrix, matrix, names=body.names) if shape else None

    def counts(self, body: Body) -> bool:
        if self._surface.only is not None:
            return body.owner in self._surface.only
        if self._chosen is not None and body.owner not in self._chosen:
            return False
        if body.kind == "HALO":
            return self._spec.uses_halo_particles
        if body.owner == self._surface.object:
            return body.kind == "INSTANCE"
        return body.kind != "SELF" or kinds.can_mark(body.owner, self._spec)


def motions(before: Poses, start: Poses, end: Poses, after: Poses) -> list[Motion]:
    """Each body's motion from `start` to `end`. The frames on either side tell a jump cut from speed."""
    found = []
    for key, pose in end.near.items():
        first, last, coming = before.get(key), start.get(key), after.get(key)
        neighbours = [_step(a, b) for a, b in ((first, last), (pose, coming)) if a and b]
        size = math.dist(pose.high.tolist(), pose.low.tolist())
        if not last or (neighbours and is_cut(_step(last, pose), max(neighbours), size)):
            last = pose
        earlier = last.shape
        if earlier is None or (earlier is not pose.shape and not _same_mesh(earlier, pose.shape)):
            earlier = pose.shape
        swings = last is not pose and _swings(first, last, pose, coming)
        body = end.every.items[end.every.index[key]]
        found.append(
            Motion(
                earlier,
                pose.shape,
                last.matrix,
                pose.matrix,
                last is pose,
                body.owner_uid,
                swings,
                body.names,
                body.figure,
            )
        )
    return found


def _swings(before: Pose | None, start: Pose, end: Pose, after: Pose | None) -> bool:
    """Whether its middle goes round as it turns, like an arm's, or straight on, like a wheel's."""
    if np.array_equal(start.matrix[:3, :3], end.matrix[:3, :3]):
        return False
    middle = np.append(end.shape.middle, 1)
    way = (end.matrix - start.matrix) @ middle
    if np.linalg.norm((end.matrix - start.matrix)[:, 3]) < 0.1 * np.linalg.norm(way):
        return True  # It turns about its origin.
    round_error = straight_error = 0.0
    for beyond, here, there, sign in ((after, end, start, 1), (before, start, end, -1)):
        if beyond:
            went = (beyond.matrix - here.matrix) @ middle
            turned = here.matrix @ np.linalg.pinv(there.matrix) @ (sign * way)
            round_error += float(np.linalg.norm(cross(went[:3], turned[:3])) - min(went @ turned, 0))
            straight_error += float(np.linalg.norm(cross(went[:3], way[:3])) - min(sign * went @ way, 0))
    return round_error < 0.5 * straight_error


def is_cut(step: float, beside: float, size: float) -> bool:
    """Whether a thing of this size jumped, given how far it moved in the frames beside."""
    return step > max(4 * beside, size)


def _same_mesh(a: Shape, b: Shape) -> bool:
    return a.points.shape == b.points.shape and np.array_equal(a.edges, b.edges)


def _step(a: Pose, b: Pose) -> float:
    return math.dist(a.middle, b.middle)
