"""Times a whole shot as an artist meets it: its bake, its playback, and each operator after those."""

import functools
import importlib
import statistics
from collections.abc import Callable
from pathlib import Path

import bpy

import wood
from stage import activate, context, ops

from . import ours
from .ours import seconds

_PLAYED = 9  # frames, at the end of the scene


def playback() -> float:
    """Returns the milliseconds in which Blender evaluates the next frame for the viewport."""
    scene = context.scene
    frames = range(max(scene.frame_end - _PLAYED + 1, scene.frame_start), scene.frame_end + 1)
    return 1000 * statistics.median(seconds(functools.partial(scene.frame_set, frame)) for frame in frames)


def shot(name: str, frames: int, folder: Path) -> dict[str, float]:
    """Bakes one of the demo's scenes, or with `frames` above 0 its first so many."""
    ours.start_gpu()
    importlib.import_module(f"scenes.{name}").make()
    count = context.scene.frame_end = frames or context.scene.frame_end
    whole = seconds(ops.petrichor.bake_all)
    size = sum(file.stat().st_size for file in folder.rglob("*.exr"))
    return {
        "whole_s": whole,
        "frames_a_second": count / whole,
        "frame_kB": size / count / 1000,
        "play_ms": playback(),
    }


def operators(add: Callable[[], object], folder: Path) -> dict[str, float]:
    """Takes one effect on a mesh through its life."""
    ours.start_gpu()
    figures, name = {"add_s": seconds(add)}, context.object.name
    steps: dict[str, Callable[[], object]] = {
        "bake": ops.petrichor.bake,
        "save": ops.wm.save_mainfile,
        "open": lambda: ops.wm.open_mainfile(filepath=bpy.data.filepath),
        "status": lambda: ours.module("ui.cli").main(["status"]),
        "export": lambda: ops.petrichor.export(filepath=f"{folder}/export/"),
        "free": ops.petrichor.free_bake,
        "clean": ops.petrichor.clean_cache,
        "remove": ops.petrichor.remove,
    }
    for label, step in steps.items():
        activate(bpy.data.objects[name])
        figures[f"{label}_s"] = seconds(step)
    return figures


def winter(trees: int, frames: int) -> dict[str, float]:
    """Takes a wood from the two clicks that bring snow and tracks to its playback."""
    ours.start_gpu()
    context.scene.frame_end = frames
    wood.plant(trees)
    idle = ours.megabytes("VmRSS")
    return {
        "add_weather_s": seconds(functools.partial(ops.petrichor.add_weather, kind="SNOW")),
        "add_tracks_s": seconds(ops.petrichor.add_tracks),
        "frames_a_second": frames / seconds(ops.petrichor.bake_all),
        "play_ms": playback(),
        "peak_MB": ours.megabytes("VmHWM") - idle,
    }
