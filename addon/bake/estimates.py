"""What a bake will take of the disk and of the GPU's memory, and the refusal of what cannot fit."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence

from ..blender.effect import Spec
from ..blender.kinds import Simulated
from ..errors import PetrichorError
from ..gpu import context as gpu_context
from ..gpu import memory as gpu_memory
from ..text import say
from . import disk as disk_errors
from .cache import folders, links

MAX_IN_TURN = 100  # Each holds a lock file open, and macOS lets a process have 256 open files.


def figure(count: float) -> str:
    """Bytes, for people."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{math.ceil(count / 1e6)} MB"


def texels(effects: Sequence[Simulated]) -> float:
    return sum(effect.texels() for effect in effects)


def disk(effect: Simulated, frames: int) -> float:
    return effect.texels() * effect.spec.disk_bytes * (frames + 1)


def note(effects: Sequence[Simulated], seconds: float, frames: int) -> None:
    """Takes the cost of their new bakes as a guide to the next. The time is shared as it was guessed."""
    guesses = [_usual_seconds(effect) for effect in effects]
    for effect, guess in zip(effects, guesses, strict=True):
        folder, size = links.folder_in_use(effect.record), frames * max(effect.texels(), 1)
        effect.record.cost = (
            seconds * guess / sum(guesses) / size,
            folders.size(folder) / size if folder else 0.0,
        )


def _usual_seconds(effect: Simulated) -> float:
    return 1e-9 * effect.spec.nanoseconds[gpu_context.is_known_software()]


def cost(effect: Simulated, frames: int) -> tuple[float, float]:
    """About the seconds and the bytes of its next bake: by its last one, if it has had any."""
    seconds, size = effect.record.cost
    count = effect.texels() * frames
    return count * (seconds or _usual_seconds(effect)), count * (size or effect.spec.disk_bytes)


def duration(seconds: float) -> str:
    """For people."""
    if seconds < 90:
        return say("{} s", math.ceil(seconds if seconds < 10 else round(seconds / 5) * 5))
    return say("{} min", round(seconds / 60)) if seconds < 5400 else say("{:.1f} h", seconds / 3600)


def memory(effect: Simulated) -> float:
    return effect.texels() * effect.spec.memory_bytes


def in_turns(effects: Sequence[Simulated]) -> list[list[Simulated]]:
    """Groups whose memory, added up, fits the GPU. One too big even alone comes first, to be refused."""
    limit, turns = gpu_memory.limit()[0], list[list[Simulated]]()
    for effect in sorted(effects, key=memory, reverse=True):
        fitting = (
            turn for turn in turns if len(turn) < MAX_IN_TURN and sum(map(memory, [*turn, effect])) <= limit
        )
        if turn := next(fitting, None):
            turn.append(effect)
        else:
            turns.append([effect])
    return turns


def check_memory(spec: Spec, size: tuple[int, int]) -> None:
    wanted, (limit, holder) = size[0] * size[1] * spec.memory_bytes, gpu_memory.limit()
    if wanted > limit:
        raise PetrichorError(
            "A map of {} by {} texels needs about {} of GPU memory, and {} is {}. Lower the resolution",
            size[0],
            size[1],
            figure(wanted),
            holder,
            figure(limit),
        )


def check_disk(effects: Sequence[Simulated], frames: range) -> None:
    wanted: Counter[int] = Counter()
    for effect in effects:
        home = links.next_home(effect.object)
        with disk_errors.reporting(home):
            place = next(path for path in (home, *home.parents) if path.exists())
            drive, free = place.stat().st_dev, shutil.disk_usage(place).free
        wanted[drive] += round(disk(effect, len(frames)))
        if wanted[drive] > free:
            raise PetrichorError(
                'The bake needs about {}, and the disk of "{}" has {} free. Make room, as with Clean '
                "Cache. Or choose another Cache Folder, or bake fewer frames or texels",
                figure(wanted[drive]),
                place,
                figure(free),
            )
