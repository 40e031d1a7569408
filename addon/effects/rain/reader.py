"""The node group through which a material reads one surface's rain."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...arrays import Array
from ...blender.records import PetrichorRecord
from ...blender.write import images
from ...blender.write.playback import BASE, FINAL, FRAMES_IN
from ...nodes import chart, edits
from ...nodes.builder import Out, Tree, Value
from ...nodes.group import Group, Socket
from ...props import owner
from .sim.plan import MARGIN, Plan
from .streams import streams

OF_FROST = [
    Socket("Ice", "Float", "How thick the frost is, from 0 to about 1"),
    Socket("Ice Slope", "Vector", "The frost's slope, in object space"),
]
OUTPUTS = [
    Socket("Slope", "Vector", "The water's slope, in object space"),
    Socket(
        "Thickness", "Float", "The water's thickness in millimetres, which is negative just outside a drop"
    ),
    Socket("Fog", "Float", "How thickly the surface is misted"),
    Socket("Droplets", "Float", "How much of the surface holds fine droplets"),
    Socket("Film", "Float", "How far the surface itself is wetted"),
    *OF_FROST,
]
FERN_REPEATS = "Fern Repeats"  # a parameter, where the ferns are a tile

Parameters = Mapping[str, float | tuple[float, ...]]

_CELL = 0.4, 0.55  # of a patch: the width and height of each piece that is shown
_WIGGLE = 0.5 * MARGIN  # by which the line between two pieces strays
_SEAM = 0.003  # m on either side of that line, in which drops shrink away


def parameters(plan: Plan, scale: float, frame_seconds: float) -> dict[str, Array]:
    """Lengths are in heights of the atlas."""
    height = plan.side * plan.texel
    return {
        "Chart Size": np.array([*plan.whole.size, 0]) * plan.whole.texel / height,
        "Window": np.array([*(plan.corner or (-9 * height,) * 2), 0]) / height,
        "Atlas Width": np.array(plan.size[0] / plan.side),
        "Patches": np.array(float(len(plan.normals))),
        "Frame Seconds": np.array(frame_seconds),
        "Drop Height": np.array(1.5 * scale),  # mm
        "Metre": np.array(scale / height),
    }


def _in_atlas(t: Tree, uv: Out, is_level: Out, given: Mapping[str, Out]) -> tuple[Out, Out, Out]:
    """The place in the atlas, whether that is in the window, and how far a seam lowers the water."""
    with t.frame("Seams wiggle, so that the eye finds no line"):
        place = uv * given["Chart Size"]
        metres = place * (1 / given["Metre"])
        along = t.math("CROSS_PRODUCT", metres, (0.0, 0.0, 1.0))
        unsteady = t.math("SINE", along.times_plus(53.0, metres * 37.0))
        bent = (
            t.math("SINE", along.times_plus(140.0, unsteady * 1.8)) * (given["Metre"] * (0.4 * _WIGGLE))
            + place
        )
    with t.frame("The window"):
        x, y, _ = t.math("ABSOLUTE", bent - given["Window"] - 0.5).parts()
        within = 0.5 - given["Metre"] * (0.7 * MARGIN) - t.math("MAXIMUM", x, y)
        is_inside = within > 0.0
    with t.frame("Elsewhere, columns of pieces, each from its own part of a patch"):
        width, (x, y, _) = 1 / given["Patches"], bent.parts()
        cell = t.vector(width * _CELL[0], _CELL[1], 1.0)
        column = t.math("FLOOR", x / (width * _CELL[0]))
        shift = t.math("FRACT", column * 0.618)
        corner = t.vector(column, t.math("FLOOR", y / _CELL[1] + shift) - shift) * cell
        x, y, _ = (cell * 0.5 - t.math("ABSOLUTE", bent - corner - cell * 0.5)).parts()
        rim = given["Metre"] * (1.3 * _WIGGLE)
        play = t.vector(width, 1.0) - cell - t.vector(rim, rim) * 2.0
        start = t.vector(given["Atlas Width"] - 1 + is_level * (1 - width) + rim, rim)
        in_patch = place - corner + start + t.add("ShaderNodeTexWhiteNoise", corner)["Color"] * play
    with t.frame("One or the other"):
        clear = t.mix(is_inside, t.math("MINIMUM", t.math("MINIMUM", x, y), -within), within)
        found = t.mix(is_inside, in_patch, place - given["Window"]) / t.vector(given["Atlas Width"], 1.0, 1.0)
        return found, is_inside, (clear / given["Metre"]).ramp(0.0, _SEAM, given["Drop Height"], 0.0)


def _along_the_map(t: Tree, slope: Out, uv_map: str) -> Out:
    """From the map's axes to the object's."""
    geometry, (x, y, _) = t.add("ShaderNodeNewGeometry"), slope.parts()
    colour, normal = t.vector(x, y) * -0.5 + (0.5, 0.5, 1.0), geometry["Normal"]
    tilted = t.add("ShaderNodeNormalMap", color=colour, options={"uv_map": uv_map})
    uphill = (normal - tilted * (1 / tilted.dot(normal))) * (1 - 2 * geometry["Backfacing"])
    options = {"convert_from": "WORLD", "convert_to": "OBJECT"}
    return t.add("ShaderNodeVectorTransform", uphill, options=options).unit() * t.vector(x, y).length()


def _frost(t: Tree, record: PetrichorRecord, uv: Out, values: Parameters) -> list[Out]:
    """Ice shows once its time has come, and goes on thickening. A faint veil goes before it."""
    with t.frame("Frost"):
        at, extension = uv, "EXTEND"
        if FERN_REPEATS in values:  # The tile is bent, so that its repeats do not line up.
            at, extension = uv * t.parameter(FERN_REPEATS, values[FERN_REPEATS]), "REPEAT"
            at += t.math("SINE", at.cross((0.0, 0.0, 1.3)) + at * 0.5) * 0.27
        ferns, time = images.sample(record, "ferns" + FINAL, at, extension=extension)
        level = chart.read_map(uv, images.ensure_map(record, "frost"), "Linear", "EXTEND")[0].parts()[0]
        age, (x, y, thickness) = level - time, ferns.parts()
        veil = age.ramp(-0.22, 0.6, 0.0, 0.13) * level.ramp(0.0, 0.3) + level.ramp(1.0, 1.9, 0.0, 0.5)
        ice = thickness.times_plus(age.mapped(0.0, 0.12, 0.45, 1.0) * age.ramp(0.0, 0.012), veil)
        ice *= uv.parts()[0] > 0.0
        return [ice, _along_the_map(t, t.vector(x, y), chart.UV + record.uv_suffix)]


def _recipe(record: PetrichorRecord, values: Parameters) -> Group:
    def body(t: Tree, _: Out) -> list[Value]:
        """The rain on one surface."""

        def read(name: str, at: Out, outputs: int = 1) -> list[Out]:
            """Not Cubic, which has no mipmaps in EEVEE: far drops shimmer, and stall software drivers."""
            return chart.read_map(at, images.ensure_map(record, name), "Linear", "EXTEND", outputs)

        if not record.maps:
            return [None] * len(OUTPUTS)
        uv = at = chart.read_uv(t, record.uv_suffix)
        if is_wide := "Window" in values:
            given = {name: t.parameter(name, value) for name, value in values.items() if name != FERN_REPEATS}
            cover, flow = read("cover", uv, outputs=2)
            if "cover" + FINAL in record.maps:
                unwiped, fed = images.sample(record, "cover" + FINAL, uv, interpolation="Linear")
                cover, flow = cover * unwiped, t.mix(fed > 0.0, fed, fed * flow)
            at, is_inside, lowered = _in_atlas(t, uv, flow < -0.5, given)
        with t.frame("The maps"):
            slope, thickness = read("drops", at, 2)
            if "drops" + BASE in record.maps:
                base = read("drops" + BASE, at, 2)
                slope, thickness = slope + base[0], thickness + base[1]
            mists = [
                read(name, at)[0].parts()[0] if name in record.maps else None
                for name in ("fog", "droplets", "film")
            ]
        if is_wide:
            with t.frame("Streams"):
                place, seconds = (
                    uv * given["Chart Size"] * (1 / given["Metre"]),
                    t.parameter(FRAMES_IN, 0.0) * given["Frame Seconds"],
                )
                across, running, cleared = streams(t, place, seconds, flow * cover.parts()[0].ramp(0.05, 0.4))
                lowered, in_stream = lowered + cleared * given["Drop Height"], running > 0.0
            with t.frame("A patch shows only where rain reaches, and nothing has wiped"):
                drops, fog, droplets = t.mix(is_inside, cover, (1.0, 1.0, 1.0)).parts()
                thickness = (thickness - lowered) * t.math(
                    "MAXIMUM", is_inside, slope.parts()[2] < drops * 1.05 - 0.02
                )
                thickness = t.mix(in_stream, thickness, running)
                on_map = _along_the_map(
                    t, t.mix(in_stream, slope, t.vector(across, 0.0)), chart.UV + record.uv_suffix
                )
                slope = t.mix(is_inside * (1 - in_stream), on_map, slope)
                mists = [
                    each and each * share
                    for each, share in zip(
                        mists, (fog * (1 - cleared), droplets * (1 - cleared), droplets), strict=True
                    )
                ]
        is_on_map = uv.parts()[0] > 0.0
        frost = _frost(t, record, uv, values) if "frost" in record.maps else [None] * len(OF_FROST)
        return [slope, *(each and each * is_on_map for each in (thickness, *mists)), *frost]

    return Group(f"Drops {record.uid}", "Shader", 1, [], OUTPUTS, body)


def ensure(record: PetrichorRecord) -> bpy.types.NodeTree:
    if not record.reader:
        fit(record, {})
        edits.name(record.reader, f"Drops of {owner(record).name}")
    return record.reader


def fit(record: PetrichorRecord, values: Parameters) -> None:
    maps = " ".join(sorted(entry.name for entry in record.maps))
    record.reader = _recipe(record, values).updated(values, list(values), maps)
