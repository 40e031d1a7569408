"""The Geometry Nodes groups of what is in the air, and of lying snow. Their objects measure in metres."""

from collections.abc import Callable, Mapping
from itertools import accumulate

import bpy

from ...nodes import points
from ...nodes.builder import Out, Tree
from ...nodes.chart import named, store, switch
from ...nodes.group import Group, Socket, factor
from ...nodes.points import number
from .maps import Maps, Parameters
from .sim import shelter

_GEOMETRY = Socket("Geometry", "Geometry", "The table of points")
_LOOK = [
    Socket("Material", "Material", "For the streaks"),
    factor("Opacity", "How plainly they show", 0.5),
    Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02, (0, 1)),
]
_CARRIER = [
    Socket("Source", "Object", "The object that carries this snow"),
    Socket("Row", "Int", "Which of the moving things it is", 0),
]
_SUNK = 0.004  # m, so that snow of no depth is hidden in the surface


def _streaks(t: Tree, inputs: Out, shown: Out, velocity: Out) -> Out:
    return t.group(
        points.streaks(),
        shown,
        velocity,
        number(t, "size"),
        inputs["Opacity"] * (0.45 + t.math("FRACT", number(t, "rank") * 517) ** 2 * 1.1),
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


def _clearance(t: Tree, maps: Maps, place: Out) -> Out:
    """Along the direction that this point comes from."""
    level, which = maps.level(maps.shelter_reach(place)), t.math("FRACT", number(t, "rank") * 64)
    passed = [which > share for share in accumulate(maps.falling_shares()[:3])]
    shear = maps["Shear 0"]
    for index, is_later in enumerate(passed, 1):
        shear = switch(t, "VECTOR", is_later, shear, maps[f"Shear {index}"])
    height = place.parts()[2]
    top, *later_tops = maps.sample("shelter", maps.in_atlas(place - shear * height, *level))
    for is_later, later_top in zip(passed, later_tops, strict=True):
        top = switch(t, "FLOAT", is_later, top, later_top)
    return height - top


def falling(t: Tree, maps: Maps, inputs: Out) -> Out:
    with t.frame("Each box lies in front of the camera"):
        box = number(t, "box")
        middle = _ahead(t, box)
    with t.frame("Fall, drift and wrap round"):
        now, wind = points.seconds(t, maps["Step"], maps["Frame Seconds"]), maps.sky()[0]
        speed, start = number(t, "speed"), t.add("GeometryNodeInputPosition")
        # Only flakes are slow enough to flutter.
        flutter, phase = 1 - speed.ramp(1.7, 2.0), start * 400.0 + t.vector(1.9, 2.3, 1.1) * (now * speed)
        slowest = t.add("GeometryNodeAttributeStatistic", inputs["Geometry"], None, speed)["Min"]
        aside, swerve = (
            switch(t, "VECTOR", slowest < 2.0, 0.0, t.math(wave, phase) * (flutter * size))
            for wave, size in (("SINE", 0.13), ("COSINE", 0.35))
        )
        fall = t.vector(0.0, 0.0, speed)
        travelled = maps["Mean Wind"] * now + maps.drift() - fall * now + aside
        corner = middle - box * (0.5, 0.5, 0.5)
        place = corner + t.math("FRACTION", start + (travelled - corner) * (1 / box)) * box
        kept = t.add("GeometryNodeMeshToPoints", inputs["Geometry"], number(t, "rank") < _share(t, maps))
        kept = store(t, kept, "POINT", "motion", wind - fall + swerve, "FLOAT_VECTOR")
        moved = t.add("GeometryNodeSetPosition", kept, position=place)
    with t.frame("Roofs stop it"):
        here = t.add("GeometryNodeInputPosition")
        is_open = (_clearance(t, maps, here) > 0.0) * (here.parts()[2] > maps.movers(here, "Closest")[0])
        shown = t.add("GeometryNodeSeparateGeometry", moved, is_open)
    return _streaks(t, inputs, shown, named(t, "motion"))


def splashing(t: Tree, maps: Maps, inputs: Out) -> Out:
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
        floor = maps.sample("flood", maps.in_atlas(flat, *maps.level(maps.reach(flat))), "Closest")[2]
        height = t.math("MAXIMUM", floor, maps.movers(flat, "Closest")[0])
        living = t.add(
            "GeometryNodeMeshToPoints", inputs["Geometry"], points.is_alive(t, now, _share(t, maps))
        )
        placed = t.add("GeometryNodeSetPosition", living, position=t.vector(*flat.parts()[:2], height))
        here = t.add("GeometryNodeInputPosition")
        is_open = (_clearance(t, maps, here) > -0.1) * (here.parts()[2] > -shelter.LIMIT)
        landed = t.add("GeometryNodeSeparateGeometry", placed, is_open)
    return _streaks(t, inputs, *points.fly(t, landed, now, _share(t, maps)))


def dripping(t: Tree, maps: Maps, inputs: Out) -> Out:
    with t.frame("In flight"):
        now = points.seconds(t, maps["Step"], maps["Frame Seconds"])
        flying, velocity = points.fly(t, inputs["Geometry"], now, _share(t, maps))
        here = t.add("GeometryNodeInputPosition")
        shown = t.add(
            "GeometryNodeSeparateGeometry", flying, here.parts()[2] > maps.movers(here, "Closest")[0]
        )
    return _streaks(t, inputs, shown, velocity)


def _share(t: Tree, maps: Maps) -> Out:
    """Of the points, which are enough for the heaviest rain of the shot."""
    return t.math("SQRT", maps.sky()[1] / maps["Heaviest"])


def lying(t: Tree, maps: Maps, inputs: Out) -> Out:
    source = t.add("GeometryNodeObjectInfo", inputs["Source"], options={"transform_space": "RELATIVE"})
    position = t.add("GeometryNodeInputPosition")
    carried = t.add("FunctionNodeTransformPoint", position, source["Transform"])
    raised = t.add(
        "GeometryNodeSetPosition",
        inputs["Geometry"],
        position=switch(t, "VECTOR", inputs["Row"] > 0.0, position, carried),
        offset=t.vector(0.0, 0.0, number(t, "share") * maps.amounts(inputs["Row"])[3] - _SUNK),
    )
    return t.add("GeometryNodeSetMaterial", raised, material=inputs["Material"])


def recipe(
    build: Callable[[Tree, Maps, Out], Out],
    uid: str,
    images: Mapping[str, bpy.types.Image],
    parameters: Parameters,
) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Part of a scene's weather."""
        return [build(t, Maps(t, images, parameters), inputs)]

    inputs = [_GEOMETRY, _LOOK[0], *(_CARRIER if build is lying else _LOOK[1:])]
    return Group(f"Weather {build.__name__} {uid}", "Geometry", 1, inputs, [_GEOMETRY], body)
