"""What stands still on a big ground. A few things are pressed into its pages, and the rest into its cover.

The rest are then passed over in every frame, so that a bake's cost follows the feet and not the meadow.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, lengths
from ...blender.read.bodies import NearBodies
from ...blender.read.scene import Bodies
from ...surface.sweep import Motion, Shape
from .sim import traffic
from .sim.columns import GroundSettings
from .sim.terrain import Terrain

_FEW = 200  # bodies, which can be read one by one in every frame
_MAX_OBSTACLES = 400  # that snow drifts against
# Of the pages for still bodies, where those are few and where they are many. Others may move later.
_SHARES = 0.75, 0.1
_DRAWN_ALONE = 8  # of the largest, so that one over another is not taken for a solid
_TRIANGLES_A_DRAW, _MAX_TRIANGLES = 1_000_000, 30_000_000
_MOVED = 1e-6


@dataclass(frozen=True)
class Standing:
    obstacles: list[Motion]  # the largest of all that stands still
    sunk: "Sunk"


class Scenery:
    """Knows the bodies of the first frame, and which of them are passed over while they stay as they were."""

    def __init__(self, first: Bodies, from_world: Array) -> None:
        self._first, self._from_world = first, from_world
        self._is_still = np.ones(len(first.items), bool)
        self._is_passed_over = np.full(len(first.items), len(first.items) > _FEW)
        self._of_base: tuple[Bodies | None, Array] = None, np.zeros(0, int)

    def _unmoved(self, every: Bodies, from_world: Array) -> Array:
        """Returns each body's index in the first frame, or -1 if it has changed since."""
        is_level = np.array_equal(from_world, self._from_world)
        base, known = self._of_base
        start = len(known) if is_level and every.base is base else 0
        then, matrices = every.indices_in(self._first, start), every.matrices[start:]
        if len(self._first.items):
            matrices = matrices if is_level else np.linalg.inv(self._from_world) @ from_world @ matrices
            moves = np.abs(matrices - self._first.matrices[then]).max((1, 2), initial=0)
            is_bent = (every.boxes[start:] != self._first.boxes[then]).any((1, 2))
            then = np.where((moves <= _MOVED) & ~is_bent, then, -1)
        found = np.concatenate([known[:start], then])
        if is_level and every.base:
            self._of_base = every.base, found[: len(every.base.items)]
        return found

    def passed_over(self, every: Bodies, from_world: Array) -> Array:
        """Tells for each body whether this frame can skip it, and notes which have moved since the first."""
        then, is_unmoved = self._unmoved(every, from_world), np.zeros(len(self._is_still) + 1, bool)
        is_unmoved[then] = True
        self._is_still &= is_unmoved[:-1]
        return np.append(self._is_passed_over, False)[then]

    def choose(
        self,
        near: NearBodies,
        every: Bodies,
        terrain: Terrain,
        settings: GroundSettings,
        texel: float,
        has_fallen: bool,
    ) -> Standing:
        """Shares the still bodies out between pages and cover. Call it in frame one, after the prepass.

        A layer that `has_fallen` round them, as the weather's snow has, takes no mark from any.
        """
        then = self._unmoved(every, self._from_world)
        still = np.flatnonzero(np.append(self._is_still, False)[then])
        still = still[np.array([near.counts(every.items[index]) for index in still.tolist()], bool)]
        if has_fallen:
            self._is_passed_over[:] = False
            self._is_passed_over[then[still]] = True
            return Standing([], Sunk(near, every, still[:0], np.zeros((0, 4, 4)), np.zeros(0)))
        matrices = self._from_world @ every.matrices[still]
        spots = terrain.locate(
            every.boxes[still] @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
        )
        low, high = spots.min(1), spots.max(1)
        order = np.argsort(-lengths(high - low), kind="stable")
        order = order[_reach_the_layer(low, high, terrain, settings.contact_distance)[order]]
        indices, widths = still[order].tolist(), (high - low)[order, :2].max(1, initial=0)

        objects = [index for index in indices if every.items[index].kind == "SELF"]
        tried = indices if len(indices) - len(objects) <= _FEW else objects
        motions = {
            index: body
            for index in {*tried[:_FEW], *indices[:_MAX_OBSTACLES]}
            if (body := near.at_rest(index))
        }
        tried_bodies = [motions[index] for index in tried[:_FEW] if index in motions]
        parked = traffic.choose_parked(tried_bodies, terrain, settings, texel, _SHARES[len(indices) > _FEW])
        is_sunk = np.array([motions.get(index) not in parked for index in indices], bool)
        self._is_passed_over[:] = False
        self._is_passed_over[then[still]] = len(self._is_still) > _FEW
        self._is_passed_over[then[indices]] = is_sunk
        obstacles = [motions[index] for index in indices[:_MAX_OBSTACLES] if index in motions]
        return Standing(
            obstacles, Sunk(near, every, still[order][is_sunk], matrices[order][is_sunk], widths[is_sunk])
        )


def _reach_the_layer(low: Array, high: Array, terrain: Terrain, height: float) -> Array:
    """Tells which boxes dip into the layer. A room or a sky dome stands round the ground, so does not."""
    whole = terrain.window(np.zeros(2), terrain.extent)
    lowest, highest = whole.floor_range
    floor, doubt = whole.at(np.nan_to_num(low + high) / 2)[:, 0], lengths((high - low)[:, :2]) + whole.spacing
    is_over = (low[:, :2] < terrain.extent).all(1) & (high[:, :2] > 0).all(1)
    margin = 0.01 * terrain.extent
    encloses = (low[:, :2] <= margin).all(1) & (high[:, :2] >= terrain.extent - margin).all(1)
    is_low = low[:, 2] < np.fmin(floor + doubt, highest) + height
    return is_over & ~encloses & is_low & (high[:, 2] > np.fmax(floor - doubt, lowest))


@dataclass(frozen=True)
class Sunk:
    """The still bodies that the cover must show, with the largest first."""

    near: NearBodies
    every: Bodies
    indices: Array
    matrices: Array  # to surface space
    widths: Array  # m

    def groups(self, least_width: float) -> Iterator[list[Motion]]:
        """Yields those that a map with such texels can show, joined into few meshes."""
        by_data, is_wide = defaultdict[object, list[int]](list), self.widths >= least_width
        for number in np.flatnonzero(is_wide).tolist():
            if number >= _DRAWN_ALONE:
                by_data[self.every.items[self.indices[number]].data].append(number)
            elif body := self.near.at_rest(self.indices[number]):
                yield [body]
        group, held, total = list[Motion](), 0, 0
        for numbers in by_data.values():
            body = self.near.at_rest(self.indices[numbers[0]])
            step = max(_TRIANGLES_A_DRAW // len(body.later.triangles), 1) if body else 0
            for start in range(0, len(numbers), step) if body else ():
                group.append(_joined(body.later, self.matrices[numbers[start : start + step]]))
                held += len(group[-1].later.triangles)
                if held >= _TRIANGLES_A_DRAW:
                    yield group
                    group, held, total = [], 0, total + held
                if total > _MAX_TRIANGLES:
                    return
        if group:
            yield group


def _joined(shape: Shape, matrices: Array) -> Motion:
    single = matrices.astype(np.float32)
    points = shape.points @ single[:, :3, :3].swapaxes(1, 2) + single[:, None, :3, 3]
    firsts = np.arange(len(matrices), dtype=np.int32)[:, None, None] * len(shape.points)
    joined = Shape(points.reshape(-1, 3), (shape.triangles + firsts).reshape(-1, 3), shape.edges[:0])
    return Motion(joined, joined, np.eye(4), np.eye(4))
