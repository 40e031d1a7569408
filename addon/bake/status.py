"""Whether a bake is whole, and still shows the scene as it is."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ..scene import fingerprint, record, space
from . import cache, checkpoint, effects, staging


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
    resumable_frames: int = 0  # that a stopped bake has left


def inputs(context: Any, obj: Any) -> dict[str, Any]:
    effect, scene = effects.of(obj), context.scene
    reach = effect.farthest(obj) + 0.01 / space.metres(scene)
    digests = fingerprint.of(obj, scene, context.view_layer, reach, effect.depends_on(obj, scene))
    return {"blender": list(bpy.app.version[:2]), **digests}


def of(context: Any, obj: Any) -> Status:
    found, kept = Status(obj.name, obj.petrichor.effect), record.of(obj)
    folder = cache.folder_in_use(obj)
    stopped = checkpoint.facts_of(staging.Area(cache.folder_for(obj, bpy.data.filepath)).checkpoint)
    now = inputs(context, obj) if folder or stopped else {}
    if stopped and stopped["origin"]["inputs"] == now:
        found.resumable_frames = stopped["done"]
    if not folder:
        return found
    frames, manifest = range(kept.frame_start, kept.frame_end + 1), cache.manifest(folder)
    sizes = manifest.get("sizes", {})
    whole = sizes.keys() - cache.damaged(folder, sizes)
    found.baked, found.frames, found.folder = True, [frames[0], frames[-1]], str(folder)
    found.bytes = sum(sizes[name] for name in whole)
    names = manifest.get("maps", ["any"])
    found.missing_frames = [
        f for f in frames if any(cache.file_name(n, f, frames) not in whole for n in names)
    ]
    then = manifest.get("inputs", {})
    # Each version of Blender has properties of its own, so their digests cannot be compared.
    if then.get("blender") == now["blender"]:
        found.out_of_date = [
            kind for kind in ("settings", "geometry", "motion") if then.get(kind) != now[kind]
        ]
    return found
