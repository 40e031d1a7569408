"""The one wet look, which the weather, Wet Surface and wet bands share."""

from .builder import Operand, Out, Tree

_HEAD_ON = 0.016  # Water mirrors 2%, but the shader under it is not dimmed by that.


def porosity(roughness: Out) -> Out:
    return roughness.between(0.4, 0.8)


def darkening(porous: Out, soaks: Out) -> Out:
    """Returns the share of its light that a soaked material loses: from 8% to 68%, if it `soaks` at all."""
    return porous.mapped(-0.08 / 0.6, 0.92 / 0.6, 0.0, soaks)


def beads(t: Tree, place: Out, spacing: float, amount: Out, roughness: Out) -> tuple[Out, Out]:
    """Returns where drops stand, and the way out from the middle of each, up to `spacing` long at its rim.

    Each is a slice through a ball. They flatten on a rougher material, and Cycles leaves their nodes out of
    one that is rough all over. `place` is in metres.
    """
    cell = t.add("ShaderNodeTexVoronoi", place, scale=1 / spacing)
    radius = t.add("ShaderNodeMapRange", cell["Color"], 0.22, 1.6, 0.0, amount)
    stands = (cell["Distance"] < radius) * roughness.times_plus(-4.0, 2.7).clamped()
    return stands, (place - cell["Position"]) * (stands / radius)


def shade(outwards: Out, spacing: float) -> Out:
    """Returns the light that a bead takes from its upper side. As a lens, it gathers that on its lower."""
    return outwards.dot((0.0, 0.0, 0.55 / spacing))


def _reflectance(t: Tree, normal: Out | None) -> Out:
    """Returns the part of Schlick's form that grows towards a grazing view."""
    return t.add("ShaderNodeLayerWeight", normal=normal)["Facing"] ** 5


def over(t: Tree, dry: Out, lost: Out, layer: Out, is_needed: Out, glows: Out | None = None) -> Out:
    """Returns the dry shader less the share that is `lost`, and a layer.

    Cycles skips what only the layer needs. But it works out all that the share depends on, at every bounce
    and for every sample of a light. So keep that simple; for what `glows` it is a constant.
    """
    under = t.mix(t.mix(glows, lost, 0.0) if glows else lost, dry, None)
    return t.add("ShaderNodeAddShader", under, t.mix(is_needed, None, layer))


def wet(
    t: Tree,
    dry: Out,
    soaked: Operand,
    sheen: Out,
    normal: Out,
    roughness: Operand,
    glint: Out | None = None,
    glows: Out | None = None,
) -> Out:
    """Darkens a shader by the share that is `soaked`, and lays water over it, unless the light is scattered.

    Where it has a `glint`, the water is a drop or a run, which is lit from within and mirrors more.
    """
    ray = t.add("ShaderNodeLightPath")
    is_sharp = ray["Is Camera Ray"] + ray["Is Singular Ray"] + ray["Is Transmission Ray"]
    lost = t.mix(_reflectance(t, None) * sheen, soaked, 1.0)
    least = glint.times_plus(0.1, _HEAD_ON) if glint else _HEAD_ON
    mirrored = _reflectance(t, normal).times_plus(0.98, least) * sheen
    return over(
        t, dry, lost, t.add("ShaderNodeBsdfAnisotropic", mirrored, roughness, normal=normal), is_sharp, glows
    )
