"""Cuts a surface into islands, each of which can be projected flat along one axis."""

import enum
from dataclasses import dataclass

import numpy as np
from mathutils.bvhtree import BVHTree

from ..arrays import Array, area_vectors, unit, welded
from ..errors import PetrichorError
from .faces import Faces, components

MOST_ISLANDS = 2000

_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_WALL = 0.05  # the cosine under which a face is the rim of a slab, and carries nothing
_STEEP = 0.35  # the cosine under which a face is too stretched in projection


class Unwrap(enum.Enum):
    HEIGHT_FIELD = "lies on top of the mesh, like snow or water"
    ONE_SIDE = "clings to any side of it, and to one face of a thin solid"
    ALL_FACES = "covers all of it, on the side that its normals face"


@dataclass(frozen=True)
class Island:
    faces: Array  # indices
    axis: Array  # points out of the side that the effect lies on
    thickness: float = 0.0  # of the thin solid whose one face this is


def cut(mesh: Faces, chosen: Array, up: Array, fit: Unwrap) -> list[Island]:
    """Islands that hold the chosen faces, less those that the effect does not reach."""
    cutter = _Cutter(mesh, chosen, up, fit)
    if not len(cutter.faces):
        raise PetrichorError("The mesh has no faces with any area. Fill it, or choose another object")
    pieces = cutter.joined(cutter.faces)
    if fit is Unwrap.HEIGHT_FIELD or len(pieces) > MOST_ISLANDS:
        whole = cutter.projected(cutter.faces)
        if whole is not None:
            return [whole]
    islands: list[Island] = []
    for index, piece in enumerate(pieces):
        if len(islands) + len(pieces) - index > MOST_ISLANDS:
            break
        island = cutter.projected(piece)
        islands += cutter.boxed(piece) if island is None else [island]
    else:
        if len(islands) <= MOST_ISLANDS:
            return [island for island in islands if len(island.faces)]
    raise PetrichorError(
        "The mesh falls into more than {:,} pieces when laid flat. Separate the part that needs "
        "the effect, or use a smoother mesh",
        MOST_ISLANDS,
    )


class _Cutter:
    def __init__(self, mesh: Faces, chosen: Array, up: Array, fit: Unwrap) -> None:
        self._mesh, self._up, self._fit = mesh, up, fit
        corners = mesh.points[mesh.triangles]
        vectors = area_vectors(corners)
        total = mesh.total(vectors)
        self._areas, self._normals = np.linalg.norm(total, axis=1), unit(total)
        # A point on each face. The mean of a concave face's corners may not be.
        by_size = np.argsort(np.linalg.norm(vectors, axis=1))
        self._middles = np.zeros((mesh.count, 3))
        self._middles[mesh.face_of[by_size]] = corners[by_size].mean(1)
        self._size = float(np.linalg.norm(np.ptp(mesh.points, axis=0)))
        self.faces = np.flatnonzero(chosen & (self._areas > (1e-7 * self._size) ** 2))
        self._welded = welded(mesh.points)[mesh.triangles]
        self._in_tree = self._triangles(self.faces)
        self._tree = BVHTree.FromPolygons(mesh.points.tolist(), mesh.triangles[self._in_tree].tolist())

    def _triangles(self, faces: Array) -> Array:
        wanted = np.zeros(self._mesh.count, bool)
        wanted[faces] = True
        return np.flatnonzero(wanted[self._mesh.face_of])

    def joined(self, faces: Array) -> list[Array]:
        """The faces, split into connected sets."""
        triangles = self._triangles(faces)
        label = np.zeros(self._mesh.count, int)
        label[self._mesh.face_of[triangles]] = components(self._welded[triangles])
        faces = faces[np.argsort(label[faces], kind="stable")]
        return np.split(faces, np.flatnonzero(np.diff(label[faces])) + 1)

    def projected(self, faces: Array) -> Island | None:
        """The faces as one island, if they are a height field or a slab with one on top."""
        axis = self._main_axis(faces)
        if axis is None:
            return None
        areas, facing = self._areas[faces], np.abs(self._normals[faces] @ axis)
        cover, coverer = self._cover(faces, axis)
        if self._fit is Unwrap.HEIGHT_FIELD:
            hidden, most_steep = np.isin(coverer, faces), 0.2
        elif self._fit is Unwrap.ALL_FACES:
            hidden, most_steep = np.isin(coverer, faces), 0.0
            if hidden.any() or facing.min() <= _WALL:
                return None
        else:
            hidden, most_steep = cover < 0.12 * np.sqrt(areas @ facing), 0.03
            thickly = np.isin(coverer, faces) & ~hidden
            if areas[thickly].sum() > 0.01 * areas.sum() or areas[facing < _WALL].sum() > 0.3 * areas.sum():
                return None
        kept = ~hidden & (facing > _WALL)
        if areas[kept & (facing < _STEEP)].sum() > most_steep * areas[kept].sum():
            return None
        backs = (areas * facing)[hidden]
        return Island(faces[kept], axis, float(backs @ cover[hidden] / max(backs.sum(), 1e-30)))

    def _main_axis(self, faces: Array) -> Array | None:
        normals, areas = self._normals[faces], self._areas[faces]
        shares, axes = np.linalg.eigh((normals.T * areas) @ normals / areas.sum())
        if shares[2] < 0.55:
            return self._up if self._fit is Unwrap.HEIGHT_FIELD else None
        axis = axes[:, 2]
        if self._fit is Unwrap.ALL_FACES:
            facing = areas @ normals / areas.sum()  # Where the faces disagree, the top is taken.
            return axis if axis @ (facing + 0.1 * self._up) > 0 else -axis
        # An upright layer lies on the side that its normals face. Two shells of one pane must agree.
        facing = areas @ normals / areas.sum() * (self._fit is Unwrap.HEIGHT_FIELD)
        return axis if axis @ (self._up + 0.05 * facing + (0.003, -0.01, 0.001)) > 0 else -axis

    def _cover(self, faces: Array, axis: Array) -> tuple[Array, Array]:
        """For each face, how far along the axis the next chosen face lies, and which; or inf and -1."""
        distance, coverer = np.full(len(faces), np.inf), np.full(len(faces), -1)
        starts, way = self._middles[faces] + axis * 2e-6 * self._size, axis.tolist()
        sample = np.random.default_rng(0).permutation(len(faces))[:2000]
        for indices in (sample, np.setdiff1d(np.arange(len(faces)), sample)):
            for index, start in zip(indices, starts[indices].tolist(), strict=True):
                _, _, hit, far = self._tree.ray_cast(start, way)
                if hit is not None:
                    distance[index], coverer[index] = far, self._mesh.face_of[self._in_tree[hit]]
            if (coverer < 0).all():
                break  # Most surfaces cover nothing, and a sample shows it.
        return distance, coverer

    def boxed(self, faces: Array) -> list[Island]:
        """Islands for a closed or much curved piece, seen from six sides."""
        normals, middles = self._normals[faces], self._middles[faces]
        if self._areas[faces] @ np.sum(normals * (middles - middles.mean(0)), 1) < 0:
            normals = -normals
        side = np.argmax(normals @ _AXES.T, 1)
        return [
            Island(part, _AXES[index])
            for index in np.unique(side)
            for part in self.joined(faces[side == index])
        ]
