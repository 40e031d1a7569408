"""The Geometry Nodes groups of what is in the air. Their objects measure in metres."""

from collections.abc import Sequence

from bpy.types import Object

from ...nodes import points
from ...nodes.builder import Out, Tree
from ...nodes.chart import named, store, switch
from ...nodes.group import Socket, factor
from ...nodes.points import number
from . import zones
from .maps import Column, Maps
from .sim import shelter, table

INPUTS = [
    Socket("Material", "Material", "For the streaks"),
    factor("Opacity", "How plainly they show", 0.5),
    Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02, (0, 1)),
]


def _chance(t: Tree, salt: float) -> Out:
    """Returns a number from 0 to 1 that each point keeps."""
    return t.math("FRACT", number(t, "rank") * salt)


def _streaks(t: Tree, inputs: Out, directors: Sequence[Object], shown: Out, velocity: Out) -> Out:
    with t.frame("A dry zone clears the air"):
        if direction := zones.direct(t, [zone for zone in directors if zones.kind_of(zone) == "DRY"]):
            is_kept = direction.parts()[0] * (-1.001 / float(zones.FULL[0])) < _chance(t, 211)
            shown = t.add("GeometryNodeSeparateGeometry", shown, is_kept)
    return t.group(
        points.streaks(),
        shown,
        velocity,
        number(t, "size"),
        inputs["Opacity"] * (0.45 + _chance(t, 517) ** 2 * 1.1),
        inputs["Shutter"],
        inputs["Material"],
    )


def _ahead(t: Tree, box: Out) -> Out:
    """The middle of a box that lies in front of the camera."""
    camera = points.camera(t)
    way = t.add("FunctionNodeRotateVector", (0.0, 0.0, -1.0), camera["Rotation"])
    has_camera = camera["Scale"].length() > 0.0
    return switch(
        t, "VECTOR", has_camera, t.vector(0.0, 0.0, box * 0.4), camera["Location"] + way * (box * 0.5)
    )


def _column(maps: Maps, place: Out) -> Column:
    return Column.of_world(maps, place, maps.texel(table.FALLING))


def _top_of_movers(maps: Maps, column: Column) -> Out:
    return maps.sample("movers", column.uvw).parts()[0]


def falling(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object]) -> Out:
    with t.frame("Each box lies in front of the camera"):
        box = number(t, "box")
        middle = _ahead(t, box)
    with t.frame("Fall, drift and wrap round"):
        now = points.seconds(t, maps["Step"], maps["Frame Seconds"])
        wind, drift = maps.texel(table.SKY) * (1.0, 1.0, 0.0), maps.texel(table.DRIFT)
        whole_x, whole_y, x = drift.parts()
        drift = t.vector(whole_x + x, whole_y + drift["Alpha"])
        speed, start = number(t, "speed"), t.add("GeometryNodeInputPosition")
        # Only flakes are slow enough to flutter.
        flutter, phase = 1 - speed.ramp(1.7, 2.0), start * 400.0 + t.vector(1.9, 2.3, 1.1) * (now * speed)
        slowest = t.add("GeometryNodeAttributeStatistic", inputs["Geometry"], None, speed)["Min"]
        aside, swerve = (
            switch(t, "VECTOR", slowest < 2.0, 0.0, t.math(wave, phase) * (flutter * size))
            for wave, size in (("SINE", 0.13), ("COSINE", 0.35))
        )
        fall = t.vector(0.0, 0.0, speed)
        travelled = maps["Mean Wind"] * now + drift - fall * now + aside
        corner = middle - box * (0.5, 0.5, 0.5)
        place = corner + t.math("FRACTION", start + (travelled - corner) * (1 / box)) * box
        kept = t.add("GeometryNodeMeshToPoints", inputs["Geometry"], number(t, "rank") < _share(t, maps))
        kept = store(t, kept, "POINT", "motion", wind - fall + swerve, "FLOAT_VECTOR")
        moved = t.add("GeometryNodeSetPosition", kept, position=place)
    with t.frame("Roofs stop it"):
        here = t.add("GeometryNodeInputPosition")
        column = _column(maps, here)
        is_open = (column.exposure > _chance(t, 64)) * (here.parts()[2] > _top_of_movers(maps, column))
        shown = t.add("GeometryNodeSeparateGeometry", moved, is_open)
    return _streaks(t, inputs, directors, shown, named(t, "motion"))


def splashing(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object]) -> Out:
    with t.frame("Each time in a new place near the camera"):
        now, start = (
            points.seconds(t, maps["Step"], maps["Frame Seconds"]),
            t.add("GeometryNodeInputPosition"),
        )
        turn, side = t.math("FLOOR", (now - number(t, "birth")) / number(t, "period")), start.parts()[2]
        share = t.add("ShaderNodeTexWhiteNoise", start + t.vector(0.0, 0.0, turn * 0.37))["Color"]
        corner = _ahead(t, side) - t.vector(side, side, side) * 0.5
        flat = corner + t.math("FRACTION", share - corner * (1 / side)) * side
    with t.frame("On whatever is highest there"):
        column = _column(maps, flat * (1.0, 1.0, 0.0))
        floor = (column.top - column.height + shelter.SUNK[0] * maps.texel_size) / column.scale
        height = t.math("MAXIMUM", floor, _top_of_movers(maps, column))
        living = t.add(
            "GeometryNodeMeshToPoints", inputs["Geometry"], points.is_alive(t, now, _share(t, maps))
        )
        placed = t.add("GeometryNodeSetPosition", living, position=t.vector(*flat.parts()[:2], height))
        here = t.add("GeometryNodeInputPosition")
        is_open = (_column(maps, here).exposure > _chance(t, 64)) * (here.parts()[2] > -shelter.LIMIT)
        landed = t.add("GeometryNodeSeparateGeometry", placed, is_open)
    return _streaks(t, inputs, directors, *points.fly(t, landed, now, _share(t, maps)))


def dripping(t: Tree, maps: Maps, inputs: Out, directors: Sequence[Object]) -> Out:
    with t.frame("In flight, for as long as water drains"):
        now = points.seconds(t, maps["Step"], maps["Frame Seconds"])
        flying, velocity = points.fly(
            t, inputs["Geometry"], now, t.math("SQRT", maps.texel(table.SKY)["Alpha"])
        )
    with t.frame("What moves stops those from above it"):
        here = t.add("GeometryNodeInputPosition")
        is_stopped = (here.parts()[2] < _top_of_movers(maps, _column(maps, here))) * (
            number(t, "period") > 0.0
        )
        shown = t.add("GeometryNodeSeparateGeometry", flying, is_stopped)["Inverted"]
    return _streaks(t, inputs, directors, shown, velocity)


def _share(t: Tree, maps: Maps) -> Out:
    """Returns the share of the points that falls now. They are enough for the heaviest rain of the shot."""
    return t.math("SQRT", maps.texel(table.SKY).parts()[2] / maps["Heaviest"])
