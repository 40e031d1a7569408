"""Whether a bake is whole, and still shows the scene as it is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender import records
from ..blender.read import fingerprint, units
from . import effects
from .cache import links, manifest, paths, recovery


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
    context: Any, obj: Any, visited: list[list[float]] | None = None, view_layer: str = ""
) -> dict[str, Any]:
    """`visited` holds two corners of the box that the surface stayed in, in metres.

    Without it, bodies that stand still are left out.
    """
    effect, metres = effects.of(obj), units.metres(context.scene)
    reach = np.array([[-1], [1]]) * (effect.farthest(obj) + 0.01 / metres)
    box = None if visited is None else np.array(visited) / metres + reach
    layer = context.scene.view_layers.get(view_layer, context.view_layer)
    digests = fingerprint.of(obj, context.scene, layer, box, effect.depends_on(obj, context.scene))
    return {"blender": list(bpy.app.version[:2]), "view_layer": layer.name, "visited": visited, **digests}


def of(context: Any, obj: Any, earlier: Status | None = None) -> Status:
    """With an `earlier` status of the same scene, only the files are looked at again."""
    found = of_files(obj)
    for leftover in recovery.leftovers(links.next_home(obj), obj.name, records.of(obj).uid):
        origin = leftover.run["origin"]
        if earlier.resumable_frames if earlier else origin["inputs"] == inputs(context, obj):
            found.resumable_frames, found.resumable_range = leftover.run["done"], origin["frames"]
            break
    if found.folder and not found.is_later_format:
        found.out_of_date = earlier.out_of_date if earlier else _changes(context, obj, Path(found.folder))
    return found


def of_files(obj: Any) -> Status:
    """What the bake's files tell, without a look at the scene."""
    found, kept = Status(obj.name, obj.petrichor.effect), records.of(obj)
    folder = links.folder_in_use(obj)
    if not folder:
        return found
    frames = range(kept.frame_start, kept.frame_end + 1)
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


def _changes(context: Any, obj: Any, folder: Path) -> list[str]:
    listed = manifest.read(folder)
    then = listed.inputs if listed else {}
    # Each version of Blender has properties of its own, so their digests cannot be compared.
    if then.get("blender") != list(bpy.app.version[:2]) or obj.mode != "OBJECT":
        return []
    now = inputs(context, obj, then.get("visited"), then.get("view_layer", ""))
    return [kind for kind in ("settings", "geometry", "motion") if then.get(kind) != now[kind]]
