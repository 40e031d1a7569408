"""The part of a scene that stands still and shelters things, as one mesh."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array, transform
from ...blender import kinds, records
from ...blender.read.scene import Body, SceneReader
from ...errors import PetrichorError
from .sim import snow

MAX_TRIANGLES = 30_000_000
_SMALLEST = 0.004  # a body's size over its distance from the middle, under which no map would show it
_LEAST_SKY = 100.0  # m


@dataclass(frozen=True)
class Statics:
    points: Array
    triangles: Array
    lifts: Array  # metres by which Footprints raise each point
    snowy: Array  # the triangles that snow can lie on


class LeftOut:
    """The objects in Leave Out, and whatever is scattered from them."""

    def __init__(self, collection: bpy.types.Collection | None) -> None:
        self.objects = set(collection.all_objects if collection else ())
        self._data = {obj.data.name_full for obj in self.objects if obj.data}

    def has(self, owner: bpy.types.Object, source: bpy.types.Object, data: str) -> bool:
        """Where nodes instance an object's bare geometry, only the name of the data tells whose it is."""
        is_scattered = data in self._data and owner == source and data != getattr(owner.data, "name_full", "")
        return is_scattered or owner in self.objects or source in self.objects


def space_about(origin: Array, metres: float) -> Array:
    """The matrix from the world to metres from `origin`, which is in metres itself."""
    matrix = np.diag([metres] * 3 + [1.0])
    matrix[:3, 3] = -origin
    return matrix


def solid_bodies(reader: SceneReader, metres: float, left_out: LeftOut) -> list[int]:
    """The indices of the bodies that rain lands on: no sky dome, light blocker or mesh light."""
    every, verdicts = reader.bodies, dict[bpy.types.Object, bool]()
    sizes = (every.high - every.low) * metres
    is_dome = (sizes.min(1) > _LEAST_SKY) & (sizes.min(1) > 0.25 * sizes.max(1, initial=0))
    middles = (every.low + every.high) / 2
    for index in np.flatnonzero(
        is_dome
    ):  # A mountain is as large, but the rest of the scene is not inside it.
        offsets = np.abs(np.delete(middles, index, 0) - middles[index])[:, :2] * metres
        is_dome[index] = (
            (offsets < 0.5 * sizes[index, :2]).all(1).mean() > 0.9 and _is_round(every.items[index], reader)
            if len(offsets)
            else False
        )
    for owner in {body.owner for body in every.items}:
        is_seen = owner.visible_camera or bool(records.get_layer(owner))
        verdicts[owner] = is_seen and not _only_glows(owner)
    is_fit = np.isfinite(sizes).all(1) & ~is_dome
    return [
        index
        for index, body in enumerate(every.items)
        if is_fit[index] and verdicts[body.owner] and body.kind in {"SELF", "INSTANCE"}
        if not left_out.has(body.owner, body.source, body.data_name)
    ]


def _is_round(body: Body, reader: SceneReader) -> bool:
    """Whether all its vertices lie on a ball, a half ball or a box."""
    shape = reader.shape(body, None)
    if not shape:
        return False
    points = shape.points.astype(float)
    terms = (
        np.column_stack([points**2, points])
        / np.tile(np.abs(points).max(0).clip(1e-9) ** [[2], [1]], 1).ravel()
    )
    fit = np.linalg.svd(np.column_stack([terms, np.ones(len(points))]), compute_uv=False)
    return bool(fit[-1] < 0.01 * fit[0])


def _only_glows(obj: bpy.types.Object) -> bool:
    trees = [slot.material and slot.material.node_tree for slot in obj.material_slots]
    types = [{node.type for node in tree.nodes} if tree else set() for tree in trees]
    return bool(types) and all(
        "EMISSION" in each
        and not any(name.startswith(("BSDF", "GROUP")) for name in each - {"BSDF_TRANSPARENT"})
        for each in types
    )


def read(
    reader: SceneReader, indices: list[int], from_world: Array, near: float, is_wanted: Callable[[Body], bool]
) -> Statics:
    """Everything within `near` metres of the middle is read. Beyond that, small things are left out."""
    every, metres = reader.bodies, from_world[0, 0]
    low, high = transform(from_world, every.low), transform(from_world, every.high)
    distances, sizes = np.maximum(low, -high).clip(0)[:, :2].max(1), (high - low).max(1)
    parts, count, total = [], 0, 0
    for index in indices:
        body = every.items[index]
        if (
            sizes[index] < _SMALLEST * (distances[index] - near)
            or not is_wanted(body)
            or not (shape := reader.shape(body, None))
        ):
            continue
        if (total := total + len(shape.triangles)) > MAX_TRIANGLES:
            raise PetrichorError(
                "The weather can shelter up to {:,} triangles, and this scene has more. Put fine things, "
                "such as grass, in a collection, and choose that as Leave Out",
                MAX_TRIANGLES,
            )
        matrix = from_world @ every.matrices[index]
        points = transform(matrix, shape.points).astype(np.float32)
        effects = kinds.effects_on(body.owner) if body.kind == "SELF" else []
        has_layer = any(effect.spec.displaces for effect in effects)
        lift = max((effect.thickness() for effect in effects), default=0.0) * metres
        triangles = shape.triangles[:, ::-1] if np.linalg.det(matrix) < 0 else shape.triangles
        snowy = triangles[:0] if has_layer else snow.facing_up(points, triangles)
        parts.append((points, triangles + count, np.full(len(points), lift, np.float32), snowy + count))
        count += len(points)
    empty = (
        np.zeros((0, 3), np.float32),
        np.zeros((0, 3), np.int32),
        np.zeros(0, np.float32),
        np.zeros((0, 3), np.int32),
    )
    return Statics(*(np.concatenate(each) for each in zip(empty, *parts, strict=True)))
