"""The group that wets a material, or lays snow on it. Each scene's weather has its own.

It only reads what passes have worked out. It has no nodes for what the scene does not use: see `Needs`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import bpy

from ...nodes import aov, snow, wetting
from ...nodes.builder import Operand, Out, Tree
from ...nodes.group import Group, Socket, factor
from ...surface import rings
from . import labels, paint, zones
from .maps import Column, Maps, Parameters
from .sim import table

NUMBER = "petrichor_weather"  # a property of the scene, so that a material which others share stays dry there

INPUTS = [
    Socket("Shader", "Shader", "The dry material"),
    factor("Roughness", "The dry material's. Water beads on a smooth one", 0.5),
    factor("Soaks", "0 for metal, glass and lights, which water does not darken", 1.0),
    factor("Alpha", "0 where the material has a hole", 1.0),
    Socket("Normal", "Vector", "The dry material's relief"),
    factor("Lumps", "1 for soil, whose clods break up the film and stand out of puddles", 0.0),
    factor("Hollow", "How deep a track is. Water gathers there", 0.0),
    Socket("Age", "Float", "Seconds since the track was made", 0.0, (0, 1e6)),
    factor("Glows", "1 for a light, which water does not dim at all", 0.0),
    factor("Porosity", "How much water darkens it: 0 for paint, and 1 for concrete", 0.5),
    factor("Buried", "1 under the snow of Footprints", 0.0),
    factor("Leafy", "1 for leaves. Snow adds to their light and does not hide it, which is far quicker", 0.0),
]
_OUTPUTS = [Socket("Shader", "Shader", "The material in the weather")]
_UP = 0.0, 0.0, 1.0
_BEAD_SPACING = 0.011  # m
_SHORE = 0.225  # what the blotches add to a puddle's depth, on average
_BLOTCHES, _GRAIN = (2.2, 2.2, 1.5), (70.0, 70.0, 3.5)  # in a metre. The grain runs down walls


@dataclass(frozen=True)
class Needs:
    is_snow: bool = False
    has_water: bool = True  # from rain, or from what the artist has directed
    has_snow: bool = False
    has_ice: bool = False  # wherever it has water
    has_turning_wind: bool = False
    has_placings: bool = False  # whether any object has those labels
    has_bias: bool = False  # or that one
    has_paint: bool = False
    has_sheets: bool = False  # of heavier rain
    has_tracks: bool = False  # whether Footprints lie under it anywhere
    zones: Sequence[bpy.types.Object] = ()


def _scaled(texture: Out, scale: tuple[float, ...]) -> Out:
    cast(bpy.types.ShaderNodeTexNoise, texture.node).texture_mapping.scale = scale
    return texture


class _Place:
    """A shaded point, and how much of the weather reaches it."""

    def __init__(self, t: Tree, maps: Maps, inputs: Out, needs: Needs, row_name: str) -> None:
        def label(name: str = "") -> Out:
            name = labels.name_of(row_name, name) if name else row_name
            return t.add(
                "ShaderNodeAttribute", options={"attribute_type": "INSTANCER", "attribute_name": name}
            )

        with t.frame("Where, and on what"):
            geometry, self.row = t.add("ShaderNodeNewGeometry"), label()[2]
            self.normal, self.up = geometry["Normal"], geometry["Normal"].dot(_UP)
            self.position = self.pattern = place = maps.mapped(geometry["Position"], "Region")
            options = {"attribute_type": "VIEW_LAYER", "attribute_name": NUMBER}
            is_scene = t.math(
                "COMPARE", t.add("ShaderNodeAttribute", options=options)[2], maps["Number"], 0.5
            )
            self.is_on = is_scene.times_plus(self.row, is_scene).clamped() * inputs["Alpha"]
            self.is_on = t.mix(inputs["Buried"], self.is_on, 0.0) if needs.has_tracks else self.is_on
            address, normal, self.slack = maps.mapped(place, "Pages"), self.normal, None
        if needs.has_placings:
            with t.frame("A moving thing has a space of its own"):
                shift, turn, size = map(label, labels.PLACING)
                own = t.add("ShaderNodeTexCoord")
                start = t.mix(turn["Alpha"], own["Object"], own["Generated"])
                inside = t.add("ShaderNodeMapping", start, shift, turn, size)
                scale = size + (1e-9,) * 3  # What stands still has none, which EEVEE would make a NaN of.
                facing = t.add(
                    "ShaderNodeMapping", own["Normal"], turn, scale, options={"vector_type": "NORMAL"}
                )
                self.pattern, self.slack = t.mix(shift["Alpha"], place, inside), size["Alpha"]
                travels = self.row * shift["Alpha"]
                place, normal = t.mix(travels, place, inside), t.mix(travels, normal, facing)
                address = t.mix(travels, address, maps.row_uv(table.ADDRESSES, self.row))
        with t.frame("Shelter"):
            shares = maps.texel(table.WETTED) if needs.has_turning_wind else None
            self.column = Column.read(maps, place, maps.sample("table", address), shares, normal, self.slack)
            self.marks = maps.sample("ripples", self.column.uvw)
            self.exposure = self.column.exposure * self.marks["Alpha"]
            blotch = t.add("ShaderNodeTexNoise", self.pattern, scale=1.0, detail=2.0, roughness=0.7)
            self.blotch = _scaled(blotch, _BLOTCHES)
        self.ice: Out | None = None
        with t.frame("What the artist has directed"):
            self.bias = label(labels.BIAS) if needs.has_bias else None
            painted = paint.direction(t, self.bias) if self.bias and needs.has_paint else self.bias
            direction = zones.direct(t, needs.zones, painted)
            self.more_wet, self.more_puddle, self.more_snow = direction.parts() if direction else (None,) * 3
        if needs.has_ice and needs.has_water:
            with t.frame("Ice. The sea has none"):
                self.ice, on_ponds, _ = maps.texel(table.ICE).parts()
                if self.bias:
                    water = self.bias["Alpha"]
                    self.ice = t.mix(water, self.ice, on_ponds * (water < paint.SEA - 0.5))
                    self.more_snow += water * self.ice * (2 * float(zones.FULL[2]))


def _plus(value: Out, more: Out | None) -> Out:
    return value + more if more else value


def _puddles(t: Tree, maps: Maps, inputs: Out, needs: Needs, place: _Place, amounts: Out) -> tuple[Out, Out]:
    """Returns how far the place is on a puddle's dark margin, on its shining rim, and under its water.

    The second value rises with the water's depth, and is `_SHORE` at its edge.
    """
    column, texel = place.column, maps.texel_size
    depth = place.blotch.times_plus(0.45, column.layer["Alpha"]) + amounts["Alpha"]
    if needs.has_tracks:  # Soil drinks much of the rain, and a track fills from the ground on either side.
        clods = t.add("ShaderNodeTexNoise", place.pattern, scale=11.0, detail=2.5, roughness=0.6)
        filled = (
            inputs["Age"].mapped(0.0, maps["Filling"], 1.3, 3.0).times_plus(column.exposure, amounts["Alpha"])
        )
        depth = clods.times_plus(1.3, -1.1).times_plus(
            inputs["Lumps"], inputs["Hollow"].times_plus(filled, depth)
        )
    allowed = place.slack.times_plus(column.scale, 4 * texel) if place.slack else 4 * texel
    surface = t.mix(column.is_over, column.floor, column.top)
    is_floor = t.math("COMPARE", column.height, surface, allowed)
    depth = _plus(t.mix(is_floor, -1.0, depth), place.more_puddle)
    is_dried = needs.has_paint and place.more_wet
    may_stand = place.more_wet.mapped(-1.0, 0.0, 0.0, place.is_on) if is_dried else place.is_on
    can_stand = place.up.ramp(0.9, 0.97, 0.0, may_stand)
    return depth.ramp((-0.42, -0.3, _SHORE), (-0.25, 0.2, _SHORE + 0.1), 0.0, can_stand), depth


def _ice(t: Tree, place: _Place, depth: Out, puddle: Out, wet: Out) -> tuple[Out, Out]:
    """Returns how white frozen water is, and its normal."""
    with t.frame("Ice grows as straight blades, which lie one way in each crystal"):
        flat = {"voronoi_dimensions": "2D"}
        way = t.add("ShaderNodeTexVoronoi", place.pattern, scale=7.0, options=flat)["Color"] - 0.5
        across = place.pattern.dot((way * (1.0, 1.0, 0.0)).unit())
        along = place.pattern.times_plus((0.05,) * 3, t.vector(0.0, 0.0, across))
        blades = t.add("ShaderNodeTexNoise", along, scale=80.0, detail=1.0)
        normal = way.times_plus(blades.times_plus(0.5, -0.2), _UP)
    with t.frame("The water has sunk away from the shallows, in steps. They are white with air"):
        inwards = blades.times_plus(0.05, (place.blotch - 0.5).times_plus(-1.1, depth - _SHORE))
        step = t.math("FRACT", inwards.times_plus(5.0, 0.1)).mapped(0.0, 1.0, 0.55, 1.0)
        shell = inwards.ramp(0.1, 0.44, step * 0.62, 0.0)
        clouded = blades.ramp(0.5, 0.8, 0.015, place.blotch.ramp(0.4, 0.65, 0.02, 0.2)) + shell
    with t.frame("Rime on what was only damp"):
        specks = t.add("ShaderNodeTexNoise", place.pattern, scale=210.0, detail=0.0)
        rime = specks.times_plus(0.5, place.blotch).ramp(0.6, 1.05, 0.0, 0.16)
    return t.mix(puddle, rime * wet, clouded), normal


def _water(t: Tree, maps: Maps, inputs: Out, needs: Needs, place: _Place, dry: Out) -> Out:
    with t.frame("How wet. Walls get less, and soil is soaked however steep"):
        amounts = maps.texel(table.AMOUNTS, place.row)
        overhanging = place.exposure * inputs["Lumps"] if needs.has_tracks else 0.0
        landing = place.up.ramp(-0.9, 0.7, overhanging, place.exposure)
        flux = amounts.times_plus(landing, place.more_wet or 0.0) / place.blotch
        rained = flux.ramp((0.3, 0.35, 0.0), (1.0, 1.15, 1.0), 0.0, place.is_on)
    with t.frame("Puddles"):
        standing, depth = _puddles(t, maps, inputs, needs, place, amounts)
        (wet, sheen, _), (_, drowned, puddle) = t.math("MAXIMUM", rained, standing).parts(), standing.parts()
        shine = sheen - puddle
        aov.write(t, "wet", wet)
        aov.write(t, "puddle", puddle)
    with t.frame("The film follows the material's relief, and runs down what is steep"):
        relief = place.normal.times_plus(1e-3, inputs["Normal"]).unit()
        blur = inputs["Roughness"].mapped(0.4, 0.8, 0.05, (place.blotch - drowned).ramp(0.35, 0.65, 0.1, 0.2))
        if needs.has_sheets:
            sheet, strength = maps.sheet(place.position)
            beaten = sheet * strength * place.exposure
            blur = beaten.times_plus(0.13, blur)
        grain = t.add("ShaderNodeTexNoise", place.pattern.times_plus(_GRAIN, amounts), scale=1.0, detail=0.0)
        run = grain.ramp(0.6, 0.7, 0.0, place.up.mapped(0.4, 0.7, shine, 0.0))
        tilt = run.times_plus(0.8, blur)
        filmed = grain["Color"].times_plus((2.1, 2.1, 0.7), (-1.05, -1.05, -0.35)).times_plus(tilt, relief)
    with t.frame("Beads on what is smooth"):
        bead, outwards = wetting.beads(t, place.pattern, _BEAD_SPACING, shine, inputs["Roughness"])
    with t.frame("Rings"):
        slopes = _scaled(
            maps.sample("ripples", place.position, "Linear"), (1 / (rings.SIDE * rings.TEXEL),) * 3
        )
        stirred = place.marks.dot((0.0, 0.0, 3.0)) + place.column.exposure
        stirred = beaten.times_plus(1.2, stirred) if needs.has_sheets else stirred
        level: Operand = t.mix(place.bias["Alpha"], _UP, relief) if place.bias else _UP
        rippled = (slopes * (-1.0, -1.0, 0.0)).times_plus(stirred, level)
    if place.ice:
        white, frozen = _ice(t, place, depth, puddle, wet)
        with t.frame("Ice takes the water's place"):
            white, rippled = white * place.ice, t.mix(place.ice, rippled, frozen)
            dry = t.mix(white, dry, t.add("ShaderNodeBsdfDiffuse", (0.8, 0.88, 0.95)))
    with t.frame("The water's surface"):
        normal = t.mix(puddle, outwards.times_plus((1 / _BEAD_SPACING,) * 3, filmed), rippled).unit()
        clear = t.math("MAXIMUM", bead, run)
        roughness = t.mix(puddle + clear, sheen.mapped(0.0, 1.0, 0.45, blur), 0.015)
        roughness = white.times_plus(0.45, roughness) if place.ice else roughness
        soaks = t.mix(place.bias["Alpha"], inputs["Soaks"], 0.0) if place.bias else inputs["Soaks"]
        soaked = wet.times_plus(
            wetting.darkening(inputs["Porosity"], soaks), wetting.shade(outwards, _BEAD_SPACING)
        )
        soaked = soaked * (1 - white) if place.ice else soaked
        return wetting.wet(t, dry, soaked, sheen, normal, roughness, glint=clear, glows=inputs["Glows"])


def _snow(t: Tree, maps: Maps, inputs: Out, needs: Needs, place: _Place, dry: Out) -> Out:
    with t.frame("A dusting, where the mesh of snow is too thin or does not go"):
        grain = t.add("ShaderNodeTexNoise", place.pattern, scale=45.0, detail=1.0)
        lying, holding = place.more_snow, place.up.ramp(0.25, 0.85)
        if needs.is_snow:
            whole, lost, _ = maps.texel(table.SNOW, place.row).parts()
            depth = lost.times_plus(-3.2, place.exposure * whole).mapped(0.0, 0.03, 0.0, 1.5)
            lying = _plus(depth, lying)
            # The wind plasters what faces it.
            holding = t.math(
                "MAXIMUM", holding, place.normal.dot(maps["Windward"]).mapped(0.0, 0.8, 0.0, 0.25)
            )
        assert lying
        lying *= holding
        cover = (lying - place.blotch * 0.5 - grain * 0.6).ramp(-0.42, -0.1) * (lying > 0.01) * place.is_on
        aov.write(t, "snow", cover)
    with t.frame("Snow. A ray that asks only what a light emits is of no kind at all"):
        normal = (place.normal + (grain["Color"] - 0.5) * 0.4).unit()
        undimmed = t.math("MAXIMUM", inputs["Glows"], inputs["Leafy"])
        white = t.mix(
            cover * inputs["Leafy"].times_plus(-0.18, 1.0),
            None,
            t.add("ShaderNodeBsdfDiffuse", snow.COLOUR, normal=normal),
        )
        ray = t.add("ShaderNodeLightPath")
        kinds = ray["Is Camera Ray"] + ray["Is Reflection Ray"] + ray["Is Transmission Ray"]
        return wetting.over(t, dry, cover, white, kinds - undimmed > -0.5, undimmed)


def name_of(uid: str) -> str:
    return f"Weather {uid}"


def recipe(
    uid: str, needs: Needs, images: Mapping[str, bpy.types.Image], parameters: Parameters, row_name: str
) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Wets a material, or lays snow on it."""
        maps, shader = Maps(t, images, parameters), inputs["Shader"]
        place = _Place(t, maps, inputs, needs, row_name)
        shader = _water(t, maps, inputs, needs, place, shader) if needs.has_water else shader
        return [_snow(t, maps, inputs, needs, place, shader) if needs.has_snow else shader]

    return Group(name_of(uid), "Shader", 1, INPUTS, _OUTPUTS, body)
