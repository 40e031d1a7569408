"""Runs an effect's own simulation as the scene plays, and shows it in the images of its still."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ..blender import records
from ..blender.kinds import Simulated
from ..blender.read import units
from ..blender.read.scene import SceneReader
from ..blender.write import images
from ..gpu import context as gpu_context
from ..gpu.field import Field, Size
from ..gpu.passes import Pass
from ..gpu.readback import fastest_box
from ..strips import Strips
from ..surface.chart import Grid
from ..surface.simulation import Touch
from ..text import say
from . import showing
from .runner import Steps

_PIXELS = Pass("core/tiles/pixels.glsl")

_FINEST = {False: 1024, True: 384}  # texels along the longer side, on a GPU and in software
_FINEST_TINT, _COARSEST = 512, 96
_PATIENCE = 5  # late frames in a row, after which detail is dropped
_MAX_IN_PREPASS = 40  # frames that are looked at to fit the map to large ground
_MAX_SKIPPED = 12  # frames that playback may drop before it counts as a jump


def _coarser(grid: Grid, finest: int) -> Grid:
    """The same layout with larger texels. Its gutters narrow too, which sets how far that can go."""
    wanted = math.ceil(max(grid.size) / finest)
    by = min(wanted, 4 if len(grid.islands) == 1 else 2)
    size = max(round(grid.size[0] / by), 1), max(round(grid.size[1] / by), 1)
    islands = np.round(grid.islands * np.tile(np.divide(size, grid.size), 2)).astype(int)
    return replace(grid, size=size, texel=grid.texel * max(grid.size) / max(size), islands=islands)


class _Shown:
    """A map as its image's pixels, which are `by` times as wide as its texels."""

    def __init__(self, image: bpy.types.Image, size: Size, by: int) -> None:
        self.sizes, self._by = (size, (size[0] // by, size[1] // by)), by
        self._pixels = np.empty(images.resize(image, self.sizes[1]), np.float32)
        self._last: Field | None = None

    @functools.cached_property
    def _fitted(self) -> Field:
        return Field(self.sizes[1], self._pixels.shape[2])

    def catch_up(self, image: bpy.types.Image, field: Field) -> None:
        boxes, self._last = field.take_changes(self._last), field
        # An image has four channels even if its file has one, and the GPU repeats it sooner than NumPy.
        if boxes and (self._by > 1 or field.channels != self._pixels.shape[2]):
            _PIXELS(self._fitted, map=field, BY=self._by, IS_GREY=field.channels == 1)
            field, boxes = self._fitted, boxes if self._by == 1 else [self._fitted.box]
        for box in boxes:
            x, y, width, height = box = fastest_box(field, box)
            if width == field.size[0]:
                field.read_into(self._pixels[y : y + height], box)
            else:
                self._pixels[y : y + height, x : x + width] = field.read_part(*box)
        if boxes or not image.is_dirty:
            images.show_values(image, self._pixels)


class Preview:
    """Call it only from the main thread, outside handlers. The surface keeps the shape that it began with."""

    def __init__(self, context: bpy.types.Context, effect: Simulated) -> None:
        scene = context.scene
        self.effect, self.note = effect, ""
        self._finest, self._late_frames = _FINEST[gpu_context.is_software()], 0
        self._shown: dict[str, _Shown] = {}
        self._finals: dict[str, tuple[Strips, Field]] = {}
        every = 1 + (scene.frame_end - scene.frame_start) // _MAX_IN_PREPASS
        self._run = showing.show_still(
            context, effect, live=range(scene.frame_start, scene.frame_end + 1, every)
        )
        self.surface = self._run.surface
        self.surface.is_rigid = True
        self._restart(context)

    def _restart(self, context: bpy.types.Context) -> None:
        run, scene = self._run, context.scene
        self._frame, self._objects = scene.frame_current, len(scene.objects)
        run.read_from(SceneReader(scene, context.evaluated_depsgraph_get()))
        self._steps = Steps(run.effect)
        self._steps.make(run.still(_coarser(self.surface.layout.grid, self._finest)), None, 0.0)
        self.note = ""
        if self._is_paged:
            self.note = say(
                "On large ground, the preview shapes the mesh only near the paths of bodies. A bake does all"
            )
        if self._frame != scene.frame_start:
            self.note = say(
                "The preview started afresh at frame {}. Earlier marks show only in a bake", self._frame
            )
        self._show()

    def keep_up(self, context: bpy.types.Context, own_seconds: float, whole_seconds: float) -> None:
        """Is told how long a frame of playback took, and how much of that was its own. It may drop detail."""
        is_late = (
            whole_seconds > 1.2 * units.frame_seconds(context.scene) and own_seconds > 0.25 * whole_seconds
        )
        self._late_frames = self._late_frames + 1 if is_late else 0
        size = self._run.chart.size
        finest = max(size) // 2
        if self._late_frames < _PATIENCE or finest < _COARSEST or self._is_paged:
            return
        if _coarser(self.surface.layout.grid, finest).size != size:
            self._finest, self._late_frames = finest, 0
            self._restart(context)
            self.note = say("The preview has dropped detail, to keep up. A bake has it all")

    @property
    def _is_paged(self) -> bool:
        return (
            bool(self.effect.spec.export_map) and self.effect.spec.export_map not in self.effect.record.maps
        )

    def is_behind(self, scene: bpy.types.Scene) -> bool:
        return bool(scene.frame_current != self._frame)

    def advance(
        self, context: bpy.types.Context, idle_seconds: float = 0.0, touches: Sequence[Touch] = ()
    ) -> None:
        """Catches up with the scene. If that is still at the same frame, time moves on by `idle_seconds`."""
        run, scene = self._run, context.scene
        frames = scene.frame_current - self._frame
        if not 0 <= frames <= _MAX_SKIPPED:
            self._restart(context)
            return
        if len(scene.objects) != self._objects:
            self._objects = len(scene.objects)
            run.read_from(SceneReader(scene, context.evaluated_depsgraph_get()))
        self._frame, run.reader.depsgraph = scene.frame_current, context.evaluated_depsgraph_get()
        run.reader.forget()
        snapshot = run.read(frames)
        settings = run.effect.for_still(snapshot.settings)
        snapshot = replace(snapshot, settings=settings, touches=[*snapshot.touches, *touches])
        run.step(self._steps.make(snapshot, None, frames * units.step_seconds(scene) or idle_seconds))
        self._show()

    def _show(self) -> None:
        maps, relief = self._run.maps(), self.effect.spec.export_map
        for name, values in self.effect.final_maps(self._run.simulation).items():
            if name not in self._finals or self._finals[name][0] is not values:
                self._finals[name] = values, Field.from_array(values.whole())
        for name, field in (maps | {name: field for name, (_, field) in self._finals.items()}).items():
            # Maps that only tint the surface can do with a quarter of the texels.
            is_tint = name != relief and not self._is_paged
            by = 2 if is_tint and min(field.size) > _FINEST_TINT else 1
            image = images.ensure_image(self.effect.record, name)
            if name not in self._shown or self._shown[name].sizes != (field.size, images.size_of(image)):
                self._shown[name] = _Shown(image, field.size, by)
            self._shown[name].catch_up(image, field)

    def close(self) -> None:
        """Goes back to the still. It makes no GPU call, so a render's thread may call it."""
        if record := records.get_records(self.effect.object).get(self.effect.spec.id):
            images.drop_values(record)
