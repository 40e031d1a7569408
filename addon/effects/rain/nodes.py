"""Water on a surface, and the ways of showing it: on glass, on a lens, and over an opaque material."""

from ...nodes import aov, chart
from ...nodes.builder import Operand, Out, Tree
from ...nodes.group import Socket, define, factor
from ...nodes.refraction import clear_roughness, mirroring, reflectance, refraction

_DROPLET_SPACING = 0.0016  # m between fine droplets
_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)

_WATER_INPUTS = [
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
    revision=2,
    inputs=_WATER_INPUTS,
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
        object_scale = t.vector(*(axis.length() for axis in axes))
        position = (
            t.add("ShaderNodeTexCoord")["Object"] * object_scale * (1 / (inputs["Scale"] * _DROPLET_SPACING))
        )
    with t.frame("Droplets are finer than texels: each is a slice through a ball"):
        cell = t.add("ShaderNodeTexVoronoi", position, scale=1.0)
        inwards = t.add(
            "ShaderNodeVectorTransform", (cell["Position"] - position) / object_scale, options=options
        )
        depth = inwards.dot(normal)
        radius = inputs["Droplets"] ** 0.4 * (0.22 + 0.3 * cell["Color"].parts()[0])
        slice_radius = t.math("SQRT", t.math("MAXIMUM", radius * radius - depth * depth, 1e-6))
        in_droplet = (cell["Distance"] < radius) * (1 - in_drop)
        droplet = (inwards - normal * depth) * (0.85 * in_droplet / slice_radius)
    with t.frame("Seen edge on, a drop's far side is hidden, and would reflect into the surface"):
        slope = drop * in_drop + droplet
        facing = t.math("ABSOLUTE", normal.dot(geometry["Incoming"]))
        aov.write(t, "drops", in_drop + in_droplet)
        return [slope, (normal - slope * facing).unit(), in_drop + in_droplet]


def _water_shape(t: Tree, inputs: Out) -> Out:
    return t.group(rain_drops(), *(inputs[socket.name] for socket in _WATER_INPUTS))


def _rim_shade(water: Out, rim: Out) -> Out:
    """A factor that darkens a drop's edge, where the steep water reflects light instead of passing it."""
    return 1 - rim * water["Slope"].length().ramp(0.45, 1.35)


def _add_reflection(t: Tree, under: Out, normal: Out, amount: Operand, roughness: Operand) -> Out:
    """Lays a Fresnel reflection over the shader `under`. It is the same on both sides of a face."""
    mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), roughness, normal=mirroring(t, normal))
    return t.mix(reflectance(t, normal, 0.04) * amount, under, mirror)


def _refract(
    t: Tree, inputs: Out, water: Out, dry: Out, lens_bend: Out | None = None
) -> tuple[Out, Out, Out]:
    """Returns the shader for the view through drops and fog, how much they cover, and the fog's blur."""
    with t.frame("A drop bends the view towards its thick part, and more at its rim"):
        drop_bend = water["Slope"] * ((inputs["IOR"] - 1) * (1 + 0.35 * water["Slope"].length()))
        fog = inputs["Fog"] * (1 - water["Wet"])
        blur = inputs["Fog Blur"] * fog**0.4
        total_bend = drop_bend + lens_bend if lens_bend else drop_bend
        bent = t.group(refraction(), total_bend, inputs["Color"] * _rim_shade(water, inputs["Rim"]), blur)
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
        *_WATER_INPUTS,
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
    water = _water_shape(t, inputs)
    through, _, blur = _refract(t, inputs, water, t.add("ShaderNodeBsdfTransparent", inputs["Color"]))
    with t.frame("Reflection, and holes"):
        roughness = clear_roughness(t, inputs["Roughness"] + 0.6 * blur)
        glass = _add_reflection(t, through, water["Normal"], inputs["Reflection"], roughness)
        return [t.mix(inputs["Alpha"], t.add("ShaderNodeBsdfTransparent"), glass), water["Wet"]]


@define(
    "Wet Lens",
    "Shader",
    revision=2,
    inputs=[
        Socket("BSDF", "Shader", "From the lens"),
        Socket("Bend", "Vector", "From the lens"),
        Socket("Color", "Color", "From the lens", (1, 1, 1)),
        *_WATER_INPUTS,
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
    water = _water_shape(t, inputs)
    through, covered, blur = _refract(t, inputs, water, inputs["BSDF"], inputs["Bend"])
    with t.frame("Where it is dry, the lens has its own reflection"):
        amount, roughness = covered * inputs["Reflection"], clear_roughness(t, 0.03 + 0.6 * blur)
        return [_add_reflection(t, through, water["Normal"], amount, roughness), water["Wet"]]


@define(
    "Wet Surface",
    "Shader",
    revision=2,
    inputs=[
        Socket("Shader", "Shader", "The dry material"),
        *_WATER_INPUTS,
        _FOG,
        _RIM,
        factor("Reflection", "How much the drops reflect; 1 is water", 1.0),
        factor("Roughness", "Blurs the reflections", 0.03),
    ],
    outputs=[Socket("Shader", "Shader", "The material with water on it"), _WET],
)
def wet_surface(t: Tree, inputs: Out) -> list[Out]:
    """Lays drops, droplets and fog over an opaque material."""
    water = _water_shape(t, inputs)
    with t.frame("Fog is a pale, matt bloom"):
        bloom = t.add("ShaderNodeBsdfDiffuse", (0.7, 0.72, 0.75))
        dry = t.mix(0.3 * inputs["Fog"] * (1 - water["Wet"]), inputs["Shader"], bloom)
    with t.frame("A drop shades its upper side, and gathers the sky's light on its lower"):
        lower = water["Slope"].parts()[2]
        lit = _rim_shade(water, inputs["Rim"]) * (1 - water["Wet"] * lower.ramp(-0.5, 0.3, 0.55, 0.0))
        under = t.mix(lit, t.add("ShaderNodeBsdfDiffuse", (0, 0, 0)), dry)
    with t.frame("Its surface mirrors the surroundings"):
        amount = 1.6 * water["Wet"] * inputs["Reflection"]
        return [_add_reflection(t, under, water["Normal"], amount, inputs["Roughness"]), water["Wet"]]
