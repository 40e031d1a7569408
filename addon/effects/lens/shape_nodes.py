"""The Geometry Nodes groups that find each lens in a posed mesh, and the shader nodes that read the result.

The first group notes where each vertex is at rest. The second, last in the stack, fits the posed lens
to those places, so the optical centre and the axis follow any pose, edit or level of subdivision.
"""

from dataclasses import dataclass
from typing import Any

from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define

REST = "petrichor_rest"
MOST_SLOTS = 24  # the bits that a float holds exactly

OFFSET, ACROSS, UP, KIND = (f"petrichor_lens_{name}" for name in ("offset", "across", "up", "kind"))
_GEOMETRY = Socket("Geometry", "Geometry", "The mesh")
_GAP = 0.2  # widths of a lens: a face this near behind another is part of the same lens


def _store(t: Tree, mesh: Out, name: str, value: Out, domain: str, chosen: Out | None = None) -> Out:
    options = {"data_type": "FLOAT_VECTOR", "domain": domain}
    return t.add("GeometryNodeStoreNamedAttribute", mesh, chosen, name, value, options=options)


def _total(t: Tree, value: Any, group: Out | None) -> Out:
    options = {"data_type": "FLOAT_VECTOR" if value.socket.type == "VECTOR" else "FLOAT", "domain": "CORNER"}
    return t.add("GeometryNodeAccumulateField", value, group, options=options)["Total"]


@define("Petrichor Rest", "Geometry", revision=1, inputs=[_GEOMETRY], outputs=[_GEOMETRY])
def rest(t: Tree, inputs: Out) -> list[Out]:
    """Notes where each vertex is before the mesh is posed."""
    return [_store(t, inputs["Geometry"], REST, t.add("GeometryNodeInputPosition"), "POINT")]


@define(
    "Petrichor Lenses",
    "Geometry",
    revision=1,
    inputs=[
        _GEOMETRY,
        Socket("First Slot", "Int", "The first material slot that is a lens", 0, (0, 32767)),
        Socket("Slots", "Int", "One bit for each slot from that one on", 1, (0, 2**MOST_SLOTS - 1)),
        Socket("Across", "Vector", "Towards the wearer's left, at rest", (1, 0, 0), (-1e9, 1e9)),
        Socket("Up", "Vector", "Up the lenses, at rest", (0, 1, 0), (-1e9, 1e9)),
        Socket("Flip", "Bool", "Take the other side for the front", False),
    ],
    outputs=[_GEOMETRY],
)
def lenses(t: Tree, inputs: Out) -> list[Out]:
    """Finds each lens's optical centre and directions."""
    with t.frame("The lenses' faces, joined up"):
        place = t.add("GeometryNodeInputPosition")
        bit = t.add("GeometryNodeInputMaterialIndex") - inputs["First Slot"]
        chosen = t.math("MODULO", t.math("FLOOR", inputs["Slots"] / t.math("POWER", 2.0, bit)), 2.0)
        chosen = (chosen > 0.5) * (bit > -0.5)
        faces = t.add("GeometryNodeSeparateGeometry", inputs["Geometry"], chosen, options={"domain": "FACE"})
        box = t.add("GeometryNodeBoundBox", faces)
        near = (box["Max"] - box["Min"]).length() * 1e-5
        joined = t.add("GeometryNodeTriangulate", t.add("GeometryNodeMergeByDistance", faces, distance=near))
    with t.frame("Each lens's centre, posed and at rest"):
        lens, area = t.add("GeometryNodeInputMeshIsland"), t.add("GeometryNodeInputMeshFaceArea")
        share = area / _total(t, area, lens)

        def mean(value: Out) -> Out:
            return _total(t, value * share, lens)

        noted = t.add("GeometryNodeInputNamedAttribute", REST, options={"data_type": "FLOAT_VECTOR"})
        at_rest = t.mix(noted["Exists"], place, noted)
        x, y = at_rest.dot(inputs["Across"]) * (1 - 2 * inputs["Flip"]), at_rest.dot(inputs["Up"])
        centre, middle = mean(place), mean(x)
        offset, dx, dy = place - centre, x - middle, y - mean(y)
    with t.frame("Its directions, by least squares"):
        xx, xy, yy = mean(dx * dx), mean(dx * dy), mean(dy * dy)
        with_x, with_y = mean(offset * dx), mean(offset * dy)
        # A disc's radius is the root of this, and the two are as long as the lens is wide.
        width = 2 * t.math("SQRT", 2 * (xx + yy)) / (xx * yy - xy * xy)
        across, up = (with_x * yy - with_y * xy) * width, (with_y * xx - with_x * xy) * width
    with t.frame("Which eye, and whether it is a solid"):
        is_left = middle - _total(t, x * area, None) / _total(t, area, None) > 0.25 * t.math("SQRT", xx)
        normal = t.add("GeometryNodeInputNormal")["True Normal"]
        normal = t.add(
            "GeometryNodeFieldOnDomain", normal, options={"domain": "FACE", "data_type": "FLOAT_VECTOR"}
        )
        solid = (mean(normal).length() < 0.2) * t.math("SIGN", mean(normal.dot(offset)))
        kind = t.vector(is_left, solid, 1.0)
    with t.frame("Hand them to the mesh"):
        nearest, mesh = t.add("GeometryNodeSampleNearest", joined), inputs["Geometry"]
        for name, value in ((OFFSET, offset), (ACROSS, across), (UP, up), (KIND, kind)):
            options = {"data_type": "FLOAT_VECTOR", "domain": "POINT"}
            found = t.add("GeometryNodeSampleIndex", joined, value, nearest, options=options)
            mesh = _store(t, mesh, name, found, "CORNER", chosen)
        return [mesh]


@dataclass(frozen=True)
class Shape:
    """The lens under a shaded point. Vectors are in world space."""

    offset: Out  # from the optical centre
    across: Out  # towards the wearer's left, and as long as the lens is wide
    up: Out
    is_left: Out
    is_solid: Out
    is_first: Out  # 0 where the ray has been through another face of this lens


def read(t: Tree) -> Shape:
    """A mesh without the modifiers is one lens in the object's own XY plane."""

    def attribute(name: str) -> Out:
        return t.add("ShaderNodeAttribute", options={"attribute_name": name})["Vector"]

    with t.frame("Where this point is on its lens"):
        is_left, solid, is_fitted = attribute(KIND).parts()
        plain = {OFFSET: t.add("ShaderNodeTexCoord")["Object"], ACROSS: (2, 0, 0), UP: (0, 2, 0)}
        options = {"convert_from": "OBJECT", "convert_to": "WORLD"}
        offset, across, up = (
            t.add("ShaderNodeVectorTransform", t.mix(is_fitted, value, attribute(name)), options=options)
            for name, value in plain.items()
        )
    with t.frame("Only the first face that a ray meets bends it"):
        ray = t.add("ShaderNodeLightPath")
        is_leaving = (t.add("ShaderNodeNewGeometry")["Backfacing"] - 0.5) * (solid + 1 - is_fitted) > 0.25
        reach = across.length() * t.mix(is_leaving, _GAP, 1.5)
        is_first = 1 - ray["Is Transmission Ray"] * (ray["Ray Length"] < reach)
        return Shape(offset, across, up, is_left, t.math("ABSOLUTE", solid), is_first)
