"""The Geometry Nodes groups on either side of a ground's Displace modifier.

The first makes the mesh dense round the tracks, which the guide's loose points mark. Only vertices there
read their own place on the map. The rest read its first texel, which holds the untouched layer, so a
coarse face and its finer neighbours rise alike and no crack opens between them.
"""

from ... import compat
from ...nodes import chart, refine, snow
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, on, removed, store, switch
from ...nodes.group import Socket, define
from ...surface.chart import GUTTER
from ...surface.winter import THIN

REST = "petrichor_rest"  # a vertex's place before it is displaced
SHARE = "petrichor_share"  # of the layer's depth
BARE = "petrichor_bare"  # the share of it that shelter takes away
TRACKED = "petrichor_tracked"  # 1 at vertices that read their own place on the map
BEYOND = "petrichor_beyond"  # 1 on faces that are not on the map
ON_MAP = "petrichor_kept"  # 1 on faces that carry the layer
TOP = "petrichor_top"  # 1 at their vertices
FLAT = "petrichor_flat"  # a face's normal in the untouched layer
IS_MARK = "to_window"  # a vector on the guide, whose Z is 1 at marks. Those lie in texels

SNOW_STATE = "Snow Growth", "Snow Loss", "Snow Wetness"  # inputs of Finish

_CULLED = 8.0  # texels: smaller faces are no longer sorted into near and far
_LIVE_FACES = 20_000.0
_FINEST = 1.4


SHARED_INPUTS = [
    Socket("Viewport Faces", "Int", "The most faces that tracks get in the viewport", 300_000, (0, 10**8)),
    Socket("Render Faces", "Int", "The most faces that tracks get in a render", 2_500_000, (0, 10**8)),
    Socket("Adaptive", "Bool", "Render the viewport's mesh, for Cycles to subdivide", False),
    Socket("Live", "Bool", "Keep to few faces, as the live preview may mark the whole map", False),
    Socket("Guide", "Object", "The ground as it was laid out, with points that mark the tracks"),
    Socket("Depth Group", "String", "The vertex group that scales the layer's depth", ""),
]


def _number(t: Tree, name: str | Out) -> Out:
    return named(t, name, "FLOAT")


def _levels(t: Tree, mesh: Out, times_finer: Out, most: Out) -> Out:
    wanted = t.math("CEIL", t.math("LOGARITHM", times_finer, 2.0))
    allowed = t.math("FLOOR", t.math("LOGARITHM", most / refine.count(t, mesh), 4.0))
    return t.math("MAXIMUM", t.math("MINIMUM", wanted, allowed), 0.0)


def untwisted(t: Tree, texel: Out, mesh: Out, chosen: Out | float = 1.0) -> Out:
    twisted = 1 - t.add("GeometryNodeInputMeshFaceIsPlanar", texel)
    awkward = twisted + (t.add("GeometryNodeInputMeshFaceNeighbors") > 4.5)
    return t.add("GeometryNodeTriangulate", mesh, awkward * chosen, **compat.FIXED_DIAGONAL)


def most_faces(t: Tree, inputs: Out) -> Out:
    is_light = t.math("MAXIMUM", t.add("GeometryNodeIsViewport"), inputs["Adaptive"])
    most = switch(t, "INT", is_light, inputs["Render Faces"], inputs["Viewport Faces"])
    return switch(t, "INT", inputs["Live"], most, t.math("MINIMUM", most, _LIVE_FACES))


def note_layer(t: Tree, inputs: Out, mesh: Out, uv_map: chart.UVMap) -> Out:
    weight = _number(t, inputs["Depth Group"])
    is_on_map = (on(t, "FACE", uv_map.read()) - (-1.0, -1.0, 0.0)).length() > 1e-5
    mesh = store(t, mesh, "FACE", ON_MAP, is_on_map)
    mesh = store(t, mesh, "POINT", TOP, _number(t, ON_MAP) > 0.0)
    mesh = store(t, mesh, "POINT", SHARE, switch(t, "FLOAT", weight["Exists"], 1.0, weight))
    return store(t, mesh, "POINT", REST, t.add("GeometryNodeInputPosition"), "FLOAT_VECTOR")


def face_normal(t: Tree) -> Out:
    return on(t, "FACE", t.add("GeometryNodeInputNormal")["True Normal"])


def raise_top(t: Tree, mesh: Out, layer: Out) -> Out:
    """To the untouched layer, whose normals it notes."""
    rise = layer * (_number(t, SHARE) * _number(t, TOP) * (1 - _number(t, BARE)))
    mesh, flat, on_map = (
        t.add("GeometryNodeSetPosition", mesh, offset=rise),
        face_normal(t),
        _number(t, ON_MAP),
    )
    smooth = on(t, "POINT", on(t, "FACE", flat * on_map)).unit()
    return chart.note_normal(t, mesh, flat, smooth, on_map, chart.is_all(t, mesh, on_map))


def _sheltered(t: Tree, inputs: Out, mesh: Out, most: Out) -> Out:
    """All of it is cut alike. Finer faces then only fill in between these vertices, and open no crack."""
    mesh, edge = untwisted(t, inputs["Texel"], mesh), t.add("GeometryNodeInputMeshEdgeVertices")
    length = (edge["Position 1"] - edge["Position 2"]).length()
    longest = t.add("GeometryNodeAttributeStatistic", mesh, None, length, options={"domain": "EDGE"})["Max"]
    mesh = t.add("GeometryNodeSubdivideMesh", mesh, _levels(t, mesh, longest / inputs["Bare Spacing"], most))
    place = t.add("GeometryNodeInputPosition")
    uv = t.vector(place.dot(inputs["Bare U"]), place.dot(inputs["Bare V"])) + inputs["Bare Offset"]
    bare = t.add("GeometryNodeImageTexture", inputs["Bare"], uv, options={"extension": "EXTEND"})
    return store(t, mesh, "POINT", BARE, bare.parts()[0])


class _Faces:
    """Measures faces in texels, and finds those near a track."""

    def __init__(self, t: Tree, inputs: Out, uv: Out) -> None:
        self._t, corner, on_map = t, uv * inputs["Size"], _number(t, ON_MAP)
        guide = t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
        self._marks = t.add("GeometryNodeSeparateGeometry", guide, named(t, IS_MARK).parts()[2])
        self.size, self.sides = refine.radius(t, corner) * on_map * 1.6, 1 - on_map
        self.is_near = on_map * self.within(on(t, "FACE", corner), self.size + inputs["Reach"])

    def within(self, place: Out, reach: Out) -> Out:
        options = {"target_element": "POINTS"}
        nearest = self._t.add("GeometryNodeProximity", self._marks, sample_position=place, options=options)
        return (nearest["Distance"] < reach) * nearest["Is Valid"]

    def largest(self, mesh: Out) -> Out:
        options = {"domain": "FACE"}
        return self._t.add("GeometryNodeAttributeStatistic", mesh, None, self.size, options=options)["Max"]


@define(
    "Petrichor Refine",
    "Geometry",
    revision=6,
    inputs=[
        Socket("Geometry", "Geometry", "The ground, with its chart"),
        *SHARED_INPUTS,
        Socket("Height Field", "Bool", "Whether the ground rises along one axis. No other is refined", True),
        Socket("Fitted", "Bool", "Has no effect. A bake of 0.1.0 that needs it keeps its own nodes", False),
        Socket("Size", "Vector", "The map's width and height in texels", (1.0, 1.0, 1.0)),
        Socket("Reach", "Float", "How many texels from a mark a track can show", 16.0),
        Socket("Texel", "Float", "The width of a texel in the object's space", 0.005),
        Socket("Layer", "Vector", "From the mesh to the top of the untouched layer", (0.0, 0.0, 0.0)),
        chart.SUFFIX,
        Socket("Bare", "Image", "The share of the layer that shelter from the weather takes away"),
        Socket(
            "Bare U", "Vector", "How the place on that image follows the place on the ground", (0.0, 0.0, 0.0)
        ),
        Socket(
            "Bare V", "Vector", "How the place on that image follows the place on the ground", (0.0, 0.0, 0.0)
        ),
        Socket("Bare Offset", "Vector", "Where the ground's origin lies on that image", (0.0, 0.0, 0.0)),
        Socket("Bare Spacing", "Float", "Between the vertices that show shelter. At 0 there is none", 0.0),
    ],
    outputs=[Socket("Geometry", "Geometry", "The ground, ready to be displaced")],
)
def refine_ground(t: Tree, inputs: Out) -> list[Out]:
    """Subdivides a ground where it has tracks."""
    with t.frame("Shelter"):
        parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
        most = most_faces(t, inputs)
        sheltered = _sheltered(t, inputs, parts["Mesh"], most / 4)
        mesh = switch(t, "GEOMETRY", inputs["Bare Spacing"] > 0.0, parts["Mesh"], sheltered)
    with t.frame("Note the layer"):
        uv_map = chart.UVMap(t, inputs)
        mesh = note_layer(t, inputs, mesh, uv_map)
        whole = store(t, mesh, "POINT", TRACKED, 1.0)
    with t.frame("Measure faces"):
        faces = _Faces(t, inputs, uv_map.read())
    with t.frame("The normals of the untouched top"):
        mesh = raise_top(t, mesh, inputs["Layer"])
    with t.frame("Cut twisted faces as they are drawn, or they would change shape"):
        first = refine.split(t, mesh, faces.is_near, faces.sides)
        mesh = store(t, untwisted(t, inputs["Texel"], first), "FACE", FLAT, face_normal(t), "FLOAT_VECTOR")
    with t.frame("Halve all the faces near tracks alike, so that no seam crosses a track"):
        wanted = switch(t, "FLOAT", faces.is_near, refine.ANY_SIZE, -1.0)
        rounds = t.math("CEIL", t.math("LOGARITHM", faces.largest(mesh) / _CULLED, 2.0))
        last, *far = refine.refine(
            t, mesh, faces.size, wanted, most, rounds=t.math("MAXIMUM", rounds, 0.0), sides=faces.sides
        )
        near = refine.split(t, last, faces.is_near, faces.sides)
        dense = t.add(
            "GeometryNodeSubdivideMesh", near, _levels(t, near, faces.largest(near) / _FINEST, most)
        )
    with t.frame("Put the dense part on the map"):
        uv = on(t, "POINT", named(t, chart.DISPLACE_UV))
        spot, margin = uv * inputs["Size"], (GUTTER / 2, GUTTER / 2, 0.0)
        held = t.math("MINIMUM", t.math("MAXIMUM", spot, margin), inputs["Size"] - margin)
        tracked = (
            ((held - spot).length() < 1e-3)
            * faces.within(spot, inputs["Reach"])
            * (_number(t, TOP) > 0.99999)
        )
        dense = store(t, dense, "POINT", TRACKED, tracked)
        dense = store(
            t, dense, "CORNER", chart.DISPLACE_UV, on(t, "POINT", uv * _number(t, TRACKED)), "FLOAT2"
        )
    with t.frame("The rest is untouched"):
        rest = store(t, joined(t, first[1], near[1], *far), "CORNER", chart.DISPLACE_UV, 0.0, "FLOAT2")
        mesh = refine.tidied(t, joined(t, dense, rest))
        mesh = t.add("GeometryNodeSetPosition", mesh, position=named(t, REST))
    return [joined(t, switch(t, "GEOMETRY", inputs["Height Field"], whole, mesh), *parts.node.outputs[1:])]


@define(
    "Petrichor Finish",
    "Geometry",
    revision=4,
    inputs=[
        Socket("Geometry", "Geometry", "The refined and displaced ground"),
        Socket(
            "Snow Layer",
            "Vector",
            "From the mesh to the top of the weather's snow, if it is that",
            (0.0, 0.0, 0.0),
        ),
        Socket(SNOW_STATE[0], "Float", "How much snow the weather has added, as a share of that", 0.0),
        Socket(SNOW_STATE[1], "Float", "How much a thaw has taken, as a share of that", 0.0),
        Socket(SNOW_STATE[2], "Float", "How wet a thaw has made the snow", 0.0),
    ],
    outputs=[Socket("Geometry", "Geometry", "The ground")],
)
def finish(t: Tree, inputs: Out) -> list[Out]:
    """Shapes the untouched layer, and shades coarse and dense faces as one smooth surface."""
    parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
    tracked, rest = _number(t, TRACKED), named(t, REST)
    with t.frame("Away from tracks, the layer was raised by its whole depth"):
        share = t.mix(tracked, _number(t, SHARE) * (_number(t, TOP) > 0.99999), 1.0) * (1 - _number(t, BARE))
        place = rest + (t.add("GeometryNodeInputPosition") - rest) * share
        mesh = t.add("GeometryNodeSetPosition", parts["Mesh"], t.math("ABSOLUTE", share - 1), place)
    with t.frame("The weather's snow gathers and thaws"):
        layer, (growth, loss, wet) = inputs["Snow Layer"], (inputs[name] for name in SNOW_STATE)
        height = (t.add("GeometryNodeInputPosition") - rest).dot(layer * (1 / layer.dot(layer)))
        moved = t.add(
            "GeometryNodeSetPosition",
            mesh,
            offset=layer
            * t.math("MAXIMUM", height * growth - loss * height.mapped(0.0, 1.0, 1 + THIN, 1.0), -height),
        )
        moved = store(t, moved, "POINT", snow.STATE, t.vector(growth, loss, wet), "FLOAT_VECTOR")
        mesh = switch(t, "GEOMETRY", layer.length() > 0.0, mesh, moved)
    with t.frame("Tilt the smooth normal by as much as a track tilts the face"):
        normal, on_map = t.add("GeometryNodeInputNormal"), _number(t, ON_MAP)
        tilt = on(t, "POINT", on(t, "FACE", (normal["True Normal"] - named(t, FLAT)) * on_map) * tracked)
        smooth = (named(t, chart.NORMAL) + tilt).unit()
        sharp, whole = (
            t.add("GeometryNodeSetMeshNormal", mesh, value, options={"mode": "FREE", "domain": domain})
            for domain, value in (("CORNER", switch(t, "VECTOR", on_map, normal, smooth)), ("POINT", smooth))
        )
        mesh = removed(t, switch(t, "GEOMETRY", chart.is_all(t, mesh, on_map), sharp, whole), TOP, FLAT)
    return [joined(t, mesh, *parts.node.outputs[1:])]
