"""The images that show an effect's maps: a packed still before a bake, and a sequence after it.

An effect keeps the same image data-blocks throughout, so the artist's own nodes can use them.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import bpy
import numpy as np

from ...arrays import Array
from ...errors import PetrichorError
from ...nodes import chart, edits
from ...nodes.builder import Out
from ...props import owner
from .. import records
from ..records import PetrichorRecord


def ensure_image(record: PetrichorRecord, name: str) -> bpy.types.Image:
    """The image of one of the effect's maps, made if it is missing."""
    if name not in record.maps:
        record.maps.add().name = name
    entry = record.maps[name]
    entry.image = entry.image or _new(f"{owner(record).name} {name}")
    return entry.image


def ensure_map(record: PetrichorRecord, name: str) -> chart.Map:
    """With the image of the next frame. EEVEE can show only one frame of an image at a time."""
    image, entry = ensure_image(record, name), record.maps[name]
    entry.following = entry.following or _new(f".{owner(record).name} next {name}")
    return image, entry.following


def let_go_of_others(record: PetrichorRecord, names: Collection[str]) -> list[bpy.types.Image]:
    """Gives the images of the maps that the effect no longer has."""
    found = []
    for name in [entry.name for entry in record.maps if entry.name not in names]:
        found += record.maps[name].images
        records.let_go(record.maps[name])
        record.maps.remove(record.maps.find(name))
    return found


def _new(name: str) -> bpy.types.Image:
    image = bpy.data.images.new(name, 1, 1, float_buffer=True, is_data=True)
    edits.name(image)
    return image


def still_path(record: PetrichorRecord, name: str) -> str:
    """Each still has a name of its own, for Unpack Resources."""
    return f"//petrichor_{name}_{record.uid}.exr"


def show_still(record: PetrichorRecord, name: str, exr: bytes) -> None:
    image, following = ensure_image(record, name), record.maps[name].following
    pack(image, still_path(record, name), exr)
    if following and following.source != "GENERATED":
        set_path(following, "")
        following.source, following.generated_width, following.generated_height = "GENERATED", 1, 1


def show_static(record: PetrichorRecord, name: str, exr: bytes) -> bpy.types.Image:
    """Packs a map that is the same in every frame."""
    if name not in record.static_maps:
        record.static_maps.add().name = name
    entry = record.static_maps[name]
    entry.image = entry.image or _new(f"{owner(record).name} {name}")
    pack(entry.image, still_path(record, name), exr)
    return entry.image


def drop_static(record: PetrichorRecord, name: str) -> None:
    if entry := record.static_maps.get(name):
        image, entry.image = entry.image, None
        record.static_maps.remove(record.static_maps.find(name))
        records.discard(image)


def pack(image: bpy.types.Image, path: str, exr: bytes) -> None:
    _point(image, "FILE", path)
    image.pack(data=exr, data_len=len(exr))
    image.buffers_free()
    image.update_tag()


def show_sequence(image: bpy.types.Image, path: str) -> None:
    _point(image, "SEQUENCE", path)
    image.reload()


def name_folder(record: PetrichorRecord, path: str | None) -> None:
    """Lists the bake's folder among the file's external paths, on an image that nothing shows.

    Blender Asset Tracer 2 packs only the first file of a sequence, but all of a folder.
    """
    if path is None:
        earlier, record.folder = record.folder, None
        if earlier:
            set_path(earlier, "")
        records.discard(earlier)
        return
    record.folder = record.folder or bpy.data.images.new(f".{owner(record).name} bake", 1, 1)
    _point(record.folder, "SEQUENCE", path)  # Pack Resources passes over a sequence, but fails on a file.


def set_path(image: bpy.types.Image, path: str) -> None:
    """Blender would save the end of a longer path after the new one, which the cache takes as in use."""
    image.filepath_raw = "_" * len(image.filepath_raw.encode(errors="replace"))
    image.filepath_raw = path


def file_of(image: bpy.types.Image) -> Path:
    return Path(bpy.path.abspath(image.filepath_raw, library=image.library)).resolve()


def size_of(image: bpy.types.Image) -> tuple[int, int]:
    width, height = np.array(image.size).tolist()
    return width, height


def resize(image: bpy.types.Image, size: tuple[int, int]) -> tuple[int, int, int]:
    """Gives the image this size, until `drop_values`. Returns the shape that `show_values` takes."""
    if size_of(image) != size:
        image.scale(*size)
    return size[1], size[0], image.channels


def show_values(image: bpy.types.Image, pixels: Array) -> None:
    """Shows them in a still's place, until `drop_values`."""
    image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]
    image.update_tag()


def drop_values(record: PetrichorRecord) -> None:
    for entry in record.maps:
        if entry.image:
            entry.image.buffers_free()
            entry.image.update_tag()


def values_of(image: bpy.types.Image) -> Array | None:
    """(height, width, channels), or None if it cannot be read."""
    width, height = size_of(image)
    if not width:
        return None
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.reshape(-1))
    return pixels


def brightness(image: bpy.types.Image) -> Array:
    """An artist's image as (height, width) values, black where it is transparent."""
    pixels = values_of(image)
    if pixels is None:
        raise PetrichorError('The image "{}" cannot be read. Use File > External Data to find it', image.name)
    return pixels[..., :3].mean(2) * pixels[..., 3:].prod(2)


def _point(image: bpy.types.Image, source: Literal["FILE", "SEQUENCE"], path: str) -> None:
    if image.packed_file:
        image.unpack(method="REMOVE")
    set_path(image, path)
    image.source = source
    image.alpha_mode = "CHANNEL_PACKED"
    image.colorspace_settings.is_data = True


def keep_raw(record: PetrichorRecord) -> None:
    """Another colour configuration may not know the name of the colour space that they were saved with."""
    for image in (image for entry in (*record.maps, *record.static_maps) for image in entry.images):
        if not image.colorspace_settings.is_data:
            image.colorspace_settings.is_data = True


def sample(
    record: PetrichorRecord, name: str, uv: Out, is_next: bool = False, **options: str
) -> tuple[Out, Out]:
    """A map's colour and alpha, in shader nodes or in Geometry Nodes."""
    return chart.read_image(uv, of_frame(record, name, is_next), **options)


def of_frame(record: PetrichorRecord, name: str, is_next: bool) -> bpy.types.Image:
    return ensure_map(record, name)[1] if is_next else ensure_image(record, name)
