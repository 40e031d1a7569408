"""Bakes one effect into a new folder, going on from a stopped or unsaved bake where there is one."""

import functools
import time
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import bpy
import numpy as np

from ..blender.kinds import Simulated
from ..blender.read import units, unmarked
from ..blender.read.scene import SceneReader
from ..blender.write import uv_source
from ..gpu.field import Field
from . import checkpoint, exr, image_files, showing, status
from .cache import folders, links, manifest, paths
from .cache.draft import Draft
from .cache.recovery import Leftover
from .differences import Differences
from .map_files import MapFiles
from .runner import Runner, SceneSnapshot, Step
from .trace import Trace
from .writer import Writer

CHECKPOINT_EVERY = 30.0  # s, or longer where writing one would take over a twentieth of the time


class Job:
    """Call `simulate` while the reader is open, and then `finish` and `show`."""

    def __init__(
        self, context: bpy.types.Context, effect: Simulated, frames: range, draft: Draft, writer: Writer
    ) -> None:
        self._context, self.effect, self._frames = context, effect, frames
        self.draft, self._writer = draft, writer
        self._origin = {
            "effect": effect.spec.id,
            "frames": [frames[0], frames[-1]],
            "inputs": status.inputs(context.scene, effect),
            "code": _code(),
            "whole": effect.wants_whole_maps(),
        }
        self._last: SceneSnapshot | None = None  # that of the last step, while a checkpoint is owed
        self._unwritten: tuple[int, Callable[[], dict[str, Field]]] | None = None  # see `_write_last`
        self.guide: bpy.types.Object | None = None
        self.done = self.resumed = 0
        self._awaits_marks = not effect.spec.marks_at_rest
        self.is_recovered = False  # whether a finished bake was found, so that nothing is simulated

    def simulate(self, reader: SceneReader) -> Iterator[int]:
        """Yields each frame that the scene must be put at."""
        for leftover in [each for each in self.draft.leftovers() if each.run["origin"] == self._origin]:
            if (yield from self._play(reader, leftover)):
                break
        else:
            self.draft.start_afresh()
            yield from self._play(reader, None)
        self._writer.wait()

    def _play(self, reader: SceneReader, leftover: Leftover | None) -> Generator[int, None, bool]:
        """As far as the leftover goes, the scene is only read. Gives False if it is not what was baked."""
        taken, run_up = leftover.run["steps"] if leftover else 0, self.effect.run_up
        frames = range(self._frames.start - run_up, self._frames.stop)
        yield frames.start
        run = self._run = Runner(reader, self.effect)
        yield from run.prepass(frames)
        uv_source.discard(self.guide)
        self.guide = showing.new_guide(run)
        first = run.read()
        laps = run.effect.senses(first.settings).laps
        if not leftover or not leftover.is_finished:
            run.start(first)
        self._steps, self._trace = 0, Trace(first)
        self._files: dict[str, MapFiles] = {}
        self._differences: Differences | None = None
        self._visited = first.surface_pose.box
        due = time.monotonic() + CHECKPOINT_EVERY
        for step in run.walk(frames, first, laps):
            if isinstance(step, int):
                yield step
                continue
            self._write_last()
            self._steps += 1
            both = np.concatenate([self._visited, step.snapshot.surface_pose.box])
            self._visited = np.array([both.min(0), both.max(0)])
            self._trace.add(step.snapshot)
            self._awaits_marks &= not (step.frame.touches or any(body.moves for body in step.frame.bodies))
            if leftover and self._steps <= taken:
                if self._steps == taken:
                    if self._trace.value != leftover.run["trace"] or not self._resume(leftover, step):
                        return False
                    self.done = self.resumed = max(self._steps // laps - run_up, 0)
                continue
            if self._steps == 1:
                run.step_untouched(step)
                if not run_up:
                    self._write(frames.start - 1, run.maps)
            run.step(step)
            if step.frame.lap == laps - 1 and step.frame.index >= run_up - 1:
                maps = run.maps if self.effect.spec.waits_for_maps else run.maps().copy
                self._unwritten = frames[step.frame.index], maps
            self._last, self.done = step.snapshot, max(self._steps // laps - run_up, 0)
            if (began := time.monotonic()) >= due:
                self.save()
                due = time.monotonic() + max(CHECKPOINT_EVERY, 20 * (time.monotonic() - began))
        self._write_last()
        return self._steps >= taken

    def _write_last(self) -> None:
        """A step's maps are read back only once the scene has moved on, which the GPU works through."""
        unwritten, self._unwritten = self._unwritten, None
        if unwritten:
            self._write(*unwritten)

    def _write(self, frame: int, get_maps: Callable[[], dict[str, Field]]) -> None:
        maps = get_maps()
        if steady := self.effect.spec.steady_map:
            self._differences = self._differences or Differences(
                steady, bool(self._origin["whole"]), self.draft.folder, self._frames, self._writer
            )
            maps = self._differences.write(maps, frame)
        for name, field in maps.items():
            if name not in self._files:
                # For a whole map of drops in every frame, RLE takes half ZIP's time, for a fifth more bytes.
                is_dense = name == steady and self._origin["whole"]
                usual = image_files.SPARSE_ZIP if steady else image_files.ZIP
                self._files[name] = MapFiles(self._writer, image_files.RLE if is_dense else usual)
            self._files[name].write(field, self.draft.folder / paths.file_name(name, frame, self._frames))

    def _progress(self) -> dict[str, object]:
        return {"origin": self._origin, "steps": self._steps, "trace": self._trace.value, "done": self.done}

    def save(self) -> None:
        """Leaves a checkpoint."""
        if self._last:
            self._write_last()
            self._writer.wait()
            facts = {**self._progress(), "files": manifest.sizes(self.draft.folder)}
            checkpoint.write(self.draft.checkpoint, facts, self._run.simulation.state())
            self._last = None

    def _resume(self, leftover: Leftover, step: Step) -> bool:
        if leftover.is_finished:
            findings = checkpoint.read_arrays(leftover.folder / folders.FINDINGS)
            if findings is None:
                return False
            self._findings, self.is_recovered = findings, True
        elif state := checkpoint.read(leftover.folder / folders.CHECKPOINT):
            self._run.restore(state, step)
        else:
            return False
        self.draft.take_up(leftover)
        return True

    def _leave_reader(self) -> None:
        """Its depsgraph has been freed, and to look anything up in that would crash Blender."""
        self._run.surface.depsgraph = self._run.reader.depsgraph = self._context.view_layer.depsgraph

    def finish(self) -> None:
        """Completes the bake on disk, and gives back its memory."""
        effect, run, folder = self.effect, self._run, self.draft.folder
        self._leave_reader()
        if not self.is_recovered:
            self._findings, grid = (
                effect.findings(run.surface, run.simulation, False),
                run.surface.layout.grid,
            )
            checkpoint.write_arrays(folder / folders.FINDINGS, self._findings)
            finals = effect.final_maps(run.simulation)
            for name, values in finals.items():
                path = folder / paths.file_name(name, self._frames[-1], self._frames)
                with exr.refusing_overflow():
                    image_files.write_exr(
                        exr.library(), path, values.shape, values.from_top(), image_files.ZIP
                    )
            facts = {
                "effect": effect.spec.id,
                "object": effect.object.name,
                "maps": [*showing.with_base(effect, run.maps()), *finals],
                "size": grid.size,
                "texel": grid.texel,
                "inputs": status.inputs(self._context.scene, effect, self._visited.tolist()),
                "run": self._progress(),
            }
            manifest.write(folder, self._frames, facts)
            del run.chart, run.simulation
        self._last = self._differences = None
        self._files.clear()
        self.draft.finish()

    def show(self) -> None:
        record, frames, found = self.effect.record, self._frames, manifest.read(self.draft.folder)
        assert found
        self._leave_reader()
        showing.attach(self._run, self.guide, found.maps, self._findings)
        record.baked, record.frame_start, record.frame_end = True, frames[0], frames[-1]
        is_unmarked = record.is_unmarked or (self._awaits_marks and self.effect.spec.displaces)
        record.unmarked_reason = unmarked.reason(self.effect, self._context.scene) if is_unmarked else ""
        record.stretch = units.stretch(self._context.scene)
        record.cache_folder = self.effect.object_props.cache_folder
        links.show(record, self.draft.folder, bpy.data.filepath)


@functools.cache
def _code() -> int:
    """A digest of the simulations, as a leftover suits only the code that wrote it."""
    root = Path(__file__).parents[2]
    files = [
        *root.glob("addon/effects/*/sim/*.py"),
        *root.glob("addon/gpu/*.py"),
        *root.glob("addon/surface/*.py"),
        *root.glob("shaders/**/*.glsl"),
    ]
    return sum(zlib.crc32(file.read_bytes()) for file in files)
