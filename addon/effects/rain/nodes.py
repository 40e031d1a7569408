"""Water on a surface, and the ways of showing it: on glass, on a lens, and over an opaque material."""

from ...nodes import aov, chart, wetting
from ...nodes.builder import Operand, Out, Tree
from ...nodes.group import Socket, define, factor
from ...nodes.refraction import (
    clear_roughness,
    incidence,
    is_cycles,
    is_light,
    mirroring,
    reflectance,
    refraction,
    unless_in_eevee_shadows,
)

_DROPLET_SPACING = 0.0016  # m between fine droplets
_SOFT = 0.38
_GLASS = 1.5  # its index

_WATER_INPUTS = [
    Socket("Slope", "Vector", "The water's slope, in object space"),
    Socket("Thickness", "Float", "The water's thickness in millimetres"),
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
    revision=4,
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
        object_scale = chart.object_scale(t)
        rest = t.add("ShaderNodeAttribute", options={"attribute_name": chart.REST})["Vector"]
        position = t.mix(rest.length() > 0.0, t.add("ShaderNodeTexCoord")["Object"], rest)
        position *= object_scale * (1 / (inputs["Scale"] * _DROPLET_SPACING))
    with t.frame("Droplets are finer than texels: each is a slice through a ball"):
        cell = t.add("ShaderNodeTexVoronoi", position, scale=1.0)
        inwards = chart.turned_to_world(t, cell["Position"] - position, object_scale)
        depth = inwards.dot(normal)
        radius = inputs["Droplets"] ** 0.4 * (0.22 + 0.3 * cell["Color"].parts()[0])
        slice_radius = t.math("SQRT", t.math("MAXIMUM", radius * radius - depth * depth, 1e-6))
        in_droplet = (cell["Distance"] < radius) * (1 - in_drop)
        droplet = (inwards - normal * depth) * (0.85 * in_droplet / slice_radius)
        in_droplet, droplet = unless_in_eevee_shadows(
            t, in_droplet, droplet
        )  # They are too fine to cast any.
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
        softened = t.math("MAXIMUM", blur, _softening(t, inputs) * water["Wet"])
        total_bend = drop_bend + lens_bend if lens_bend else drop_bend
        bent = t.group(refraction(), total_bend, inputs["Color"] * _rim_shade(water, inputs["Rim"]), softened)
        covered = t.math("MAXIMUM", water["Wet"], fog.ramp(0.0, 0.35))
        through = t.mix(covered, dry, bent)
    with t.frame("Fog catches the light"):
        return t.mix(0.18 * fog, through, _haze(t)), covered, blur


def _softening(t: Tree, inputs: Out) -> Out:
    """A roughness for drops that are small in the picture, where it does not show.

    Cycles' denoiser is told of a rough face's normal. It is told nothing of a sharp one, and wipes it away.
    """
    place = t.add("ShaderNodeTexCoord")
    off_axis, off_centre = (
        each * (1.0, 1.0, 0.0) for each in (place["Camera"], place["Window"] - (0.5, 0.5, 0.0))
    )
    metres_seen = off_axis.length() / (off_centre.length() * inputs["Scale"])  # about, across the picture
    is_small = metres_seen.ramp(0.3, 0.8) * inputs["Thickness"].ramp(2.0, 4.0, 1.0, 0.0)
    return is_small * is_cycles(t.add("ShaderNodeNewGeometry")) * _SOFT


def _haze(t: Tree) -> Out:
    sides = (t.add(f"ShaderNodeBsdf{kind}", (0.5, 0.5, 0.5)) for kind in ("Diffuse", "Translucent"))
    return t.add("ShaderNodeAddShader", *sides)


@define(
    "Rain Glass",
    "Shader",
    revision=5,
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
        factor("Solid", "1 for glass that is no pane, and so bends the view itself", 0.0),
        Socket(
            "Depth", "Float", "How thick EEVEE takes solid glass to be, in the object's units", 0.0, (0, 1e6)
        ),
    ],
    outputs=[
        Socket("BSDF", "Shader", "The wet glass"),
        _WET,
        Socket("Thickness", "Float", "For the Material Output"),
    ],
    refracts=True,
)
def rain_glass(t: Tree, inputs: Out) -> list[Out]:
    """Glass that is clear where dry, blurred where fogged, and holds a small inverted view in each drop."""
    water = _water_shape(t, inputs)
    clear = t.add("ShaderNodeBsdfTransparent", inputs["Color"])
    through, _, blur = _refract(t, inputs, water, clear)
    with t.frame("Reflection"):
        roughness = clear_roughness(t, inputs["Roughness"] + 0.6 * blur)
        glass = _add_reflection(t, through, water["Normal"], inputs["Reflection"], roughness)
    with t.frame("Solid glass, whose surface the water shapes"):
        tint = inputs["Color"] * _rim_shade(water, inputs["Rim"])
        solid = t.add(
            "ShaderNodeBsdfGlass",
            tint,
            t.math("MAXIMUM", 0.6 * blur, _softening(t, inputs) * water["Wet"]),
            _GLASS,
            water["Normal"],
        )
        solid = t.mix(0.18 * inputs["Fog"] * (1 - water["Wet"]), solid, _haze(t))
    with t.frame("Light passes straight, less what a slanting face would bend aside. So it casts a shadow"):
        passed = incidence(t, t.add("ShaderNodeNewGeometry")["Normal"], 0.45).ramp(0.15, 0.75, 0.2, 0.92)
        shade = t.add("ShaderNodeBsdfTransparent", inputs["Color"] * (passed * (1 - 0.15 * inputs["Fog"])))
        solid = t.mix(is_light(t), solid, shade)
        glass = t.mix(inputs["Solid"], glass, solid)
        # EEVEE would bend the view back as it leaves, by the same drop.
        thickness = inputs["Solid"] * inputs["Depth"] * (1 - water["Wet"])
        return [t.mix(inputs["Alpha"], t.add("ShaderNodeBsdfTransparent"), glass), water["Wet"], thickness]


@define(
    "Wet Lens",
    "Shader",
    revision=3,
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
    revision=5,
    inputs=[
        Socket("Shader", "Shader", "The dry material"),
        *_WATER_INPUTS,
        _FOG,
        _RIM,
        factor("Reflection", "How much the drops reflect; 1 is water", 1.0),
        factor("Roughness", "Blurs the reflections", 0.03),
        factor("Film", "How far the surface itself is wetted", 0.0),
        factor(
            "Dry Roughness",
            "The dry material's. A rough one soaks water up and darkens, and a smooth one beads it",
            0.4,
        ),
        factor("Soaks", "0 for metal, glass and lights, which water does not darken", 1.0),
    ],
    outputs=[Socket("Shader", "Shader", "The material with water on it"), _WET],
)
def wet_surface(t: Tree, inputs: Out) -> list[Out]:
    """Lays drops, droplets and fog over an opaque material."""
    with t.frame("What is porous soaks drops up"):
        porous, normal = wetting.porosity(inputs["Dry Roughness"]), t.add("ShaderNodeNewGeometry")["Normal"]
        beads = (porous * inputs["Soaks"]).between(0.95, 0.55)
        thickness, droplets = inputs["Thickness"] * beads, inputs["Droplets"] * beads
        water = t.group(rain_drops(), inputs["Slope"] * beads, thickness, droplets, inputs["Scale"])
    with t.frame("The film, as the weather gives it"):
        film = t.math(
            "MAXIMUM",
            inputs["Film"] * 0.85,
            inputs["Thickness"].ramp(-0.05, 0.1) * (inputs["Thickness"] > 0.0) * (1 - beads),
        )
        soaked = film * wetting.darkening(porous * normal.parts()[2].ramp(0.3, 0.8, 0.75), inputs["Soaks"])
        dry = wetting.wet(
            t, inputs["Shader"], soaked, film * (1 - water["Wet"]), normal, 0.05 + 0.12 * porous
        )
        aov.write(t, "wet", film)
    with t.frame("Fog is a pale, matt bloom"):
        bloom = t.add("ShaderNodeBsdfDiffuse", (0.7, 0.72, 0.75))
        dry = t.mix(0.3 * inputs["Fog"] * (1 - water["Wet"]), dry, bloom)
    with t.frame("A drop shades its upper side, and gathers the sky's light on its lower"):
        lower = water["Slope"].parts()[2]
        lit = _rim_shade(water, inputs["Rim"]) * (1 - water["Wet"] * lower.ramp(-0.5, 0.3, 0.55, 0.0))
        under = t.mix(lit, t.add("ShaderNodeBsdfDiffuse", (0, 0, 0)), dry)
    with t.frame("Its surface mirrors the surroundings"):
        amount = 1.6 * water["Wet"] * inputs["Reflection"]
        return [_add_reflection(t, under, water["Normal"], amount, inputs["Roughness"]), water["Wet"]]
