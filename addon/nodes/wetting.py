"""How water changes the look of a material."""

from .builder import Out, Tree


def porosity(roughness: Out) -> Out:
    return roughness.between(0.4, 0.8)


def darkening(porous: Out, level: Out) -> Out:
    """The share of its light that a soaked material loses. Level ground holds more water than a wall."""
    return 0.08 + porous * (0.42 + 0.18 * level)


def reflectance(t: Tree, normal: Out) -> Out:
    """Of water, in Schlick's form."""
    cosine = t.math("MAXIMUM", normal.dot(t.add("ShaderNodeNewGeometry")["Incoming"]), 0.0)
    return ((1 - cosine) ** 5).times_plus(0.98, 0.02)


def mirror(t: Tree, normal: Out, roughness: Out) -> Out:
    return t.add("ShaderNodeBsdfAnisotropic", (1.0, 1.0, 1.0), roughness, normal=normal)


def filmed(t: Tree, under: Out, normal: Out, sheen: Out, roughness: Out) -> Out:
    """Lays water's own reflection over a shader."""
    return t.mix(reflectance(t, normal) * sheen, under, mirror(t, normal, roughness))
