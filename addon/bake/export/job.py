"""Reads a bake from its files, and writes it out again."""

import contextlib
import itertools
import os
from collections.abc import Generator, Iterator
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
from .. import heights, status
from ..cache import links, paths
from ..heights import HEIGHT
from . import delivery, mapping, pictures

_SCANNING = 0.2  # about the share of the time in which the ranges are found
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


class _Maps:
    """A bake's maps, frame by frame, all at the size of its heights."""

    def __init__(self, effect: Simulated, folder: Path, side: int) -> None:
        self._effect, self._folder, self._read = effect, folder, heights.reader(effect, folder, side)
        self._shapes: dict[str, tuple[int, ...]] = {}

    def __call__(self, frame: int, name: str = HEIGHT) -> Array:
        values, record = self._read(frame, name), self._effect.record
        if values is None or self._shapes.setdefault(name, values.shape) != values.shape:
            stored = self._effect.spec.export_map if name == HEIGHT else name
            path = self._folder / (
                paths.file_name(stored, frame, record.frames) if stored in record.maps else ""
            )
            raise PetrichorError(
                'Frame {} of "{}" cannot be read from "{}". Bake it again',
                frame,
                self._effect.object.name,
                path,
            )
        if values.shape == self._shapes[HEIGHT]:
            return values
        sides = zip(self._shapes[HEIGHT], values.shape, strict=True)
        return values[np.ix_(*((2 * np.arange(new) + 1) * old // (2 * new) for new, old in sides))]


def export(context: bpy.types.Context, effect: Simulated, options: Options) -> Generator[float, None, str]:
    """Yields the share that is done, and returns the report. Closing it early leaves the folder as it was."""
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
    maps = _Maps(effect, folder, max(options.resolution, effect.resolution))
    greys, (rows, columns) = [HEIGHT, *kinds.look_of(effect).other_maps()], maps(frames[0]).shape
    source = columns, rows
    laid = mapping.choose(context, effect, source, options.resolution or max(source), options.uv_map)
    stem, count = description.stem, len(frames)
    packing = (pictures.Atlas if options.atlas else pictures.Series)(
        stem, [*greys, "normal"], count, laid.size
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

    ranges = dict.fromkeys(greys, (0.0, 0.0))

    def encoded() -> Iterator[pictures.Pictures]:
        resampler = Resampler(laid.sheets, source, laid.size)
        for frame in frames:
            encoding = {}
            for name in reversed(greys):  # The heights come last, as the normals are theirs.
                resampler.draw(maps(frame, name))
                encoding[name] = resampler.greys(*ranges[name])
            yield encoding | {"normal": resampler.normals(options.directx)}

    names = [name for names in packing.names.values() for name in names]
    with delivery.delivering(description, names, facts) as staging:
        for done, frame in enumerate(frames):
            for name, (low, high) in ranges.items():
                values = maps(frame, name)
                ranges[name] = min(low, float(values.min())), max(high, float(values.max()))
            yield _SCANNING * done / count
        facts |= {f"{name}_range": each for name, each in ranges.items()}
        with contextlib.closing(packing.write(staging, encoded())) as writing:
            for done, _ in enumerate(writing):
                yield _SCANNING + (1 - _SCANNING) * done / count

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
