"""Lenses: one from a prescription, and the classic one that bends by its own curve."""

import math

import bpy

from ...nodes import material, overlay
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket, define, factor
from ...nodes.refraction import is_light, prepare_material, reflectance, refraction
from . import shape_nodes
from .shape_nodes import Shape

EYES = ("Right", "Left")

_COATED = 0.014  # the share that one layer of coating still reflects, square on
# Two rays carry the colours between them. Green goes half with each, so it stays where it was.
_WARM, _COOL = (2.0, 1.0, 0.0), (0.0, 1.0, 2.0)  # shares of each channel, in any colour space

_COLOR = Socket("Color", "Color", "The tint of the lens", (1, 1, 1))
_ABBE = Socket(
    "Abbe Number",
    "Float",
    "Lower gives wider colour fringes: CR-39 is 58, and polycarbonate 30. 0 gives none, and less noise",
    0.0,
    (0, 100),
)
_OUTPUTS = [
    Socket("BSDF", "Shader", "The lens"),
    Socket("Bend", "Vector", "What this face adds to the direction of view, in world space"),
    Socket("Color", "Color", "The tint that this face gives"),
]


def _eye(side: str) -> list[Socket]:
    whose = "the wearer's left eye" if side == "Left" else "the wearer's right eye, or a single lens"
    return [
        Socket(f"{side} Sphere", "Float", f"Dioptres for {whose}. Above 0 magnifies", -2.0, (-200, 200)),
        Socket(f"{side} Cylinder", "Float", "Dioptres added at right angles to the axis", 0.0, (-200, 200)),
        Socket(
            f"{side} Axis", "Float", "Degrees anticlockwise from level, seen from the front", 0.0, (0, 180)
        ),
    ]


def _through(t: Tree, inputs: Out, shape: Shape, bend: Out) -> tuple[Out, list[Out]]:
    """The shader for what passes the face, and the group's other outputs."""
    with t.frame("Blue bends more than red, by the bend over the Abbe number"):
        bend, tint = bend * shape.is_first, t.mix(shape.is_first, (1, 1, 1), inputs["Color"])
        has_fringes = inputs["Abbe Number"] > 0.0
        fringe = has_fringes * 0.5 / t.math("MAXIMUM", inputs["Abbe Number"], 1.0)
        warm = t.group(
            refraction(), bend * (1 - fringe), tint * t.mix(has_fringes, (1, 1, 1), t.vector(*_WARM))
        )
        cool = t.group(refraction(), bend * (1 + fringe), tint * _COOL)
        bent = t.mix(has_fringes * 0.5, warm, cool)
        return t.mix(shape.is_first, t.add("ShaderNodeBsdfTransparent"), bent), [bend, tint]


def _lit(t: Tree, seen: Out, shape: Shape, passed: Out) -> Out:
    with t.frame("Light passes straight, and is tinted once"):
        each_face = t.add("ShaderNodeGamma", passed, 1 - 0.5 * shape.is_solid)
        return t.mix(is_light(t), seen, t.add("ShaderNodeBsdfTransparent", each_face))


@define(
    "Lens",
    "Shader",
    revision=2,
    inputs=[
        *_eye("Right"),
        *_eye("Left"),
        _COLOR,
        _ABBE,
        Socket("IOR", "Float", "How much bare glass reflects. It does not change the power", 1.5, (1, 3)),
        factor("Coating", "1 cuts the reflection to that of a coated lens", 0.0),
        Socket("Coating Color", "Color", "Tints the coated reflection", (0.6, 1.0, 0.75)),
        factor("Reflection", "Scales the reflection; 1 is true", 1.0),
        factor("Roughness", "Blurs the reflection", 0.0),
        Socket("Unit Scale", "Float", "Metres in one scene unit", 1.0, (1e-6, 1e6)),
    ],
    outputs=_OUTPUTS,
    refracts=True,
)
def prescription(t: Tree, inputs: Out) -> list[Out]:
    """A lens of a given power, whatever its shape."""
    shape = shape_nodes.read(t)
    with t.frame("This eye's prescription"):
        sphere, cylinder, axis = (
            t.mix(shape.is_left, *(inputs[f"{eye} {name}"] for eye in EYES))
            for name in ("Sphere", "Cylinder", "Axis")
        )
        level, angle = shape.across.unit(), axis * (math.pi / 180)
        front = t.math("CROSS_PRODUCT", level, shape.up.unit()).unit()
        meridian = t.math("CROSS_PRODUCT", front, level) * t.math("COSINE", angle)
        meridian -= level * t.math("SINE", angle)
    with t.frame("A ray's slope changes by its distance from the centre times the power"):
        geometry = t.add("ShaderNodeNewGeometry")
        off_axis = (shape.offset - front * shape.offset.dot(front)) * inputs["Unit Scale"]
        turn = off_axis * sphere + meridian * (off_axis.dot(meridian) * cylinder)
        bend = turn * -t.math("ABSOLUTE", front.dot(geometry["Incoming"]))
    through, others = _through(t, inputs, shape, bend)
    with t.frame("Reflection"):
        bare = ((inputs["IOR"] - 1) / (inputs["IOR"] + 1)) ** 2
        square_on = t.mix(inputs["Coating"], bare, t.math("MINIMUM", bare, _COATED))
        colour = t.mix(inputs["Coating"], (1, 1, 1), inputs["Coating Color"])
        mirror = t.add("ShaderNodeBsdfAnisotropic", colour, inputs["Roughness"])
        seen = t.mix(reflectance(t, geometry["Normal"], square_on) * inputs["Reflection"], through, mirror)
    return [_lit(t, seen, shape, inputs["Color"]), *others]


@define(
    "Curvature Lens",
    "Shader",
    revision=2,
    inputs=[
        Socket("Strength", "Float", "How far the curve bends the view. Below 0 shrinks it", 0.2, (-10, 10)),
        _COLOR,
        _ABBE,
        factor("Smoothness", "Sharpens the reflection", 1.0),
        factor("Metallic", "1 is a tinted mirror", 0.0),
        Socket("Rim Glow", "Float", "The light given off where the lens is seen edge on", 0.5, (0, 100)),
        Socket("Rim Color", "Color", "The colour of that light", (1, 1, 1)),
    ],
    outputs=_OUTPUTS,
    refracts=True,
)
def curvature(t: Tree, inputs: Out) -> list[Out]:
    """A lens that bends the view by the mesh's own curve, and glows at its rim."""
    shape = shape_nodes.read(t)
    with t.frame("The normal, as the eye sees it"):
        geometry = t.add("ShaderNodeNewGeometry")
        normal, view = geometry["Normal"], geometry["Incoming"]
        facing = normal.dot(view)
        bend = (view * facing - normal) * inputs["Strength"]
    through, others = _through(t, inputs, shape, bend)
    with t.frame("Reflection, and the rim's glow"):
        colour = t.mix(inputs["Metallic"], (1, 1, 1), inputs["Color"])
        mirror = t.add("ShaderNodeBsdfAnisotropic", colour, 1 - inputs["Smoothness"])
        share = reflectance(t, normal, t.mix(inputs["Metallic"], 0.04, 1.0)) * shape.is_first
        rim = inputs["Rim Glow"] * (1 - t.math("ABSOLUTE", facing)) * shape.is_first
        glow = t.add("ShaderNodeEmission", inputs["Rim Color"], rim)
        seen = t.add("ShaderNodeAddShader", t.mix(share, through, mirror), glow)
    return [_lit(t, seen, shape, inputs["Color"] * (1 - inputs["Metallic"])), *others]


def new_material(group: Group) -> bpy.types.Material:
    made = material.new(group.name, (0.75, 0.85, 0.9, 0.25), lambda t: t.group(group()))
    prepare_material(made)
    if hasattr(made, "cycles"):
        # The glow is only for the eye.
        made.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
    return made


def node_of(owner: bpy.types.Material | None) -> bpy.types.ShaderNodeGroup | None:
    return next(iter(overlay.find(owner, [prescription, curvature])), None)
