"""The Geometry Nodes groups of what is in the air, and of lying snow. Their objects measure in metres."""

from collections.abc import Callable, Mapping

import bpy

from ...nodes import points
from ...nodes.builder import Out, Tree
from ...nodes.chart import named, switch
from ...nodes.group import Group, Socket, factor
from ...nodes.points import number
from .maps import Maps, Parameters

_GEOMETRY = Socket("Geometry", "Geometry", "The table of points")
_LOOK = [
    Socket("Material", "Material", "For the streaks"),
    factor("Opacity", "How plainly they show", 0.5),
    Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02, (0, 1)),
]
_SUNK = 0.004  # m, so that snow of no depth is hidden in the surface


def _streaks(t: Tree, inputs: Out, shown: Out, velocity: Out) -> Out:
    return t.group(
        points.streaks(),
        shown,
        velocity,
        number(t, "size"),
        inputs["Opacity"],
        inputs["Shutter"],
        inputs["Material"],
    )


def falling(t: Tree, maps: Maps, inputs: Out) -> Out:
    with t.frame("Each box lies in front of the camera"):
        camera, box = points.camera(t), number(t, "box")
        ahead = t.add("FunctionNodeRotateVector", (0.0, 0.0, -1.0), camera["Rotation"])
        middle = switch(
            t,
            "VECTOR",
            camera["Scale"].length() > 0.0,
            t.vector(0.0, 0.0, box * 0.4),
            camera["Location"] + ahead * (box * 0.5),
        )
    with t.frame("Fall, drift and wrap round"):
        now, (wind, rate) = points.seconds(t, maps["Step"], maps["Frame Seconds"]), maps.sky()
        speed, start = number(t, "speed"), t.add("GeometryNodeInputPosition")
        # Only flakes are slow enough to flutter.
        flutter, phase = 1 - speed.ramp(1.7, 2.0), start * 400.0 + t.vector(1.9, 2.3, 1.1) * (now * speed)
        travelled = (
            maps["Mean Wind"] * now
            + maps.drift()
            - t.vector(0.0, 0.0, speed * now)
            + t.math("SINE", phase) * (flutter * 0.13)
        )
        velocity = wind - t.vector(0.0, 0.0, speed) + t.math("COSINE", phase) * (flutter * 0.35)
        corner = middle - t.vector(box, box, box) * 0.5
        place = corner + t.math("FRACTION", start + (travelled - corner) * (1 / box)) * box
        kept = t.add(
            "GeometryNodeSeparateGeometry",
            inputs["Geometry"],
            number(t, "rank") < t.math("SQRT", rate / maps["Heaviest"]),
        )
        kept = t.add(
            "GeometryNodeStoreNamedAttribute",
            kept,
            name="motion",
            value=velocity,
            options={"data_type": "FLOAT_VECTOR"},
        )
        moved = t.add("GeometryNodeSetPosition", kept, position=place)
    with t.frame("Roofs stop it"):
        here = t.add("GeometryNodeInputPosition")
        level, which = maps.shelter_level(here), t.math("FRACT", number(t, "rank") * 64) * 4
        clearance = maps.clearance(here, 0, level)
        for index in range(1, 4):
            clearance = t.mix(which > index, clearance, maps.clearance(here, index, level))
        is_open = (clearance > 0.0) * (here.parts()[2] > maps.movers(here, "Closest")[0])
        shown = t.add("GeometryNodeSeparateGeometry", moved, is_open)
    return _streaks(t, inputs, shown, named(t, "motion"))


def splashing(t: Tree, maps: Maps, inputs: Out) -> Out:
    with t.frame("In flight"):
        now = points.seconds(t, maps["Step"], maps["Frame Seconds"])
        flying, velocity = points.fly(
            t, inputs["Geometry"], now, t.math("SQRT", maps.sky()[1] / maps["Heaviest"])
        )
        here = t.add("GeometryNodeInputPosition")
        shown = t.add(
            "GeometryNodeSeparateGeometry", flying, here.parts()[2] > maps.movers(here, "Closest")[0]
        )
    return _streaks(t, inputs, shown, velocity)


def lying(t: Tree, maps: Maps, inputs: Out) -> Out:
    raised = t.add(
        "GeometryNodeSetPosition",
        inputs["Geometry"],
        offset=t.vector(0.0, 0.0, number(t, "share") * maps.amounts()[3] - _SUNK),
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

    inputs = [_GEOMETRY, *_LOOK[: 1 if build is lying else None]]
    return Group(f"Weather {build.__name__} {uid}", "Geometry", 1, inputs, [_GEOMETRY], body)
