"""A hidden object whose custom properties, its *dials*, drive the air. Its mesh is the camera's path.

A dial follows a setting while the extension is there. Otherwise it follows a copy of the setting's value,
keys or driver, which is kept beside it.
"""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....arrays import Array
from ....blender.read import digest, units
from ....blender.records import PetrichorRecord
from ....blender.write import curves, outputs, playback
from ..sim import strikes

NAME = "Controls"
EXTINCTION, HAZE, OVERCAST, FLASH = "extinction", "haze", "overcast", "flash"

_SERIES = "extinctions"  # in each frame of the bake


def variable(dials: Object, name: str) -> tuple[Object, str]:
    return dials, f'["{name}"]'


def show(record: PetrichorRecord, path: Array, extinctions: Array) -> None:
    dials = outputs.show(record, NAME, path, None)
    dials.hide_viewport = dials.hide_render = True
    dials[_SERIES] = extinctions.tolist()


def _start_anew(dials: Object, name: str, source: object) -> bool:
    """Clears a dial that was last set from any other source, and tells whether it did."""
    key, seen = f"{name}_seen", str(digest.crc(source))
    if dials.get(key) == seen:
        return False
    dials[key], dials[name] = seen, 0.0
    curves.undrive(*variable(dials, name))
    return True


def _path(setting: str) -> str:
    return f"petrichor.weather.{setting}"


def is_used(scene: Scene, setting: str) -> bool:
    return bool(scene.path_resolve(_path(setting)) or digest.is_keyed(scene, _path(setting)))


def follow(dials: Object, scene: Scene, name: str, setting: str) -> None:
    saved, curve = f"{name}_saved", digest.curve_of(scene, _path(setting))
    value = scene.path_resolve(_path(setting))
    if _start_anew(dials, saved, digest.Reader(scene, digest.VERSION).curve(curve) if curve else value):
        dials[saved] = value
        if curve:
            curves.mirror(curve, *variable(dials, saved))
    _start_anew(dials, name, setting)
    live = scene, _path(setting), -1.0
    curves.drive(*variable(dials, name), "saved if live<0 else live", live=live, saved=variable(dials, saved))


def follow_bake(dials: Object, record: PetrichorRecord) -> None:
    series = np.array(dials[_SERIES])
    if _start_anew(dials, EXTINCTION, (record.baked and playback.file_number(record), series.tolist())):
        dials[EXTINCTION] = playback.drive_by_series(record, *variable(dials, EXTINCTION), series)


def follow_lightning(dials: Object, scene: Scene, amount: float, seed: int) -> None:
    """A keyed setting is the flash itself. Otherwise it tells how often the seed's strikes come."""
    if digest.is_keyed(scene, _path("lightning")):
        follow(dials, scene, FLASH, "lightning")
    elif _start_anew(dials, FLASH, (amount, seed, scene.frame_start, units.step_seconds(scene))):
        brightness = strikes.flashes(amount, seed, units.frame_seconds(scene))
        is_kept = np.convolve(brightness > 0, (1, 1, 1), "same") > 0
        count, first = len(brightness), round(scene.frame_start * units.stretch(scene))
        frame = f"fmod(fmod(round(frame)-{first},{count})+{count},{count})"
        curves.drive_by_table(*variable(dials, FLASH), frame, np.flatnonzero(is_kept), brightness[is_kept])


def camera_setting(scene: Scene, path: str, fallback: float) -> tuple[bpy.types.ID, str, float]:
    """Returns a driver's variable. Its expression must name the frame, or a marker's cut is missed."""
    return scene, f"camera.data.{path}", fallback
