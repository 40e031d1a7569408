"""The Geometry Nodes groups that make a big ground's mesh fine where it has tracks.

A render's is finest near the camera. A new vertex starts on the face that it was cut from, and goes over to
its own height as the camera comes nearer, so nothing pops. The viewport's is alike along all the tracks, so
that it can be built once. Displace then raises each vertex by the height that was found for it.
"""

import bpy

from ...blender.records import PetrichorRecord
from ...blender.write import images, playback
from ...nodes import chart, refine, simplify, view
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, on, removed, sample, store, switch
from ...nodes.group import Group, Socket, define
from ...nodes.points import number
from . import refine_nodes
from .page_nodes import DEPTH, SPOT, TRACKS, Facts, Pages
from .refine_nodes import FLAT, ON_MAP, REST, SHARE, TOP, TRACKED
from .sim.archive import COARSE

# On the guide's loose points: a spot, and for a mark of the cover, how far it is lifted from the chart so
# that it asks for less.
MARK, IS_MARK = "mark", "is_mark"

_HEIGHT = "petrichor_height"
_COVER = "petrichor_cover"  # the share of the layer that lies at a vertex. Only the viewport's mesh has it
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
_QUICK_SHARE = 0.25  # of Viewport Faces
_FACES_A_FOOT = 3.0  # across it, at the least
_FACES_A_BEND = 8.0  # about so many come of each mark of the cover
_OUT_OF_VIEW = 6.0  # A metre outside the picture counts as so many from the camera.
_MORPH = 1.4  # A vertex has its own height once its parent face is this many times too large.


def _wanted_size(t: Tree, facts: Facts, pixels: Out, scale: Out) -> Out:
    """Of a face, in metres. Without a camera it is the finest everywhere."""
    eye, lens = view.camera(t), t.add("GeometryNodeCameraInfo", t.add("GeometryNodeInputActiveCamera"))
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


def _read_pages(t: Tree, pages: Pages) -> tuple[Out, Out]:
    """Returns a vertex's tracks as `Sample` has them, and the layer's depth."""
    now, following = pages.read(False, False), pages.read(True, False)
    between = t.parameter(playback.BETWEEN, 0.0)

    def blended(kind: str, first: Out, second: Out) -> Out:
        return switch(t, kind, between > 0.0, first, t.mix(between, first, second))

    return blended("VECTOR", now.tracks, following.tracks), blended("FLOAT", now.depth, following.depth)


class _Ground:
    """Readies a ground for the refiner. `extent` is the chart's, and `scale` leads to metres.

    If there are more marks of the cover than `most_bends`, they ask for larger faces.
    """

    def __init__(
        self,
        t: Tree,
        inputs: Out,
        mesh: Out,
        extent: Out,
        scale: Out,
        twist: Out,
        most_bends: Out | float = 1e9,
    ) -> None:
        self._t, self._inputs = t, inputs
        with t.frame("Note the layer"):
            uv_map, spot = chart.UVMap(t, inputs), named(t, SPOT)
            mesh = refine_nodes.note_layer(t, inputs, mesh, uv_map)
            mesh = store(t, mesh, "POINT", SPOT, named(t, chart.DISPLACE_UV) * extent, "FLOAT_VECTOR")
            mesh = uv_map.remove(removed(t, mesh, chart.DISPLACE_UV, chart.NORMAL))
            mesh = refine_nodes.raise_top(t, mesh, inputs["Layer"])
        with t.frame("Which faces are near a mark"):
            guide = t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
            self._marks = t.add("GeometryNodeSeparateGeometry", guide, number(t, IS_MARK))
            bends = t.add(
                "GeometryNodeAttributeStatistic", self._marks, None, named(t, MARK).parts()[2] > 0.0
            )["Sum"]
            higher = t.vector(1.0, 1.0, t.math("SQRT", t.math("MAXIMUM", bends / most_bends, 1.0)))
            nearest = t.add(
                "GeometryNodeProximity",
                t.add("GeometryNodeSetPosition", self._marks, position=named(t, MARK) * higher),
                sample_position=on(t, "FACE", spot),
                options={"target_element": "POINTS"},
            )
            reach = 1.6 * refine.radius(t, spot) + inputs["Reach"]
            self._is_near = (nearest["Distance"] < reach) * nearest["Is Valid"] * number(t, ON_MAP)
            edge = t.add("GeometryNodeInputMeshEdgeVertices")
            self.edge_length = on(t, "EDGE", ((edge["Position 1"] - edge["Position 2"]) * scale).length())
        with t.frame("Cut twisted faces as they are drawn, or they would change shape"):
            mesh = refine_nodes.untwisted(t, twist, mesh, self._is_near)
            self._mesh = store(t, mesh, "FACE", FLAT, refine_nodes.face_normal(t), "FLOAT_VECTOR")

    def affordable(self, wanted: Out, most: Out) -> Out:
        """Returns that size of face, or a larger one if the tracks would get too many."""
        t, each = self._t, (2.2 * self._inputs["Mark Side"] / wanted) ** 2.0
        is_track = named(t, MARK).parts()[2] < 1e-9
        total = t.add("GeometryNodeAttributeStatistic", self._marks, is_track, each)["Sum"]
        return wanted * t.math("SQRT", t.math("MAXIMUM", total / most, 1.0))

    def refined(self, wanted: Out, most: Out, blend: refine.Blend, weld: refine.Weld | None = None) -> Out:
        t, inputs = self._t, self._inputs
        with t.frame("Halve the faces that are too large, again and again"):
            wanted = switch(t, "FLOAT", self._is_near, refine.ANY_SIZE, wanted)
            size, sides = on(t, "FACE", self.edge_length), 1 - number(t, ON_MAP)
            parts = refine.refine(t, self._mesh, size, wanted, most, sides=sides, blend=blend, weld=weld)
            mesh = t.add("GeometryNodeSetPosition", joined(t, *parts), position=named(t, REST))
        with t.frame("An export's UVs span the tracks"):
            uv = (named(t, SPOT) - inputs["Window Low"]) / inputs["Window Size"]
            held = t.math("MINIMUM", t.math("MAXIMUM", uv, (0.0, 0.0, 0.0)), (1.0, 1.0, 1.0))
            is_out = on(t, "FACE", on(t, "POINT", (held - uv).length() > 0.0)) > 0.0
            mesh = chart.UVMap(t, inputs).store_alone(mesh, uv * (1 - is_out))
        return store(t, mesh, "POINT", TRACKED, 1.0)


@define(
    "Petrichor Refine Evenly",
    "Geometry",
    revision=1,
    inputs=[
        *(each for each in _INPUTS if each.name != "Face Pixels"),
        Socket("Texel", "Float", "The width of a texel in metres", 0.005),
        Socket("Foot Width", "Float", "That of the narrowest foot, in metres", 0.1),
        Socket("Twist", "Float", "How far from flat a face may be, in the object's space", 0.005),
        Socket("Extent", "Vector", "The chart's width and height in metres", (1.0, 1.0, 1.0)),
        Socket("Scale", "Vector", "From the object's space to metres", (1.0, 1.0, 1.0)),
        Socket("Cover", "Image", "The share of the layer that lies at each place"),
    ],
    outputs=[_GEOMETRY],
)
def refine_evenly(t: Tree, inputs: Out) -> list[Out]:
    """Subdivides a big ground along all its tracks, for the viewport."""
    parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
    few = inputs["Viewport Faces"] * _QUICK_SHARE
    ground = _Ground(
        t, inputs, parts["Mesh"], inputs["Extent"], inputs["Scale"], inputs["Twist"], few / _FACES_A_BEND
    )
    with t.frame("Playback is quick with a share of the faces. The rest are for prints that would be lost"):
        finest = _FINEST * inputs["Texel"]
        most = switch(t, "FLOAT", inputs["Live"], inputs["Viewport Faces"], few)
        needed = t.math("MAXIMUM", inputs["Foot Width"] / _FACES_A_FOOT, finest)
        wanted = ground.affordable(t.math("MINIMUM", ground.affordable(finest, few), needed), most)
    with t.frame("Seams keep their neighbours' cover. Those that cross a track are short, and are welded"):
        options = {"extension": "EXTEND", "interpolation": "Cubic"}
        image = t.add(
            "GeometryNodeImageTexture", inputs["Cover"], named(t, SPOT) / inputs["Extent"], options=options
        )
        cover = switch(
            t, "FLOAT", t.add("GeometryNodeImageInfo", inputs["Cover"]) > 0.0, 1.0, image.parts()[0]
        )
        blend = refine.Blend(_COVER, cover, number(t, TOP) > 0.99999)
        kinds = {SPOT: "FLOAT_VECTOR", REST: "FLOAT_VECTOR", _COVER: "FLOAT"}
        weld = refine.Weld(kinds, (ground.edge_length < 1.5 * wanted) * (number(t, TOP) > 0.99999))
    return [joined(t, ground.refined(wanted, most, blend, weld), *parts.node.outputs[1:])]


def twist(facts: Facts) -> float:
    return facts.paging.texel / max(facts.scale)


def refine_by_camera(record: PetrichorRecord, facts: Facts) -> bpy.types.NodeTree:
    coarse = COARSE in record.maps and images.ensure_image(record, COARSE).session_uid

    def body(t: Tree, inputs: Out) -> list[Out]:
        """Subdivides one ground's tracks by their distance from the camera, and looks up their heights."""
        parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
        extent, scale = facts.parameter(t, "Extent"), facts.parameter(t, "Scale")
        ground = _Ground(t, inputs, parts["Mesh"], extent, scale, t.parameter("Twist", twist(facts)))
        with t.frame("How large a face may be"):
            most = refine_nodes.most_faces(t, inputs)
            wanted = ground.affordable(_wanted_size(t, facts, inputs["Face Pixels"], scale), most)
        with t.frame("Height"):
            pages, is_top = Pages(t, record, facts, named(t, SPOT)), number(t, TOP) > 0.99999
            tracks, depth = _read_pages(t, pages)

            def height(tracks: Out, cover: Out) -> Out:
                lying = depth * number(t, SHARE)
                above_mesh = t.math("MAXIMUM", tracks.parts()[0] + lying, 0.0) * cover
                return above_mesh if facts.lies_on_mesh else above_mesh - lying

            own = (refine.parent_size(t) / wanted).ramp(1.0, _MORPH) * is_top
        refined = ground.refined(
            wanted, most, refine.Blend(_HEIGHT, height(tracks, pages.cover(False)[0]), own)
        )
        with t.frame("The viewport's mesh is refined already"):
            is_refined = sample(t, parts["Mesh"], "POINT", number(t, _COVER)["Exists"], 0).parts()[0]
            seen = _read_pages(t, Pages(t, record, facts, named(t, SPOT), COARSE))[0] if coarse else tracks
            reused = store(t, parts["Mesh"], "POINT", _HEIGHT, height(seen, number(t, _COVER)) * is_top)
            mesh = switch(t, "GEOMETRY", is_refined, refined, removed(t, reused, _COVER))
        with t.frame("Hand the heights to Displace"):
            uv = on(t, "POINT", t.vector(number(t, _HEIGHT), 0.0))
            mesh = removed(t, store(t, mesh, "CORNER", chart.DISPLACE_UV, uv, "FLOAT2"), _HEIGHT)
        with t.frame("Where Cycles scales the pages down, the mesh carries the tracks"):
            limits = (simplify.texture_limit(t, in_viewport) for in_viewport in (False, True))
            is_scaled = t.mix(t.add("GeometryNodeIsViewport"), *limits) < facts.parameter(t, "Longest Side")
            carrying = store(
                t, store(t, mesh, "POINT", TRACKS, tracks, "FLOAT_VECTOR"), "POINT", DEPTH, depth
            )
            mesh = switch(t, "GEOMETRY", is_scaled, mesh, carrying)
        return [joined(t, mesh, *parts.node.outputs[1:])]

    recipe = Group(f"Refine {record.uid}", "Geometry", 1, _INPUTS, [_GEOMETRY], body)
    return recipe.updated({**facts.parameters, "Twist": twist(facts)}, (facts.source(record), coarse))
