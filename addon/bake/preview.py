"""Runs an effect's own simulation as the scene plays, and shows it in the images of its still."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..gpu import context as gpu_context
from ..gpu.chart import Grid
from ..gpu.field import Field
from ..gpu.passes import Pass
from ..scene import images, space
from ..sim.base import Touch
from . import actions
from .loop import Steps

_GREY = Pass("tiles/grey.glsl")

_FINEST = {False: 1024, True: 384}  # texels along the longer side, on a GPU and in software
_MOST_SURVEYED = 40  # frames that are looked at to fit the map to large ground
_MOST_SKIPPED = 12  # frames that playback may drop before it counts as a jump


def _coarser(grid: Grid) -> Grid:
    """The same layout with larger texels. Its gutters narrow too, which sets how far that can go."""
    wanted = math.ceil(max(grid.size) / _FINEST[gpu_context.is_software()])
    by = min(wanted, 4 if len(grid.islands) == 1 else 2)
    size = max(round(grid.size[0] / by), 1), max(round(grid.size[1] / by), 1)
    islands = np.round(grid.islands * np.tile(np.divide(size, grid.size), 2)).astype(int)
    return replace(grid, size=size, texel=grid.texel * max(grid.size) / max(size), islands=islands)


class Preview:
    """Call it only from the main thread, outside handlers. The surface keeps the shape that it began with."""

    def __init__(self, context: Any, obj: Any) -> None:
        scene = context.scene
        self.object, self.note = obj, ""
        self._shown: dict[str, tuple[Field | None, Array]] = {}
        self._grey: Field | None = None
        every = 1 + (scene.frame_end - scene.frame_start) // _MOST_SURVEYED
        self._run = actions.show_still(
            context, obj, live=range(scene.frame_start, scene.frame_end + 1, every)
        )
        self.surface = self._run.surface
        self.surface.is_rigid = True
        self._restart(context)

    def _restart(self, context: Any) -> None:
        run, scene = self._run, context.scene
        self._frame, self._objects = scene.frame_current, len(scene.objects)
        run.depsgraph = context.evaluated_depsgraph_get()
        run.find_bodies(context)
        self._steps = Steps(run.effect)
        self._steps.make(run.still(_coarser(self.surface.layout.grid)), None, 0.0)
        self.note = ""
        if self.surface.layout.grid.cropped:
            self.note = (
                "On large ground, the preview shows marks only near the paths of bodies. A bake shows all"
            )
        if self._frame != scene.frame_start:
            self.note = (
                f"The preview started afresh at frame {self._frame}. Earlier marks show only in a bake"
            )
        self._show()

    def is_behind(self, scene: Any) -> bool:
        return bool(scene.frame_current != self._frame)

    def advance(self, context: Any, idle_seconds: float = 0.0, touches: Sequence[Touch] = ()) -> None:
        """Catches up with the scene. If that is still at the same frame, time moves on by `idle_seconds`."""
        run, scene = self._run, context.scene
        frames = scene.frame_current - self._frame
        if not 0 <= frames <= _MOST_SKIPPED:
            self._restart(context)
            return
        if len(scene.objects) != self._objects:
            self._objects = len(scene.objects)
            run.find_bodies(context)
        self._frame, run.depsgraph = scene.frame_current, context.evaluated_depsgraph_get()
        moment = run.read(frames)
        settings = run.effect.for_still(moment.settings)
        moment = replace(moment, settings=settings, touches=[*moment.touches, *touches])
        run.take(self._steps.make(moment, None, frames * space.frame_seconds(scene) or idle_seconds))
        self._show()

    def _show(self) -> None:
        for name, field in self._run.maps().items():
            last, pixels = self._shown.get(name, (None, np.zeros((0, 0, 0), np.float32)))
            image = images.of(self.object, name)
            shape = images.make_room(image, field.size)
            if pixels.shape != shape:
                last, pixels = None, np.empty(shape, np.float32)
            boxes = field.take_changes(last)
            shown = self._widened(field, shape[2]) if boxes else field
            for x, y, width, height in boxes:
                if width == field.size[0]:
                    shown.read_into(pixels[y : y + height], (x, y, width, height))
                else:
                    pixels[y : y + height, x : x + width] = shown.read_part(x, y, width, height)
            if boxes or not image.is_dirty:
                images.show_values(image, pixels)
            self._shown[name] = field, pixels

    def _widened(self, field: Field, channels: int) -> Field:
        """An image has four channels even if its file has one, and the GPU repeats it sooner than NumPy."""
        if field.channels == channels:
            return field
        if not self._grey or self._grey.size != field.size:
            self._grey = Field(field.size, channels)
        _GREY(self._grey, map=field)
        return self._grey

    def close(self) -> None:
        """Goes back to the still. It makes no GPU call, so a render's thread may call it."""
        images.drop_values(self.object)
