"""Steps an effect through the scene's frames. Stills and bakes both come from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..arrays import Array
from ..gpu import context as gpu_context
from ..gpu.chart import Chart, Patch
from ..scene import bodies, space
from ..scene.travel import Stance
from ..sim.base import Frame, Touch
from . import effects

Maps = dict[str, Array]


@dataclass(frozen=True)
class _Moment:
    """All that the simulation takes from one frame, so that the scene can move on."""

    patch: Patch
    gravity: Array
    settings: Any
    poses: bodies.Poses
    touches: Sequence[Touch]
    stance: Stance


class Run:
    """An object's effect, laid out in the current frame. Make and use it inside `as_rendered`."""

    def __init__(self, context: Any, obj: Any) -> None:
        gpu_context.ensure()
        self.effect = effects.of(obj)
        self._scene, self._layer = context.scene, context.view_layer
        self.depsgraph = context.evaluated_depsgraph_get()
        given = obj.petrichor
        self.surface = self.effect.surface(obj, self.depsgraph)
        self._bodies = bodies.Bodies(self.surface, self._layer, given.bodies, self.effect.feels_halos)

    def survey(self, frames: range) -> Iterator[int]:
        """Fits the layout to where bodies go, if it needs that. Yields each frame that it moves on to."""
        survey = self.effect.survey(self.surface)
        if not survey:
            return
        before: bodies.Poses = {}
        last: bodies.Poses = {}
        now = self._read()
        for frame in frames:
            coming = None
            if frame + 1 in frames:
                self._scene.frame_set(frame + 1)
                coming = self._read()
                yield frame + 1
            motions = bodies.motions(before, last, now.poses, coming.poses if coming else {})
            survey.note(motions, now.settings.depth, now.settings.spread)
            before, last, now = last, now.poses, coming or now
        survey.apply(self.surface.object.petrichor.resolution)

    def still(self) -> Maps:
        """The effect as it would be if this were its first frame."""
        moment = self._read()
        moment = replace(moment, settings=self.effect.for_still(moment.settings))
        self._start(moment)
        self._step(moment, 0.0, bodies.motions({}, {}, moment.poses, {}))
        return self._maps()

    def play(self, frames: range) -> Iterator[tuple[int, Maps]]:
        """The maps of each frame, after those of the untouched surface as the frame before the first.

        The scene must be at the first frame. It runs one ahead, to tell a jump cut from fast motion.
        A lap that is not kept gives no maps.
        """
        now = self._read()
        self._start(now)
        laps, seconds = self.effect.laps(now.settings), space.frame_seconds(self._scene)
        before: bodies.Poses = {}
        last: _Moment | None = None
        for step in range(laps * len(frames)):
            lap, index = divmod(step, len(frames))
            coming = None
            if step + 1 < laps * len(frames):
                self._scene.frame_set(frames[(step + 1) % len(frames)])
                coming = self._read()
            # Where a loop comes round, the surface goes on as it went, wherever it is put back to.
            velocity, acceleration = now.stance.motion(
                last.stance if last and index else None,
                coming.stance if coming and index + 1 < len(frames) else None,
                seconds,
            )
            facts = {"velocity": velocity, "acceleration": acceleration, "count": len(frames)}
            if not last:
                standing = [] if self.effect.marked_at_rest else bodies.motions({}, {}, now.poses, {})
                self._step(replace(now, touches=()), 0.0, standing, **facts)
                yield frames.start - 1, self._maps()
            start = last.poses if last else {}
            motions = bodies.motions(before, start, now.poses, coming.poses if coming else {})
            self._step(now, seconds if last else 0.0, motions, index=index, lap=lap, **facts)
            yield (frames[index], self._maps()) if lap == laps - 1 else (frames.start - 1, {})
            before, last, now = start, now, coming or now

    def _read(self) -> _Moment:
        surface = self.surface
        surface.follow(self.depsgraph)
        settings = self.effect.settings(surface, self._scene)
        reach = self.effect.reach(settings)
        poses = {} if reach is None else self._bodies.read(self.depsgraph, reach)
        touches = self.effect.touches(surface, self.depsgraph)
        return _Moment(surface.patch, surface.gravity, settings, poses, touches, Stance.of(surface))

    def _start(self, moment: _Moment) -> None:
        self._chart = Chart(self.surface.layout.grid, moment.patch)
        self.simulation = self.effect.simulation(self._chart, moment.settings)

    def _step(self, moment: _Moment, seconds: float, motions: list[Any], **facts: Any) -> None:
        if moment.patch is not self._chart.patch:
            self._chart.pose(moment.patch)
        frame = Frame(seconds, moment.gravity, motions, moment.touches, **facts)
        self.simulation.step(frame, moment.settings)

    def _maps(self) -> Maps:
        return {name: field.read() for name, field in self.simulation.maps().items()}
