"""Times the installed extension, by putting stopwatches round its own functions."""

import functools
import importlib
import itertools
import re
import statistics
import time
import weakref
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import build
import stage
from stage import context, ops

if TYPE_CHECKING:
    from addon.bake.runner import Runner
    from addon.gpu.field import Field


def module(name: str) -> ModuleType:
    return importlib.import_module(f"{build.MODULE}.addon.{name}")


def _effect() -> object:
    kinds = module("blender.kinds")
    return kinds.weather(context.scene) or kinds.simulated_on(context.object)[0]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def megabytes(kind: str) -> float:
    """This process's memory: VmRSS now, or VmHWM at its most."""
    return int(re.findall(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def start_gpu() -> None:
    """Without the trial in a child process, which `click` times."""
    vars(module("gpu.context"))["_starts_in_a_child"] = lambda: True
    module("gpu.context").ensure()


def _after(owner: object, name: str, note: Callable[..., None]) -> None:
    """Calls `note` after each call of a function, with the time it began, its result and its arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*arguments: object, **options: object) -> object:
        began = time.perf_counter()
        result = original(*arguments, **options)
        note(began, result, *arguments)
        return result

    setattr(owner, name, watched)


class Watch:
    """Sums the main thread's time by kind of work, and keeps the most memory that textures took."""

    def __init__(self) -> None:
        self.spent: dict[str, float] = defaultdict(float)
        self.frames: list[float] = []  # when each was handed to the writers
        self.written = 0.0  # when the last file was whole
        self.split: dict[str, float] = {}  # and what had been spent by then
        self.simulation: Any = None
        self._calls: list[tuple[float, float]] = []  # when each began, and how long it took
        self._held = self.most_held = 0
        run, field, job = module("bake.runner").Runner, module("gpu.field"), module("bake.job").Job
        _after(run, "step", self._adding("passes"))
        _after(run, "maps", self._adding("passes"))
        _after(run, "maps", self._note_simulation)
        _after(module("bake.writer").Writer, "wait", self._adding("writing"))
        _after(job, "_write", self._count)
        _after(module("bake.writer").Writer, "wait", self._settle)
        _after(module("bake.map_files").MapFiles, "write", self._adding("read-back"))
        _after(module("bake.differences").Differences, "write", self._adding("read-back"))
        _after(field.Field, "__init__", self._hold)
        _after(field.Depth, "__init__", self._hold)

    def _adding(self, kind: str) -> Callable[..., None]:
        """What has been timed within a call does not count twice."""

        def add(began: float, *_: object) -> None:
            whole = time.perf_counter() - began
            self.spent[kind] += whole
            while self._calls and self._calls[-1][0] > began:
                self.spent[kind] -= self._calls.pop()[1]
            self._calls.append((began, whole))

        return add

    def _note_simulation(self, _began: float, _maps: object, run: "Runner") -> None:
        self.simulation = run.simulation if hasattr(run.simulation, "water") else None

    def _count(self, *_: object) -> None:
        self.frames.append(time.perf_counter())
        if len(self.frames) == 2:  # The first is the untouched surface.
            self.spent.clear()

    def _settle(self, *_: object) -> None:
        self.written, self.split = time.perf_counter(), dict(self.spent)

    def _hold(self, _began: float, _result: None, owner: "Field", *_: object) -> None:
        size = 4 * owner.texture.width * owner.texture.height * getattr(owner, "channels", 1)
        self._change(size)
        weakref.finalize(owner, self._change, -size)

    def _change(self, size: int) -> None:
        self._held += size
        self.most_held = max(self.most_held, self._held)


def bake(add: Callable[[], Any], idle: float, repeats: int) -> dict[str, float]:
    """Memory is that of the first bake. That compiles shaders, so times are those of the median repeat."""
    start_gpu()
    watch, peaks = Watch(), []
    _after(module("bake.cache.manifest"), "write", lambda *_: peaks.append(megabytes("VmHWM") - idle))
    add()
    first = _timed_bake(watch)
    memory = {"GPU_MB": watch.most_held / 1e6, "baking_MB": peaks[0], "peak_MB": megabytes("VmHWM") - idle}
    later = sorted((_timed_bake(watch) for _ in range(repeats)), key=lambda times: times["frame_ms"])
    return {
        **(later[repeats // 2] if later else first),
        "first_bake_s": first["whole_s"],
        "frame_kB": module("bake.status").read_files(_effect()).bytes / len(watch.frames) / 1000,
        **({"drops": watch.simulation.water.table.count} if watch.simulation else {}),
        **memory,
    }


def _timed_bake(watch: Watch) -> dict[str, float]:
    watch.frames, watch.simulation = [], None
    began, used = time.perf_counter(), time.process_time()
    ops.petrichor.bake_all()
    whole, playing = time.perf_counter() - began, watch.written - watch.frames[1]
    spent = {"frame": playing, "scene": playing - sum(watch.split.values()), **watch.split}
    return {
        "whole_s": whole,
        "CPU_s": time.process_time() - used,
        "set_up_s": whole - playing,
        **{f"{kind}_ms": 1000 * each / (len(watch.frames) - 2) for kind, each in spent.items()},
    }


def preview(add: Callable[[], Any]) -> dict[str, float]:
    """Simulation and hand-over in the median frame, without Blender's own evaluation and drawing."""
    start_gpu()
    add()
    live, times = module("bake.preview").Preview(context, _effect()), []
    for frame in range(2, context.scene.frame_end + 1):
        context.scene.frame_set(frame)
        began = time.perf_counter()
        live.advance(context)
        times.append(time.perf_counter() - began)
    return {"frame_ms": 1000 * statistics.median(times), "shown_texels": max(live._run.chart.size)}


def click(add: Callable[[], Any]) -> dict[str, float]:
    """The first click after a start. A window has a GPU context already, so starting one is timed apart."""
    began = time.perf_counter()
    module("gpu.context").ensure()
    started = time.perf_counter()
    add()
    return {"whole_s": time.perf_counter() - started, "headless_start_s": started - began}


def read(add: Callable[[], Any]) -> dict[str, float]:
    """The time in each frame of Bake All that goes on reading the scene, without Blender's evaluation."""
    start_gpu()
    add()
    times: list[float] = []
    _after(module("bake.runner").Runner, "read", lambda began, *_: times.append(time.perf_counter() - began))
    ops.petrichor.bake_all()
    return {"read_ms": 1000 * sum(times) / context.scene.frame_end}


def check(add: Callable[[], Any]) -> dict[str, float]:
    """The out-of-date check, in the slices that a window gives it."""
    start_gpu()
    add()
    ops.petrichor.bake()
    task, times = (
        module("slices").Task(module("bake.status").reading(context.scene, _effect())),
        [time.perf_counter()],
    )
    while not task.advance(module("ui.status_cache").SLICE):
        times.append(time.perf_counter())
    times.append(time.perf_counter())
    return {
        "longest_hold_ms": 1000 * max(b - a for a, b in itertools.pairwise(times)),
        "whole_s": times[-1] - times[0],
    }


def render(add: Callable[[], Any], engine: str, width: int, samples: int) -> dict[str, float]:
    """A render with the effect, against one without. Each is the second, so that shaders are compiled."""

    def second_render() -> float:
        ops.render.render()
        return seconds(ops.render.render)

    start_gpu()
    stage.finish(1, engine, width, samples)
    context.scene.cycles.use_denoising = False
    without = second_render()
    add()
    if engine == "EEVEE":  # So that it reads a bake's images, and has tracks to show.
        ops.petrichor.bake_all(frame_end=6)
        context.scene.frame_set(6)
    wet = second_render()
    figures = {"without_s": without, "with_s": wet, "ratio": wet / without}
    if weather := module("blender.kinds").weather(context.scene):
        for entry in weather.record.outputs:
            entry.object.hide_render = True
        figures["ratio_without_air"] = second_render() / without
    return figures
