"""Reads a bake from its files, and writes it out again."""

import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ...arrays import Array
from ...blender import kinds
from ...blender.kinds import Simulated
from ...blender.read import units
from ...errors import PetrichorError
from ...gpu import context as gpu_context
from ...nodes import chart
from ...surface.resample import Resampler
from ...text import say, sentences
from .. import heights as baked_heights
from .. import status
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


def description_path(effect: Simulated, filepath: str) -> Path:
    filepath = filepath or "//petrichor_export/"
    if filepath.startswith("//") and not bpy.data.filepath:
        raise PetrichorError("This file is not saved, so it has no folder. Save it, or give a full path")
    path = Path(bpy.path.abspath(filepath)).absolute()
    if filepath.endswith(("/", "\\")) or os.path.isdir(path):  # noqa: PTH112 (never raises)
        return name_in(path, effect)
    return path if path.suffix.lower() == ".json" else path.with_name(f"{path.name}.json")


def _blend_name() -> str:
    return paths.blend_path(bpy.data.filepath).name


def name_in(folder: Path, effect: Simulated) -> Path:
    """The object's name, with the file's before it if another file or object has exported under that.

    The effect's id follows it if another of the object's effects has.
    """
    obj, plain = effect.object, paths.safe_name(effect.object.name)
    longer = f"{paths.safe_name(Path(_blend_name()).stem)}_{plain}"
    with_id = [f"{plain}_{effect.spec.id.lower()}"] * (len(kinds.simulated_on(obj)) > 1)
    names = itertools.chain(
        [plain, *with_id, longer], (f"{longer}_{number}" for number in itertools.count(2))
    )
    ours = None, *((blend, obj.name, effect.spec.id) for blend in ("", _blend_name()))
    return next(path for name in names if delivery.maker(path := folder / f"{name}.json") in ours)


class _Heights:
    """A bake's heights, frame by frame."""

    def __init__(self, effect: Simulated, folder: Path, side: int) -> None:
        self._effect, self._folder, self._read = effect, folder, baked_heights.reader(effect, folder, side)
        self._shape: tuple[int, ...] = ()

    def __call__(self, frame: int) -> Array:
        values, record = self._read(frame), self._effect.record
        if values is None or self._shape not in {(), values.shape}:
            name = self._effect.spec.export_map
            path = self._folder / (paths.file_name(name, frame, record.frames) if name in record.maps else "")
            raise PetrichorError(
                'Frame {} of "{}" cannot be read from "{}". Bake it again',
                frame,
                self._effect.object.name,
                path,
            )
        self._shape = values.shape
        return values


def export(
    context: bpy.types.Context, effect: Simulated, options: Options, progress: Callable[[float], None]
) -> str:
    """Returns the report. `progress` is told the share that is done."""
    obj, record = effect.object, effect.record
    links.check_format(record)
    folder, frames, baked = links.folder_in_use(record), options.frames, record.frames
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
    kinds.look_of(effect).check_export()
    description = description_path(effect, options.filepath)
    gpu_context.ensure()
    heights = _Heights(effect, folder, max(options.resolution, effect.resolution))
    rows, columns = heights(frames[0]).shape
    source = columns, rows
    laid = mapping.choose(context, effect, source, options.resolution or max(source), options.uv_map)
    stem, count = description.stem, len(frames)
    packing = (
        pictures.Atlas(stem, count, laid.size) if options.atlas else pictures.Series(stem, count, laid.size)
    )
    facts = {
        "blend_file": _blend_name(),
        "object": obj.name,
        "effect": effect.spec.id,
        "size": laid.size,
        "frames": [frames[0], frames[-1]],
        "frame_count": count,
        "frame_rate": round(1 / (units.frame_seconds(context.scene) * frames.step), 6),
        "green": "DIRECTX" if options.directx else "OPENGL",
        "uv_map": laid.uv_map,
        "uv_fallback": laid.fault or None,
        "height_unit": "METRE" if effect.spec.on_mesh else "PICTURE",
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
                chart.UV + record.uv_suffix,
            )
        )
    if status.read(context.scene, effect).out_of_date:
        notes.append(say("The bake is out of date"))
    return sentences(*notes)
