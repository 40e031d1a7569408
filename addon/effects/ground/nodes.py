"""The look of snow, sand and mud, and the material that joins one of them to a ground's tracks."""

from typing import Any

import bpy
import numpy as np

from ...blender.write import material_edits
from ...colours import in_working_space
from ...nodes import aov, chart, edits, material, overlay, tiles
from ...nodes import snow as shared
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket, define, factor
from . import refine_nodes

_OUTPUTS = [Socket("BSDF", "Shader", "The ground")]
_FROM_TRACKS = ("Track", "Compaction", "Normal", "Place")
_TRACKS_NODE = "Petrichor Tracks"
_BARE = 0.15, 0.15, 0.15


def _inputs(colour: tuple[float, ...], pressed: tuple[float, ...], *more: Socket) -> list[Socket]:
    return [
        Socket("Track", "Float", "From the ground's Tracks group"),
        Socket("Compaction", "Float", "From the ground's Tracks group"),
        Socket("Normal", "Vector", "From the ground's Tracks group"),
        Socket("Place", "Vector", "From the ground's Tracks group"),
        Socket("Color", "Color", "Untouched ground", colour),
        Socket("Pressed Color", "Color", "The floor of a track", pressed),
        factor("Grain", "The strength of the fine relief", 1.0),
        *more,
        Socket("Unit Scale", "Float", "Metres in one scene unit", 1.0, (1e-6, 1e6)),
        Socket("Bare Color", "Color", "The ground where the layer is missing", _BARE),
        Socket("Bare", "Float", "From the ground's Tracks group"),
    ]


class _Layer:
    """What the three kinds share: how pressed a point is, and relief measured in metres."""

    def __init__(self, t: Tree, inputs: Out) -> None:
        self._t, self._inputs = t, inputs
        with t.frame("The layer"):
            self.pressed = inputs["Compaction"].ramp(0.1, 0.9)
            self.colour = t.mix(self.pressed, inputs["Color"], inputs["Pressed Color"])
            own = t.add("ShaderNodeNewGeometry")
            self.base = t.mix(inputs["Normal"].length() > 0.0, own["Normal"], inputs["Normal"])
            self._has_place = inputs["Place"].length() > 0.0
            self.place = t.mix(self._has_place, own["Position"] * inputs["Unit Scale"], inputs["Place"])

    def noise(self, size: float, detail: float = 0.0, stretch: tuple[float, ...] | None = None) -> Out:
        """From about -0.3 to 0.3, with features `size` metres wide."""
        place = self.place / stretch if stretch else self.place
        return self._t.add("ShaderNodeTexNoise", place, scale=1 / size, detail=detail, roughness=0.55) - 0.5

    def sloped_noise(self, size: float, detail: float) -> tuple[Out, Out]:
        """As `noise`, with its slope. A Bump node would read the tracks three more times to find that."""
        step = size / 32
        here, *beside = (
            self._t.add("ShaderNodeTexNoise", place, scale=1 / size, detail=detail, roughness=0.55)
            for place in (self.place, *(self.place + tuple(way) for way in (step * np.eye(3)).tolist()))
        )
        return here - 0.5, (self._t.vector(*beside) - here) * (1 / step)

    def relief(self, fine: float, coarse: float, stretch: float = 1.0) -> tuple[tiles.Noise, tiles.Noise]:
        """Two sizes of noise that cost little, and know their slopes."""
        finer = tiles.noise(self.place, (fine, fine, fine))
        return finer, tiles.noise(self.place, (coarse * stretch, coarse, coarse), finer)

    def tilted(self, normal: Out, slope: Out) -> Out:
        """The slope is along the axes of the place."""
        t = self._t
        slope = t.mix(self._has_place, slope, chart.turned_to_world(t, slope, chart.object_scale(t)))
        return (normal + (normal * normal.dot(slope) - slope) * self._inputs["Grain"]).unit()

    def bare(self, patches: Out) -> Out:
        """Where the layer is thin, the ground shows through in `patches`, from about -0.2 to 0.2."""
        t = self._t
        with t.frame("Where it is too thin"):
            missing = t.add("ShaderNodeAttribute", options={"attribute_name": refine_nodes.BARE})[2]
            return (t.math("MAXIMUM", missing, self._inputs["Bare"]) + patches).ramp(0.7, 0.95)

    def over_bare_ground(self, shader: Out, patches: Out, is_bare: Out | None = None) -> Out:
        t, is_bare = self._t, is_bare or self.bare(patches)
        with t.frame("Bare ground"):
            colour = self._inputs["Bare Color"] * (1 - 2 * patches)
            return t.mix(is_bare, shader, t.add("ShaderNodeBsdfDiffuse", colour, normal=self.base))


_SNOW_INPUTS = _inputs(
    shared.COLOUR,
    (0.66, 0.74, 0.86),
    factor("Sparkle", "Glints from ice crystals", 0.7),
    factor("Softness", "How much light spreads under the surface", 0.5),
)
_COVER = Socket("Cover", "Float", "1 where snow lies, and 0 where the ground shows")
_WET, _SLUSH = (0.72, 0.74, 0.76), (0.2, 0.185, 0.17)  # how much light those keep


def _snow(t: Tree, inputs: Out, layer: _Layer) -> tuple[Out, Out, Out]:
    """Returns the shader, its patches, and where it is bare."""
    loose, wet = 1 - layer.pressed, shared.state(t)[2]
    with t.frame("Drifts and powder. It is pitted where it is thin or thawing"):
        powder, drifts = layer.relief(0.014, 0.22, stretch=2.0)
        rough = t.math("MAXIMUM", inputs["Bare"].ramp(0.42, 0.75), wet * 0.12)
        depth = (0.003 + 0.003 * inputs["Track"]) * (0.4 + 0.6 * loose)
        normal = layer.tilted(layer.base, drifts.slope * rough.times_plus(0.07, 0.018) + powder.slope * depth)
        patches = drifts.height * 0.45 + powder.height * 0.6
    with t.frame("Wet snow is grey, and slush where it is trodden"):
        slush = wet * (layer.pressed + patches * inputs["Track"] * 2.0).ramp(0.1, 0.9)
        colour = layer.colour * t.mix(
            slush, t.mix(wet * drifts.height.times_plus(1.5, 0.85), (1.0,) * 3, _WET), _SLUSH
        )
    with t.frame("Crystals, each a small mirror at its own angle"):
        crystal = t.add("ShaderNodeTexWhiteNoise", t.math("FLOOR", layer.place * 350.0))
        facet = (layer.base * 0.55 + crystal["Color"] - 0.5).unit()
        glints = t.add("ShaderNodeBsdfAnisotropic", (1.0, 1.0, 1.0), 0.22, normal=facet)
        share = (crystal < 0.14) * inputs["Sparkle"] * loose * 0.25
    body = t.add(
        "ShaderNodeBsdfPrincipled",
        base_color=colour,
        roughness=t.mix(slush, 0.7 - 0.2 * (layer.pressed + wet), 0.14),
        ior=1.31,
        normal=normal,
        subsurface_weight=inputs["Softness"] * (1 - slush),
        subsurface_radius=(0.65, 0.82, 1.0),
        subsurface_scale=0.035 / inputs["Unit Scale"],
        options={"subsurface_method": "BURLEY"},
    )
    is_bare = layer.bare(patches)
    aov.write(t, "snow", 1 - is_bare)
    return t.mix(share, body, glints), patches, is_bare


@define("Snow", "Shader", revision=7, inputs=_SNOW_INPUTS, outputs=[*_OUTPUTS, _COVER])
def snow(t: Tree, inputs: Out) -> list[Out]:
    """Powder snow, bluer and icier where it is packed."""
    layer = _Layer(t, inputs)
    shader, patches, is_bare = _snow(t, inputs, layer)
    return [layer.over_bare_ground(shader, patches, is_bare), 1 - is_bare]


@define(
    "Snow over Ground",
    "Shader",
    revision=1,
    inputs=[
        Socket("Shader", "Shader", "The ground under the snow"),
        *(each for each in _SNOW_INPUTS if each.name != "Bare Color"),
    ],
    outputs=[*_OUTPUTS, _COVER],
)
def snow_over_ground(t: Tree, inputs: Out) -> list[Out]:
    """The same snow, through which another material shows where it is thin."""
    shader, _, is_bare = _snow(t, inputs, _Layer(t, inputs))
    return [t.mix(is_bare, shader, inputs["Shader"]), 1 - is_bare]


@define(
    "Sand",
    "Shader",
    revision=4,
    inputs=_inputs(
        (0.6, 0.36, 0.15), (0.49, 0.28, 0.115), factor("Ripples", "Wind ripples, which tracks wipe out", 0.7)
    ),
    outputs=_OUTPUTS,
)
def sand(t: Tree, inputs: Out) -> list[Out]:
    """Dry, wind-rippled sand, darker where it has been turned over."""
    layer = _Layer(t, inputs)
    with t.frame("Ripples, with a gentle side to the wind and a steep one"):
        dunes = layer.noise(0.9)
        bent = dunes.times_plus(0.3, layer.noise(0.13, 0, (1.0, 2.2, 1.0)) * 0.1)
        phase = (layer.place.dot((0.9, 0.44, 0.0)) + bent) * 70.0
        wave = t.math("SINE", t.math("SINE", phase).times_plus(0.55, phase))
        strength = inputs["Ripples"] * (1 - inputs["Track"]) * dunes.times_plus(1.6, 0.8)
        distance = strength * (inputs["Grain"] * 0.0026 / inputs["Unit Scale"])
        rippled = t.add("ShaderNodeBump", distance=distance, height=wave, normal=layer.base)
    with t.frame("Grains"):
        grains, lumps = layer.relief(0.0045, 0.035)
        normal = layer.tilted(
            rippled, lumps.slope * (0.001 + 0.008 * inputs["Track"]) + grains.slope * 0.0013
        )
        colour = layer.colour * (wave * strength).times_plus(0.04, grains.height.times_plus(0.92, 1.0))
    options: dict[str, Any] = {"base_color": colour, "roughness": 0.8, "ior": 1.25, "diffuse_roughness": 0.5}
    return [
        layer.over_bare_ground(
            t.add("ShaderNodeBsdfPrincipled", normal=normal, **options), bent + grains.height * 0.46
        )
    ]


@define(
    "Mud",
    "Shader",
    revision=4,
    inputs=_inputs(
        (0.09, 0.055, 0.03), (0.085, 0.05, 0.026), factor("Wetness", "How much tracks shine", 0.85)
    ),
    outputs=_OUTPUTS,
)
def mud(t: Tree, inputs: Out) -> list[Out]:
    """Lumpy mud, damp where it is squeezed up, with water in the deepest parts."""
    layer = _Layer(t, inputs)
    with t.frame("Water gathers in the deep parts"):
        patches = layer.noise(0.45, 3)
        damp = (inputs["Track"] * 0.45 + layer.pressed * 0.55 + patches * 1.5).ramp(-0.2, 1.0) * inputs[
            "Wetness"
        ]
        pool = (inputs["Compaction"] + patches * 0.5 + inputs["Wetness"] * 0.3).ramp(1.16, 1.24)
    with t.frame("Clods and grit"):
        (grit, lumps), (large, steepness) = layer.relief(0.013, 0.035), layer.sloped_noise(0.13, 1)
        clods, loose = large.times_plus(0.77, lumps.height * 0.28), 1 - 0.85 * layer.pressed
        risen = (grit.height * 1.15 + clods * 0.35).between(0.12, 0.3)
        stones, flank = risen.ramp(0.0, 1.0), risen * (1 - risen) * (6 * 1.15 / 0.18)
        slope = (steepness * 0.0385 + lumps.slope * 0.014) * loose
        slope += grit.slope * (flank * loose * 0.003 + 0.0034 - 0.0023 * damp)
        normal = layer.tilted(layer.base, slope * (1 - pool))
        colour = layer.colour * ((1 + clods * 1.2 + stones * loose * 0.5) * (1 - 0.5 * damp))
    roughness = t.mix(pool, 0.75 - 0.6 * damp, 0.04)
    options: dict[str, Any] = {"base_color": colour, "roughness": roughness, "ior": 1.25 + 0.15 * damp}
    return [layer.over_bare_ground(t.add("ShaderNodeBsdfPrincipled", normal=normal, **options), clods * 0.7)]


KINDS: dict[str, Group] = {"SNOW": snow, "SAND": sand, "MUD": mud, "CLASSIC": snow}


def colour_of(kind: str) -> tuple[float, ...]:
    return next(each.default for each in KINDS[kind].inputs if isinstance(each.default, tuple))


def _on_tracks(t: Tree, recipe: Group, tracks: bpy.types.NodeTree, *under: Out) -> Out:
    found = t.group(tracks)
    found.node.name = _TRACKS_NODE
    return t.group(recipe(), *under, *(found[name] for name in _FROM_TRACKS), bare=found["Bare"])


def new_material(kind: str, tracks: bpy.types.NodeTree) -> bpy.types.Material:
    return material.new(KINDS[kind].name, colour_of(kind), lambda t: _on_tracks(t, KINDS[kind], tracks))


def lay_snow(t: Tree, under: Out, tracks: bpy.types.NodeTree) -> Out:
    return _on_tracks(t, snow_over_ground, tracks, under)


def fit_material(ours: bpy.types.Material, kind: str, tracks: bpy.types.NodeTree, unit_scale: float) -> None:
    """Keeps our groups in a material in step with the effect's settings."""
    reader: Any = ours.node_tree.nodes.get(_TRACKS_NODE)
    if reader:
        reader.node_tree = tracks  # A duplicate's material starts out with its original's.
    for node in overlay.find(ours, [snow_over_ground]):
        overlay.set_input(node, "Unit Scale", unit_scale)
    for node in overlay.find(ours, list(KINDS.values())):
        if not KINDS[kind].made(node.node_tree):
            node.node_tree = KINDS[kind]()  # type: ignore[assignment]
            ours.diffuse_color = (*in_working_space(colour_of(kind)), 1.0)  # type: ignore[assignment]
            for socket in KINDS[kind].inputs:
                if socket.default is not None and socket.name != "Bare Color":
                    Tree(ours.node_tree).feed(node.inputs[socket.name], socket.default)
        overlay.set_input(node, "Unit Scale", unit_scale)
        bare: bpy.types.NodeSocket | None = node.inputs.get("Bare")
        track = node.inputs["Track"]
        is_read = (
            reader and track.is_linked and track.links[0].from_node == reader and "Bare" in reader.outputs
        )
        if is_read and bare and not bare.is_linked:
            ours.node_tree.links.new(reader.outputs["Bare"], bare)


def tint(obj: bpy.types.Object, colour: tuple[float, ...]) -> None:
    """Gives the ground's colour to an object of loose material, unless its material is now the artist's."""
    for slot in obj.material_slots:
        for node in (
            slot.material.node_tree.nodes if slot.material and not edits.is_renamed(slot.material) else ()
        ):
            if node.type == "BSDF_PRINCIPLED":
                node.inputs["Base Color"].default_value = (*colour, 1.0)  # type: ignore[attr-defined]


def show_under(ours: bpy.types.Material, under: bpy.types.Material | None) -> None:
    """Gives bare ground the colour of the material that ours has replaced, if that is a plain one."""
    shaders = (
        (node for node in under.node_tree.nodes if node.type.startswith("BSDF"))
        if under and under.node_tree
        else ()
    )
    theirs: Any = next((node.inputs[0] for node in shaders if node.inputs[0].type == "RGBA"), None)
    for node in overlay.find(ours, list(KINDS.values())):
        socket: Any = node.inputs.get("Bare Color")
        if socket and theirs and not theirs.is_linked and np.allclose(socket.default_value[:3], _BARE):
            socket.default_value = theirs.default_value
        if socket and theirs and np.allclose(socket.default_value, theirs.default_value):
            material_edits.note_default(node, socket.name, theirs.default_value[:3])


def displace_in_shader(ours: bpy.types.Material, is_on: bool) -> None:
    """Links or unlinks the tracks' Displacement. A link that the artist has made there stays."""
    tree = ours.node_tree
    tracks: bpy.types.Node | None = tree.nodes.get(_TRACKS_NODE)
    output = tree.get_output_node("ALL")
    if not tracks or not output:
        return
    socket = output.inputs["Displacement"]
    if is_on and not socket.is_linked:
        tree.links.new(tracks.outputs["Displacement"], socket)
        ours.displacement_method = "DISPLACEMENT"
    elif not is_on and socket.is_linked and socket.links[0].from_node == tracks:
        tree.links.remove(socket.links[0])
        ours.displacement_method = "BUMP"
    overlay.follow(tree)
