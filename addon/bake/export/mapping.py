"""Chooses the UVs that an export is laid out in."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...arrays import Array, area_vectors
from ...blender import kinds
from ...blender.kinds import Simulated
from ...blender.read import unwrapped
from ...errors import PetrichorError
from ...gpu.field import Size
from ...nodes import chart
from ...surface import resample
from ...surface.resample import Sheet
from ...text import say

_TOLERATED = 0.01  # the share of a surface whose UVs may be at fault
_STRAY = 0.002  # how far UVs may reach out of their square
_SQUARE = np.array([[(0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 0, 0), (1, 1, 0), (0, 1, 0)]], float)


@dataclass(frozen=True)
class Mapping:
    sheets: list[Sheet]
    size: Size
    uv_map: str | None  # None where there is no mesh
    fault: str = ""  # why the mesh's own UVs were passed over
    coarseness: float = 1.0  # how many of the bake's texels a pixel is wide


def choose(
    context: bpy.types.Context, effect: Simulated, source: Size, resolution: int, uv_map: str
) -> Mapping:
    """For a bake of the `source` size. With no name given, tries the UV map that renders use."""
    shrink = max(source) / resolution
    like_source = max(round(source[0] / shrink), 1), max(round(source[1] / shrink), 1)
    if not effect.spec.on_mesh:
        uv, points = _SQUARE[..., :2], _SQUARE * (*source, 0) / max(source)
        return Mapping([Sheet(points, uv * source, uv)], like_source, None, coarseness=shrink)

    obj, chart_uv = effect.object, chart.UV + effect.record.uv_suffix
    faces, fault = unwrapped.read(context, effect.record), ""
    spots, windows = faces.chart_uv * source, kinds.look_of(effect).map_windows(source)
    if uv_map not in (chart.UV, chart_uv):
        if uv_map and uv_map not in faces.own_uv:
            names = ", ".join(f'"{name}"' for name in (*faces.own_uv, chart_uv))
            raise PetrichorError('"{}" has no UV map "{}". Choose one of {}', obj.name, uv_map, names)
        fault = say("The mesh has no UVs")
        if name := uv_map or next(iter(faces.own_uv), ""):
            uv = faces.own_uv[name]
            uv = uv - np.floor(uv.mean((0, 1)))  # Textures repeat, so any one tile will do.
            fault = _fault(faces.points, uv, name)
            if not fault:
                texels = _areas(
                    spots if windows is None or not len(windows) else faces.chart_uv * windows[0, 0]
                )
                coarseness = float(np.sqrt(texels.sum() / _areas(uv * resolution).sum()))
                sheets = _windowed(Sheet(faces.points, spots, uv), faces.chart_uv, windows)
                return Mapping(sheets, (resolution,) * 2, name, "", coarseness)
    sheets = _windowed(Sheet(faces.points, spots, faces.chart_uv), faces.chart_uv, windows)
    if windows is not None:
        rest = Sheet(_SQUARE, np.zeros((2, 3, 2)), _SQUARE[..., :2])
        sheets = [rest, *(replace(sheet, uv=sheet.spots / source) for sheet in sheets[1:])]
    return Mapping(sheets, like_source, chart_uv, fault, shrink)


def _windowed(whole: Sheet, chart_uv: Array, windows: Array | None) -> list[Sheet]:
    """All the ground as the map's first texel, which is untouched; and then what reaches each window."""
    if windows is None:
        return [whole]
    sheets = [replace(whole, spots=np.zeros_like(whole.spots))]
    for scale, way, low, high in windows:
        spots = chart_uv * scale + way
        near = (spots.max(1) > low).all(1) & (spots.min(1) < high).all(1)
        if near.any():
            sheets.append(Sheet(whole.points[near], spots[near], whole.uv[near], (*low, *high)))
    return sheets


def _areas(uv: Array) -> Array:
    return np.abs(np.linalg.det(uv[:, 1:] - uv[:, :1])) / 2


def _fault(points: Array, uv: Array, name: str) -> str:
    """Why these UVs cannot give each place on the surface a pixel of its own, or nothing."""
    if not (np.abs(uv - 0.5) < 0.5 + _STRAY).all():
        return say('The UVs of "{}" reach over more than one tile', name)
    areas = np.linalg.norm(area_vectors(points), axis=1)
    layers = resample.overlap_counts(uv)
    collapsed = _areas(uv) * areas.sum() < 1e-5 * areas
    if areas[collapsed].sum() > _TOLERATED * areas.sum() or not layers.any():
        return say('The UVs of "{}" have no area', name)
    if np.count_nonzero(layers > 1) > _TOLERATED * np.count_nonzero(layers):
        return say('The UVs of "{}" overlap', name)
    return ""
