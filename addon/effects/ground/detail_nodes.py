"""The Geometry Nodes group that makes a big ground's mesh fine where it has tracks and the camera is near.

Faces are halved again and again. A new vertex starts on the face that it was cut from, and goes over to its
own height as the camera comes nearer, so nothing pops. One that borders on an uncut face stays on that face,
so no crack opens. Displace then raises each vertex by the height that was found for it.
"""

import bpy

from ...blender.records import PetrichorRecord
from ...blender.write import playback
from ...nodes import chart, points, simplify
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, on, removed, store, switch
from ...nodes.group import Group, Socket
from ...nodes.points import number
from . import refine_nodes
from .page_nodes import DEPTH, SPOT, TRACKS, Facts, Pages
from .refine_nodes import FLAT, NEAR, ON_MAP, REST, SHARE, TOP, TRACKED

# On the guide's loose points: a spot, and for a mark of the cover, how far it is lifted from the chart so
# that it asks for less.
MARK, IS_MARK = "mark", "is_mark"

_HEIGHT, _PARENT, _RIM = "petrichor_height", "petrichor_parent_size", "petrichor_rim"
_GEOMETRY = Socket("Geometry", "Geometry", "The ground")
_INPUTS = [
    _GEOMETRY,
    *refine_nodes.SHARED_INPUTS,
    Socket("Face Pixels", "Float", "The width of a face, in a picture 1920 pixels wide", 3.0, (0.5, 100)),
    Socket("Reach", "Float", "Metres from a mark within which a track can show", 0.1),
    Socket("Mark Side", "Float", "Metres between neighbouring marks", 0.1),
    Socket("Layer", "Vector", "From the mesh to the top of the untouched layer", (0.0, 0.0, 0.0)),
    Socket(
        "Window Low", "Vector", "The lower corner of the part of the chart that has tracks", (0.0, 0.0, 0.0)
    ),
    Socket("Window Size", "Vector", "Its width and height, in metres", (1.0, 1.0, 1.0)),
    chart.SUFFIX,
]
_FINEST = 1.6  # texels
_OUT_OF_VIEW = 6.0  # A metre outside the picture counts as so many from the camera.
_MORPH = 1.4  # A vertex has its own height once its parent face is this many times too large.


def _wanted_size(t: Tree, facts: Facts, pixels: Out, scale: Out) -> Out:
    """Of a face, in metres. Without a camera it is the finest everywhere."""
    eye, lens = points.camera(t), t.add("GeometryNodeCameraInfo", t.add("GeometryNodeInputActiveCamera"))
    ahead = (t.add("FunctionNodeRotateVector", (0.0, 0.0, -1.0), eye["Rotation"]) * scale).unit()
    away = (t.add("GeometryNodeInputPosition") - eye["Location"]) * scale
    depth, is_flat = away.dot(ahead), lens["Is Orthographic"]
    spread = lens["Sensor"].parts()[0] / lens["Focal Length"]
    flat_width = lens["Orthographic Scale"] * facts.parameter(t, "Unit Scale")
    outside = (away - ahead * depth).length() - 0.8 * t.mix(is_flat, spread * depth, flat_width)
    width = t.mix(is_flat, spread * away.length(), flat_width) + _OUT_OF_VIEW * spread * t.math(
        "MAXIMUM", outside, 0.0
    )
    size = width * pixels / 1920 * (eye["Scale"].length() > 0.0)
    return t.math("MAXIMUM", size, _FINEST * facts.parameter(t, "Texel"))


def _read_pages(t: Tree, record: PetrichorRecord, facts: Facts) -> tuple[Out, Out, Out]:
    """Returns a vertex's height, its tracks as `Sample` has them, and the layer's depth."""
    pages, share = Pages(t, record, facts, named(t, SPOT)), number(t, SHARE)
    now, following, between = (
        pages.read(False, False),
        pages.read(True, False),
        t.parameter(playback.BETWEEN, 0.0),
    )

    def blended(kind: str, first: Out, second: Out) -> Out:
        return switch(t, kind, between > 0.0, first, t.mix(between, first, second))

    tracks, depth = (
        blended("VECTOR", now.tracks, following.tracks),
        blended("FLOAT", now.depth, following.depth),
    )
    lying = depth * share
    height = t.math("MAXIMUM", tracks.parts()[0] + lying, 0.0) * pages.cover(False)[0]
    return height if facts.lies_on_mesh else height - lying, tracks, depth


def _size(t: Tree, geometry: Out, kind: str) -> Out:
    return t.add("GeometryNodeAttributeDomainSize", geometry)[f"{kind} Count"]


def refine(record: PetrichorRecord, facts: Facts) -> bpy.types.NodeTree:
    twist = facts.paging.texel / max(facts.scale)

    def body(t: Tree, inputs: Out) -> list[Out]:
        """Subdivides one big ground where it has tracks, by their distance from the camera."""
        with t.frame("Note the layer"):
            parts, uv_map = (
                t.add("GeometryNodeSeparateComponents", inputs["Geometry"]),
                chart.UVMap(t, inputs),
            )
            mesh = refine_nodes.note_layer(t, inputs, parts["Mesh"], uv_map)
            extent, spot = facts.parameter(t, "Extent"), named(t, SPOT)
            mesh = store(t, mesh, "POINT", SPOT, named(t, chart.DISPLACE_UV) * extent, "FLOAT_VECTOR")
            mesh = uv_map.remove(removed(t, mesh, chart.DISPLACE_UV, chart.NORMAL))
            mesh = refine_nodes.raise_top(t, mesh, inputs["Layer"])
        with t.frame("How large a face may be"):
            scale, most = facts.parameter(t, "Scale"), refine_nodes.most_faces(t, inputs)
            guide = t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
            marks, mark = t.add("GeometryNodeSeparateGeometry", guide, number(t, IS_MARK)), named(t, MARK)
            wanted = _wanted_size(t, facts, inputs["Face Pixels"], scale)
            each = (2.2 * inputs["Mark Side"] / wanted) ** 2.0
            total = t.add("GeometryNodeAttributeStatistic", marks, mark.parts()[2] < 1e-9, each)["Sum"]
            wanted *= t.math("SQRT", t.math("MAXIMUM", total / most, 1.0))
        with t.frame("Which faces are near a mark"):
            marks, middle = t.add("GeometryNodeSetPosition", marks, position=mark), on(t, "FACE", spot)
            radius = 1.6 * on(t, "FACE", on(t, "CORNER", (spot - middle).length()))
            nearest = t.add(
                "GeometryNodeProximity", marks, sample_position=middle, options={"target_element": "POINTS"}
            )
            is_near = (
                (nearest["Distance"] < radius + inputs["Reach"]) * nearest["Is Valid"] * number(t, ON_MAP)
            )
            edge = t.add("GeometryNodeInputMeshEdgeVertices")
            size = on(t, "FACE", on(t, "EDGE", ((edge["Position 1"] - edge["Position 2"]) * scale).length()))
        with t.frame("Cut twisted faces as they are drawn, or they would change shape"):
            mesh = refine_nodes.untwisted(t, t.parameter("Twist", twist), mesh, is_near)
            is_border = t.add("GeometryNodeInputMeshEdgeNeighbors") < 1.5
            mesh = store(t, mesh, "FACE", FLAT, refine_nodes.face_normal(t), "FLOAT_VECTOR")
            mesh = store(t, store(t, mesh, "EDGE", _RIM, is_border), "POINT", _PARENT, 1e9)
        with t.frame("Height"):
            (height, tracks, depth), old = _read_pages(t, record, facts), number(t, _HEIGHT)
            is_seam = on(t, "POINT", on(t, "EDGE", is_border * (1 - number(t, _RIM)))) > 0.0
            own = (number(t, _PARENT) / wanted).ramp(1.0, _MORPH) * (1 - is_seam) * (number(t, TOP) > 0.99999)

        def sort(near: Out, kept: Out | float) -> tuple[Out, Out]:
            """With the heights of its new vertices; and that split into the faces to halve and the rest."""
            is_new = (t.add("GeometryNodeInputIndex") > kept - 0.5) * (own > 0.0)
            options = {"data_type": "FLOAT", "domain": "POINT"}
            shaped = t.add(
                "GeometryNodeStoreNamedAttribute",
                near,
                is_new,
                _HEIGHT,
                t.mix(own, old, height),
                options=options,
            )
            shaped, is_large = store(t, shaped, "FACE", NEAR, is_near * (size > wanted)), number(t, NEAR)
            # A slab's sides are cut along with its top.
            chosen = on(t, "FACE", is_large) + (1 - on(t, "FACE", number(t, ON_MAP))) * on(
                t, "FACE", on(t, "POINT", is_large)
            )
            options = {"domain": "FACE"}
            return shaped, t.add("GeometryNodeSeparateGeometry", shaped, chosen > 0.0, options=options)

        with t.frame("Set aside the faces that stay whole, as each round would copy them"):
            first = sort(mesh, 0.0)[1]

        def halve(near: Out, far: Out, going: Out, kept: Out) -> list[Out]:
            shaped, split = sort(near, kept)
            large = _size(t, split, "Face")
            added = _size(t, near, "Face") + _size(t, far, "Face") + 3 * large - _size(t, first, "Face")
            again = switch(t, "BOOLEAN", going, False, (large > 0.5) * (added < most))
            finer = t.add("GeometryNodeSubdivideMesh", store(t, split, "POINT", _PARENT, size))
            return [
                switch(t, "GEOMETRY", again, switch(t, "GEOMETRY", going, near, shaped), finer),
                switch(t, "GEOMETRY", again, far, joined(t, far, split[1])),
                again,
                switch(t, "FLOAT", again, 0.0, _size(t, split, "Point")),
            ]

        with t.frame("Halve the faces that are too large, again and again"):
            near, far, _, _ = t.repeat(
                24,
                halve,
                Near=("GEOMETRY", first),
                Far=("GEOMETRY", None),
                Going=("BOOLEAN", True),
                Kept=("FLOAT", _size(t, first, "Point")),
            )

        def finished(part: Out) -> Out:
            part = t.add("GeometryNodeSetPosition", part, position=named(t, REST))
            part = store(t, part, "CORNER", chart.DISPLACE_UV, t.vector(old, 0.0), "FLOAT2")
            return removed(t, store(t, part, "POINT", TRACKED, 1.0), _HEIGHT, _PARENT, _RIM)

        with t.frame("Hand the heights to Displace"):
            done = joined(t, finished(joined(t, near, far)), finished(first[1]))
        with t.frame("Where Cycles scales the pages down, the mesh carries the tracks"):
            limits = (simplify.texture_limit(t, in_viewport) for in_viewport in (False, True))
            is_scaled = t.mix(t.add("GeometryNodeIsViewport"), *limits) < facts.parameter(t, "Longest Side")
            carrying = store(
                t, store(t, done, "POINT", TRACKS, tracks, "FLOAT_VECTOR"), "POINT", DEPTH, depth
            )
            done = switch(t, "GEOMETRY", is_scaled, done, carrying)
        with t.frame("An export's UVs span the tracks"):
            uv = (spot - inputs["Window Low"]) / inputs["Window Size"]
            is_out = (
                t.math("MINIMUM", t.math("MAXIMUM", uv, (0.0, 0.0, 0.0)), (1.0, 1.0, 1.0)) - uv
            ).length() > 0.0
            done = uv_map.store_alone(done, uv * (1 - (on(t, "FACE", on(t, "POINT", is_out)) > 0.0)))
        return [joined(t, done, *parts.node.outputs[1:])]

    recipe = Group(f"Refine {record.uid}", "Geometry", 1, _INPUTS, [_GEOMETRY], body)
    return recipe.updated({**facts.parameters, "Twist": twist}, facts.source(record))
