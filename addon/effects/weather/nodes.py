"""The group that wets a material, or lays snow on it. Each scene's weather has its own."""

from collections.abc import Mapping

import bpy

from ...nodes import aov, wetting
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket, factor
from ...surface import rings
from .maps import Maps, Parameters
from .sim import shelter
from .sim.site import MOVERS_WIDTH

# Starts the name of a custom property of an object: its row of amounts if it moves, or -1 to stay dry.
ROW = "petrichor_weather_row"
NUMBER = "petrichor_weather"  # one of the scene, so that a material which other scenes share stays dry there

INPUTS = [
    Socket("Shader", "Shader", "The dry material"),
    factor(
        "Roughness",
        "The dry material's. A rough one soaks water up and darkens, and a smooth one beads it",
        0.5,
    ),
    factor("Soaks", "0 for metal, glass and lights, which water does not darken", 1.0),
    factor("Alpha", "0 where the material has a hole", 1.0),
    Socket("Normal", "Vector", "The dry material's relief"),
    factor("Lumps", "1 for soil, whose clods break up the film and stand out of puddles", 0.0),
    factor("Hollow", "How deep a track is. Water gathers there", 0.0),
    Socket("Age", "Float", "Seconds since the track was made", 0.0, (0, 1e6)),
    factor("Glows", "1 for a light, which water does not dim at all", 0.0),
]
_OUTPUTS = [Socket("Shader", "Shader", "The material in the weather")]
_UP = 0.0, 0.0, 1.0
_BEAD_SPACING = 0.007  # m
_ROOM = 1.04  # so that a scattered look stays on its own level of the atlas
_SPOT = 0.004  # m, the mark of one drop at the edge of shelter


class _Place:
    """A shaded point, and how much of the weather reaches it."""

    def __init__(self, t: Tree, maps: Maps, inputs: Out) -> None:
        self._t, self._maps = t, maps
        with t.frame("Where, and on what"):
            self.geometry = t.add("ShaderNodeNewGeometry")
            self.position = (self.geometry["Position"] - maps["Origin"]) * maps["Metres"]
            self.normal, self.up = self.geometry["Normal"], self.geometry["Normal"].parts()[2]
            row = t.add(
                "ShaderNodeAttribute", options={"attribute_type": "INSTANCER", "attribute_name": ROW}
            )[2]
            scene = t.add(
                "ShaderNodeAttribute", options={"attribute_type": "VIEW_LAYER", "attribute_name": NUMBER}
            )[2]
            self.is_on = t.math("COMPARE", scene, maps["Number"], 0.5) * (row > -0.5) * inputs["Alpha"]
            self.moves, self.amounts = row > 0.5, maps.amounts(t.math("MAXIMUM", row, 0.0))
        with t.frame("Blotches on the ground, and streaks on walls"):
            self.own, self.level = self._own_place(), self.up.ramp(0.3, 0.8)
            self.fixed, self.is_wall = t.mix(self.moves, self.position, self.own), self.up < 0.55
            options = {"convert_from": "WORLD", "convert_to": "OBJECT"}
            axis = t.mix(
                self.moves, t.vector(*_UP), t.add("ShaderNodeVectorTransform", _UP, options=options).unit()
            )
            drawn_out = self.fixed - axis * (self.fixed.dot(axis) * self.is_wall * 0.92)
            scale = t.mix(self.is_wall, 2.2, 3.0)
            self.blotch = t.add("ShaderNodeTexNoise", drawn_out, scale=scale, detail=2.0, roughness=0.7)
        with t.frame("Shelter"):
            self.exposure = self._exposure()

    def _own_place(self) -> Out:
        """It rides with the object, in true lengths."""
        t, options = self._t, {"convert_from": "OBJECT", "convert_to": "WORLD"}
        axes = [
            t.add("ShaderNodeVectorTransform", axis, options=options)
            for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), _UP)
        ]
        inside = t.add(
            "ShaderNodeVectorTransform",
            self.geometry["Position"],
            options={"vector_type": "POINT", "convert_from": "WORLD", "convert_to": "OBJECT"},
        )
        return inside * t.vector(*(axis.length() for axis in axes)) * self._maps["Metres"]

    def _exposure(self) -> Out:
        """Two scattered looks along each direction. Both must be open, so no rain gets indoors."""
        t, maps = self._t, self._maps
        reach = maps.shelter_reach(self.position) * _ROOM
        width, middle = maps.level(reach)
        texel, to_uv = width / maps["Resolution"], 0.5 / width
        # Water runs down from a ledge, into the dry part of the wall under it.
        runs = self.blotch.ramp(0.4, 0.8, 0.0, self.is_wall * (self.up > -0.3) * 0.45)
        clear = self.normal.times_plus(texel.times_plus(shelter.CLEARANCE, runs + 0.004), self.position)
        spot = t.add("ShaderNodeTexWhiteNoise", t.math("FLOOR", self.position * (1 / _SPOT)))["Color"]
        scatter = (spot - 0.5).times_plus(
            self.level * 0.7, (self.blotch["Color"] - 0.5) * self.level.times_plus(-1.6, 2.2)
        )
        along = scatter - self.normal * scatter.dot(self.normal)
        height, rise = clear.parts()[2], along.parts()[2]
        centre, drop = clear.times_plus(to_uv, middle), height * -to_uv
        far, near = along * to_uv, along * (to_uv * self.is_wall * 0.7)
        height = (reach > maps["Width"] * shelter.FARTHEST).times_plus(-2 * shelter.EMPTY, height)
        ceiling, loose_ceiling = self.level.times_plus(0.03, texel.times_plus(0.5, height)), height + 0.8
        total = reached = t.math("ADD", 0.0, 0.0)
        for index, share in enumerate(maps.wet_shares()):
            out, back = ("SUBTRACT", "ADD") if index % 2 else ("ADD", "SUBTRACT")
            uv = maps[f"Shear {index}"].times_plus(drop, centre)
            is_open = (maps.sample("shelter", t.math(back, uv, near))[index] < ceiling) * (
                maps.sample("shelter", t.math(out, uv, far))[index] < t.math(out, loose_ceiling, rise)
            )
            faced = t.math("MAXIMUM", self.normal.dot(maps[f"Shear {index}"] + _UP), 0.0)
            total, reached = total + faced, (faced * share).times_plus(is_open, reached)
        of_still = reached / t.math("MAXIMUM", total, 0.1)
        of_still = t.math("MINIMUM", of_still * 4, 1.0)
        # What moves carries its wetness along, and shelters only itself.
        step = maps["Width"] * (2 * MOVERS_WIDTH) / maps["Resolution"]
        top, dryness, self.stir = maps.movers(self.position + self.normal * (step * self.moves * 1.5))
        of_moving = t.mix(self.level, 1.0, (self.position.parts()[2] - top).ramp(-0.6, -0.3)) * t.math(
            "MINIMUM", total * 10, 1.0
        )
        return t.mix(self.moves, of_still * (1 - dryness), of_moving)


def _beads(t: Tree, place: _Place) -> tuple[Out, Out]:
    """Where drops stand, and their slope. Each is a slice through a ball."""
    point, options = place.own * (1 / _BEAD_SPACING), {"convert_from": "OBJECT", "convert_to": "WORLD"}
    cell = t.add("ShaderNodeTexVoronoi", point, scale=1.0)
    radius = 0.12 + cell["Color"].parts()[0] ** 2 * 0.42
    inwards = t.add("ShaderNodeVectorTransform", cell["Position"] - point, options=options).unit() * (
        cell["Distance"] / radius
    )
    return cell["Distance"] < radius, inwards - place.normal * inwards.dot(place.normal)


def _over(t: Tree, inputs: Out, lost: Out, layer: Out, is_needed: Out) -> Out:
    """The dry shader less the share that is `lost`, and a layer.

    Cycles skips what only the layer needs. But it works out all that the share depends on, at every bounce
    and for every sample of a light. So keep that simple; for a light it is a constant.
    """
    under = t.mix(lost * (1 - inputs["Glows"]), inputs["Shader"], None)
    return t.add("ShaderNodeAddShader", under, t.mix(is_needed, None, layer))


def _rain(t: Tree, maps: Maps, inputs: Out) -> Out:
    place = _Place(t, maps, inputs)
    damp, film, water, _ = place.amounts
    with t.frame("How wet"):
        holds = t.math("MAXIMUM", place.level, inputs["Lumps"])  # Soil is soaked through, however steep.
        flux = place.exposure * t.mix(holds, 0.62, 1.0)
        present = (place.exposure * damp).ramp(0.0, 0.2) * place.is_on
        dark = (flux * damp * 1.15 - place.blotch).ramp(-0.35, 0.4) * present
        shine = (flux * film * 1.15 - place.blotch).ramp(-0.25, 0.5) * present
    with t.frame("Puddles"):
        height = place.position.parts()[2]
        level = maps.level(maps.reach(place.position))
        bed, capacity, floor, _ = maps.sample("flood", maps.in_atlas(place.position, *level))
        clods = (
            t.add("ShaderNodeTexNoise", place.fixed, scale=11.0, detail=2.5, roughness=0.6)["Color"] - 0.5
        ) * inputs["Lumps"]
        gathered = water * maps["Puddles"]
        standing = gathered * (1 - 0.8 * inputs["Lumps"])  # Soil drinks the rest.
        depth = (
            t.math("MINIMUM", t.math("SQRT", standing / capacity), 1.0) - bed + (place.blotch - 0.5) * 0.45
        )
        depth += clods.parts()[2] * 1.3 - inputs["Lumps"] * 0.12
        is_floor = t.math("COMPARE", height, floor, level[0] / maps["Resolution"] * 0.4 + 0.03) * (
            1 - place.moves
        )
        depth = t.mix(is_floor, -1.0, depth)
        # A track fills from the ground on either side of it.
        filled = t.math("MINIMUM", gathered * 0.1 + inputs["Age"] * maps["Filling"] * gathered, 0.6) * (
            gathered > 0.0
        )
        depth = t.math("MAXIMUM", depth, (inputs["Hollow"] - 1 + filled) * 3)
        can_stand = place.up.ramp(0.9, 0.97) * place.exposure.ramp(0.2, 0.6) * place.is_on * (gathered > 0.0)
        puddle, margin = depth.ramp(0.0, 0.1) * can_stand, depth.ramp(-0.35, 0.05) * can_stand
    with t.frame("The water's surface"):
        x, y, _, _ = maps.sample(
            "rings", place.position * (1 / (rings.SIDE * rings.TEXEL)), extension="REPEAT"
        )
        ripples = t.vector(x, y) * place.exposure
        grain = (
            t.add("ShaderNodeTexNoise", place.fixed, scale=t.mix(puddle, 70.0, 9.0), detail=0.0)["Color"]
            - 0.5
        )
        drowned = t.math("MAXIMUM", margin, (1 - place.blotch).ramp(0.35, 0.65) * place.level)
        drowned *= 1 - inputs["Lumps"]
        porous = wetting.porosity(inputs["Roughness"])
        relief = t.mix(inputs["Normal"].length() > 0.0, place.normal, inputs["Normal"])
        smooth = inputs["Roughness"].between(0.5, 0.3)
        in_bead, bead_slope = _beads(t, place)
        bead = in_bead * smooth * shine.ramp(0.1, 0.4) * (1 - puddle)
        filmed = (
            relief
            + clods * 3.0
            + grain * (porous * (0.42 - 0.25 * drowned) + 0.03)
            - bead_slope * (bead * 0.9)
        )
        mirror = t.vector(*_UP) - ripples + grain * (1.0, 1.0, 0.0) * (place.stir * 0.9)
        normal = t.mix(puddle, filmed, mirror).unit()
        roughness = t.mix(
            puddle, t.mix(shine, 0.45, 0.05 + porous * (0.15 - 0.09 * drowned)) * (1 - bead * 0.7), 0.015
        )
    with t.frame("Darken what soaks"):
        soaked = (
            t.math("MAXIMUM", dark, margin)
            * inputs["Soaks"]
            * (wetting.darkening(porous, holds) + 0.08 * porous * margin)
        )
        rim = bead * bead_slope.length().ramp(0.45, 1.0) * 0.5
        sheen = t.math(
            "MAXIMUM",
            shine * t.mix(place.level, 0.6, 0.9 - 0.3 * inputs["Lumps"]),
            t.math("MAXIMUM", puddle, bead),
        )
        aov.write(t, "wet", t.math("MAXIMUM", dark, puddle))
        aov.write(t, "puddle", puddle)
    with t.frame("Lay the water over it, unless the light has been scattered"):
        ray = t.add("ShaderNodeLightPath")
        # A ray that asks only what a surface emits is of no kind at all.
        kinds = ray["Is Camera Ray"] + ray["Is Singular Ray"] + ray["Is Transmission Ray"]
        is_sharp = (kinds > 0.5) * (ray["Is Shadow Ray"] + ray["Diffuse Depth"] < 0.5)
        reflected = wetting.reflectance(t, relief) * sheen * is_sharp
        lost = t.mix(reflected, t.math("MINIMUM", puddle.times_plus(0.08, soaked + rim), 0.9), 1.0)
        mirrored = t.mix(wetting.reflectance(t, normal) * sheen, None, wetting.mirror(t, normal, roughness))
        return _over(t, inputs, lost, mirrored, is_sharp)


def _snow(t: Tree, maps: Maps, inputs: Out) -> Out:
    place = _Place(t, maps, inputs)
    with t.frame("A dusting, where the mesh of snow is too thin or does not go"):
        grain = t.add("ShaderNodeTexNoise", place.fixed, scale=45.0, detail=1.0)
        lying = (
            t.math("MINIMUM", place.amounts[3] * 60, 1.5)
            * place.exposure
            * place.up.ramp(0.25, 0.85)
            * (1 - inputs["Hollow"])
        )
        cover = (lying - place.blotch * 0.5 - grain * 0.6).ramp(-0.42, -0.1) * (lying > 0.01) * place.is_on
        aov.write(t, "snow", cover)
    with t.frame("Snow"):
        normal = (place.normal + (grain["Color"] - 0.5) * 0.4).unit()
        snow = t.mix(cover, None, t.add("ShaderNodeBsdfDiffuse", (0.88, 0.9, 0.93), normal=normal))
        ray = t.add("ShaderNodeLightPath")
        kinds = ray["Is Camera Ray"] + ray["Is Reflection Ray"] + ray["Is Transmission Ray"]
        return _over(t, inputs, cover, snow, kinds - inputs["Glows"] > -0.5)


def _row_nodes(tree: bpy.types.NodeTree) -> list[bpy.types.ShaderNodeAttribute]:
    found = (node for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeAttribute))
    return [node for node in found if node.attribute_name.startswith(ROW)]


def row_name(tree: bpy.types.NodeTree) -> str:
    """Returns the name of the objects' property that this weather's group reads."""
    return next((node.attribute_name for node in _row_nodes(tree)), ROW)


def set_row_name(tree: bpy.types.NodeTree, name: str) -> None:
    for node in _row_nodes(tree):
        node.attribute_name = name


def recipe(uid: str, is_snow: bool, images: Mapping[str, bpy.types.Image], parameters: Parameters) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Wets a material, or lays snow on it."""
        return [(_snow if is_snow else _rain)(t, Maps(t, images, parameters), inputs)]

    return Group(f"Weather {uid}", "Shader", 1, INPUTS, _OUTPUTS, body)
