"""Reads the bodies that the weather falls on, as they render. A mesh is read once for all its instances."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array
from ...blender import kinds, records
from ...blender.read import shapes
from ...blender.read.scene import Body, SceneReader, own_body
from ...errors import PetrichorError
from . import probe, roles
from .sim.scenery import Batch

MAX_TRIANGLES = 30_000_000
DOME = "DOME"  # a role that only a guess gives

_LEAST_SKY = 100.0  # m
_SLACK = 0.2  # m by which a surface that is cut finer as it renders may lie under the one that is read


@dataclass(frozen=True)
class Part:
    """The bodies that have one mesh and one role."""

    batch: Batch
    bodies: list[Body]
    snowy: Array  # the triangles that may carry a blanket of snow
    holed: Array  # the indices, in the mesh, of those with holes
    vertices: int  # in the mesh
    is_water: bool
    has_layer: bool  # that an effect displaces
    slack: float  # m by which the surface that renders may lie under the batch's


def space_about(origin: Array, metres: float) -> Array:
    """Returns the matrix from the world to metres from `origin`, which is in metres itself."""
    matrix = np.diag([metres] * 3 + [1.0])
    matrix[:3, 3] = -origin
    return matrix


def roles_of(reader: SceneReader, metres: float, left_out: roles.LeftOut) -> Array:
    """Returns each body's role. Light blockers and mesh lights are ignored."""
    every, guesser, known = reader.bodies, roles.Guesser(), dict[tuple[object, ...], str]()

    def role_of(body: Body) -> str:
        owner, source = body.owner, body.source
        if not source or left_out.has(owner, source, body.data_name):
            return "IGNORE"
        if (role := roles.chosen(owner)) != "AUTO":
            return role
        is_seen = owner.visible_camera or records.get_layer(owner)
        return guesser.role(source, shapes.materials_of(body.evaluated, source)) if is_seen else "IGNORE"

    for body in every.items:
        if (key := (body.owner, body.source, body.data)) not in known:
            known[key] = role_of(body)
    found = np.array([known[body.owner, body.source, body.data] for body in every.items], "U7")
    sizes, middles = (every.high - every.low) * metres, (every.low + every.high) * (metres / 2)
    is_huge = (sizes.min(1) > _LEAST_SKY) & (sizes.min(1) > 0.25 * sizes.max(1, initial=0))
    for index in np.flatnonzero(is_huge) if len(found) > 1 else ():
        # A mountain is as large, but the rest of the scene is not inside it.
        is_inside = (np.abs(np.delete(middles, index, 0) - middles[index]) < 0.5 * sizes[index])[:, :2].all(1)
        body = every.items[index]
        if is_inside.mean() > 0.9 and roles.chosen(body.owner) == "AUTO" and _is_round(body, reader):
            found[index] = DOME
    return np.where(np.isfinite(sizes).all(1), found, "IGNORE")


def is_present(body_roles: Array) -> Array:
    return (body_roles != "IGNORE") & (body_roles != DOME)


def _is_round(body: Body, reader: SceneReader) -> bool:
    """Tells whether all its vertices lie on a ball, a half ball or a box."""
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


def hidden_shelters(reader: SceneReader, from_world: Array) -> list[Batch]:
    """Returns the unseen shelters that are also disabled in renders, and so are no bodies."""
    hidden = [obj for obj in roles.with_role("SHELTER") if obj.hide_render and obj.type == "MESH"]
    batches = []
    for obj in [obj for obj in hidden if reader.scene.objects.get(obj.name) == obj]:
        evaluated = obj.evaluated_get(reader.depsgraph)
        if shape := own_body(evaluated).read(None):
            matrices = (from_world @ np.array(evaluated.matrix_world))[None]
            batches.append(Batch(shape.points, shape.triangles, matrices, is_seen=False))
    return batches


def read(reader: SceneReader, body_roles: Array, indices: Iterable[int], from_world: Array) -> list[Part]:
    every, groups = reader.bodies, defaultdict[tuple[object, str, int], list[int]](list)
    for index in indices:
        body = every.items[index]
        own_layer = body.owner_uid if body.kind == "SELF" and records.get_records(body.owner) else 0
        groups[body.data, body_roles[index], own_layer].append(index)
    parts, total = [], 0
    with contextlib.closing(probe.Prober(reader.scene.frame_current)) as prober:
        for (_, role, _), members in groups.items():
            if part := _part(reader, prober, members, role, from_world):
                parts.append(part)
                total += len(part.batch.triangles)
            if total > MAX_TRIANGLES:
                raise PetrichorError(
                    "The weather can shelter up to {:,} triangles, and this scene has more. Put fine things, "
                    "such as grass, in a collection, and choose that as Leave Out",
                    MAX_TRIANGLES,
                )
    return parts


def _part(
    reader: SceneReader, prober: probe.Prober, members: list[int], role: str, from_world: Array
) -> Part | None:
    every = reader.bodies
    body, metres = every.items[members[0]], float(np.linalg.norm(from_world[0, :3]))
    if not (shape := reader.shape(body, None)):
        return None
    effects = kinds.effects_on(body.owner) if body.kind == "SELF" else []
    has_layer = any(effect.spec.displaces for effect in effects)
    points, triangles, is_holed = shape.points, shape.triangles, np.zeros(len(shape.triangles), bool)
    materials = [] if effects or role != "SOLID" else shapes.materials_of(body.evaluated, body.source)
    is_displaced = any(map(probe.is_displacing, materials))
    data = body.evaluated
    is_probed = is_displaced or any(map(prober.has_holes, materials))
    if is_probed and isinstance(data, bpy.types.Mesh) and len(data.loop_triangles) == len(triangles):
        points, triangles, is_holed = prober.as_rendered(data, materials, every.matrices[members[0]], metres)
    matrices = from_world @ every.matrices[members]
    # Snow that is the weather's own shelters nothing.
    is_snowy = reader.scene.path_resolve("petrichor.weather.kind") == "SNOW"
    lift = max((each.thickness() - is_snowy * each.snow_depth() for each in effects), default=0)
    matrices[:, 2, 3] += lift * metres
    is_refined = has_layer or (is_displaced and any(each.type == "SUBSURF" for each in body.source.modifiers))
    return Part(
        Batch(points, triangles, matrices, role != "SHELTER"),
        [every.items[index] for index in members],
        triangles[: (~is_holed).sum() * (role == "SOLID" and not has_layer)],
        np.flatnonzero(is_holed),
        len(shape.points),
        role == "WATER" or any(effect.spec.is_liquid for effect in effects),
        has_layer,
        is_refined * (_SLACK + lift * metres),
    )
