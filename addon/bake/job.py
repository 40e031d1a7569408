"""Bakes objects, all in one pass over the timeline. A bake that is stopped or killed can be resumed."""

import contextlib
import functools
import time
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..errors import PetrichorError
from ..gpu import context as gpu_context
from ..scene import collider, guide, ownership, record, timeline
from ..scene.rendered import as_rendered
from . import actions, cache, checkpoint, effects, estimates, exr, staging, status
from .loop import Moment, Run
from .sequence import MapFiles

MOST_FRAMES = 100_000
CHECKPOINT_EVERY = 30.0  # s, or longer where writing one would take over a twentieth of the time

Progress = tuple[int, int]  # frames that are done, and how many of those were resumed


def bake(context: Any, objects: Sequence[Any], frames: range) -> Generator[Progress | None, None, None]:
    """Yields often, and None once when only the swap with the last bakes is left to do.

    Closing it before then, or there, keeps the last bakes and leaves a checkpoint.
    """
    if not 0 < len(frames) <= MOST_FRAMES:
        raise PetrichorError(
            f"Cannot bake frames {frames.start} to {frames.stop - 1}. Give from 1 to {MOST_FRAMES:,} frames, "
            "with the start first"
        )
    for obj in objects:
        actions.prepare(context, obj)
    gpu_context.ensure()
    estimates.check_disk(objects, frames)
    with contextlib.ExitStack() as stack:
        jobs = [stack.enter_context(_job(context, obj, frames)) for obj in objects]
        # The timeline goes back first, or the last bake's dense mesh would be built once more.
        with as_rendered(context, *objects), timeline.kept(context.scene):
            for _ in timeline.follow(context.scene, [job.simulate() for job in jobs]):
                yield _progress(jobs)
        yield _progress(jobs)
        yield None
        for job in jobs:
            job.commit()


def _progress(jobs: Sequence["_Job"]) -> Progress:
    return min(job.done for job in jobs), min(job.resumed for job in jobs)


@contextlib.contextmanager
def _job(context: Any, obj: Any, frames: range) -> Iterator["_Job"]:
    ownership.make_own(obj)
    if effects.of(obj).displaced:
        collider.attach(obj, context.scene)
    folder = cache.folder_for(obj, bpy.data.filepath)
    with staging.area(folder) as area, contextlib.closing(exr.writer(effects.of(obj).compression)) as writer:
        job = _Job(context, obj, frames, area, writer)
        try:
            yield job
        except GeneratorExit:
            job.save()
            raise
        finally:
            guide.discard(job.guide)


class _Job:
    def __init__(self, context: Any, obj: Any, frames: range, area: staging.Area, writer: exr.Writer) -> None:
        self._context, self._object, self._frames = context, obj, frames
        self._area, self._writer = area, writer
        self._origin = {
            "frames": [frames[0], frames[-1]],
            "inputs": status.inputs(context, obj),
            "code": _code(),
        }
        self._last: Moment | None = None  # that of the last step, while a checkpoint is owed
        self.guide: Any = None
        self.done = self.resumed = 0

    def simulate(self) -> Iterator[int]:
        facts = checkpoint.facts_of(self._area.checkpoint)
        is_resumable = facts.get("origin") == self._origin and not cache.damaged(
            self._area.new, facts["files"]
        )
        if not is_resumable or not (yield from self._play(facts)):
            self._area.clear()
            yield from self._play(None)
        self._writer.wait()

    def _play(self, stored: dict[str, Any] | None) -> Generator[int, None, bool]:
        """Up to a checkpoint, the scene is only read. Gives False if it then differs from what was baked."""
        frames = self._frames
        yield frames.start
        run = self._run = Run(self._context, self._object)
        yield from run.survey(frames)
        guide.discard(self.guide)
        self.guide = actions.new_guide(run)
        self._first = first = run.read()
        laps = run.effect.laps(first.settings)
        if not stored:
            run.start(first)
        self._steps = self._trace = 0
        self._files: dict[str, MapFiles] = defaultdict(functools.partial(MapFiles, self._writer))
        self._visited = first.stance.box
        due = time.monotonic() + CHECKPOINT_EVERY
        for step in run.walk(frames, first, laps):
            if isinstance(step, int):
                yield step
                continue
            self._steps += 1
            both = np.concatenate([self._visited, step.moment.stance.box])
            self._visited = np.array([both.min(0), both.max(0)])
            self._trace = zlib.crc32(f"{self._trace} {step.moment.digest()}".encode())
            if stored and self._steps <= stored["steps"]:
                if self._steps == stored["steps"]:
                    if self._trace != stored["trace"] or not self._resume(step.moment):
                        return False
                    self.done = self.resumed = self._steps // laps
                continue
            if self._steps == 1:
                run.take_untouched(step)
                self._write(frames.start - 1)
            run.take(step)
            if step.frame.lap == laps - 1:
                self._write(frames[step.frame.index])
            self._last, self.done = step.moment, self._steps // laps
            if (began := time.monotonic()) >= due:
                self.save()
                due = time.monotonic() + max(CHECKPOINT_EVERY, 20 * (time.monotonic() - began))
        return True

    def _write(self, frame: int) -> None:
        for name, field in self._run.maps().items():
            self._files[name].write(field, self._area.new / cache.file_name(name, frame, self._frames))

    def _given(self, moment: Moment) -> dict[Any, Any]:
        return {**moment.parts(), "rest": self._first.patch}

    def save(self) -> None:
        if self._last:
            self._writer.wait()
            facts = {"origin": self._origin, "steps": self._steps, "trace": self._trace, "done": self.done}
            facts["files"] = cache.sizes(self._area.new)
            state = self._run.chart, self._run.simulation
            checkpoint.write(self._area.checkpoint, facts, state, self._given(self._last))
            self._last = None

    def _resume(self, moment: Moment) -> bool:
        state = checkpoint.read(self._area.checkpoint, self._given(moment))
        if state:
            self._run.chart, self._run.simulation = state
        return bool(state)

    def commit(self) -> None:
        obj, run, frames, area = self._object, self._run, self._frames, self._area
        earlier, names, grid = cache.own_folder(obj), list(run.maps()), run.surface.layout.grid
        facts = {"effect": obj.petrichor.effect, "object": obj.name, "maps": names}
        inputs = status.inputs(self._context, obj, self._visited.tolist())
        cache.write_manifest(area.new, frames, **facts, size=grid.size, texel=grid.texel, inputs=inputs)
        area.commit()
        actions.attach(self._context, run, self.guide, names)
        kept = record.of(obj)
        kept.baked, kept.frame_start, kept.frame_end = True, frames[0], frames[-1]
        kept.cache_folder = obj.petrichor.cache_folder
        actions.show_bake(obj, area.folder, bpy.data.filepath)
        if earlier and earlier != area.folder:
            cache.delete(earlier)


def _code() -> int:
    """A digest of the simulations, as a checkpoint suits only the code that wrote it."""
    root = Path(__file__).parents[2]
    files = [*root.glob("addon/sim/**/*.py"), *root.glob("addon/gpu/*.py"), *root.glob("shaders/**/*.glsl")]
    return sum(zlib.crc32(file.read_bytes()) for file in files)
