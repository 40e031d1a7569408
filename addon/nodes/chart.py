"""The Geometry Nodes group that gives a mesh its chart UVs, and the shader nodes that read by them."""

import bpy

from .builder import IDLES, IS_MANAGED, Out, Tree, Value
from .group import Socket, define, is_ours

UV = "petrichor_uv"
SPARE_UV = "petrichor_spare_uv"  # the same values as a vector, which does not count as a UV map
# This one leaps off the map across a slab's sides. Shading by it would stall software texture filters.
DISPLACE_UV = "petrichor_displace_uv"
REST = "petrichor_unbent"  # each point's place as the surface was laid out, in object space
NORMAL = "petrichor_normal"  # of the surface before it is displaced, in object space
GUIDE_ATTRIBUTES = ("u", "v", "offset_and_side")


Map = tuple[bpy.types.Image, bpy.types.Image]  # of this frame, and of the next

SUFFIX = Socket("Suffix", "String", "Follows the name of the UV map, so that each effect has its own", "")


def on(t: Tree, domain: str, value: Out) -> Out:
    kind = "FLOAT_VECTOR" if value.socket.type == "VECTOR" else "FLOAT"
    return t.add("GeometryNodeFieldOnDomain", value, options={"domain": domain, "data_type": kind})


def switch(t: Tree, kind: str, condition: Out, no: Value, yes: Value) -> Out:
    return t.add("GeometryNodeSwitch", condition, no, yes, options={"input_type": kind})


def sample(t: Tree, geometry: Out, domain: str, value: Out, index: Out | int) -> Out:
    options = {"data_type": "FLOAT_VECTOR", "domain": domain}
    return t.add("GeometryNodeSampleIndex", geometry, value, index, options=options)


def named(t: Tree, name: str | Out, kind: str = "FLOAT_VECTOR") -> Out:
    return t.add("GeometryNodeInputNamedAttribute", name, options={"data_type": kind})


def store(t: Tree, mesh: Out, domain: str, name: str | Out, value: Out | float, kind: str = "FLOAT") -> Out:
    options = {"data_type": kind, "domain": domain}
    return t.add("GeometryNodeStoreNamedAttribute", mesh, name=name, value=value, options=options)


def removed(t: Tree, mesh: Out, *names: str | Out) -> Out:
    for name in names:
        mesh = t.add("GeometryNodeRemoveAttribute", mesh, name=name)
    return mesh


def joined(t: Tree, first: Out, *others: Out | bpy.types.NodeSocket) -> Out:
    made = t.add("GeometryNodeJoinGeometry", first)
    for other in others:
        t.tree.links.new(other.socket if isinstance(other, Out) else other, made.node.inputs[0])
    return made


def is_all(t: Tree, mesh: Out, value: Out) -> Out:
    """Tells whether a value of 0 or 1 is 1 on every face."""
    return t.add("GeometryNodeAttributeStatistic", mesh, None, value, options={"domain": "FACE"})["Min"]


def note_normal(t: Tree, mesh: Out, flat: Out, smooth: Out, on_map: Out, is_whole: Out) -> Out:
    """A mesh that is all on the map has no sharp edge, so its vertices can hold NORMAL, for far less."""
    sharp = store(t, mesh, "CORNER", NORMAL, switch(t, "VECTOR", on_map, flat, smooth), "FLOAT_VECTOR")
    return switch(t, "GEOMETRY", is_whole, sharp, store(t, mesh, "POINT", NORMAL, smooth, "FLOAT_VECTOR"))


def _store(t: Tree, mesh: Out, name: str | Out, kind: str, value: Out | float) -> Out:
    return store(t, mesh, "CORNER", name, value, kind)


class UVMap:
    """One effect's UV map and its spare, in a group that has the input SUFFIX."""

    def __init__(self, t: Tree, inputs: Out) -> None:
        self._t = t
        self._name, self._spare = (self._suffixed(name, inputs[SUFFIX.name]) for name in (UV, SPARE_UV))

    def _suffixed(self, name: str, suffix: Out) -> Out:
        return self._t.add("FunctionNodeReplaceString", f"{name}*", "*", suffix)

    def read(self) -> Out:
        return named(self._t, self._name)

    def store(self, mesh: Out, uv: Out | float) -> Out:
        return _store(self._t, self.store_alone(mesh, uv), self._spare, "FLOAT_VECTOR", self.read())

    def store_alone(self, mesh: Out, uv: Out | float) -> Out:
        """Without the spare, where none of our shaders reads it."""
        return _store(self._t, mesh, self._name, "FLOAT2", uv)

    def remove(self, mesh: Out) -> Out:
        return removed(self._t, mesh, self._name, self._spare)


@define(
    "Petrichor Chart",
    "Geometry",
    revision=6,
    inputs=[
        Socket("Geometry", "Geometry", "The surface"),
        Socket("Guide", "Object", "The surface as it was laid out on the map"),
        Socket("Displaced", "Bool", "Prepare the surface for a Displace modifier", False),
        SUFFIX,
    ],
    outputs=[Socket("Geometry", "Geometry", "The surface, with its UV map")],
)
def chart(t: Tree, inputs: Out) -> list[Out]:
    """Gives a surface the UVs that Petrichor's maps are laid out in."""
    with t.frame("Is the mesh still the guide's?"):
        parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
        mesh, guide = parts["Mesh"], t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
        ours, theirs = (t.add("GeometryNodeAttributeDomainSize", each) for each in (mesh, guide))
        # Points are not counted, since a guide may have loose ones that mark tracks.
        counts = [t.math("COMPARE", ours[n], theirs[n], 0.5) for n in ("Face Corner Count", "Face Count")]
        same = counts[0] * counts[1]
    with t.frame("Match by index if so, and by place if not"):
        position = t.add("GeometryNodeInputPosition")
        nearest = t.add("GeometryNodeSampleNearest", guide, position, options={"domain": "FACE"})
        face = on(t, "FACE", switch(t, "INT", same, nearest, t.add("GeometryNodeInputIndex")))
        # Sampled by index, values are never held for all the corners at once.
        u, v, offset = (sample(t, guide, "FACE", named(t, name), face) for name in GUIDE_ATTRIBUTES)
        vertex = t.add("GeometryNodeVertexOfCorner")
        place = sample(t, switch(t, "GEOMETRY", same, mesh, guide), "POINT", position, vertex)
    with t.frame("Project"):
        (u0, v0, side), uv_map = offset.parts(), UVMap(t, inputs)
        on_map, uv = t.math("ABSOLUTE", side), uv_map.read()
        projected = t.vector(u.dot(place) + u0, v.dot(place) + v0)
        charted = uv_map.store(mesh, switch(t, "VECTOR", on_map, (-1.0, -1.0, 0.0), projected))
        undisplaced = _store(t, charted, REST, "FLOAT_VECTOR", place)
    with t.frame("Displace reads one UV a vertex, from any of its faces"):
        share = on(t, "POINT", on(t, "CORNER", on_map))
        at_vertex = on(t, "POINT", on(t, "CORNER", uv * on_map)) / share
        elsewhere = switch(t, "VECTOR", share, (-1000.0, -1000.0, 0.0), at_vertex)
        is_whole = is_all(t, mesh, on_map)
        for_displace = switch(t, "VECTOR", is_whole, switch(t, "VECTOR", on_map, elsewhere, uv), uv)
        ready = _store(t, charted, DISPLACE_UV, "FLOAT2", for_displace)
    with t.frame("Face the layer outwards, and note its normal"):
        flat = on(t, "FACE", t.add("GeometryNodeInputNormal"))
        ready = note_normal(
            t, ready, flat, on(t, "POINT", on(t, "FACE", flat * side)).unit(), on_map, is_whole
        )
        ready = t.add("GeometryNodeSetShadeSmooth", ready, on_map, options={"domain": "FACE"})
        ready = t.add("GeometryNodeFlipFaces", ready, side < -0.5)
        result = switch(t, "GEOMETRY", inputs["Displaced"], undisplaced, ready)
    return [joined(t, result, *parts.node.outputs[1:])]


def read_uv(t: Tree, suffix: str) -> Out:
    """The place on the maps. EEVEE in Blender 4.5 reads zero from any UV map after a mesh's eighth.

    The spare is for that case alone, since a later Subdivision smooths only true UV maps.
    """
    uv = t.add("ShaderNodeUVMap", options={"uv_map": UV + suffix})
    spare = t.add("ShaderNodeAttribute", options={"attribute_name": SPARE_UV + suffix})["Vector"]
    return t.mix(uv.length() > 0.0, spare, uv)


def read_map(
    uv: Out, images: Map, interpolation: str = "Linear", extension: str = "CLIP", outputs: int = 1
) -> list[Out]:
    """A map's colour, and its alpha if there are two `outputs`, at the place that `read_uv` gave.

    `playback` drives the blend from one frame to the next.
    """
    t, options = uv.tree, {"extension": extension, "interpolation": interpolation}
    now, following = (
        t.add("ShaderNodeTexImage", uv, options={"image": image, **options}) for image in images
    )
    return [blend(now[index], following[index]) for index in range(outputs)]


def _image_node(uv: Out, image: bpy.types.Image, **options: str) -> Out:
    t, options = uv.tree, {"extension": "EXTEND", **options}
    if t.tree.type == "GEOMETRY":
        return t.add("GeometryNodeImageTexture", image, uv, options=options)
    return t.add("ShaderNodeTexImage", uv, options={"image": image, **options})


def read_image(uv: Out, image: bpy.types.Image, **options: str) -> tuple[Out, Out]:
    """Its colour as a vector, and its alpha, in shader nodes or in Geometry Nodes."""
    node = _image_node(uv, image, **options)
    return node * (1.0, 1.0, 1.0), node["Alpha"]


def read_spline(place: Out, size: Out, image: bpy.types.Image) -> tuple[Out, Out, Out]:
    """An atlas's colour, the nearest alpha, and the slope of red. The place and the size are in texels.

    It is a quadratic B-spline through nine texels. Where the place jumps, Linear would show mipmaps in EEVEE,
    and Cubic would make Mesa's software driver visit every texel that the jump spans.
    """
    t, corner = place.tree, place.tree.math("FLOOR", place)
    step = t.math("DIVIDE", (1.0, 1.0, 0.0), size)
    middle, (x, y, _) = (corner + 0.5) * step, (place - corner).parts()
    (left, right), (down, up) = ((each.times_plus(0.5, 0.5), each * 0.5) for each in (x, y))
    lefts, rights = [], []
    for row in (-1.0, 0.0, 1.0):
        a, b, c = (
            _image_node(step.times_plus((column, row, 0.0), middle), image, interpolation="Closest")
            for column in (-1.0, 0.0, 1.0)
        )
        lefts.append(t.mix(left, a, b))
        rights.append(t.mix(right, b, c))
        if not row:
            alpha = b["Alpha"]
        if row < 1:
            middle = middle.after(rights[-1])
    low_left, low_right = (t.mix(down, each[0], each[1]) for each in (lefts, rights))
    high_left, high_right = (t.mix(up, each[1], each[2]) for each in (lefts, rights))
    low, high = t.mix(x, low_left, low_right), t.mix(x, high_left, high_right)
    across = t.mix(y, low_right, high_right) - t.mix(y, low_left, high_left)
    slope = t.vector(across.parts()[0], (high - low).parts()[0]) * 2.0
    return t.mix(y, low, high) * (1.0, 1.0, 1.0), alpha, slope


def blend(now: Out, following: Out, share: Out | float = 0.0) -> Out:
    """Mixes two frames. In a shader group of ours it is muted until `playback` needs it."""
    mixed = now.tree.mix(share, now, following)
    mixed.node.label, mixed.node[IS_MANAGED] = "Between Frames", True
    if now.tree.tree.type == "SHADER" and is_ours(now.tree.tree):
        mixed.node[IDLES] = mixed.node.mute = True
    return mixed


def to_world(t: Tree, vector: Out, kind: str = "VECTOR") -> Out:
    options = {"vector_type": kind, "convert_from": "OBJECT", "convert_to": "WORLD"}
    return t.add("ShaderNodeVectorTransform", vector, options=options).unit()


def object_scale(t: Tree) -> Out:
    """Returns the lengths of the object's axes."""
    options = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    axes = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
    return t.vector(*(t.add("ShaderNodeVectorTransform", axis, options=options).length() for axis in axes))


def turned_to_world(t: Tree, vector: Out, scale: Out) -> Out:
    """Turns a vector from the object's axes, keeping its length. `scale` is what `object_scale` gave."""
    options = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    return t.add("ShaderNodeVectorTransform", vector / scale, options=options)


def undisplaced_normal(t: Tree) -> Out:
    """In world space. On a mesh that has no effect, it is the mesh's own."""
    noted = t.add("ShaderNodeAttribute", options={"attribute_name": NORMAL})["Vector"]
    return to_world(t, t.mix(noted.length() > 0.0, t.add("ShaderNodeTexCoord")["Normal"], noted), "NORMAL")


def displaced_normal(t: Tree, height: Out, unit_scale: Out) -> Out:
    """The normal of a displaced surface, taken from its map, which is finer than its mesh."""
    return t.add("ShaderNodeBump", distance=1 / unit_scale, height=height, normal=undisplaced_normal(t))
