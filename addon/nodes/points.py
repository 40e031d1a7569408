"""Shows points: their flight from a table of births, and each as a streak that faces the camera.

A streak is as long as its point moves while a shutter is open, so it looks alike with or without motion blur.
"""

import bpy

from . import material
from .builder import Out, Tree
from .chart import joined, named, sample, store, switch
from .group import Socket, define

_OPACITY, _SPOT = "petrichor_opacity", "petrichor_spot"
_LEAST_WIDTH = 0.0008  # radians: about a pixel. A finer streak is drawn so wide, and fainter
_NEARER = 1e-3  # the share of its distance from the camera by which a film lies before its object
GRAVITY = 0.0, 0.0, -9.81


def number(t: Tree, name: str) -> Out:
    return named(t, name, "FLOAT")


def capture(t: Tree, geometry: Out, **values: Out) -> Out:
    """Works the values out together, on its points. Each is an output of the node that is returned."""
    captured = t.add("GeometryNodeCaptureAttribute", geometry)
    assert isinstance(captured.node, bpy.types.GeometryNodeCaptureAttribute)
    for name, value in values.items():
        captured.node.capture_items.new("VECTOR" if value.socket.type == "VECTOR" else "FLOAT", name)
        t.feed(next(each for each in captured.node.inputs if each.name == name), value)
    return captured


def camera(t: Tree) -> Out:
    """An Object Info node, in the object's own space."""
    return t.add(
        "GeometryNodeObjectInfo",
        t.add("GeometryNodeInputActiveCamera"),
        options={"transform_space": "RELATIVE"},
    )


def nearer_the_camera(t: Tree, geometry: Out) -> Out:
    """A little, so that it covers the same pixels and lies over what it is a copy of."""
    found = camera(t)
    eye = switch(t, "VECTOR", found["Scale"].length() > 0.0, (0.0, 0.0, 10.0), found["Location"])
    return t.add("GeometryNodeTransform", geometry, translation=eye * _NEARER, scale=1 - _NEARER)


def seconds(t: Tree, step: Out, frame_seconds: Out) -> Out:
    """The time of the nearest frame that is rendered. `step` is the frames of animation between those."""
    return t.math("ROUND", t.add("GeometryNodeInputSceneTime")["Frame"] / step) * step * frame_seconds


def _age(t: Tree, now: Out) -> Out:
    since, period = now - number(t, "birth"), number(t, "period")
    return t.mix(period > 0.0, since, t.math("FLOORED_MODULO", since, period))


def is_alive(t: Tree, now: Out, share: Out) -> Out:
    age = _age(t, now)
    return (age > 0.0) * (age < number(t, "life")) * (number(t, "rank") < share)


def fly(t: Tree, births: Out, now: Out, share: Out) -> tuple[Out, Out]:
    """The living points of a table of `births.BIRTH`, and their velocity."""
    living, age = t.add("GeometryNodeSeparateGeometry", births, is_alive(t, now, share)), _age(t, now)
    pull = t.vector(*GRAVITY) * age
    moved = t.add("GeometryNodeSetPosition", living, offset=(named(t, "launch") + pull * 0.5) * age)
    return moved, named(t, "launch") + pull


@define(
    "Petrichor Streaks",
    "Geometry",
    revision=2,
    inputs=[
        Socket("Points", "Geometry", "In metres"),
        Socket("Velocity", "Vector", "Metres a second"),
        Socket("Size", "Float", "The width of each"),
        Socket("Opacity", "Float", "Of one that is near", 1.0),
        Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02),
        Socket("Material", "Material", "For the streaks"),
    ],
    outputs=[Socket("Geometry", "Geometry", "A face for each point")],
)
def streaks(t: Tree, inputs: Out) -> list[Out]:
    """Draws each point as a streak that faces the camera."""
    with t.frame("As the camera sees it"):
        position = t.add("GeometryNodeInputPosition")
        back = camera(t)["Location"] - position
        distance, facing = back.length(), back.unit()
        across = inputs["Velocity"] - facing * inputs["Velocity"].dot(facing)
        width = t.math("MAXIMUM", inputs["Size"], distance * _LEAST_WIDTH)
        opacity = inputs["Opacity"] * t.math("SQRT", inputs["Size"] / width) * distance.ramp(0.25, 0.8)
    with t.frame("The halves of its length and its width"):
        along = switch(t, "VECTOR", across.length() > 1e-6, facing.cross((0.6, 0.0, 0.8)), across).unit()
        half_length = along * (width * 0.7 + across.length() * inputs["Shutter"] * 0.5)
        half_width = along.cross(facing) * (width * 0.7)
    with t.frame("One face each. To realize an instance for each takes several times as long"):
        quad = t.add("GeometryNodeMeshGrid", 2.0, 2.0, 2, 2)
        quad = store(t, quad, "POINT", _SPOT, position, "FLOAT_VECTOR")
        points = t.add("GeometryNodeSeparateComponents", inputs["Points"])
        cloud = joined(t, points["Point Cloud"], t.add("GeometryNodeMeshToPoints", points["Mesh"]))
        count = t.add("GeometryNodeAttributeDomainSize", cloud, options={"component": "POINTCLOUD"})
        faces = t.add("GeometryNodeDuplicateElements", quad, amount=count, options={"domain": "FACE"})
        which = t.add(
            "FunctionNodeIntegerMath", t.add("GeometryNodeInputIndex"), 4, options={"operation": "DIVIDE"}
        )
        captured = capture(t, cloud, Width=half_width, Length=half_length, Opacity=opacity)
        middle, wide, long = (
            sample(t, captured, "POINT", each, which)
            for each in (position, captured["Width"], captured["Length"])
        )
        x, y, _ = position.parts()
        faces = t.add("GeometryNodeSetPosition", faces, position=middle + wide * x + long * y)
        faces = store(
            t,
            faces,
            "FACE",
            _OPACITY,
            t.add("GeometryNodeSampleIndex", captured, captured["Opacity"], t.add("GeometryNodeInputIndex")),
        )
        return [t.add("GeometryNodeSetMaterial", faces, material=inputs["Material"])]


def new_material(name: str) -> bpy.types.Material:
    """A drop or a flake gives back the light that falls on it, from either side."""

    def surface(t: Tree) -> Out:
        spot, opacity = (
            t.add("ShaderNodeAttribute", options={"attribute_name": each}) for each in (_SPOT, _OPACITY)
        )
        lit = t.add(
            "ShaderNodeAddShader",
            *(
                t.add(kind, (0.62, 0.64, 0.67))
                for kind in ("ShaderNodeBsdfDiffuse", "ShaderNodeBsdfTranslucent")
            ),
        )
        return t.mix(
            opacity[2] * (1 - spot["Vector"].length().ramp(0.35, 1.0)),
            t.add("ShaderNodeBsdfTransparent"),
            lit,
        )

    made = material.new(name, (0.8, 0.85, 0.9, 0.3), surface)
    made.surface_render_method = "BLENDED"
    return made


def only_for_the_camera(obj: bpy.types.Object) -> None:
    for ray in ("diffuse", "glossy", "volume_scatter", "shadow"):
        setattr(obj, f"visible_{ray}", False)
    obj.hide_probe_volume = obj.hide_probe_sphere = obj.hide_probe_plane = True
    if hasattr(obj, "cycles"):
        obj.cycles.use_motion_blur = False  # type: ignore[attr-defined]
