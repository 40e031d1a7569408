"""Water on a surface, and the ways of showing it: on glass, on a lens, and over an opaque material."""

from typing import Any

from ...nodes import chart
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ...nodes.refraction import clear_roughness, mirroring, reflectance, refraction

_SPACING = 0.0016  # m between fine droplets

_WATER = [
    Socket("Slope", "Vector", "The colour of the drops map: the water's slope in object space"),
    Socket("Thickness", "Float", "The alpha of the drops map: the water's thickness in millimetres"),
    factor("Droplets", "The droplets map: how much of the surface holds fine droplets", 0.0),
    Socket(
        "Scale", "Float", "Scene units in a metre, times Drop Scale. It sizes the droplets", 1.0, (1e-6, 1e6)
    ),
]
_FOG = factor("Fog", "The fog map: how thickly the surface is misted", 0.0)
_RIM = factor("Rim", "How much a drop darkens towards its edge", 0.7)
_IOR = Socket("IOR", "Float", "How strongly drops bend the view; water is 1.33", 1.33, (1, 2))
_FOG_BLUR = factor("Fog Blur", "How far thick fog blurs the view", 0.36)
_WET = Socket("Wet", "Float", "1 under a drop, and 0 where there is none")


@define(
    "Rain Drops",
    "Shader",
    revision=1,
    inputs=_WATER,
    outputs=[
        Socket(
            "Slope", "Vector", "Points uphill on the water, in world space, and is as long as it is steep"
        ),
        Socket("Normal", "Vector", "The normal of the water, or of the surface where it is dry"),
        _WET,
    ],
)
def rain_drops(t: Tree, inputs: Out) -> list[Out]:
    """The shape of the water: the baked drops, and fine droplets between them."""
    with t.frame("Drops"):
        geometry = t.add("ShaderNodeNewGeometry")
        normal, in_drop = geometry["Normal"], inputs["Thickness"].ramp(0.0, 0.02)
        drop = chart.to_world(t, inputs["Slope"]) * inputs["Slope"].length()
    with t.frame("A place that rides with the object, in true lengths"):
        options = {"convert_from": "OBJECT", "convert_to": "WORLD"}
        axes = [t.add("ShaderNodeVectorTransform", axis, options=options) for axis in _AXES]
        stretch = t.vector(*(axis.length() for axis in axes))
        place = t.add("ShaderNodeTexCoord")["Object"] * stretch * (1 / (inputs["Scale"] * _SPACING))
    with t.frame("Droplets are finer than texels: each is a slice through a ball"):
        cell = t.add("ShaderNodeTexVoronoi", place, scale=1.0)
        inwards = t.add("ShaderNodeVectorTransform", (cell["Position"] - place) / stretch, options=options)
        depth = inwards.dot(normal)
        ball = inputs["Droplets"] ** 0.4 * (0.22 + 0.3 * cell["Color"].parts()[0])
        width = t.math("SQRT", t.math("MAXIMUM", ball * ball - depth * depth, 1e-6))
        in_droplet = (cell["Distance"] < ball) * (1 - in_drop)
        droplet = (inwards - normal * depth) * (0.85 * in_droplet / width)
    with t.frame("Seen edge on, a drop's far side is hidden, and would reflect into the surface"):
        slope = drop * in_drop + droplet
        square_on = t.math("ABSOLUTE", normal.dot(geometry["Incoming"]))
        return [slope, (normal - slope * square_on).unit(), in_drop + in_droplet]


_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def _water(t: Tree, inputs: Out) -> Out:
    return t.group(rain_drops(), *(inputs[socket.name] for socket in _WATER))


def _shade(water: Out, rim: Out) -> Out:
    """Light that meets a steep side is turned back, so a drop has a dark edge."""
    return 1 - rim * water["Slope"].length().ramp(0.45, 1.35)


def _reflecting(t: Tree, under: Out, normal: Out, amount: Any, roughness: Any) -> Out:
    """Alike from either side."""
    mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), roughness, normal=mirroring(t, normal))
    return t.mix(reflectance(t, normal, 0.04) * amount, under, mirror)


def _seen_through(t: Tree, inputs: Out, water: Out, dry: Out, bend: Any = None) -> tuple[Out, Out, Out]:
    """The view through drops and fog, the share of the glass that they cover, and the fog's blur."""
    with t.frame("A drop bends the view towards its thick part, and more at its rim"):
        own = water["Slope"] * ((inputs["IOR"] - 1) * (1 + 0.35 * water["Slope"].length()))
        fog = inputs["Fog"] * (1 - water["Wet"])
        blur = inputs["Fog Blur"] * fog**0.4
        bent = t.group(
            refraction(), own + bend if bend else own, inputs["Color"] * _shade(water, inputs["Rim"]), blur
        )
        covered = t.math("MAXIMUM", water["Wet"], fog.ramp(0.0, 0.35))
        through = t.mix(covered, dry, bent)
    with t.frame("Fog catches the light"):
        white = (0.5, 0.5, 0.5)
        haze = t.add(
            "ShaderNodeAddShader", *(t.add(f"ShaderNodeBsdf{k}", white) for k in ("Diffuse", "Translucent"))
        )
        return t.mix(0.18 * fog, through, haze), covered, blur


@define(
    "Rain Glass",
    "Shader",
    revision=3,
    inputs=[
        *_WATER,
        _FOG,
        Socket("Color", "Color", "The tint of the glass", (1, 1, 1)),
        _IOR,
        _RIM,
        factor("Reflection", "How much the glass and the drops reflect; 1 is bare glass", 1.0),
        factor("Roughness", "Blurs the reflections", 0.03),
        _FOG_BLUR,
        factor("Alpha", "0 where the glass has a hole", 1.0),
    ],
    outputs=[Socket("BSDF", "Shader", "The wet glass"), _WET],
    refracts=True,
)
def rain_glass(t: Tree, inputs: Out) -> list[Out]:
    """Glass that is clear where dry, blurred where fogged, and holds a small inverted view in each drop."""
    water = _water(t, inputs)
    through, _, blur = _seen_through(t, inputs, water, t.add("ShaderNodeBsdfTransparent", inputs["Color"]))
    with t.frame("Reflection, and holes"):
        roughness = clear_roughness(t, inputs["Roughness"] + 0.6 * blur)
        glass = _reflecting(t, through, water["Normal"], inputs["Reflection"], roughness)
        return [t.mix(inputs["Alpha"], t.add("ShaderNodeBsdfTransparent"), glass), water["Wet"]]


@define(
    "Wet Lens",
    "Shader",
    revision=2,
    inputs=[
        Socket("BSDF", "Shader", "From the lens"),
        Socket("Bend", "Vector", "From the lens"),
        Socket("Color", "Color", "From the lens", (1, 1, 1)),
        *_WATER,
        _FOG,
        _IOR,
        _RIM,
        factor("Reflection", "How much the drops reflect; 1 is water", 1.0),
        _FOG_BLUR,
    ],
    outputs=[Socket("BSDF", "Shader", "The lens with water on it"), _WET],
    refracts=True,
)
def wet_lens(t: Tree, inputs: Out) -> list[Out]:
    """Lays drops and fog on a lens. The two bends are added, so that the view is refracted once."""
    water = _water(t, inputs)
    through, covered, blur = _seen_through(t, inputs, water, inputs["BSDF"], inputs["Bend"])
    with t.frame("Where it is dry, the lens has its own reflection"):
        amount, roughness = covered * inputs["Reflection"], clear_roughness(t, 0.03 + 0.6 * blur)
        return [_reflecting(t, through, water["Normal"], amount, roughness), water["Wet"]]


@define(
    "Wet Surface",
    "Shader",
    revision=2,
    inputs=[
        Socket("Shader", "Shader", "The dry material"),
        *_WATER,
        _FOG,
        _RIM,
        factor("Reflection", "How much the drops reflect; 1 is water", 1.0),
        factor("Roughness", "Blurs the reflections", 0.03),
    ],
    outputs=[Socket("Shader", "Shader", "The material with water on it"), _WET],
)
def wet_surface(t: Tree, inputs: Out) -> list[Out]:
    """Lays drops, droplets and fog over an opaque material."""
    water = _water(t, inputs)
    with t.frame("Fog is a pale, matt bloom"):
        bloom = t.add("ShaderNodeBsdfDiffuse", (0.7, 0.72, 0.75))
        dry = t.mix(0.3 * inputs["Fog"] * (1 - water["Wet"]), inputs["Shader"], bloom)
    with t.frame("A drop shades its upper side, and gathers the sky's light on its lower"):
        lower = water["Slope"].parts()[2]
        lit = _shade(water, inputs["Rim"]) * (1 - water["Wet"] * lower.ramp(-0.5, 0.3, 0.55, 0.0))
        under = t.mix(lit, t.add("ShaderNodeBsdfDiffuse", (0, 0, 0)), dry)
    with t.frame("Its surface mirrors the surroundings"):
        amount = 1.6 * water["Wet"] * inputs["Reflection"]
        return [_reflecting(t, under, water["Normal"], amount, inputs["Roughness"]), water["Wet"]]
