"""What a bake will take of the disk and of the GPU's memory, and the refusal of what cannot fit."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from typing import Any

import bpy

from ..blender import records
from ..errors import PetrichorError
from ..gpu import context as gpu_context
from . import disk as disk_errors
from . import effects
from .cache import links


def figure(count: float) -> str:
    """Bytes, for people."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{math.ceil(count / 1e6)} MB"


def _texels(obj: Any) -> float:
    width, height = records.of(obj).size
    return float(obj.petrichor.resolution**2 * min(width, height) / max(width, height, 1))


def texels(objects: Sequence[bpy.types.Object]) -> float:
    return sum(map(_texels, objects))


def disk(obj: Any, frames: int) -> float:
    return _texels(obj) * effects.of(obj).disk_bytes * (frames + 1)


def memory(obj: Any) -> float:
    return _texels(obj) * effects.of(obj).memory_bytes


def in_turns(objects: Sequence[bpy.types.Object]) -> list[list[bpy.types.Object]]:
    """Groups whose memory, added up, fits the GPU. One too big even alone comes first, to be refused."""
    limit, turns = gpu_context.memory_limit()[0], list[list[bpy.types.Object]]()
    for obj in sorted(objects, key=memory, reverse=True):
        fitting = (turn for turn in turns if sum(map(memory, [*turn, obj])) <= limit)
        if turn := next(fitting, None):
            turn.append(obj)
        else:
            turns.append([obj])
    return turns


def check_memory(effect: effects.Effect, size: tuple[int, int]) -> None:
    wanted, (limit, holder) = size[0] * size[1] * effect.memory_bytes, gpu_context.memory_limit()
    if wanted > limit:
        raise PetrichorError(
            "A map of {} by {} texels needs about {} of GPU memory, and {} is {}. Lower the resolution",
            size[0],
            size[1],
            figure(wanted),
            holder,
            figure(limit),
        )


def check_disk(objects: Sequence[Any], frames: range) -> None:
    wanted: Counter[int] = Counter()
    for obj in objects:
        home = links.next_home(obj)
        with disk_errors.reporting(home):
            place = next(path for path in (home, *home.parents) if path.exists())
            drive, free = place.stat().st_dev, shutil.disk_usage(place).free
        wanted[drive] += round(disk(obj, len(frames)))
        if wanted[drive] > free:
            raise PetrichorError(
                'The bake needs about {}, and the disk of "{}" has {} free. Make room, as with Clean '
                "Cache. Or choose another Cache Folder, or bake fewer frames or texels",
                figure(wanted[drive]),
                place,
                figure(free),
            )
