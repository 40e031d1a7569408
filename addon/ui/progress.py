"""A bake or an export under way, as the panel, the status bar and a terminal show it."""

import abc
import sys
import time
from collections.abc import Sequence

import bpy

from ..bake import batch, estimates
from ..bake.export import job
from ..blender import kinds
from ..text import say, sentences

_MAX_NAMED = 4


def quoted_names(effects: Sequence[kinds.AnyEffect]) -> str:
    """Of their objects."""
    names = list(dict.fromkeys(f'"{effect.object.name}"' for effect in effects))
    return ", ".join(names) if len(names) <= _MAX_NAMED else say("{} objects", len(names))


class Task(abc.ABC):
    share = 0.0  # that is done

    @abc.abstractmethod
    def advance(self, seconds: float) -> bool:
        """Works for about that long. Gives whether there is more to do."""

    @abc.abstractmethod
    def finish(self) -> str:
        """Gives the report."""

    @abc.abstractmethod
    def close(self) -> None: ...

    @property
    @abc.abstractmethod
    def title(self) -> str: ...

    @property
    @abc.abstractmethod
    def stopped(self) -> str:
        """The report if Esc is pressed."""

    @property
    def progress(self) -> str:
        return f"{self.share:.0%}"

    def run_through(self) -> None:
        """Does all but `finish`, with a progress line."""
        at_terminal = sys.stdout.isatty()
        while self.advance(0.2 if at_terminal else 3.0):
            print(f"{self.title}: {self.progress}   ", end="\r" if at_terminal else "\n", flush=True)


class Exporting(Task):
    def __init__(self, effect: kinds.Simulated, options: job.Options) -> None:
        self._names, self._steps, self._report = (
            quoted_names([effect]),
            job.export(bpy.context, effect, options),
            "",
        )

    def advance(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        try:
            while time.monotonic() < until:
                self.share = next(self._steps)
        except StopIteration as end:
            self._report = end.value
        return not self._report

    def finish(self) -> str:
        return self._report

    def close(self) -> None:
        self._steps.close()

    @property
    def title(self) -> str:
        return say("Exporting {}", self._names)

    @property
    def stopped(self) -> str:
        return say("The export was stopped, and wrote nothing")


class Baking(Task):
    def __init__(self, effects: Sequence[kinds.Simulated], frames: range, is_undo_step: bool = False) -> None:
        batch.check_frames(frames)
        self._effects, self._names = effects, quoted_names(effects)
        self.total, self.done, self._state = len(frames), 0, batch.Progress(0, 0, False)
        self.steps = batch.bake(bpy.context, effects, frames, is_undo_step)
        self._began = time.monotonic()
        self._pace = self._began, 0  # when the first frame was done, and which that was

    def advance(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while progress := next(self.steps):
            if not self.done:
                self._pace = time.monotonic(), progress.done
            self.done, self.share, self._state = progress.done, progress.done / self.total, progress
            if time.monotonic() >= until:
                return True
        return False

    def finish(self) -> str:
        """Shows the new bake, and gives the report."""
        next(self.steps, None)
        seconds = time.monotonic() - self._began
        if not self._state.resumed:
            estimates.note(self._effects, seconds, self.total)
        many = say("Baked {} frames of {} in {:.1f} s", self.total, self._names, seconds)
        notes = [many if self.total > 1 else say("Baked one frame of {}", self._names)]
        if self._state.is_recovered:
            notes.append(say("They came from a finished bake that had not been saved"))
        elif self._state.resumed:
            notes.append(say("The first {} came from a bake that was stopped", self._state.resumed))
        if names := ", ".join(f'"{name}"' for name in dict.fromkeys(self._state.physics)):
            notes.append(say("Also baked the physics of {}, until the next Bake or Free Bake", names))
        return sentences(*notes, *(kinds.look_of(effect).warning() for effect in self._effects))

    def close(self) -> None:
        self.steps.close()

    @property
    def title(self) -> str:
        return say("Baking {}", self._names)

    @property
    def stopped(self) -> str:
        return say("The bake was stopped. Bake again to go on from there")

    @property
    def progress(self) -> str:
        since, first = self._pace
        if self.done <= first:
            return say("Frame {} of {}", self.done, self.total)
        left = (time.monotonic() - since) * (self.total - self.done) / (self.done - first)
        return say("Frame {} of {}, {:.0f} s left", self.done, self.total, left)
