"""What the scene's cameras see in a shot, which is where the weather needs detail."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import bpy
import numpy as np

from ...arrays import Array, transform
from ...blender.read import bodies
from .sim.scenery import Scenery
from .sim.windows import FINEST, Seen

View = tuple[str, Array, Array]  # a camera's name, its matrix in the world, and its projection

_MAX_CAMERAS, _MAX_VIEWS = 16, 96
_STRIDE = 0.4 * FINEST  # m that a camera goes between views


def of_frame(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> list[View]:
    """Returns a view for each camera, with the active one and those of markers first."""
    every = [scene.camera, *(marker.camera for marker in scene.timeline_markers)]
    every += sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)
    cameras = [obj.evaluated_get(depsgraph) for obj in dict.fromkeys(every) if obj and obj.type == "CAMERA"]
    size = {"x": scene.render.resolution_x, "y": scene.render.resolution_y}
    views = [
        (
            obj.name_full,
            np.array(obj.matrix_world.normalized()),
            np.array(obj.calc_matrix_camera(depsgraph, **size)),
        )
        for obj in cameras[: _MAX_CAMERAS + len(scene.timeline_markers)]
    ]
    return [view for view in views if np.isfinite(view[1:]).all() and np.linalg.det(view[1] @ view[2])]


def eye(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, from_world: Array) -> Array:
    """Returns the active camera's rotation and place, (3, 4)."""
    camera = scene.camera and scene.camera.evaluated_get(depsgraph)
    matrix = np.nan_to_num(np.array(camera.matrix_world.normalized())) if camera else np.eye(4)
    return np.column_stack([matrix[:3, :3], transform(from_world, matrix[:3, 3])])


def _along_paths(views: Sequence[View], metres: float) -> Iterator[tuple[Array, Array]]:
    """Yields each camera's distinct views, and more between them where it goes far without a cut."""
    paths = defaultdict[str, list[Array]](list)
    for name, *matrices in views:
        if not paths[name] or not np.allclose(paths[name][-1], matrices, atol=0.02):
            paths[name].append(np.array(matrices))
    for path in paths.values():
        steps = [float(np.linalg.norm((b - a)[0, :3, 3])) * metres for a, b in pairwise(path)]
        stride = max(_STRIDE, sum(steps) / _MAX_VIEWS)
        yield path[0][0], path[0][1]
        for number, (start, end) in enumerate(pairwise(path)):
            beside = max(steps[max(number - 1, 0) : number] + steps[number + 1 : number + 2], default=0.0)
            count = 0 if bodies.is_cut(steps[number], beside, FINEST) else int(steps[number] / stride)
            for share in np.linspace(0, 1, count + 2)[1:]:
                matrix = start[0].copy() if share < 0.5 else end[0].copy()
                matrix[:3, 3] = (start + (end - start) * share)[0, :3, 3]
                yield matrix, end[1]


def seen(scenery: Scenery, views: Sequence[View], from_world: Array, low: Array, high: Array) -> Seen:
    """Returns what the views show. With none, the middle of the scene's box stands for that."""
    parts, metres = [], float(from_world[0, 0])
    for matrix, projection in _along_paths(views, metres):
        shown = scenery.seen_from(from_world @ matrix, projection)
        # Rain falls round the camera, and a mirror or a wider lens shows the ground there.
        eye = transform(from_world, matrix[:3, 3]).clip(low, high)
        eye[2] = np.clip(np.median(shown.points[:, 2]) if len(shown.points) else 0, low[2], eye[2])
        parts += [shown, Seen(eye[None], shown.widths.min(initial=FINEST / 2)[None], np.array([0.06]))]
    if not parts:
        middle = np.append((low + high)[:2] / 2, low[2])
        parts = [Seen(middle[None], np.array([min(float((high - low).max()), FINEST) / 2]), np.ones(1))]
    return Seen(
        *(np.concatenate([getattr(each, name) for each in parts]) for name in ("points", "widths", "weights"))
    )
