"""Rain on a puddle, in a loop of one second. The ground that rises through the water is its shore."""

from bpy.types import Material
from mathutils import noise

import stage
from stage import context, ops


def _height(x: float, y: float) -> float:
    bowl = 0.018 * ((x / 0.42) ** 2 + (y / 0.33) ** 2 - 1)
    return min(bowl, 0.012) + 0.008 * noise.fractal((4 * x, 4 * y, 0.3), 0.9, 2, 6)


def _asphalt() -> Material:
    material = stage.paint("Wet Asphalt", (0.012, 0.011, 0.01), 0.22)
    stage.set_inputs(stage.node(material, "BSDF_PRINCIPLED"), {"IOR": 1.12})
    tree = stage.get_tree(material)
    nodes, link = tree.nodes, tree.links.new
    stones, bump = nodes.new("ShaderNodeTexVoronoi"), nodes.new("ShaderNodeBump")
    stones.voronoi_dimensions, bump.invert = "2D", True  # type: ignore[attr-defined]
    stage.set_inputs(stones, {"Scale": 260})
    stage.set_inputs(bump, {"Distance": 0.002})
    link(stones.outputs["Distance"], bump.inputs["Height"])
    link(bump.outputs[0], stage.node(material, "BSDF_PRINCIPLED").inputs["Normal"])
    return material


def make() -> int:
    context.scene.frame_end = 24
    stage.surroundings("forest", turn=-126, strength=1.6)
    stage.camera((0, -0.78, 0.42), (0, -0.06, 0), 40)
    ground = stage.terrain("Ground", 1.8, 1.6, 140, _height)
    stage.get_mesh(ground).materials.append(_asphalt())

    stage.terrain("Puddle", 1.0, 0.8, 5, lambda x, y: 0)
    ops.petrichor.add_ripples(medium="WATER", resolution=448)
    ripples = context.object.petrichor.ripples
    ripples.lifetime, ripples.loop = 0.5, True
    ripples.rain = 0.4
    look = stage.node(context.object.active_material, "GROUP")
    stage.set_inputs(look, {"Murk Color": (0.008, 0.007, 0.004, 1)})
    return 12
