"""The images that show an effect's maps: a packed still before a bake, and a sequence after it.

An effect keeps the same image data-blocks throughout, so the artist's own nodes can use them.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, cast

import bpy
import numpy as np

from ...arrays import Array
from ...errors import PetrichorError
from ...props import owner
from .. import records
from ..records import PetrichorRecord


def ensure_image(record: PetrichorRecord, name: str) -> bpy.types.Image:
    """The image of one of the effect's maps, made if it is missing."""
    obj, maps = owner(record), record.maps
    if name not in maps:
        maps.add().name = name
    if not maps[name].image:
        maps[name].image = bpy.data.images.new(f"{obj.name} {name}", 1, 1, float_buffer=True, is_data=True)
    return maps[name].image


def show_still(image: bpy.types.Image, exr: bytes) -> None:
    _point(image, "FILE", "//petrichor_still.exr")
    image.pack(data=exr, data_len=len(exr))
    image.buffers_free()
    image.update_tag()


def show_sequence(image: bpy.types.Image, path: str, frames: range, first_number: int) -> None:
    """Blender shows the file before the first one on earlier frames, and holds the last on later ones."""
    _point(image, "SEQUENCE", path)
    for user in _users(image):
        user.frame_start, user.frame_duration = frames.start, len(frames)
        user.frame_offset = first_number - 1
        user.use_auto_refresh = True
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


def _users(image: bpy.types.Image) -> Iterator[bpy.types.ImageUser]:
    for user in bpy.data.user_map(subset=[image])[image]:
        if isinstance(user, bpy.types.ImageTexture):
            yield user.image_user
        tree = user if isinstance(user, bpy.types.NodeTree) else getattr(user, "node_tree", None)
        for node in tree.nodes if tree else ():
            if getattr(node, "image", None) == image:
                yield cast(
                    bpy.types.ImageUser, getattr(node, "image_user", node)
                )  # In the compositor, the node.
