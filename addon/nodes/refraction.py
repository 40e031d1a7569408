"""One face that bends the view by a chosen amount, in both engines. Drops and lenses are built on it."""

from typing import cast

import bpy

from ..text import say, sentences
from .builder import Out, Tree
from .group import Socket, define, factor
from .material import NO_THICKNESS, no_thickness

# The normal below gives the wanted direction at any index. A high one reaches the widest angles.
_INDEX = 2.5
_LEAST_RISE = 0.1  # radians
_NEARLY_SHARP = 0.05  # a roughness that spreads a reflection by a third of a degree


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
def refraction(t: Tree, inputs: Out) -> list[Out]:
    """Bends the view through a single face by a chosen amount."""
    with t.frame("The way the view should leave"):
        geometry = t.add("ShaderNodeNewGeometry")
        incoming = geometry["Incoming"]
        wanted, facing = inputs["Bend"] - incoming, geometry["True Normal"]
        # At a grazing angle the bend could turn it back, and that ray would be lost as black.
        bent = (wanted - facing * t.math("MAXIMUM", wanted.dot(facing) + 0.02, 0.0)).unit()
    with t.frame("The normal that refracts it that way"):
        normal = -(bent * _INDEX + incoming).unit()
        # Behind a face, Cycles inverts the index and EEVEE does not.
        is_inverted = geometry["Backfacing"] * is_cycles(geometry)
        index = t.mix(is_inverted, _INDEX, 1 / _INDEX)
        refracted = t.add("ShaderNodeBsdfRefraction", inputs["Color"], inputs["Roughness"], index, normal)
    with t.frame("Light passes straight, so there are no caustics to converge"):
        return [t.mix(is_light(t), refracted, t.add("ShaderNodeBsdfTransparent", inputs["Color"]))]


def is_cycles(geometry: Out) -> Out:
    """Only Cycles numbers islands."""
    return geometry["Random Per Island"] > 0.0


def is_light(t: Tree) -> Out:
    """1 for a ray that looks for light, from a surface that is no mirror. Bent, it would find fireflies."""
    ray = t.add("ShaderNodeLightPath")
    is_blurred = ray["Is Glossy Ray"] * ray["Is Reflection Ray"] * (1 - ray["Is Singular Ray"])
    return ray["Is Shadow Ray"] + ray["Diffuse Depth"] + is_blurred > 0.5


def unless_in_eevee_shadows(t: Tree, *values: Out) -> list[Out]:
    """Each is zero there, in such a way that the driver drops all the nodes that it comes from.

    EEVEE runs a clear material again for its shadows, in every sample. The numbers on a node reach the driver
    as variables, so none is used here, and a division by zero gives zero whatever is divided.
    """
    island = t.add("ShaderNodeNewGeometry")["Random Per Island"]
    is_kept = t.add("ShaderNodeLightPath")["Is Shadow Ray"] < t.math("EXPONENT", island)
    return [value / is_kept for value in values]


def incidence(t: Tree, normal: Out, in_eevee_shadows: float) -> Out:
    """The cosine of the angle at which a ray meets a face, alike from either side.

    For EEVEE's shadows Blender 4.5 gives an Incoming that is not the lamp's, and that may lie along the face.
    """
    geometry = t.add("ShaderNodeNewGeometry")
    is_blind = t.add("ShaderNodeLightPath")["Is Shadow Ray"] * (1 - is_cycles(geometry))
    return t.mix(is_blind, t.math("ABSOLUTE", normal.dot(geometry["Incoming"])), in_eevee_shadows)


def reflectance(t: Tree, normal: Out, square_on: Out | float) -> Out:
    """The share that a face reflects."""
    return t.mix(t.math("MAXIMUM", 1 - incidence(t, normal, 1.0), 0.0) ** 5, square_on, 1.0)


def mirroring(t: Tree, normal: Out) -> Out:
    """The nearest normal that reflects the view away from the face. A ray into it would be lost as black."""
    geometry = t.add("ShaderNodeNewGeometry")
    incoming, facing = geometry["Incoming"], geometry["Normal"]
    leaving = normal * (2 * normal.dot(incoming)) - incoming
    lacking = t.math("MINIMUM", incoming.dot(facing), _LEAST_RISE) - leaving.dot(facing)
    return ((leaving + facing * t.math("MAXIMUM", lacking, 0.0)).unit() + incoming).unit()


def clear_roughness(t: Tree, roughness: Out) -> Out:
    """For the reflection on a clear face. In EEVEE, one that is nearly sharp is made quite sharp.

    Blender 4.5 makes a rough reflection from a few pixels nearby, and gives black if none of them
    reflects, as is common where a face is dithered or narrow. A sharp one comes from its own pixel.
    """
    return roughness * t.math("MAXIMUM", roughness > _NEARLY_SHARP, is_cycles(t.add("ShaderNodeNewGeometry")))


def prepare_material(material: bpy.types.Material) -> None:
    """Sets what both engines need to refract through one face."""
    material.surface_render_method = "DITHERED"
    material.use_raytrace_refraction = material.use_transparent_shadow = True
    if hasattr(material, "cycles"):  # An add-on, which can be turned off.
        material.cycles.use_bump_map_correction = False  # type: ignore[attr-defined]
    tree, output = Tree(material.node_tree), material.node_tree.get_output_node("ALL")
    if not output or output.inputs["Thickness"].is_linked:
        return
    tree.feed(output.inputs["Thickness"], no_thickness(tree))
    tree.finish((output.location.x - 200, output.location.y - 420))


def use_thickness(socket: bpy.types.NodeSocket, is_on: bool) -> None:
    """In a prepared material, in place of none. EEVEE works out all that feeds it a second time."""
    tree = cast(bpy.types.NodeTree, socket.id_data)
    for none in [node.outputs[0] for node in tree.nodes if node.label == NO_THICKNESS][:1]:
        old, new = (none, socket) if is_on else (socket, none)
        for target in [link.to_socket for link in old.links if link.to_node.type == "OUTPUT_MATERIAL"]:
            tree.links.new(new, target)


def prepare_scene(scene: bpy.types.Scene) -> str:
    """Turns on what EEVEE needs to refract sharply, and says what that was."""
    changes = []
    if not scene.eevee.use_raytracing:
        scene.eevee.use_raytracing = True
        changes.append(say("For EEVEE, turned on Raytracing"))
    if scene.eevee.ray_tracing_options.resolution_scale != "1":
        scene.eevee.ray_tracing_options.resolution_scale = "1"
        changes.append(say("EEVEE's ray tracing resolution is now 1:1"))
    return sentences(*changes)
