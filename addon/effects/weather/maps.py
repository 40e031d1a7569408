"""Reads the weather's maps, in shaders and Geometry Nodes. Places are metres from the region's origin."""

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array
from ...nodes.builder import Out, Tree
from .sim import gusts, shelter, table
from .sim.windows import PAGES, PLANES

Parameters = dict[str, float | tuple[float, ...]]

# The table repeats, so each line goes on where the last ended.
_STEP = 1 / table.SIDE, 1 / table.SIDE**2, 0.0


def _range(*corners: Array) -> tuple[float, ...]:
    return tuple(np.ravel(corners).tolist())


def addressing(origin: Array, metres: float, whole: Array, pages: Array) -> Parameters:
    """Returns the parameters that lead to the maps. `whole` and `pages` each hold two corners of a square."""
    middle, half = whole.mean(0), 0.47 * np.ptp(whole, axis=0)
    box = np.array([(*middle - half, -shelter.LIMIT), (*middle + half, shelter.LIMIT)])
    inset = np.ptp(pages, axis=0) / PAGES / 2
    first = np.array([0.5, table.PAGES_LINE + 0.5, 0]) / table.SIDE
    last = first + np.array([PAGES - 1, PAGES - 1, 0]) / table.SIDE
    return {
        "Region": _range(*(box + origin) / metres, *box),
        "Whole": _range(*box, *box),
        "Pages": _range(np.append(pages[0] + inset, 0), np.append(pages[1] - inset, 1), first, last),
    }


class Maps:
    """Each image has one sampler, however often it is read. EEVEE allows a material only so many."""

    def __init__(self, t: Tree, images: Mapping[str, bpy.types.Image], parameters: Parameters) -> None:
        self.tree, self._images, self.parameters, self._made = t, images, parameters, dict[str, Out]()

    def __getitem__(self, name: str) -> Out:
        """Returns a parameter."""
        if name not in self._made:
            self._made[name] = self.tree.parameter(name, self.parameters[name])
        return self._made[name]

    @property
    def texel_size(self) -> float:
        """Returns the width of a texel, in the measure of `uvw`."""
        return float(np.ravel(self.parameters["Texel"])[0])

    def mapped(self, place: Out, name: str) -> Out:
        """Maps a place from one box to another, which a parameter holds."""
        start, end, low, high = map(tuple, np.reshape(self.parameters[name], (4, 3)).tolist())
        return place.mapped(start, end, low, high).as_parameter(name)

    def sample(self, name: str, uv: Out, interpolation: str = "Cubic") -> Out:
        """Reads a map. EEVEE would read a Linear one from mipmaps, and draw a line wherever `uv` jumps.

        Geometry Nodes take the nearest texel, so that no splash hangs between a roof and the ground.
        """
        t, is_shader = self.tree, self.tree.tree.type == "SHADER"
        options = {
            "interpolation": interpolation if is_shader and name != "table" else "Closest",
            "extension": "REPEAT",
        }
        if not is_shader:
            return t.add("GeometryNodeImageTexture", self._images[name], uv, options=options)
        return t.add("ShaderNodeTexImage", uv, options={"image": self._images[name], **options})

    def row_uv(self, first: int, row: Out | None = None) -> Out:
        start = tuple((first + 0.5) * each for each in _STEP)
        return row.times_plus(_STEP, start) if row else self.tree.vector(*start)

    def texel(self, first: int, row: Out | None = None) -> Out:
        return self.sample("table", self.row_uv(first, row))

    def sheet(self, place: Out) -> tuple[Out, Out]:
        """Returns how far the place is in a sheet of heavier rain, and how much those stand out."""
        t, now = self.tree, self.texel(table.GUSTS)
        if t.tree.type == "SHADER":
            angles = t.add("ShaderNodeMapping", place, now, gusts.TURN, gusts.PITCH)
        else:
            angles = t.add("FunctionNodeRotateVector", place * gusts.PITCH, gusts.TURN) + now
        return t.math("SINE", angles).dot((1.0, 1.0, 1.0)).ramp(-0.6, 1.7), now["Alpha"]


@dataclass(frozen=True)
class Column:
    """What `sim/shelter.py` holds for a place. Heights are in the measure of `uvw`."""

    uvw: Out  # see `sim/atlas.py`
    scale: Out  # from metres to that
    height: Out  # of the place
    top: Out
    floor: Out
    is_over: Out  # 1 where the place is over the top, and else -1
    layer: Out  # its Alpha holds the depth of puddles
    exposure: Out

    @classmethod
    def read(
        cls,
        maps: Maps,
        place: Out,
        address: Out,
        shares: Out | None,
        normal: Out | None = None,
        slack: Out | None = None,
    ) -> "Column":
        """Without `shares`, the wind is steady."""
        t, texel, scale = maps.tree, maps.texel_size, address["Alpha"]
        uvw = place.times_plus(scale, address)
        uvw = normal.times_plus(tuple((shelter.CLEARANCE * texel).tolist()), uvw) if normal else uvw
        uv, height = uvw.times_plus((1 / PLANES, 1.0, 0.0), (1 / PLANES, 0.0, 0.0)), uvw.dot((0.0, 0.0, 1.0))
        height = slack.times_plus(scale, height) if slack else height
        heights = maps.sample("fields", uv)
        top, floor, reach = heights.parts()
        is_over, is_outdoors = t.math("SIGN", height - top), height > floor
        layer = maps.sample("fields", is_over.times_plus((1 / PLANES, 0.0, 0.0), uv))
        under = height.mapped(reach, floor, 0.0, is_outdoors * shelter.FADE)
        options = {"operation": "MULTIPLY"}  # A Math node takes a grey as a number, with no node between.
        share = layer.dot(shares) if shares else layer
        landing = t.add("ShaderNodeMath", t.math("MAXIMUM", under, is_over).clamped(), share, options=options)
        exposure = t.math("MAXIMUM", landing, height > heights["Alpha"])
        return cls(uvw, scale, height, top, floor, is_over, layer, exposure)

    @classmethod
    def of_world(cls, maps: Maps, place: Out, shares: Out | None = None) -> "Column":
        place = maps.mapped(place, "Whole")
        return cls.read(maps, place, maps.sample("table", maps.mapped(place, "Pages")), shares)
