"""Cuts a surface into islands, each of which can be projected flat along one axis."""

import enum
import functools
from dataclasses import dataclass

import numpy as np
from mathutils.bvhtree import BVHTree

from ..arrays import Array, basis, in_parts, lengths, unit, welded
from ..errors import PetrichorError
from .faces import Faces, components

MAX_ISLANDS = 2000

_SAMPLED = 2000  # faces that are asked first whether anything lies over them
_MANY_TRIANGLES, _CELLS = 50_000, 1024  # With so many, those rays get a tree of their own, chosen on a grid.
_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_WALL_COSINE = 0.05  # a face that is turned further from the axis is the rim of a slab, and is left out
_STEEP_COSINE = 0.35  # a face that is turned further is too stretched in projection


class Unwrap(enum.Enum):
    HEIGHT_FIELD = "lies on top of the mesh, like snow or water"
    ONE_SIDE = "clings to any side of it, and to one face of a thin solid"
    ALL_FACES = "covers all of it, on the side that its normals face"


@dataclass(frozen=True)
class Island:
    faces: Array  # indices
    axis: Array  # points out of the side that the effect lies on
    thickness: float = 0.0  # if this is one face of a thin solid, that solid's thickness


def cut(mesh: Faces, chosen: Array, up: Array, unwrap: Unwrap) -> list[Island]:
    """Islands that hold the chosen faces, less those that the effect does not reach."""
    cutter = _Cutter(mesh, chosen, up, unwrap)
    if not len(cutter.faces):
        raise PetrichorError("The mesh has no faces with any area. Fill it, or choose another object")
    if unwrap is Unwrap.HEIGHT_FIELD and (whole := cutter.project_flat(cutter.faces)):
        return [whole]
    pieces = cutter.connected_pieces(cutter.faces)
    if len(pieces) > MAX_ISLANDS and (whole := cutter.project_flat(cutter.faces)):
        return [whole]
    islands: list[Island] = []
    for index, piece in enumerate(pieces):
        if len(islands) + len(pieces) - index > MAX_ISLANDS:
            break
        island = cutter.project_flat(piece)
        islands += cutter.project_on_box(piece) if island is None else [island]
    else:
        if len(islands) <= MAX_ISLANDS:
            return [island for island in islands if len(island.faces)]
    raise PetrichorError(
        "The mesh falls into more than {:,} pieces when laid flat. Separate the part that needs "
        "the effect, or use a smoother mesh",
        MAX_ISLANDS,
    )


class _Cutter:
    def __init__(self, mesh: Faces, chosen: Array, up: Array, unwrap: Unwrap) -> None:
        self._mesh, self._up, self._unwrap = mesh, up, unwrap
        vectors = mesh.area_vectors()
        total = mesh.total(vectors)
        self._areas, self._normals = lengths(total), unit(total)
        by_size = np.argsort(lengths(vectors))
        self._largest = np.zeros(mesh.count, np.int32)  # triangle of each face
        self._largest[mesh.face_of[by_size]] = by_size
        self._size = float(np.linalg.norm(np.ptp(mesh.points, axis=0)))
        self.faces = np.flatnonzero(chosen & (self._areas > (1e-7 * self._size) ** 2))
        self._chosen = self._triangles(self.faces)

    def _middles(self, faces: Array) -> Array:
        """A point on each. The mean of a concave face's corners may not be."""
        return self._mesh.points[self._mesh.triangles[self._largest[faces]]].mean(1)

    @functools.cached_property
    def _welded(self) -> Array:
        return welded(self._mesh.points)[self._mesh.triangles]

    @functools.cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self._mesh.points.tolist(), self._mesh.triangles[self._chosen].tolist())

    def _tree_over(self, starts: Array, axis: Array) -> tuple[BVHTree, Array]:
        """One that serves rays along the axis from these places, and its triangles."""
        if len(self._chosen) < _MANY_TRIANGLES or len(starts) > _SAMPLED or "_tree" in self.__dict__:
            return self._tree, self._chosen
        mesh, across = self._mesh, basis(axis)[:2].T * (_CELLS - 1) / self._size
        flat = mesh.points @ across
        cells, crossed = (flat - flat.min(0)).astype(np.int16), np.zeros((_CELLS + 1,) * 2, np.int32)
        crossed[tuple((starts @ across - flat.min(0)).astype(int).T + 1)] = 1
        crossed = crossed.cumsum(0).cumsum(1)

        def is_crossed(part: slice) -> Array:
            corners = cells[mesh.triangles[self._chosen[part]]]
            (x0, y0), (x1, y1) = corners.min(1).T, corners.max(1).T + 1
            return crossed[x1, y1] - crossed[x0, y1] - crossed[x1, y0] + crossed[x0, y0] > 0

        near = self._chosen[in_parts(is_crossed, len(self._chosen), bool)]
        points = mesh.points[mesh.triangles[near]].reshape(-1, 3)
        return BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist()), near

    def _triangles(self, faces: Array) -> Array:
        wanted = np.zeros(self._mesh.count, bool)
        wanted[faces] = True
        return np.flatnonzero(wanted[self._mesh.face_of])

    def connected_pieces(self, faces: Array) -> list[Array]:
        """The faces, split into connected sets."""
        triangles = self._triangles(faces)
        label = np.zeros(self._mesh.count, int)
        label[self._mesh.face_of[triangles]] = components(self._welded[triangles])
        faces = faces[np.argsort(label[faces], kind="stable")]
        return np.split(faces, np.flatnonzero(np.diff(label[faces])) + 1)

    def project_flat(self, faces: Array) -> Island | None:
        """The faces as one island, if they are a height field or a slab with one on top."""
        axis = self._main_axis(faces)
        if axis is None:
            return None
        areas, facing = self._areas[faces], np.abs(self._normals[faces] @ axis)
        clearance, occluder = self._occluders(faces, axis)
        if self._unwrap is Unwrap.HEIGHT_FIELD:
            hidden, max_steep_share = np.isin(occluder, faces), 0.2
        elif self._unwrap is Unwrap.ALL_FACES:
            hidden, max_steep_share = np.isin(occluder, faces), 0.0
            if hidden.any() or facing.min() <= _WALL_COSINE:
                return None
        else:
            hidden, max_steep_share = clearance < 0.12 * np.sqrt(areas @ facing), 0.03
            under_thick_part = np.isin(occluder, faces) & ~hidden
            if (
                areas[under_thick_part].sum() > 0.01 * areas.sum()
                or areas[facing < _WALL_COSINE].sum() > 0.3 * areas.sum()
            ):
                return None
        visible = ~hidden & (facing > _WALL_COSINE)
        if areas[visible & (facing < _STEEP_COSINE)].sum() > max_steep_share * areas[visible].sum():
            return None
        back_areas = (areas * facing)[hidden]
        return Island(
            faces[visible], axis, float(back_areas @ clearance[hidden] / max(back_areas.sum(), 1e-30))
        )

    def _main_axis(self, faces: Array) -> Array | None:
        normals, areas = self._normals[faces], self._areas[faces]
        shares, axes = np.linalg.eigh((normals.T * areas) @ normals / areas.sum())
        if shares[2] < 0.55:
            return self._up if self._unwrap is Unwrap.HEIGHT_FIELD else None
        axis = axes[:, 2]
        if self._unwrap is Unwrap.ALL_FACES:
            facing = areas @ normals / areas.sum()  # Where the faces disagree, the top is taken.
            return axis if axis @ (facing + 0.1 * self._up) > 0 else -axis
        # An upright layer lies on the side that its normals face. Two shells of one pane must agree.
        facing = areas @ normals / areas.sum() * (self._unwrap is Unwrap.HEIGHT_FIELD)
        return axis if axis @ (self._up + 0.05 * facing + (0.003, -0.01, 0.001)) > 0 else -axis

    def _occluders(self, faces: Array, axis: Array) -> tuple[Array, Array]:
        """For each face, how far along the axis the next chosen face lies, and which; or inf and -1."""
        distance, occluder = np.full(len(faces), np.inf), np.full(len(faces), -1)
        order, direction = np.random.default_rng(0).permutation(len(faces)), axis.tolist()
        for indices in (order[:_SAMPLED], order[_SAMPLED:]):
            starts = self._middles(faces[indices]) + axis * 2e-6 * self._size
            tree, triangles = (
                self._tree_over(starts, axis) if faces is self.faces else (self._tree, self._chosen)
            )
            for index, start in zip(indices, starts.tolist(), strict=True):
                _, _, hit, hit_distance = tree.ray_cast(start, direction)
                if hit is not None:
                    distance[index], occluder[index] = hit_distance, self._mesh.face_of[triangles[hit]]
            if (occluder < 0).all():
                break  # Most surfaces hide none of their own faces, and a sample is enough to show that.
        return distance, occluder

    def project_on_box(self, faces: Array) -> list[Island]:
        """Islands for a closed or much curved piece, seen from six sides."""
        normals, middles = self._normals[faces], self._middles(faces)
        if self._areas[faces] @ np.sum(normals * (middles - middles.mean(0)), 1) < 0:
            normals = -normals
        side = np.argmax(normals @ _AXES.T, 1)
        return [
            Island(part, _AXES[index])
            for index in np.unique(side)
            for part in self.connected_pieces(faces[side == index])
        ]
