"""Reads whatever is rendered near a surface, frame by frame, and joins its poses into motions."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array, transform
from ...surface.sweep import Motion, Shape
from .. import records
from . import mesh, particles, rendered
from .surface import Surface


@dataclass(frozen=True)
class Pose:
    matrix: Array  # to surface space
    low: Array
    high: Array
    shape: Shape | None  # None while the body is far from the surface


Poses = dict[tuple[int, ...], Pose]


class Bodies:
    def __init__(
        self,
        surface: Surface,
        view_layer: bpy.types.ViewLayer,
        collection: bpy.types.Collection | None,
        halos: bool = False,
    ) -> None:
        self._surface = surface
        self._objects = rendered.objects(view_layer)
        if collection:
            self._objects &= set(collection.all_objects)
        self._emitters = [obj for obj in self._objects if halos and obj.particle_systems]
        self._last: Poses = {}

    def read(self, depsgraph: bpy.types.Depsgraph, distance: float) -> Poses:
        """The bodies in this frame. Meshes are read only for those that may come within this distance."""
        low, high = self._surface.points.min(0) - distance, self._surface.points.max(0) + distance
        poses: Poses = {}
        shapes: dict[int, Shape | None] = {}  # by mesh, as instances share one
        for instance in depsgraph.object_instances:
            body = instance.object
            if body.type != "MESH" or not self._counts(instance):
                continue
            matrix = self._surface.from_world @ np.array(instance.matrix_world)
            box = transform(matrix, np.array(body.bound_box))
            if not np.isfinite(box).all():
                continue
            key: tuple[int, ...] = (body.original.session_uid, 0)
            if instance.is_instance:
                key += (instance.parent.original.session_uid, *instance.persistent_id)  # type: ignore[misc]
            least, most = box.min(0), box.max(0)
            last = self._last.get(key, Pose(matrix, least, most, None))
            # The margin reads a deforming body a frame before it arrives, so that it can be swept in.
            margin = (most - least).max()
            shape = None
            if (np.minimum(least, last.low) < high + margin).all() and (
                np.maximum(most, last.high) > low - margin
            ).all():
                address = body.data.as_pointer()
                if address not in shapes:
                    shapes[address] = _shape(mesh.mesh_of(body), last.shape)
                shape = shapes[address]
            poses[key] = Pose(matrix, least, most, shape)
        for emitter in self._emitters:
            for halo, matrix in particles.halos(emitter, depsgraph):
                matrix = self._surface.from_world @ matrix
                box = transform(matrix, particles.HALO.box)
                poses[halo] = Pose(matrix, box.min(0), box.max(0), particles.HALO)
        self._last = poses
        return poses

    def _counts(self, instance: bpy.types.DepsgraphObjectInstance) -> bool:
        body = instance.object.original
        owner = instance.parent.original if instance.is_instance else body
        if owner.hide_render or owner not in self._objects or _is_fog(instance.object):
            return False
        if instance.is_instance:
            return not (owner.instance_type == "COLLECTION" and body.hide_render)
        return instance.show_self and body != self._surface.object and not records.is_layer(body)


def _is_fog(body: bpy.types.Object) -> bool:
    """Whether the mesh only bounds a volume."""
    trees = [slot.material and slot.material.node_tree for slot in body.material_slots]
    outputs = [tree and tree.get_output_node("ALL") for tree in trees]
    return bool(outputs) and all(
        output and output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked
        for output in outputs
    )


def _shape(data: bpy.types.Mesh, last: Shape | None) -> Shape | None:
    """The last frame's Shape itself where nothing changed, and its triangles where only points did."""
    if not data.polygons:
        return None
    points = mesh.points_of(data)
    if last and len(last.triangles) == len(data.loop_triangles) and np.array_equal(points, last.points):
        return last
    edges = mesh.read(mesh.items_of(data.attributes[".edge_verts"]), "value", 2)
    triangles = mesh.triangles_of(data)
    on_faces = np.zeros(len(edges), bool)
    on_faces[mesh.read(mesh.items_of(data.attributes[".corner_edge"]), "value")] = True
    return Shape(points, triangles, edges[on_faces])


def motions(before: Poses, start: Poses, end: Poses, after: Poses) -> list[Motion]:
    """Each body's motion from `start` to `end`. The frames on either side tell a jump cut from speed."""
    found = []
    for key, pose in end.items():
        if pose.shape is None:
            continue
        last = start.get(key, pose)
        neighbours = [
            _step(a[key], b[key]) for a, b in ((before, start), (end, after)) if key in a and key in b
        ]
        size = float(np.linalg.norm(pose.high - pose.low))
        if neighbours and is_cut(_step(last, pose), max(neighbours), size):
            last = pose
        earlier = last.shape
        if earlier is None or (earlier is not pose.shape and not _same_mesh(earlier, pose.shape)):
            earlier = pose.shape
        found.append(Motion(earlier, pose.shape, last.matrix, pose.matrix, is_new=last is pose))
    return found


def is_cut(step: float, beside: float, size: float) -> bool:
    """Whether a thing of this size jumped, given how far it moved in the frames beside."""
    return step > max(4 * beside, size)


def _same_mesh(a: Shape, b: Shape) -> bool:
    return a.points.shape == b.points.shape and np.array_equal(a.edges, b.edges)


def _step(a: Pose, b: Pose) -> float:
    return float(np.linalg.norm(a.low + a.high - b.low - b.high)) / 2
