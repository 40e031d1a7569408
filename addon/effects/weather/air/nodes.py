"""The Geometry Nodes groups of what falls and splashes. Their objects measure in metres."""

import math
from collections.abc import Sequence
from functools import cached_property

from bpy.types import Object

from ....nodes import points, sprites
from ....nodes.builder import Operand, Out, Tree
from ....nodes.chart import named, sample, store, switch
from ....nodes.group import Socket, factor
from ....nodes.points import number
from ....nodes.view import View
from .. import zones
from ..maps import Column, Maps
from ..sim import shelter, table

INPUTS = [
    Socket("Material", "Material", "For the streaks"),
    factor("Opacity", "How plainly they show", 0.5),
    Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02, (0, 1)),
    factor("Viewport Amount", "The share of them that the viewport shows", 1.0),
    Socket("Camera Path", "Object", "How the camera moved when the weather was baked"),
    Socket("Aperture", "Float", "The lens's width, if the render will not blur the streaks itself", 0.0),
    factor("All Round", "At 1 they surround the camera, for a panorama", 0.0),
]


class Air:
    """Builds one group. Each of its public methods returns a group's geometry."""

    def __init__(self, t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object]) -> None:
        self._t, self._maps, self._inputs, self._directors = t, maps, inputs, directors
        with t.frame("The camera, the time and the weather"):
            self._view, self._here = View(t), t.add("GeometryNodeInputPosition")
            self._now, self._sky = (
                points.seconds(t, maps["Step"], maps["Frame Seconds"]),
                maps.texel(table.SKY),
            )
            self._wind = self._sky * (1.0, 1.0, 0.0)
            self._shown = t.mix(t.add("GeometryNodeIsViewport"), 1.0, inputs["Viewport Amount"])

    @cached_property
    def _snowing(self) -> tuple[Out, Out, Out]:
        return self._maps.texel(table.SNOWING).parts()

    def _share(self, rate: Out | None = None) -> Out:
        """Returns the share of the points that falls at a rate, or as rain. All fall at the heaviest."""
        return self._t.math("SQRT", (rate or self._sky.parts()[2]) / self._maps["Heaviest"]) * self._shown

    def _chance(self, salt: float) -> Out:
        """Returns a number from 0 to 1 that each point keeps."""
        return self._t.math("FRACT", number(self._t, "rank") * salt)

    def _middle(self, box: Out) -> Out:
        """Returns the middle of a box before the camera. A long lens puts each point's farther off."""
        t, view = self._t, self._view
        farther = t.math("MAXIMUM", view.zoom - 1.0, 0.0) * self._chance(907).times_plus(0.7, 0.15)
        ahead = view.ahead * (box * (farther + 0.45) * (1 - self._inputs["All Round"]))
        return switch(t, "VECTOR", view.exists, t.vector(0.0, 0.0, box * 0.4), view.eye + ahead)

    def _column(self, place: Out) -> Column:
        return Column.of_world(self._maps, place, self._maps.texel(table.FALLING))

    def _top_of_movers(self, column: Column) -> Out:
        return self._maps.sample("movers", column.uvw).parts()[0]

    def _carried(self) -> Out:
        """Returns the camera's velocity at each point. One that was moved after the bake has none."""
        t, eye = self._t, self._view.eye
        path = t.add("GeometryNodeObjectInfo", self._inputs["Camera Path"])["Geometry"]
        index = t.add("GeometryNodeSampleNearest", path, t.vector(self._now, 0.0))
        was, motion, spin = (
            sample(t, path, "POINT", named(t, name), index) for name in ("eye", "motion", "spin")
        )
        is_there = (was - eye).length() < motion.length().times_plus(self._maps["Frame Seconds"], 0.3)
        return (motion + spin.cross(self._here - eye)) * is_there

    def _cards(
        self, shown: Out, velocity: Operand, opacity: Operand, shape: Operand, is_upright: bool = False
    ) -> Out:
        t, inputs = self._t, self._inputs
        with t.frame("A dry zone clears the air"):
            if direction := zones.direct(
                t, [zone for zone in self._directors if zones.kind_of(zone) == "DRY"]
            ):
                is_kept = direction.parts()[0] * (-1.001 / float(zones.FULL[0])) < self._chance(211)
                shown = t.add("GeometryNodeSeparateGeometry", shown, is_kept)
        with t.frame("The camera's own motion"):
            carried = None if is_upright else self._carried()
        with t.frame("Draw them"):
            opacity = inputs["Opacity"] * opacity * (0.45 + self._chance(517) ** 2 * 1.1)
            shutter = 1.0 if is_upright else inputs["Shutter"]
            settings = inputs["Material"], shape, inputs["Aperture"], carried
            return t.group(points.streaks(), shown, velocity, number(t, "size"), opacity, shutter, *settings)

    def _remoteness(self) -> Out:
        """Returns each point's distance as it looks, which a long lens shortens."""
        return (self._here - self._view.eye).length() / self._t.math("MAXIMUM", self._view.zoom, 1.0)

    def _any_of(self, first: int, count: int) -> Out:
        return self._chance(1319).times_plus(count, first)

    def _fallen(self, share: Out) -> tuple[Out, Out, Out]:
        """Returns the points in their boxes, their velocity, and an opacity that fades out at the sides."""
        t, maps, start = self._t, self._maps, self._here
        with t.frame("Fall, drift and wrap round"):
            box, drift, fall = (
                number(t, "box"),
                maps.texel(table.DRIFT),
                t.vector(0.0, 0.0, number(t, "speed")),
            )
            whole_x, whole_y, x = drift.parts()
            travelled = (maps["Mean Wind"] - fall) * self._now + t.vector(
                whole_x + x, whole_y + drift["Alpha"]
            )
            corner = self._middle(box) - box * (0.5, 0.5, 0.5)
            inside = t.math("FRACTION", start + (travelled - corner) * (1 / box))
            kept = t.add("GeometryNodeMeshToPoints", self._inputs["Geometry"], number(t, "rank") < share)
            kept = points.capture(t, kept, Inside=inside)
            moved = t.add("GeometryNodeSetPosition", kept, position=corner + kept["Inside"] * box)
            x, y, z = t.math("ABSOLUTE", kept["Inside"] - (0.5, 0.5, 0.5)).parts()
            fade = t.math("MAXIMUM", t.math("MAXIMUM", x, y), z).ramp(0.4, 0.5, 1.0, 0.0)
        return moved, self._wind - fall, fade

    def _in_the_open(self, falling: Out) -> Out:
        with self._t.frame("Roofs stop it"):
            column = self._column(self._here)
            is_open = (column.exposure > self._chance(64)) * (
                self._here.parts()[2] > self._top_of_movers(column)
            )
            return self._t.add("GeometryNodeSeparateGeometry", falling, is_open)

    def _sheets(self) -> Out:
        """Returns how many times as heavy as on average the rain is at each point."""
        with self._t.frame("Sheets"):
            sheet, strength = self._maps.sheet(self._here)
            return sheet.times_plus(1.3, -0.45).times_plus(strength, 1.0)

    def rain(self) -> Out:
        moved, velocity, fade = self._fallen(self._share())
        shape = self._any_of(sprites.STREAKS, sprites.ACROSS)
        return self._cards(self._in_the_open(moved), velocity, fade * self._sheets(), shape)

    def flakes(self) -> Out:
        t, now = self._t, self._now
        moved, velocity, fade = self._fallen(self._share(self._snowing[0]))
        with t.frame("Eddies swirl neighbours together, and each flutters by itself"):
            x, y, z = self._here.parts()
            eddy = t.vector(y * 1.3 + z * 0.9, z * 1.1 - x * 1.2, x * 0.8 + y) + (0.8, -0.6, 0.5) * now
            flutter = self._chance(709) * (40.0, 57.0, 23.0) + (3.4, 4.3, 2.1) * (now * number(t, "speed"))
            reach = self._wind.length().mapped(0.0, 8.0, 0.22, 0.6) * (1.0, 1.0, 0.6)
            swerve = t.math("COSINE", eddy) * reach * 1.5 + t.math("COSINE", flutter) * (0.2, 0.25, 0.05)
            aside = t.math("SINE", eddy) * reach + t.math("SINE", flutter) * (0.05, 0.05, 0.02)
            moved = store(t, moved, "POINT", "motion", velocity + swerve, "FLOAT_VECTOR")
            moved = t.add("GeometryNodeSetPosition", moved, offset=aside)
        with t.frame("They tumble"):
            turn = t.math("FRACT", now * self._chance(331).times_plus(1.5, 0.8) + self._chance(97))
            row = t.math("FLOOR", self._chance(1319) * sprites.FLAKE_ROWS)
            shape = (row + turn * 0.999).times_plus(sprites.ACROSS, sprites.FLAKES)
        return self._cards(self._in_the_open(moved), named(t, "motion"), fade * self._sheets(), shape)

    def veils(self) -> Out:
        t = self._t
        moved, velocity, fade = self._fallen(self._share(self._snowing[0] + self._sky.parts()[2]))
        with t.frame("Only in a sheet, and far enough off to pass for many drops"):
            sheet, strength = self._maps.sheet(self._here)
            opacity = fade * sheet * strength * (self._remoteness() / number(t, "box")).ramp(0.25, 0.5)
            moved = t.add("GeometryNodeSeparateGeometry", moved, opacity > 0.03)
            is_snow = number(t, "speed") < 2.0
            length = velocity.unit() * (number(t, "size") * t.mix(is_snow, 5.0, 2.0))
            shape = t.mix(
                is_snow, *(self._any_of(each, sprites.CLOUDLETS) for each in (sprites.VEILS, sprites.PUFFS))
            )
        return self._cards(self._in_the_open(moved), length, opacity, shape, is_upright=True)

    def _landed(self, living_share: Out) -> tuple[Out, Out]:
        """Returns the living points of a table of landings, and an opacity that fades out at the sides."""
        t, maps, start = self._t, self._maps, self._here
        with t.frame("Each time in a new place near the camera"):
            turn, side = (
                t.math("FLOOR", (self._now - number(t, "birth")) / number(t, "period")),
                start.parts()[2],
            )
            share = t.add("ShaderNodeTexWhiteNoise", start + t.vector(0.0, 0.0, turn * 0.37))["Color"]
            corner = self._middle(side) - t.vector(side, side, side) * 0.5
            inside = t.math("FRACTION", share - corner * (1 / side))
            is_alive = points.is_alive(t, self._now, living_share)
            living = t.add("GeometryNodeMeshToPoints", self._inputs["Geometry"], is_alive)
            living = points.capture(t, living, Inside=inside, Flat=(corner + inside * side) * (1.0, 1.0, 0.0))
            x, y, _ = t.math("ABSOLUTE", living["Inside"] - (0.5, 0.5, 0.5)).parts()
            fade = t.math("MAXIMUM", x, y).ramp(0.38, 0.5, 1.0, 0.0)
        with t.frame("On whatever is highest there"):
            column = self._column(living["Flat"])
            floor = (column.top - column.height + shelter.SUNK[0] * maps.texel_size) / column.scale
            height = t.math("MAXIMUM", floor, self._top_of_movers(column))
            placed = t.add(
                "GeometryNodeSetPosition", living, position=living["Flat"] + t.vector(0.0, 0.0, height)
            )
            is_open = (self._column(start).exposure > self._chance(64)) * (start.parts()[2] > -shelter.LIMIT)
            return t.add("GeometryNodeSeparateGeometry", placed, is_open), fade

    def _share_of_life(self) -> Out:
        return points.age_of(self._t, self._now) / number(self._t, "life")

    def splashes(self) -> Out:
        landed, fade = self._landed(share := self._share())
        with self._t.frame("In flight"):
            flying, velocity = points.fly(self._t, landed, self._now, share)
        return self._cards(flying, velocity, fade * self._sheets(), sprites.DISC)

    def crowns(self) -> Out:
        t = self._t
        landed, fade = self._landed(self._share())
        with t.frame("Each stands on the ground, and goes through its row of shapes"):
            lift = t.vector(0.0, 0.0, number(t, "size") * (-0.7 * sprites.CROWN_FOOT))
            row = t.math("FLOOR", self._chance(1319) * sprites.CROWN_ROWS)
            shape = (row + self._share_of_life() * 0.999).times_plus(sprites.ACROSS, sprites.CROWNS)
            standing = t.add("GeometryNodeSetPosition", landed, offset=lift)
        return self._cards(standing, (0.0, 0.0, 1e-4), fade * self._sheets(), shape, is_upright=True)

    def mist(self) -> Out:
        t = self._t
        landed, fade = self._landed(self._share())
        with t.frame("Each puff lies along the ground, drifts, swells and fades"):
            size, share = number(t, "size"), self._share_of_life()
            drift = self._wind * (0.6 * points.age_of(t, self._now)) + t.vector(0.0, 0.0, size * 0.45)
            drifting = t.add("GeometryNodeSetPosition", landed, offset=drift)
            length = (self._here - self._view.eye).cross((0.0, 0.0, 1.0)).unit() * (size * 4.0)
            opacity = fade * t.math("SINE", share * math.pi) * self._sky.parts()[2].ramp(15.0, 60.0)
            shape = self._any_of(sprites.PUFFS, sprites.CLOUDLETS)
        opacity *= self._sheets()
        with t.frame("Near the camera, crowns take its place"):
            opacity *= self._remoteness().ramp(3.0, 7.0)
            drifting = t.add("GeometryNodeSeparateGeometry", drifting, opacity > 0.05)
        return self._cards(drifting, length, opacity, shape, is_upright=True)

    def spindrift(self) -> Out:
        t = self._t
        landed, fade = self._landed(self._snowing[1] * self._shown)
        with t.frame("Each wisp leaves the snow and runs with the wind. From a ridge, that is into the air"):
            size, share, age = number(t, "size"), self._share_of_life(), points.age_of(t, self._now)
            aside = self._wind.cross((0.0, 0.0, 1.0)) * t.math(
                "SINE", self._chance(709).times_plus(40.0, age * 4.0)
            )
            way = aside.times_plus((0.06,) * 3, self._wind * 0.55)
            lift = size * share.times_plus(0.9, 0.25) + self._maps.texel(table.SNOW)["Alpha"]
            blown = t.add("GeometryNodeSetPosition", landed, offset=way * age + t.vector(0.0, 0.0, lift))
            opacity = fade * t.math("SINE", share * math.pi) * self._remoteness().ramp(1.0, 3.0)
            shape = self._any_of(sprites.PUFFS, sprites.CLOUDLETS)
        length = way.unit() * (size * self._chance(331).times_plus(9.0, 6.0))
        return self._cards(self._in_the_open(blown), length, opacity * self._sheets(), shape, is_upright=True)

    def drips(self) -> Out:
        t = self._t
        with t.frame("In flight, for as long as water drains"):
            share = t.math("SQRT", self._sky["Alpha"]) * self._shown
            flying, velocity = points.fly(t, self._inputs["Geometry"], self._now, share)
        with t.frame("What moves stops those from above it"):
            is_under = self._here.parts()[2] < self._top_of_movers(self._column(self._here))
            shown = t.add("GeometryNodeSeparateGeometry", flying, is_under * (number(t, "period") > 0.0))
        return self._cards(shown["Inverted"], velocity, 1.0, sprites.DISC)
