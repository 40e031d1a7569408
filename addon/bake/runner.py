"""Steps an effect through the scene's frames. Stills, bakes and the live preview all come from here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array
from ..blender.kinds import Simulated
from ..blender.read import bodies, units
from ..blender.read.scene import SceneReader
from ..blender.read.surface_pose import SurfacePose
from ..gpu import context as gpu_context
from ..gpu.field import Field
from ..surface.chart import Chart, Grid, SurfaceTriangles
from ..surface.fingers import Fingers
from ..surface.simulation import StepInput, Touch
from . import estimates


@dataclass(frozen=True)
class SceneSnapshot:
    """All that the simulation takes from one frame, so that the scene can move on."""

    triangles: SurfaceTriangles
    gravity: Array
    settings: Any
    poses: bodies.Poses
    touches: Sequence[Touch]
    surface_pose: SurfacePose


@dataclass(frozen=True)
class Step:
    snapshot: SceneSnapshot
    frame: StepInput


class Steps:
    """Joins snapshots into steps, which need the frames on either side for speeds and jump cuts."""

    def __init__(self, effect: Simulated) -> None:
        self._effect, self._fingers = effect, Fingers()
        self._before = bodies.Poses()
        self._touched_before: Sequence[Touch] = ()
        self._last: SceneSnapshot | None = None

    def make(self, now: SceneSnapshot, coming: SceneSnapshot | None, seconds: float, **place: int) -> Step:
        """`place` holds the StepInput's index, count and lap."""
        last, index = self._last, place.get("index", 1)
        # Where a loop comes round, the surface goes on as it went, wherever it is put back to.
        velocity, acceleration = now.surface_pose.motion(
            last.surface_pose if last and index and seconds else None,
            coming.surface_pose if coming and index + 1 != place.get("count") else None,
            seconds or 1.0,
        )
        start = last.poses if last else bodies.Poses()
        motions = bodies.motions(self._before, start, now.poses, coming.poses if coming else bodies.Poses())
        motions = now.surface_pose.carried(last.surface_pose, motions) if last else motions
        touched = last.touches if last else ()
        touches = _with_cuts(self._touched_before, touched, now.touches, coming.touches if coming else ())
        height = self._effect.senses(now.settings).finger_height
        if height is not None:
            motions += self._fingers.motions(touches, now.triangles, height)
        self._before, self._touched_before, self._last = start, touched, now
        seconds *= last is not None
        return Step(now, StepInput(seconds, now.gravity, motions, touches, velocity, acceleration, **place))


def _with_cuts(*frames: Sequence[Touch]) -> list[Touch]:
    """The touches of the third of four frames, with those marked that have jumped since the second."""
    places = [{touch.stroke: touch.place for touch in touches if touch.follows} for touches in frames]

    def jumped(touch: Touch) -> bool:
        before, step, after = (
            float(np.linalg.norm(b[touch.stroke] - a[touch.stroke])) if touch.stroke in a.keys() & b else None
            for a, b in pairwise(places)
        )
        beside = [each for each in (before, after) if each is not None]
        return bool(step and beside and bodies.is_cut(step, max(beside), touch.size))

    return [replace(touch, jumped=True) if jumped(touch) else touch for touch in frames[2]]


class Runner:
    """An effect, laid out in the current frame. Its own modifiers must be off.

    Where it yields a frame's number, the scene must be put at that frame before it goes on.
    """

    def __init__(self, reader: SceneReader, effect: Simulated) -> None:
        gpu_context.ensure()
        self.effect = effect
        self.surface = effect.make_surface(reader.depsgraph)
        estimates.check_memory(effect.spec, self.surface.layout.grid.size)
        self.read_from(reader)

    def read_from(self, reader: SceneReader) -> None:
        self.reader = reader
        self._bodies = bodies.NearBodies(
            reader, self.surface, self.effect.spec, self.effect.object_props.bodies
        )

    def read(self, frames: int = 1) -> SceneSnapshot:
        """It holds the touches of so many frames, up to this one."""
        surface = self.surface
        surface.follow(self.reader.depsgraph)
        settings = self.effect.read_settings(surface)
        distance = self.effect.senses(settings).contact_distance
        poses = bodies.Poses() if distance is None else self._bodies.read(distance)
        touches = self.effect.read_touches(surface, self.reader.depsgraph, frames)
        return SceneSnapshot(
            surface.triangles, surface.gravity, settings, poses, touches, SurfacePose.read(surface)
        )

    def walk(self, frames: Sequence[int], now: SceneSnapshot, laps: int = 1) -> Iterator[int | Step]:
        """Each step of each lap, from `now` at the first frame. The scene runs one frame ahead."""
        steps, count, seconds = Steps(self.effect), len(frames), units.step_seconds(self.reader.scene)
        for number in range(laps * count):
            coming = None
            if number + 1 < laps * count:
                yield frames[(number + 1) % count]
                coming = self.read()
            yield steps.make(now, coming, seconds, index=number % count, count=count, lap=number // count)
            now = coming or now

    def prepass(self, frames: range) -> Iterator[int]:
        """Fits the layout to where bodies go, if it needs that. It starts and ends at the first frame."""
        prepass = self.effect.make_prepass(self.surface)
        if not prepass:
            return
        chosen = sorted({*frames[:: 1 + (len(frames) - 1) // prepass.max_frames], frames[-1]})
        for step in self.walk(chosen, self.read()):
            if isinstance(step, int):
                yield step
            else:
                prepass.note(step.frame.bodies, step.snapshot.poses.every, step.snapshot.settings)
        if len(frames) > 1:
            yield frames.start
            self.surface.follow(self.reader.depsgraph)
        prepass.apply(self.reader)

    def start(self, snapshot: SceneSnapshot, grid: Grid | None = None) -> None:
        self.chart = Chart(grid or self.surface.layout.grid, snapshot.triangles)
        self.simulation = self.effect.make_simulation(self.chart, snapshot.settings)

    def still(self, grid: Grid | None = None) -> SceneSnapshot:
        """Starts the effect as it would be if this were its first frame."""
        snapshot = self.read()
        snapshot = replace(snapshot, settings=self.effect.for_still(snapshot.settings))
        self.start(snapshot, grid)
        self.step(Steps(self.effect).make(snapshot, None, 0.0))
        return snapshot

    def step_untouched(self, first: Step) -> None:
        """Steps to the surface as it is before anything touches it."""
        none = bodies.Poses()
        standing = (
            [] if self.effect.spec.marks_at_rest else bodies.motions(none, none, first.snapshot.poses, none)
        )
        self.step(Step(first.snapshot, replace(first.frame, bodies=standing, touches=())))

    def step(self, step: Step) -> None:
        if step.snapshot.triangles is not self.chart.triangles:
            self.chart.pose(step.snapshot.triangles)
        self.simulation.step(step.frame, step.snapshot.settings)

    def restore(self, state: Mapping[str, Array], last: Step) -> None:
        """After `start`, goes to where the simulation was when it had taken the `last` step."""
        if last.snapshot.triangles is not self.chart.triangles:
            self.chart.pose(last.snapshot.triangles)
        self.simulation.restore(state, last.frame, last.snapshot.settings)

    def maps(self) -> dict[str, Field]:
        return self.simulation.maps()
