"""The look of frost. Its group is in a material only while the glass has any, so other glass pays nothing."""

from ...nodes import chart
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ...nodes.refraction import mirroring, reflectance, refraction
from . import reader


@define(
    "Window Frost",
    "Shader",
    revision=1,
    inputs=[
        Socket("Shader", "Shader", "The bare glass"),
        *reader.OF_FROST,
        Socket("Frost Color", "Color", "The colour of the ice", (0.92, 0.96, 1.0)),
        factor("Whiteness", "How much light thick ice scatters", 0.8),
        factor("Frost Blur", "How far the ice blurs the view", 0.33),
        factor("Alpha", "0 where the glass has a hole", 1.0),
    ],
    outputs=[Socket("Shader", "Shader", "The glass with frost on it")],
    refracts=True,
)
def window_frost(t: Tree, inputs: Out) -> list[Out]:
    """Lays ice over glass. Its facets bend light from aside into the view, and thick ice is white."""
    with t.frame("Facets"):
        ice, colour, geometry = inputs["Ice"], inputs["Frost Color"], t.add("ShaderNodeNewGeometry")
        slope = chart.to_world(t, inputs["Ice Slope"]) * inputs["Ice Slope"].length()
        normal = (geometry["Normal"] - slope * 0.6).unit()
        blur = inputs["Frost Blur"] * ice.ramp(0.0, 0.4, 0.55, 1.0)
        through = t.group(refraction(), slope * 0.6, colour, blur)
    with t.frame("Scattering, which is mostly forwards"):
        back = t.add("ShaderNodeBsdfDiffuse", colour, normal=normal)
        scattered = t.mix(0.55, back, t.add("ShaderNodeBsdfTranslucent", colour, normal))
        frost = t.mix((ice * inputs["Whiteness"]).clamped(), through, scattered)
    with t.frame("Glints"):
        mirror = t.add("ShaderNodeBsdfAnisotropic", (1, 1, 1), 0.2, normal=mirroring(t, normal))
        frost = t.mix(reflectance(t, normal, 0.04), frost, mirror)
    return [t.mix(ice.mapped(0.0, 0.35, 0.0, 1.0) * inputs["Alpha"], inputs["Shader"], frost)]
