"""Bakes that can be told apart by what Blender shows, and the things that artists do to files."""

import shutil
from pathlib import Path

import bpy
import numpy as np

import studio
from stage import activate, box

ops = bpy.ops.petrichor
LANES = np.linspace(-0.75, 0.75, 7)


def ground():
    return activate(
        next(obj for obj in bpy.context.scene.objects if obj.name.startswith("Ground") and not obj.parent)
    )


def start():
    """A ground with no bake yet, and a ball that drops onto it in frame 2."""
    bpy.context.scene.frame_end = 2
    ball = box("Ball", (0, 0, 0), (0.2, 0.2, 0.24))  # A sphere's faces come in another order each time.
    studio.key(ball, "location", {1: (0, 0, 0.4), 2: (0, 0, 0.1)})
    studio.plane().name = "Ground"
    add()


def add():
    ground()
    ops.add_footprints(resolution=48, ground="CLASSIC")


def bake(take):
    """Take N is a dent in lane N."""
    bpy.data.objects["Ball"].delta_location.y = LANES[take]
    studio.bake(ground())
    return studio.folder_of(ground())


def free():
    ground()
    ops.free_bake()


def shown(obj=None):
    """The take that the displaced mesh shows, read afresh from disk. None for a still, or "lost"."""
    obj = obj or ground()
    if not any(record.baked for record in obj.petrichor.effects):
        return None
    for image in bpy.data.images:
        if image.source == "SEQUENCE":
            image.reload()
    obj.update_tag()
    dents = np.flatnonzero(studio.heights_at(obj, [(0, y) for y in LANES], 2) < 0.05)
    is_whole = len(dents) == 1 and not studio.statuses.read_files(studio.effect(obj)).missing_frames
    return int(dents[0]) if is_whole else "lost"


def save(path=None, **options):
    if path is None:
        bpy.ops.wm.save_mainfile()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
    return path


def reopen(path):
    """Gives the take that the file shows."""
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return shown()


def close():
    bpy.ops.wm.read_homefile(use_empty=True)


def append(path):
    """Starts a new file with the other's objects in it."""
    close()
    bpy.context.scene.frame_end = 2
    with bpy.data.libraries.load(str(path)) as (there, wanted):
        wanted.objects = [
            name
            for name in there.objects
            if name == "Ball" or (name.startswith("Ground") and "Layer" not in name)
        ]
    for obj in wanted.objects:
        bpy.context.collection.objects.link(obj)
    bpy.data.batch_remove(bpy.data.libraries)  # Or Blender would refuse to save over that file.


def moved(project):
    """Closes the file and moves its folder, so that nothing outside it can be leant on."""
    close()
    return Path(shutil.move(project, project.with_name(f"{project.name} moved")))


def push():
    bpy.ops.ed.undo_push()


def on_disk(folder):
    """The folders that hold frames."""
    return {path.parent for path in folder.rglob("*.exr")}
