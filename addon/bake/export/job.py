"""Reads a bake from its files, and writes it out again."""

import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...arrays import Array
from ...blender import records
from ...blender.read import units
from ...errors import PetrichorError
from ...gpu import context as gpu_context
from ...nodes import chart
from ...surface.resample import Resampler
from ...text import say
from .. import effects, exr, status
from ..cache import links, paths
from . import delivery, mapping, pictures

_NOTICEABLE = 2.5  # texels to a pixel at which detail is plainly lost


@dataclass(frozen=True)
class Options:
    filepath: str  # of the description, or of a folder for it
    frames: range
    atlas: bool
    directx: bool
    resolution: int  # 0 for the bake's
    uv_map: str


def baked_frames(obj: Any) -> range:
    return range(records.of(obj).frame_start, records.of(obj).frame_end + 1)


def description_path(obj: Any, filepath: str) -> Path:
    filepath = filepath or "//petrichor_export/"
    if filepath.startswith("//") and not bpy.data.filepath:
        raise PetrichorError("This file is not saved, so it has no folder. Save it, or give a full path")
    path = Path(bpy.path.abspath(filepath)).absolute()
    if filepath.endswith(("/", "\\")) or os.path.isdir(path):  # noqa: PTH112 (never raises)
        return name_in(path, obj)
    return path if path.suffix.lower() == ".json" else path.with_name(f"{path.name}.json")


def _blend_name() -> str:
    return paths.blend_path(bpy.data.filepath).name


def name_in(folder: Path, obj: bpy.types.Object) -> Path:
    """The object's name, with the file's before it if another file or object has exported under that."""
    plain = paths.safe_name(obj.name)
    longer = f"{paths.safe_name(Path(_blend_name()).stem)}_{plain}"
    names = itertools.chain([plain, longer], (f"{longer}_{number}" for number in itertools.count(2)))
    ours = None, ("", obj.name), (_blend_name(), obj.name)
    return next(path for name in names if delivery.maker(path := folder / f"{name}.json") in ours)


class _Heights:
    """A bake's heights, frame by frame."""

    def __init__(self, obj: Any, folder: Path) -> None:
        self._object, self._effect, self._folder = obj, effects.of(obj), folder
        self._shape: tuple[int, ...] = ()

    def __call__(self, frame: int) -> Array:
        path = self._folder / paths.file_name(self._effect.relief, frame, baked_frames(self._object))
        values = exr.read(path)
        if values is None or self._shape not in {(), values.shape}:
            raise PetrichorError(
                'Frame {} of "{}" cannot be read from "{}". Bake it again', frame, self._object.name, path
            )
        self._shape = values.shape
        return self._effect.heights(self._object, values)


def export(context: Any, obj: Any, options: Options, progress: Callable[[float], None]) -> str:
    """Returns the report. `progress` is told the share that is done."""
    links.check_format(obj)
    folder, frames, baked = links.folder_in_use(obj), options.frames, baked_frames(obj)
    if not folder:
        raise PetrichorError('"{}" has no bake to export. Bake it first', obj.name)
    if not frames or frames[0] not in baked or frames.stop - 1 not in baked:
        raise PetrichorError(
            "Cannot export frames {} to {}. Choose from those baked, {} to {}, with the start first",
            frames.start,
            frames.stop - 1,
            baked[0],
            baked[-1],
        )
    description = description_path(obj, options.filepath)
    gpu_context.ensure()
    heights = _Heights(obj, folder)
    rows, columns = heights(frames[0]).shape
    source = columns, rows
    laid = mapping.choose(context, obj, source, options.resolution or max(source), options.uv_map)
    stem, count = description.stem, len(frames)
    packing = (
        pictures.Atlas(stem, count, laid.size) if options.atlas else pictures.Series(stem, count, laid.size)
    )
    facts = {
        "blend_file": _blend_name(),
        "object": obj.name,
        "effect": obj.petrichor.effect,
        "size": laid.size,
        "frames": [frames[0], frames[-1]],
        "frame_count": count,
        "frame_rate": round(1 / (units.frame_seconds(context.scene) * frames.step), 6),
        "green": "DIRECTX" if options.directx else "OPENGL",
        "uv_map": laid.uv_map,
        "uv_fallback": laid.fault or None,
        "height_unit": "METRE" if effects.of(obj).on_mesh else "PICTURE",
        **packing.facts,
        "files": packing.names,
    }

    def encoded(low: float, high: float) -> Iterator[pictures.Pictures]:
        resampler = Resampler(laid.sheets, source, laid.size)
        for index, frame in enumerate(frames):
            progress(index / count)
            yield pictures.encode(*resampler(heights(frame)), low, high, options.directx)

    names = [name for names in packing.names.values() for name in names]
    with delivery.delivering(description, names, facts) as staging:
        extremes = np.array([(each.min(), each.max()) for each in map(heights, frames)])
        low, high = facts["height_range"] = min(float(extremes.min()), 0.0), max(float(extremes.max()), 0.0)
        packing.write(staging, encoded(low, high))

    notes = [say('Exported {} frames of "{}" beside "{}"', count, obj.name, description)]
    if laid.fault:
        notes.append(say('{}, so the maps are laid out in "{}"', laid.fault, laid.uv_map))
    if laid.coarseness > _NOTICEABLE and not options.resolution:
        notes.append(
            say(
                'In "{}" they are {:.0f} times coarser than the bake. Raise the resolution, or choose '
                'the UV map "{}"',
                laid.uv_map,
                laid.coarseness,
                chart.UV,
            )
        )
    if status.of(context, obj).out_of_date:
        notes.append("The bake is out of date")
    return ". ".join(notes)
