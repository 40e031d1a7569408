"""Whether a bake is whole, and still shows the scene as it is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import slices
from ..blender.kinds import Simulated
from ..blender.read import digest, fingerprint, units
from ..slices import Sliced
from .cache import links, manifest, paths, recovery

_SHELTERING = np.array([(-10, -10, 0), (10, 10, 200)])  # m beyond the two corners of a surface's box


@dataclass
class Status:
    """`status` on the command line prints these by name."""

    object: str
    effect: str
    baked: bool = False
    frames: list[int] | None = None  # the first and the last
    folder: str | None = None
    bytes: int = 0
    missing_frames: list[int] = field(default_factory=list)  # or cut short
    out_of_date: list[str] = field(default_factory=list)  # of "settings", "geometry" and "motion"
    is_later_format: bool = False  # If so, nothing is known of its files.
    resumable_frames: int = 0  # that a stopped or unsaved bake has left
    resumable_range: list[int] | None = None  # the first and the last frame of that bake


def inputs(
    scene: bpy.types.Scene, effect: Simulated, visited: list[list[float]] | None = None
) -> dict[str, Any]:
    """`visited` holds two corners of the box that the surface stayed in, in metres.

    Without it, bodies that stand still are left out.
    """
    return slices.finish(_inputs(scene, effect, visited, digest.VERSION))


def _inputs(
    scene: bpy.types.Scene, effect: Simulated, visited: list[list[float]] | None, version: int
) -> Sliced[dict[str, Any]]:
    metres, needs = units.metres(scene), effect.dependencies(scene)
    margin = np.array([[-1], [1]]) * (needs.stale_radius + 0.01 / metres)
    margin = margin + _SHELTERING * needs.is_sheltered / metres
    margin[0, 2] -= needs.stale_depth / metres * (version > 1)  # Water had no bed then.
    box = None if visited is None else np.array(visited) / metres + margin
    digests = yield from fingerprint.read(effect, scene, box, version)
    return {"blender": list(bpy.app.version[:2]), "digest": version, "visited": visited, **digests}


def read(scene: bpy.types.Scene, effect: Simulated) -> Status:
    return slices.finish(reading(scene, effect))


def reading(scene: bpy.types.Scene, effect: Simulated, earlier: Status | None = None) -> Sliced[Status]:
    """With an `earlier` status of the same scene, only the files are looked at again."""
    found, now = read_files(effect), None
    for origin, done in [
        (each.run["origin"], each.run["done"]) for each in recovery.leftovers(links.target_of(effect))
    ]:
        if not earlier:
            now = now or (yield from _inputs(scene, effect, None, digest.VERSION))
        if earlier.resumable_frames if earlier else origin["inputs"] == now:
            found.resumable_frames, found.resumable_range = done, origin["frames"]
            break
    if found.folder and not found.is_later_format:
        found.out_of_date = (
            earlier.out_of_date if earlier else (yield from _changes(scene, effect, Path(found.folder)))
        )
    return found


def read_files(effect: Simulated) -> Status:
    """What the bake's files tell, without a look at the scene."""
    found, frames = Status(effect.object.name, effect.spec.id), effect.record.frames
    folder = links.folder_in_use(effect.record)
    if not folder:
        return found
    found.baked, found.frames, found.folder = True, [frames[0], frames[-1]], str(folder)
    try:
        listed = manifest.read(folder) or manifest.Manifest({}, ["any"], {}, {})
    except manifest.LaterFormatError:
        found.is_later_format = True
        return found
    whole = listed.sizes.keys() - manifest.damaged(folder, listed.sizes)
    found.bytes = sum(listed.sizes[name] for name in whole)
    found.missing_frames = [
        f for f in frames if any(paths.file_name(n, f, frames) not in whole for n in listed.maps)
    ]
    return found


def _changes(scene: bpy.types.Scene, effect: Simulated, folder: Path) -> Sliced[list[str]]:
    listed = manifest.read(folder)
    then = listed.inputs if listed else {}
    # Each version of Blender has properties of its own, so their digests cannot be compared.
    if then.get("blender") != list(bpy.app.version[:2]) or effect.object.mode != "OBJECT":
        return []
    now = yield from _inputs(scene, effect, then.get("visited"), then.get("digest", 1))
    return [kind for kind in ("settings", "geometry", "motion") if then.get(kind) != now[kind]]
