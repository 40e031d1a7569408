"""The Geometry Nodes groups that find each lens in a posed mesh, and the shader nodes that read the result.

The first group stores each vertex's rest position. The second, last in the stack, fits the posed lens
to those positions, so the optical centre and the axis follow any pose, edit or level of subdivision.
"""

from dataclasses import dataclass

from ...nodes.builder import Operand, Out, Tree
from ...nodes.group import Socket, define

REST = "petrichor_rest"
MAX_SLOTS = 24  # The lens's material slots are a bit mask in a float, which holds 24 bits exactly.

# Attributes that `lenses` stores and `read` reads. KIND holds: is the left lens; 1 for a solid, -1 for one
# that is inside out and 0 for a sheet; and 1, which shows that the attributes are there.
OFFSET, ACROSS, UP, KIND = (f"petrichor_lens_{name}" for name in ("offset", "across", "up", "kind"))
_GEOMETRY = Socket("Geometry", "Geometry", "The mesh")
_SHELL_GAP = 0.2  # in lens widths: a face this close behind another is a second shell of the same lens


def _store(t: Tree, mesh: Out, name: str, value: Out, domain: str, selection: Out | None = None) -> Out:
    options = {"data_type": "FLOAT_VECTOR", "domain": domain}
    return t.add("GeometryNodeStoreNamedAttribute", mesh, selection, name, value, options=options)


def _total(t: Tree, value: Out, group: Out | None) -> Out:
    """The sum over the face corners that have the same `group`, or over all of them."""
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
        Socket("Slots", "Int", "One bit for each slot from that one on", 1, (0, 2**MAX_SLOTS - 1)),
        Socket("Across", "Vector", "Towards the wearer's left, at rest", (1, 0, 0), (-1e9, 1e9)),
        Socket("Up", "Vector", "Up the lenses, at rest", (0, 1, 0), (-1e9, 1e9)),
        Socket("Flip", "Bool", "Take the other side for the front", False),
    ],
    outputs=[_GEOMETRY],
)
def lenses(t: Tree, inputs: Out) -> list[Out]:
    """Finds each lens's optical centre and directions."""
    with t.frame("The lenses' faces, joined up"):
        position = t.add("GeometryNodeInputPosition")
        bit = t.add("GeometryNodeInputMaterialIndex") - inputs["First Slot"]
        selection = t.math("MODULO", t.math("FLOOR", inputs["Slots"] / t.math("POWER", 2.0, bit)), 2.0)
        selection = (selection > 0.5) * (bit > -0.5)
        faces = t.add(
            "GeometryNodeSeparateGeometry", inputs["Geometry"], selection, options={"domain": "FACE"}
        )
        box = t.add("GeometryNodeBoundBox", faces)
        merge_distance = (box["Max"] - box["Min"]).length() * 1e-5
        joined = t.add(
            "GeometryNodeTriangulate", t.add("GeometryNodeMergeByDistance", faces, distance=merge_distance)
        )
    with t.frame("Each lens's centre, posed and at rest"):
        lens, area = t.add("GeometryNodeInputMeshIsland"), t.add("GeometryNodeInputMeshFaceArea")
        share = area / _total(t, area, lens)

        def mean(value: Out) -> Out:
            return _total(t, value * share, lens)

        stored = t.add("GeometryNodeInputNamedAttribute", REST, options={"data_type": "FLOAT_VECTOR"})
        at_rest = t.mix(stored["Exists"], position, stored)
        x, y = at_rest.dot(inputs["Across"]) * (1 - 2 * inputs["Flip"]), at_rest.dot(inputs["Up"])
        centre, centre_x = mean(position), mean(x)
        offset, dx, dy = position - centre, x - centre_x, y - mean(y)
    with t.frame("Its directions, by least squares"):
        xx, xy, yy = mean(dx * dx), mean(dx * dy), mean(dy * dy)
        with_x, with_y = mean(offset * dx), mean(offset * dy)
        # A disc's radius is sqrt(2 * (xx + yy)). Both directions are scaled to its diameter, and the
        # divisor is the determinant of the least-squares system.
        scale = 2 * t.math("SQRT", 2 * (xx + yy)) / (xx * yy - xy * xy)
        across, up = (with_x * yy - with_y * xy) * scale, (with_y * xx - with_x * xy) * scale
    with t.frame("Which eye, and whether it is a solid"):
        is_left = centre_x - _total(t, x * area, None) / _total(t, area, None) > 0.25 * t.math("SQRT", xx)
        normal = t.add("GeometryNodeInputNormal")["True Normal"]
        normal = t.add(
            "GeometryNodeFieldOnDomain", normal, options={"domain": "FACE", "data_type": "FLOAT_VECTOR"}
        )
        # The normals of a closed shape cancel out.
        solid = (mean(normal).length() < 0.2) * t.math("SIGN", mean(normal.dot(offset)))
        kind = t.vector(is_left, solid, 1.0)
    with t.frame("Hand them to the mesh"):
        nearest, mesh = t.add("GeometryNodeSampleNearest", joined), inputs["Geometry"]
        for name, value in ((OFFSET, offset), (ACROSS, across), (UP, up), (KIND, kind)):
            options = {"data_type": "FLOAT_VECTOR", "domain": "POINT"}
            found = t.add("GeometryNodeSampleIndex", joined, value, nearest, options=options)
            mesh = _store(t, mesh, name, found, "CORNER", selection)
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
    """Adds shader nodes that read the attributes. Without them, the mesh is one lens in its XY plane."""

    def attribute(name: str) -> Out:
        return t.add("ShaderNodeAttribute", options={"attribute_name": name})["Vector"]

    with t.frame("Where this point is on its lens"):
        is_left, solid, is_fitted = attribute(KIND).parts()
        position = t.add("ShaderNodeTexCoord")["Object"]
        fallbacks: dict[str, Operand] = {OFFSET: position, ACROSS: (2, 0, 0), UP: (0, 2, 0)}
        options = {"convert_from": "OBJECT", "convert_to": "WORLD"}
        offset, across, up = (
            t.add("ShaderNodeVectorTransform", t.mix(is_fitted, value, attribute(name)), options=options)
            for name, value in fallbacks.items()
        )
    with t.frame("Only the first face that a ray meets bends it"):
        ray = t.add("ShaderNodeLightPath")
        is_leaving = (t.add("ShaderNodeNewGeometry")["Backfacing"] - 0.5) * (solid + 1 - is_fitted) > 0.25
        same_lens_within = across.length() * t.mix(is_leaving, _SHELL_GAP, 1.5)
        is_first = 1 - ray["Is Transmission Ray"] * (ray["Ray Length"] < same_lens_within)
        return Shape(offset, across, up, is_left, t.math("ABSOLUTE", solid), is_first)
