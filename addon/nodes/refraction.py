"""One face that bends the view by a chosen amount, in both engines. Drops and lenses are built on it."""

from typing import Any

from .builder import Out, Tree
from .group import Socket, define, factor

# The normal below gives the wanted direction at any index. A high one reaches the widest angles.
_INDEX = 2.5


@define(
    "Petrichor Refraction",
    "Shader",
    revision=2,
    inputs=[
        Socket("Bend", "Vector", "Added to the direction of view, in world space; about radians"),
        Socket("Color", "Color", "Tints the light that passes", (1, 1, 1)),
        factor("Roughness", "Blurs the view", 0.0),
    ],
    outputs=[Socket("BSDF", "Shader", "Bends what is seen through the face, and lets light pass straight")],
    refracts=True,
)
def refraction(t: Tree, given: Out) -> list[Out]:
    """Bends the view through a single face by a chosen amount."""
    with t.frame("The way the view should leave"):
        geometry = t.add("ShaderNodeNewGeometry")
        incoming = geometry["Incoming"]
        wanted, facing = given["Bend"] - incoming, geometry["True Normal"]
        # At a grazing angle the bend could turn it back, and that ray would be lost as black.
        bent = (wanted - facing * t.math("MAXIMUM", wanted.dot(facing) + 0.02, 0.0)).unit()
    with t.frame("The normal that refracts it that way"):
        normal = -(bent * _INDEX + incoming).unit()
        # Behind a face, Cycles inverts the index and EEVEE does not. Only Cycles numbers islands.
        is_inverted = geometry["Backfacing"] * (geometry["Random Per Island"] > 0.0)
        index = t.mix(is_inverted, _INDEX, 1 / _INDEX)
        refracted = t.add("ShaderNodeBsdfRefraction", given["Color"], given["Roughness"], index, normal)
    with t.frame("Light passes straight, so there are no caustics to converge"):
        return [t.mix(is_light(t), refracted, t.add("ShaderNodeBsdfTransparent", given["Color"]))]


def is_light(t: Tree) -> Out:
    """1 for a ray that looks for light, from a surface that is no mirror. Bent, it would find fireflies."""
    ray = t.add("ShaderNodeLightPath")
    is_blurred = ray["Is Glossy Ray"] * ray["Is Reflection Ray"] * (1 - ray["Is Singular Ray"])
    return ray["Is Shadow Ray"] + ray["Diffuse Depth"] + is_blurred > 0.5


def reflectance(t: Tree, normal: Out, square_on: Any) -> Out:
    """The share that a face reflects, alike from either side."""
    cosine = t.math("ABSOLUTE", normal.dot(t.add("ShaderNodeNewGeometry")["Incoming"]))
    return t.mix(t.math("MAXIMUM", 1 - cosine, 0.0) ** 5, square_on, 1.0)


def prepare_material(material: Any) -> None:
    """Sets what both engines need to refract through one face."""
    material.surface_render_method = "DITHERED"
    material.use_raytrace_refraction = material.use_transparent_shadow = True
    if hasattr(material, "cycles"):  # An add-on, which can be turned off.
        material.cycles.use_bump_map_correction = False
    tree, output = Tree(material.node_tree), material.node_tree.get_output_node("ALL")
    if not output or output.inputs["Thickness"].is_linked:
        return
    thickness = tree.add("ShaderNodeValue", options={"label": "No thickness: bend once"})
    thickness.socket.default_value = 0.0
    tree.feed(output.inputs["Thickness"], thickness)
    tree.finish((output.location.x - 200, output.location.y - 420))


def prepare_scene(scene: Any) -> str:
    """Turns on what EEVEE needs to refract sharply, and says what that was."""
    changes = []
    if not scene.eevee.use_raytracing:
        scene.eevee.use_raytracing = True
        changes.append("For EEVEE, turned on Raytracing")
    if scene.eevee.ray_tracing_options.resolution_scale != "1":
        scene.eevee.ray_tracing_options.resolution_scale = "1"
        changes.append("EEVEE's ray tracing resolution is now 1:1")
    return ". ".join(changes)
