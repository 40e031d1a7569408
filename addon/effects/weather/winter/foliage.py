"""Works out the clumps of snow on each mesh of leaves or twigs, once for all its instances."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Mesh

from ....arrays import Array, area_vectors, lengths, transform, unit
from ....blender.effect import Findings
from ....blender.read import mesh, shapes
from ....blender.read.scene import Bodies, BodyKey
from .. import probe
from ..sim import clumps
from ..sim.snowfield import Snowfield
from ..statics import Part
from . import parts

_FINEST, _COARSEST, _A_METRE_OFF = 0.012, 0.14, 0.0025  # m, of a voxel
_FAR = 2.2  # how many times coarser the clumps of far instances are
_ALIKE = 0.88  # the cosine of the angle by which instances that share their clumps may lean apart
_MAX_TRIANGLES, _MAX_POSES = 2_000_000, 2_000_000


@dataclass
class Crown:
    """The clumps of one mesh, in its own space, and the instances that show them."""

    arrays: Findings
    part: Part
    members: Array
    poses: list[Array] = field(default_factory=list)  # their matrices in each frame, if they sway


def distances(part: Part, eyes: Array) -> Array:
    """Returns how near the cameras come to each instance."""
    low, high = part.batch.boxes
    return np.min(
        [lengths(np.maximum(low - eye, eye - high).clip(0)) for eye in eyes[:: 1 + len(eyes) // 16]], 0
    )


class Foliage:
    """Holds the clumps of every tree, and in `parts` what is left for a blanket. Make it in frame one."""

    def __init__(
        self, every: Sequence[Part], snow: Snowfield, eyes: Array, from_world: Array, prober: probe.Prober
    ) -> None:
        self._snow, self._from_world, self._prober = snow, from_world, prober
        self.parts, self.crowns, self._frames, wanted = list(every), list[Crown](), list[int](), []
        self.leafy = set[str]()  # the names of materials
        self._swaying = list[tuple[Crown, list[BodyKey]]]()
        for index, part in enumerate(every):
            is_twiggy = clumps.is_twiggy(transform(part.batch.matrices[0], part.batch.points), part.snowy)
            if is_twiggy or len(part.holed):
                self.parts[index] = replace(part, snowy=part.snowy[:0]) if is_twiggy else part
                twigs = part.snowy[: len(part.snowy) * is_twiggy]
                wanted += [(cell, levels, part, twigs) for cell, levels in self._alike(part, eyes)]
        total = 0
        for cell, levels, part, twigs in sorted(wanted, key=lambda each: each[0]):
            if total < _MAX_TRIANGLES:
                first = len(self.crowns)
                self._add(part, twigs, cell, levels)
                total += sum(len(crown.arrays["triangles"]) for crown in self.crowns[first:])

    def _alike(self, part: Part, eyes: Array) -> Iterator[tuple[float, list[Array]]]:
        """Yields instances that lean alike and are under the sky: a voxel's width, the near and the far."""
        (low, high), matrices = part.batch.boxes, part.batch.matrices
        tops = np.column_stack([(low + high)[:, :2] / 2, high[:, 2] + 0.2])
        cells, sizes = (distances(part, eyes) * _A_METRE_OFF).clip(_FINEST), (high - low).max(1)
        is_open = self._snow.shelter.exposure(tops, 0 * tops) > 0.15
        waiting = np.flatnonzero(is_open & (cells < 0.1 * sizes) & (np.abs(np.linalg.det(matrices)) > 1e-18))
        ups = unit(np.linalg.pinv(matrices[:, :3, :3])[:, :, 2])
        for _ in range(4):
            if not len(waiting := waiting[np.argsort((cells / sizes)[waiting], kind="stable")]):
                return
            first = waiting[0]
            is_alike, fineness = ups[waiting] @ ups[first] > _ALIKE, (cells / sizes)[waiting]
            is_near = fineness < _FAR * fineness[0]
            levels = (waiting[is_alike & each] for each in (is_near, ~is_near))
            if cells[first] < _COARSEST:
                yield float(cells[first]), [each for each in levels if len(each)]
            waiting = waiting[~is_alike]

    def _add(self, part: Part, twigs: Array, cell: float, levels: list[Array]) -> None:
        member, fall = levels[0][0], self._snow.fall
        body, matrix = part.bodies[member], part.batch.matrices[member]
        leaves = (
            mesh.triangles_of(body.evaluated)[part.holed] if isinstance(body.evaluated, Mesh) else twigs[:0]
        )
        points, triangles = transform(matrix, part.batch.points), np.concatenate([leaves, twigs])
        vectors = area_vectors(points[triangles])
        # Needles catch snow however their card is turned. Only a twig's upper side does.
        upwards = np.abs(vectors[:, 2])
        catching = np.where(
            np.arange(len(triangles)) < len(leaves),
            0.8 * upwards + 0.2 * lengths(vectors),
            (vectors[:, 2] * np.sign(np.linalg.det(matrix)) > 0.4 * lengths(vectors)) * upwards,
        )
        shade = clumps.Shade(points[part.batch.triangles if len(part.batch.triangles) else triangles])
        flakes = clumps.fall(points[triangles], catching, shade, cell, fall.seed)
        if (on_leaf := flakes.triangles < len(leaves)).any():
            assert isinstance(body.evaluated, Mesh)
            is_held, materials = ~on_leaf, shapes.materials_of(body.evaluated, body.source)
            is_held[on_leaf] = self._prober.is_solid(
                body.evaluated,
                materials,
                np.linalg.inv(self._from_world) @ matrix,
                part.holed[flakes.triangles[on_leaf]],
                flakes.shares[on_leaf],
            )
            flakes = flakes.only(is_held)
            if 2 * len(leaves) > len(part.snowy):
                self.leafy |= {each.name_full for each in materials if each and self._prober.has_holes(each)}
        corners = triangles[flakes.triangles]
        places, to_own = (flakes.shares @ points[corners])[:, 0], np.linalg.pinv(matrix)
        for level, members in enumerate(levels):
            if heap := clumps.heap(places, flakes, fall.depth, _FAR**level):
                arrays = {
                    "points": transform(to_own, heap.points).astype(np.float32),
                    "triangles": heap.triangles[:, :: int(np.sign(np.linalg.det(matrix)))].astype(np.int32),
                    "middles": transform(to_own, heap.middles).astype(np.float32),
                    "sizes": heap.sizes.astype(np.float32),
                    "corners": corners[heap.flakes].astype(np.int32),
                    "weights": flakes.shares[heap.flakes, 0].astype(np.float32),
                }
                self.crowns.append(Crown(arrays, part, members))

    def watch(self, swaying: Mapping[BodyKey, bool], frames: int) -> None:
        """Takes the bodies that sway, each with whether it bends."""
        room = _MAX_POSES // max(frames, 1)
        for crown in self.crowns:
            bodies = [crown.part.bodies[each] for each in crown.members]
            first = bodies[0]
            if swaying.get(first.key) and (first.kind == "SELF" or first.source != first.owner):
                roots = crown.arrays["weights"][:, None] @ crown.part.batch.points[crown.arrays["corners"]]
                crown.arrays |= {"roots": roots[:, 0], "vertices": np.array(crown.part.vertices)}
            else:
                del crown.arrays["corners"], crown.arrays["weights"]
            if first.key in swaying:
                crown.members = crown.members[: max(room, 1)]
                room -= len(crown.members)
                self._swaying.append((crown, [body.key for body in bodies[: len(crown.members)]]))

    def note(self, frame: int, every: Bodies) -> None:
        """Keeps the poses of what sways, for each frame in turn."""
        if self._frames and frame <= self._frames[-1]:
            return
        self._frames.append(frame)
        for crown, keys in self._swaying:
            indices = np.array([every.index.get(key, -1) for key in keys])
            matrices = self._from_world @ every.matrices[indices]
            crown.poses.append((matrices[:, :3] * (indices >= 0)[:, None, None]).astype(np.float32))

    def findings(self, tags: Mapping[parts.Owner, int]) -> dict[str, Findings]:
        shown = {}
        for number, crown in enumerate(self.crowns):
            poses = np.array(crown.poses or [crown.part.batch.matrices[crown.members, :3]], np.float32)
            bodies = [crown.part.bodies[each] for each in crown.members]
            shown[f"clumps {number}"] = crown.arrays | {
                "poses": poses if (poses != poses[0]).any() else poses[:1],
                "first frame": np.array(self._frames[0] if self._frames else 0),
                "tags": np.array([tags[parts.owner_of(body)] for body in bodies]),
                "source": np.array(bodies[0].source.name_full),
            }
        return shown
