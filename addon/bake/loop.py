"""Steps an effect through the scene's frames. Stills and bakes both come from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..arrays import Array
from ..gpu import context as gpu_context
from ..gpu.chart import Chart, Patch
from ..scene import bodies, space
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

    def still(self) -> Maps:
        """The effect as it would be if this were its first frame."""
        moment = self._read()
        moment = replace(moment, settings=self.effect.for_still(moment.settings))
        self._start(moment)
        return self._step(moment, 0.0, bodies.motions({}, {}, moment.poses, {}))

    def play(self, frames: range) -> Iterator[tuple[int, Maps]]:
        """The maps of each frame, after those of the untouched surface as the frame before the first.

        The scene must be at the first frame. It runs one ahead, to tell a jump cut from fast motion.
        """
        now = self._read()
        self._start(now)
        standing = [] if self.effect.marked_at_rest else bodies.motions({}, {}, now.poses, {})
        yield frames.start - 1, self._step(replace(now, touches=()), 0.0, standing)
        before: bodies.Poses = {}
        last: bodies.Poses = {}
        for frame in frames:
            coming = now
            if frame + 1 in frames:
                self._scene.frame_set(frame + 1)
                coming = self._read()
            motions = bodies.motions(before, last, now.poses, {} if coming is now else coming.poses)
            seconds = 0.0 if frame == frames.start else space.frame_seconds(self._scene)
            yield frame, self._step(now, seconds, motions)
            before, last, now = last, now.poses, coming

    def _read(self) -> _Moment:
        surface = self.surface
        surface.follow(self.depsgraph)
        settings = self.effect.settings(surface, self._scene)
        reach = self.effect.reach(settings)
        poses = {} if reach is None else self._bodies.read(self.depsgraph, reach)
        return _Moment(
            surface.patch, surface.gravity, settings, poses, self.effect.touches(surface, self.depsgraph)
        )

    def _start(self, moment: _Moment) -> None:
        self._chart = Chart(self.surface.layout.grid, moment.patch)
        self._simulation = self.effect.simulation(self._chart, moment.settings)

    def _step(self, moment: _Moment, seconds: float, motions: list[Any]) -> Maps:
        if moment.patch is not self._chart.patch:
            self._chart.pose(moment.patch)
        self._simulation.step(Frame(seconds, moment.gravity, motions, moment.touches), moment.settings)
        return {name: field.read() for name, field in self._simulation.maps().items()}
