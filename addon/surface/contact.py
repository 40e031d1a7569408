"""Finds where bodies touch a surface. Every effect learns of contact from here.

Bodies are drawn from below and from above into two depth buffers, and each texel of the chart looks
itself up in them. A body counts only where it reaches above the surface, so one that passes
underneath leaves no mark.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, basis, box_corners, unit
from ..gpu.field import Depth, Field, Size
from ..gpu.passes import Pass, fill
from ..gpu.program import Draw, draw_to_depth
from ..gpu.regions import Region
from ..gpu.tile_lists import TileList
from .chart import Chart
from .state import State
from .sweep import Motion

_BODY_DEPTH = Draw("core/contact/body_depth.glsl")
_GAP = Pass("core/contact/gap.glsl")
HEIGHTS = Pass("core/contact/heights.glsl")

_MATRIX_ROWS = [f"{when}_{axis}" for when in ("early", "late") for axis in "xyz"]
_MAX_SUPERSAMPLED = 2048  # texels: a larger map is captured at one pixel a texel, to save memory
_CELLS = 64  # along a side of the coarse grid that tells whether bodies overlap

_Range = tuple[float, float]  # the height at depth 0, and the rise from there to depth 1


@dataclass(frozen=True)
class _View:
    """How one set of bodies is captured."""

    bodies: list[Motion]
    rows: Array  # (3, 4): from surface space to pixels and height
    window: Array  # the pixels in use
    bottoms: _Range
    tops: _Range | None  # None if all the bodies are clear of the surface


def capture(
    bodies: Sequence[Motion],
    rows: Array,
    targets: Sequence[tuple[Depth, _Range | None]],
    times: tuple[float, float] = (1, 1),
    tolerance: float = 1.0,
    skip_start: Container[Motion] = (),
) -> None:
    """Draws the space that bodies sweep. `rows` take a place to a target, from 0 to 2, and to its height."""
    draws = []
    for body in bodies:
        steps = body.steps(*times, tolerance=tolerance)
        poses = {time: (rows @ body.matrix(time)).tolist() for _, time in steps}
        if body in skip_start:
            steps = steps[1:] or steps  # A still body has only the one pose.
        for span in steps:
            inputs = dict(zip(_MATRIX_ROWS, poses[span[0]] + poses[span[1]], strict=True), span=span)
            draws += [(geometry, inputs) for geometry in body.geometry(*span)]
    for target, heights in targets:
        if heights:
            with draw_to_depth(target):
                for geometry, inputs in draws:
                    _BODY_DEPTH(geometry, heights=heights, **inputs)


def heights_of(bodies: Sequence[Motion], to_pixels: Array, size: Size, start: float, end: float) -> Array:
    """The first surface on the way from one height to another, as the bodies now stand, or NaN.

    `to_pixels` takes a place to its pixel, whose centre is at a half, and to its height.
    """
    depth, found, heights = Depth(size), Field(size), (start, end - start)
    capture(bodies, to_pixels[:3] * np.array([[2 / size[0]], [2 / size[1]], [1]]), [(depth, heights)])
    HEIGHTS(found, drawn=depth, heights=heights, empty=-1e30)
    values = found.read()[..., 0]
    return np.where(values > -1e29, values, np.nan)


class Contact:
    """Measures the gap between one surface and the bodies near it.

    With `is_shore`, the bodies are banks round water: a single sheet counts as solid underneath, and a body
    may enclose the whole surface.

    With a `pane_thickness`, the surface is one face of glass that thick, and bodies touch from behind too.
    """

    def __init__(
        self, chart: Chart, is_shore: bool = False, pane_thickness: float | None = None, side: int = 0
    ) -> None:
        """`side` is the most texels that one capture spans, if that is not the whole chart."""
        self._side = side or max(chart.size)
        self._chart = chart
        self._pane_thickness = pane_thickness
        self._is_shore = is_shore
        self._gap = Field(chart.size)
        self._buffer_size = np.zeros(2, int)
        # The last views of each region, with what they were made for. The steps of a frame share them.
        self._views = WeakKeyDictionary[Region | Chart, tuple[tuple[object, ...], list[_View]]]()

    def gap(
        self,
        bodies: Sequence[Motion],
        min_gap: float,
        max_gap: float,
        start: float = 0,
        end: float = 1,
        top: float | None = None,
        within: Region | None = None,
        behind: bool = False,
        skip_start: Container[Motion] = (),
    ) -> Field:
        """How high the lowest body stood over each texel between two times of the frame.

        It is in metres, clamped from `min_gap` to `max_gap`, and is `max_gap` where there was no body. Give
        the height of a layer's `top` to antialias outlines inside the layer, and a region to look `within` it
        alone. A height field can be looked at from `behind`. The bodies in `skip_start` have left their mark
        at `start` already, so that pose is not drawn again. The field is written again by the next call.
        """
        key = (*bodies, max_gap, top, behind, self._chart.triangles)
        last_key, views = self._views.get(within or self._chart, ((), []))
        if key != last_key:
            groups = self._groups(bodies, max_gap, behind, within)
            views = [self._view(*each, max_gap, top, within) for each in groups]
            self._views[within or self._chart] = key, views
        part = within.tile_list if within else None
        for view in views:
            self._capture(view, (start, end), skip_start)
            self._look_up(view, (min_gap, max_gap), top, part, is_first=view is views[0])
        if not views:
            fill(self._gap, max_gap, part)
        return self._gap

    def state(self) -> dict[str, Array]:
        """The size of the depth buffers, on which the rounding of a capture depends."""
        return {"buffer_size": self._buffer_size.copy()}

    def restore(self, state: State) -> None:
        self._grow_buffers(state["buffer_size"])

    def _groups(
        self, bodies: Sequence[Motion], max_gap: float, behind: bool, within: Region | None
    ) -> Iterator[tuple[Array, list[Motion]]]:
        """Sets of bodies that can share one capture, each with the frame to view it in."""
        chart, lift = self._chart, self._chart.triangles.lift
        frame = np.eye(3) if lift is None else basis(unit(-lift if behind else lift))
        surface = box_corners(chart.low, chart.high) @ frame.T
        low, high = surface.min(0), surface.max(0)
        margin = np.full(3, max_gap) if lift is None else np.array([0, 0, max_gap * np.linalg.norm(lift)])
        below = (
            margin * (lift is None)
            if self._pane_thickness is None
            else margin * (1 + self._pane_thickness / max_gap)
        )
        seen = box_corners(*within.box) @ frame.T if within else surface
        first, extent = seen.min(0), np.ptp(seen, axis=0) + 1e-9
        layers: list[tuple[Array, list[Motion]]] = []
        above = []
        for body in bodies:
            hull = body.hull @ frame.T
            least, most = hull.min(0), hull.max(0)
            if (least > high + margin).any() or (most < low - below).any():
                continue
            encloses = (least <= low).all() and (most >= high + margin).all()
            if encloses and not body.moves and not self._is_shore:
                continue  # A room or a sky dome stands round the surface, not on it.
            if lift is None:
                yield basis(self._normal_near(hull)), [body]
            elif least[2] >= high[2]:
                above.append(body)
            else:
                # One body below the surface and another over it would read as one that goes through.
                cells = (np.array([least, most]) - first)[:, :2] / extent[:2] * _CELLS
                (left, bottom), (right, top) = np.clip(cells, 0, _CELLS - 1).astype(int)
                window = np.s_[left : right + 1, bottom : top + 1]
                layer = next((layer for layer in layers if not layer[0][window].any()), None)
                if layer is None:
                    layers.append(layer := (np.zeros((_CELLS, _CELLS), bool), []))
                layer[0][window] = True
                layer[1].append(body)
        for group in [above, *(layer[1] for layer in layers)]:
            if group:
                yield frame, group

    def _normal_near(self, hull: Array) -> Array:
        triangles = self._chart.triangles
        stride = 1 + len(triangles.points) // 5000
        points, normals = triangles.points[::stride].mean(1), triangles.normals[::stride].mean(1)
        distance = np.linalg.norm(points - hull.mean(0), axis=1)
        return unit((normals * ((distance.min() + 1e-6) / (distance + 1e-6))[:, None] ** 8).sum(0))

    def _view(
        self, frame: Array, bodies: list[Motion], max_gap: float, top: float | None, within: Region | None
    ) -> _View:
        chart = self._chart
        hull = np.concatenate([body.hull for body in bodies]) @ frame.T
        surface = box_corners(chart.low, chart.high) @ frame.T
        # Pixels line up with the texels of a flat chart, and with the pixels of other frames.
        origin, border = surface.min(0)[:2], 4 * chart.texel
        surface = box_corners(*within.box) @ frame.T if within else surface
        low = np.maximum(hull.min(0), surface.min(0))[:2] - border
        low = origin + np.floor((low - origin) / chart.texel) * chart.texel
        extent = np.maximum(np.minimum(hull.max(0), surface.max(0))[:2] + border - low, border)
        pixels_per_texel = 1 if top is None or self._side > _MAX_SUPERSAMPLED else 2
        wanted = np.ceil(extent / chart.texel * pixels_per_texel / 128).astype(int) * 128
        self._grow_buffers(np.minimum(wanted, self._side * pixels_per_texel + 128))
        pixel = max(chart.texel / pixels_per_texel, (extent / self._buffer_size).max())

        rows = np.column_stack([frame, [*-low, 0]]) / np.array([[pixel], [pixel], [1]])
        return _View(bodies, rows, extent / pixel, *self._ranges(hull[:, 2], surface[:, 2], max_gap))

    def _ranges(self, hull: Array, surface: Array, max_gap: float) -> tuple[_Range, _Range | None]:
        """The depth ranges of a view's two buffers, from the heights of the bodies and of the surface.

        What is too far from the surface to matter falls outside them, and is clipped.
        """
        lift, texel = self._chart.triangles.lift, self._chart.texel
        least, most = float(hull.min()), float(hull.max())
        tolerance = (most - least) / 2 + texel  # A turning body can stray from its hull.
        max_gap *= 1.0 if lift is None else float(np.linalg.norm(lift))
        ceiling = (
            most + tolerance if self._is_shore else min(most + tolerance, surface.max() + max_gap + texel)
        )
        floor = max(
            least - tolerance,
            surface.min() - texel - (0 if self._pane_thickness is None else self._pane_thickness + max_gap),
        )
        is_clear = least > surface.max() + 1e-3 and not self._is_shore
        bottoms = least - tolerance, max(ceiling - least + tolerance, texel)
        return bottoms, None if is_clear else (most + tolerance, min(floor - most - tolerance, -texel))

    def _capture(self, view: _View, times: tuple[float, float], skip_start: Container[Motion]) -> None:
        rows = view.rows * np.append(2 / self._buffer_size, 1)[:, None]
        targets = (self._bottoms, view.bottoms), (self._tops, view.tops)
        capture(view.bodies, rows, targets, times, self._chart.texel / 8, skip_start)

    def _look_up(
        self,
        view: _View,
        limits: tuple[float, float],
        top: float | None,
        part: TileList | None,
        is_first: bool,
    ) -> None:
        chart, lift = self._chart, self._chart.triangles.lift
        _GAP(
            self._gap,
            part,
            places=chart.places,
            normals=chart.normals,
            bottoms=self._bottoms,
            tops=self._tops,
            view_x=view.rows[0],
            view_y=view.rows[1],
            view_z=view.rows[2],
            bounds=(*view.window, *limits),
            heights=(*view.bottoms, *(view.tops or (0, 0))),
            sizes=(
                limits[1] if top is None else top,
                0 if lift is None else np.linalg.norm(lift),
                self._pane_thickness or 0,
            ),
            IS_FIRST=is_first,
            HAS_TOPS=bool(view.tops),
            HAS_LIFT=lift is not None,
            IS_SHORE=self._is_shore,
            IS_PANE=self._pane_thickness is not None,
        )

    def _grow_buffers(self, pixels: Array) -> None:
        """Grows the depth buffers to hold what is captured, which is seldom the whole surface."""
        if (pixels > self._buffer_size).any():
            self._buffer_size = np.maximum(pixels, self._buffer_size)
            size = int(self._buffer_size[0]), int(self._buffer_size[1])
            self._bottoms, self._tops = Depth(size), Depth(size)
