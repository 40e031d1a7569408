"""The node group through which a material reads one ground's maps."""

from dataclasses import dataclass, replace

import bpy

from ...blender.records import PetrichorRecord
from ...blender.write import images, playback
from ...nodes import aov, chart, simplify, snow
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Parameters, Socket
from ...surface.winter import THIN
from . import refine_nodes
from .page_nodes import DEPTH, SPOT, TRACKS, Facts, Pages

_OUTPUTS = [
    Socket("Track", "Float", "1 in prints and on their rims, and 0 on untouched ground"),
    Socket("Compaction", "Float", "How far the layer is pressed down, from 0 to 1"),
    Socket("Age", "Float", "Seconds since a track was last touched. It is 0 on untouched ground"),
    Socket("Height", "Float", "Metres above the mesh"),
    Socket("Offset", "Float", "Metres above the untouched top: negative in a print, positive on a rim"),
    Socket("Normal", "Vector", "The ground's normal, with the detail that is finer than the mesh"),
    Socket("Place", "Vector", "Metres along the ground's own axes, for textures that stay on it"),
    Socket("Displacement", "Vector", "What the mesh lacks of the map, for Cycles' adaptive subdivision"),
    Socket("Bare", "Float", "The share of the layer that is missing, from 0 to 1"),
]


@dataclass(frozen=True)
class Shape:
    """How one ground's layer lies."""

    depth: float  # m
    unit_scale: float
    scale: tuple[float, ...]  # the object's
    lift: (
        tuple[float, ...] | float
    )  # where a metre of height moves a point in its space, or how far along its normal
    lies_on_mesh: bool
    may_thaw: bool


@dataclass(frozen=True)
class _Found:
    height: Out
    offset: Out
    compaction: Out
    age: Out
    normal: Out
    lying: Out  # the share of the layer


def _attribute(t: Tree, name: str, output: int | str = 2) -> Out:
    """Its number, unless another output is named. Versions differ in what they call that one."""
    return t.add("ShaderNodeAttribute", options={"attribute_name": name})[output]


def _from_maps(t: Tree, record: PetrichorRecord, along_normal: Out, unit_scale: Out) -> _Found:
    def read(name: str, interpolation: str) -> Out:
        return chart.read_map(uv, images.ensure_map(record, name), interpolation, "EXTEND")[0].parts()[0]

    with t.frame("The maps"):
        uv, share = chart.read_uv(t, record.uv_suffix), _attribute(t, refine_nodes.SHARE)
        height = read("height", "Cubic") * t.mix(_attribute(t, refine_nodes.BEYOND), 1.0, share)
        compaction, age = read("compaction", "Linear"), read("age", "Linear")
    with t.frame("The first texel holds the untouched layer"):
        untouched = images.sample(record, "height", t.vector(0.0, 0.0), interpolation="Closest")[0].parts()[0]
        lying = 1 - _attribute(t, refine_nodes.BARE)
        height, offset = height * lying, (height - untouched * share) * lying
        # A height field's stored normal already has the slope of its vertex group.
        normal = chart.displaced_normal(t, t.mix(along_normal > 0.0, offset, height), unit_scale)
    return _Found(height, offset, compaction, age, normal, lying * share)


def _from_pages(t: Tree, record: PetrichorRecord, facts: Facts, lift: Out) -> _Found:
    with t.frame("The pages"):
        pages, share = (
            Pages(t, record, facts, _attribute(t, SPOT, "Vector")),
            _attribute(t, refine_nodes.SHARE),
        )
        now, following, between = (
            pages.read(False, True),
            pages.read(True, True),
            t.parameter(playback.BETWEEN, 0.0),
        )
        assert now.slope and following.slope
        tracks, depth = (
            chart.blend(now.tracks, following.tracks, between),
            chart.blend(now.depth, following.depth, between),
        )
    with t.frame("Where Cycles scales them down, the mesh carries the tracks"):
        limit = t.math("MINIMUM", simplify.texture_limit(t), simplify.texture_limit(t, in_viewport=True))
        carried = _attribute(t, DEPTH)
        is_scaled = (limit < facts.parameter(t, "Longest Side")) * (carried > 0.0)
        on_map = _attribute(t, refine_nodes.ON_MAP)
        offset, compaction, age = (t.mix(is_scaled, tracks, _attribute(t, TRACKS, "Vector")) * on_map).parts()
        top = t.mix(is_scaled, depth, carried) * share
    with t.frame("Their slopes tilt the normal"):
        cover, cover_slope = pages.cover(True)
        across, up, _ = (
            chart.blend(now.slope, following.slope, between) * cover + cover_slope * (top + offset)
        ).parts()
        x, y = (facts.parameter(t, f"Along {name}") for name in "XY")
        base = _attribute(t, chart.NORMAL, "Vector")
        normal = chart.to_world(t, base - (x * across + y * up) * (base.dot(lift) * on_map), "NORMAL")
        normal = t.mix(is_scaled, normal, t.add("ShaderNodeNewGeometry")["Normal"])
    height = (top + offset) * cover
    height = height if facts.lies_on_mesh else height - top
    return _Found(height, offset * cover, compaction, age, normal, cover * share)


def build(record: PetrichorRecord, shape: Shape, facts: Facts | None = None) -> bpy.types.NodeTree:
    """Builds or rebuilds a ground's own group. It reads pages if it is given their facts."""
    lift = shape.lift
    values: Parameters = {
        **(facts.parameters if facts else {}),
        "Lift along Normal": 0.0 if isinstance(lift, tuple) else lift,
        "Lift": lift if isinstance(lift, tuple) else (0.0, 0.0, 0.0),
        "Unit Scale": shape.unit_scale,
        "Depth": shape.depth,
        "Scale": tuple(abs(each) * shape.unit_scale for each in shape.scale),
        "Lies on Mesh": float(shape.lies_on_mesh),
    }

    def body(t: Tree, _: Out) -> list[Out]:
        """The tracks on one ground."""

        def parameter(name: str) -> Out:
            return t.parameter(name, values[name])

        along_normal, way = parameter("Lift along Normal"), parameter("Lift")
        if facts:
            found = _from_pages(t, record, facts, way)
        else:
            found = _from_maps(t, record, along_normal, parameter("Unit Scale"))
        if shape.may_thaw:
            with t.frame("The weather's snow gathers and thaws. A thaw takes what is trodden first"):
                growth, loss, _ = snow.state(t)
                left = found.lying * found.compaction.times_plus(-0.7, 1.0)
                loss *= left.mapped(0.0, 1.0, 1 + THIN, 1.0)
                height = t.math("MAXIMUM", found.height * (1 + growth) - loss * parameter("Depth"), 0.0)
                lying = found.lying * (1 + growth) - loss
                found = replace(found, height=height, lying=lying)
        with t.frame("Detail"):
            pressed = t.math("ABSOLUTE", found.offset) / parameter("Depth")
            track = t.math("MAXIMUM", pressed, found.compaction).ramp(0.01, 0.1)
            aov.write(t, "track", track)
            way += _attribute(t, chart.NORMAL, "Vector").unit() * along_normal
            # Bump goes wrong on Object coordinates in EEVEE on software GL, so the place comes from the mesh.
            raised = _attribute(t, refine_nodes.REST, "Vector") + way * found.height
            place = raised * parameter("Scale")
            lacking = raised - t.add("ShaderNodeTexCoord")["Object"]
            on_map = _attribute(t, refine_nodes.ON_MAP)
            lacking *= (_attribute(t, refine_nodes.TRACKED) > 0.0) * on_map
            displacement = t.add(
                "ShaderNodeVectorDisplacement", lacking, 0.0, 1.0, options={"space": "OBJECT"}
            )
            bare = (1 - found.lying).between(0, 1) * on_map * parameter("Lies on Mesh")
        return [
            track,
            found.compaction,
            found.age,
            found.height,
            found.offset,
            found.normal,
            place,
            displacement,
            bare,
        ]

    recipe = Group(f"Tracks {record.uid}", "Shader", 1, [], _OUTPUTS, body)
    return recipe.updated(values, (facts.source(record), shape.may_thaw)) if facts else recipe.rebuilt()


def placeholder(record: PetrichorRecord) -> bpy.types.NodeTree:
    """For a material that is made before the ground is laid out."""

    def body(t: Tree, _: Out) -> list[None]:
        """The tracks on one ground."""
        return [None] * len(_OUTPUTS)

    return Group(f"Tracks {record.uid}", "Shader", 1, [], _OUTPUTS, body).rebuilt()
