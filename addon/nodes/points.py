"""Shows points: their flight from a table of births, and each as a card that faces the camera.

A card is as long as its point moves while a shutter is open, so it looks alike with or without motion blur.
"""

from collections.abc import Callable
from typing import Any

import bpy

from ..text import say
from . import material, sprites
from .builder import Out, Tree
from .chart import joined, named, sample, store, switch
from .group import Socket, define
from .refraction import is_cycles
from .view import View

_OPACITY, _SPOT, _CELL = "petrichor_opacity", "petrichor_spot", "petrichor_cell"
_LEAST_WIDTH = 0.0008  # of the picture's: about a pixel. A finer streak is drawn so wide, and fainter
_MOST_ALPHA = 0.49  # Cycles gives Depth and Normal to the first surface that has more.
_HINT = 0.15  # their alpha in Solid shading
_LAYERS = 64  # of cards that a ray may pass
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


def seconds(t: Tree, step: Out, frame_seconds: Out) -> Out:
    """The time of the nearest frame that is rendered. `step` is the frames of animation between those."""
    return t.math("ROUND", t.add("GeometryNodeInputSceneTime")["Frame"] / step) * step * frame_seconds


def age_of(t: Tree, now: Out) -> Out:
    since, period = now - number(t, "birth"), number(t, "period")
    return t.mix(period > 0.0, since, t.math("FLOORED_MODULO", since, period))


def is_alive(t: Tree, now: Out, share: Out) -> Out:
    age = age_of(t, now)
    return (age > 0.0) * (age < number(t, "life")) * (number(t, "rank") < share)


def fly(t: Tree, births: Out, now: Out, share: Out) -> tuple[Out, Out]:
    """The living points of a table of `births.BIRTH`, and their velocity."""
    living, age = t.add("GeometryNodeSeparateGeometry", births, is_alive(t, now, share)), age_of(t, now)
    pull = t.vector(*GRAVITY) * age
    moved = t.add("GeometryNodeSetPosition", living, offset=(named(t, "launch") + pull * 0.5) * age)
    return moved, named(t, "launch") + pull


@define(
    "Petrichor Streaks",
    "Geometry",
    revision=3,
    inputs=[
        Socket("Points", "Geometry", "In metres"),
        Socket("Velocity", "Vector", "Metres a second"),
        Socket("Size", "Float", "The width of each"),
        Socket("Opacity", "Float", "Of one that is near", 1.0),
        Socket("Shutter", "Float", "Seconds of motion that a streak shows", 0.02),
        Socket("Material", "Material", "For the streaks"),
        Socket("Shape", "Float", "The number of a cell in the image of shapes", 0.0),
        Socket("Aperture", "Float", "The lens's width, if the render will not blur the streaks itself", 0.0),
        Socket("Carried", "Vector", "The velocity that would keep each still in the picture"),
    ],
    outputs=[Socket("Geometry", "Geometry", "A face for each point")],
)
def streaks(t: Tree, inputs: Out) -> list[Out]:
    """Draws each point as a streak that faces the camera."""
    with t.frame("As the camera sees it"):
        position, view, size = t.add("GeometryNodeInputPosition"), View(t), inputs["Size"]
        back, velocity = view.eye - position, inputs["Velocity"] - inputs["Carried"]
        distance = back.length()
        facing = switch(t, "VECTOR", view.is_orthographic, back.unit(), -view.ahead)
        across = velocity - facing * velocity.dot(facing)
        sharp = t.math("MAXIMUM", size, view.width_at(distance) * _LEAST_WIDTH)
        blur = inputs["Aperture"] * (distance / view.length("Focus Distance") - 1.0)
        width, length = t.vector(sharp, blur).length(), across.length() * inputs["Shutter"]
        spread = sharp / width * (sharp + length) / (width + length)
        opacity = inputs["Opacity"] * t.math("SQRT", size / sharp) * spread * distance.ramp(0.25, 0.8)
    with t.frame("The halves of its length and its width"):
        along = switch(t, "VECTOR", across.length() > 1e-6, facing.cross((0.6, 0.0, 0.8)), across).unit()
        half_length = along * (width * 0.7 + length * 0.5)
        half_width = along.cross(facing) * (width * 0.7)
        row = t.math("FLOOR", inputs["Shape"] / sprites.ACROSS)
        cell = t.vector(t.math("FLOOR", inputs["Shape"]) - row * sprites.ACROSS, row)
    with t.frame("One face each. To realize an instance for each takes several times as long"):
        quad = t.add("GeometryNodeMeshGrid", 2.0, 2.0, 2, 2)
        quad = store(t, quad, "POINT", _SPOT, position, "FLOAT_VECTOR")
        points = t.add("GeometryNodeSeparateComponents", inputs["Points"])
        cloud = joined(t, points["Point Cloud"], t.add("GeometryNodeMeshToPoints", points["Mesh"]))
        count = t.add("GeometryNodeAttributeDomainSize", cloud, options={"component": "POINTCLOUD"})
        faces = t.add("GeometryNodeDuplicateElements", quad, amount=count, options={"domain": "FACE"})
        index = t.add("GeometryNodeInputIndex")
        which = t.add("FunctionNodeIntegerMath", index, 4, options={"operation": "DIVIDE"})
        captured = capture(
            t,
            cloud,
            Width=half_width,
            Length=half_length,
            Opacity=opacity,
            Cell=cell,
            Carried=inputs["Carried"],
        )
        middle, wide, long, carried = (
            sample(t, captured, "POINT", each, which)
            for each in (position, captured["Width"], captured["Length"], captured["Carried"])
        )
        x, y, _ = position.parts()
        faces = t.add("GeometryNodeSetPosition", faces, position=middle + wide * x + long * y)
        faces = store(
            t, faces, "FACE", _OPACITY, t.add("GeometryNodeSampleIndex", captured, captured["Opacity"], index)
        )
        cell = sample(t, captured, "POINT", captured["Cell"], index)
        faces = store(t, faces, "FACE", _CELL, cell, "FLOAT_VECTOR")
    with t.frame("Motion blur then moves them with the camera, and does not smear them a second time"):
        faces = store(t, faces, "POINT", "velocity", carried, "FLOAT_VECTOR")
        return [t.add("GeometryNodeSetMaterial", faces, material=inputs["Material"])]


def _either(t: Tree, first: Out, second: Out, share: float, dice: Out) -> Out:
    """Cycles gets one of the two by chance. It would take an eighth of its rays for each, however faint."""
    return t.mix(t.mix(is_cycles(t.add("ShaderNodeNewGeometry")), share, dice < share), first, second)


def _dice(t: Tree) -> Out:
    return t.add("ShaderNodeTexWhiteNoise", t.add("ShaderNodeNewGeometry")["Position"])


def white(t: Tree, share: Out) -> Out:
    """Spray and snow give back the light that falls on them, from either side."""
    colour = t.mix(share, (0.0, 0.0, 0.0), (1.24, 1.28, 1.34))
    sides = (t.add(kind, colour) for kind in ("ShaderNodeBsdfDiffuse", "ShaderNodeBsdfTranslucent"))
    return _either(t, next(sides), next(sides), 0.5, _dice(t))


def clear(t: Tree, share: Out) -> Out:
    """A drop passes on the light from behind it, and most of all that from straight behind."""
    colour, (first, second, _) = share * 1.9, _dice(t)["Color"].parts()
    wide, back = (t.add(kind, colour) for kind in ("ShaderNodeBsdfTranslucent", "ShaderNodeBsdfDiffuse"))
    ahead = t.add("ShaderNodeBsdfRefraction", colour, 0.7, 1.8)
    return _either(t, _either(t, wide, back, 0.27, first), ahead, 0.35, second)


def new_material(name: str, lit: Callable[[Tree, Out], Out] = white) -> bpy.types.Material:
    """`lit` gives the shader of a place, from the share of it that is covered."""

    def surface(t: Tree) -> Out:
        spot, cell, opacity = (
            t.add("ShaderNodeAttribute", options={"attribute_name": each})
            for each in (_SPOT, _CELL, _OPACITY)
        )
        step = 1 / sprites.ACROSS
        place = spot["Vector"].times_plus(
            (0.49 * step,) * 3, cell["Vector"].times_plus((step,) * 3, (step / 2,) * 3)
        )
        shape = t.add(
            "ShaderNodeTexImage", place, options={"image": sprites.image(), "interpolation": "Cubic"}
        )
        share = (shape.parts()[0] * opacity[2]).clamped()
        passing = t.add("ShaderNodeBsdfTransparent", 1 - t.math("MINIMUM", share, _MOST_ALPHA))
        return t.add("ShaderNodeAddShader", passing, lit(t, share))

    made = material.with_outputs(name, (0.8, 0.85, 0.9, _HINT), lambda t: material.thin_output(t, surface(t)))
    made.surface_render_method, made.use_transparent_shadow = "BLENDED", False
    return made


def prepare_scene(scene: bpy.types.Scene) -> str:
    """Lets Cycles see through many cards, past which it would render black. It says what it changed."""
    cycles: Any = getattr(scene, "cycles", None)
    if not cycles or cycles.transparent_max_bounces >= _LAYERS:
        return ""
    cycles.transparent_max_bounces = _LAYERS
    return say("For Cycles, raised Transparent bounces to {}", _LAYERS)


def only_for_the_camera(obj: bpy.types.Object) -> None:
    for ray in ("diffuse", "glossy", "volume_scatter", "shadow"):
        setattr(obj, f"visible_{ray}", False)
    obj.hide_probe_volume = obj.hide_probe_sphere = obj.hide_probe_plane = True
    obj.color = 1, 1, 1, _HINT  # type: ignore[assignment]
    obj.display.show_shadows, obj.lineart.usage = False, "EXCLUDE"


def set_motion_blur(obj: bpy.types.Object, is_on: bool) -> None:
    if hasattr(obj, "cycles"):  # An add-on, which can be turned off.
        obj.cycles.use_motion_blur = is_on  # type: ignore[attr-defined]
