"""The look of snow, sand and mud."""

from typing import Any

from . import chart, material
from .builder import Out, Tree
from .group import Group, Socket, define, factor

_OUTPUTS = [Socket("BSDF", "Shader", "The ground")]


def _inputs(colour: tuple[float, ...], pressed: tuple[float, ...], *more: Socket) -> list[Socket]:
    return [
        Socket("Height", "Float", "The height map: the layer's thickness in metres"),
        Socket("Depth", "Float", "The untouched layer's thickness in metres", 0.1, (0, 100)),
        Socket("Color", "Color", "Untouched ground", colour),
        Socket("Pressed Color", "Color", "The floor of a track", pressed),
        factor("Grain", "The strength of the fine relief", 1.0),
        *more,
        Socket("Unit Scale", "Float", "Metres in one scene unit", 1.0, (1e-6, 1e6)),
    ]


class _Layer:
    """What the three kinds share: how pressed a point is, and relief measured in metres."""

    def __init__(self, t: Tree, given: Out) -> None:
        self._t, self._given = t, given
        with t.frame("The layer"):
            self.pressed = (1 - given["Height"] / given["Depth"]).ramp(0.02, 0.9)
            self.colour = t.mix(self.pressed, given["Color"], given["Pressed Color"])
            own = t.add("ShaderNodeTexCoord")["Object"]
            options = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
            # Lengths of the object's axes, so that grain keeps its size and stays on a moving ground.
            axes = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]
            scale = t.vector(*(t.add("ShaderNodeVectorTransform", a, options=options).length() for a in axes))
            self.place = own * scale * given["Unit Scale"]

    def noise(self, size: float, detail: float = 2.0) -> Out:
        """From about -0.5 to 0.5, with features `size` metres wide."""
        return (
            self._t.add("ShaderNodeTexNoise", self.place, scale=1 / size, detail=detail, roughness=0.6) - 0.5
        )

    def normal(self, relief: Out) -> Out:
        height = self._given["Height"] + relief * self._given["Grain"]
        return chart.displaced_normal(self._t, height, self._given["Unit Scale"])


@define(
    "Snow",
    "Shader",
    revision=1,
    inputs=_inputs((0.88, 0.9, 0.94), (0.62, 0.71, 0.84), factor("Sparkle", "Glints from ice crystals", 0.5)),
    outputs=_OUTPUTS,
)
def snow(t: Tree, given: Out) -> list[Out]:
    """Powder snow, bluer and smoother where it is packed."""
    layer = _Layer(t, given)
    with t.frame("Drifts and powder"):
        relief = layer.noise(0.6) * 0.035 + layer.noise(0.03, 3) * (0.007 - 0.003 * layer.pressed)
        normal = layer.normal(relief)
    with t.frame("Crystals, each a small mirror at its own angle"):
        crystal = t.add("ShaderNodeTexVoronoi", layer.place, scale=160.0)
        facet = (normal + (crystal["Color"] - 0.5) * 1.6).unit()
        glint = (crystal["Distance"] < 0.3) * given["Sparkle"] * (1 - layer.pressed)
    powder = t.add(
        "ShaderNodeBsdfPrincipled",
        base_color=layer.colour,
        roughness=0.65 - 0.2 * layer.pressed,
        ior=1.31,
        normal=normal,
        coat_weight=glint,
        coat_roughness=0.15,
        coat_normal=facet,
    )
    return [powder]


@define("Sand", "Shader", revision=1, inputs=_inputs((0.6, 0.43, 0.25), (0.45, 0.31, 0.18)), outputs=_OUTPUTS)
def sand(t: Tree, given: Out) -> list[Out]:
    """Dry sand, darker where it has been turned over."""
    layer = _Layer(t, given)
    with t.frame("Grains"):
        grains = layer.noise(0.005, 1)
        normal = layer.normal(layer.noise(0.25, 3) * 0.016 + grains * 0.0016)
        colour = layer.colour * (1 + grains * 0.9 + layer.noise(0.8) * 0.25)
    return [t.add("ShaderNodeBsdfPrincipled", base_color=colour, roughness=0.85, ior=1.3, normal=normal)]


@define(
    "Mud",
    "Shader",
    revision=1,
    inputs=_inputs((0.11, 0.07, 0.042), (0.05, 0.032, 0.02), factor("Wetness", "How much tracks shine", 0.8)),
    outputs=_OUTPUTS,
)
def mud(t: Tree, given: Out) -> list[Out]:
    """Lumpy mud, wet in the deep parts."""
    layer = _Layer(t, given)
    with t.frame("Lumps"):
        lumps = layer.noise(0.12, 5)
        wet = (layer.pressed - lumps * 1.2).ramp(0.0, 1.0) * given["Wetness"]
        normal = layer.normal(lumps * (0.035 - 0.03 * wet))
        colour = layer.colour * (1 + lumps * 0.8)
    return [t.add("ShaderNodeBsdfPrincipled", base_color=colour, roughness=0.62 - 0.55 * wet, normal=normal)]


KINDS: dict[str, Group] = {"SNOW": snow, "SAND": sand, "MUD": mud}


def new_material(kind: str, height: Any) -> Any:
    group = KINDS[kind]
    colour = next(socket.default for socket in group.inputs if socket.name == "Color")
    return material.new(group.name, colour, lambda t: t.group(group(), chart.read_map(t, height, "Cubic")))


def fit_material(ours: Any, kind: str, depth: float, unit_scale: float) -> None:
    """Keeps our group in a material in step with the effect's settings."""
    known = {group.find() for group in KINDS.values()}
    for node in ours.node_tree.nodes:
        if node.type == "GROUP" and node.node_tree and node.node_tree in known:
            if node.node_tree != KINDS[kind]():
                node.node_tree = KINDS[kind]()
                for item in node.node_tree.interface.items_tree:
                    if item.in_out == "INPUT":
                        node.inputs[item.name].default_value = item.default_value
            node.inputs["Depth"].default_value = depth
            node.inputs["Unit Scale"].default_value = unit_scale
