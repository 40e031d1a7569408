"""The finished picture ripples: at a keyed place, and where the camera sees a ball land."""

from bpy.types import Material

import stage
from stage import context, ops


def _mosaic() -> Material:
    material = stage.paint("Mosaic", (1, 1, 1), 0.3)
    tree = stage.get_tree(material)
    tiles = tree.nodes.new("ShaderNodeTexBrick")
    tiles.offset = 0  # type: ignore[attr-defined]
    colours = {
        "Color1": (0.004, 0.06, 0.2, 1),
        "Color2": (0.02, 0.3, 0.42, 1),
        "Mortar": (0.6, 0.65, 0.65, 1),
    }
    sizes = {"Scale": 64, "Brick Width": 1, "Row Height": 1, "Mortar Size": 0.03}
    stage.set_inputs(tiles, {**colours, **sizes})
    tree.links.new(tiles.outputs["Color"], stage.node(material, "BSDF_PRINCIPLED").inputs["Base Color"])
    return material


def make() -> int:
    context.scene.frame_end = 30
    stage.sky((0.75, 0.82, 1.0), 0.5)
    stage.sun(40, -50, 3.5, (1, 0.92, 0.8))
    stage.camera((1.6, -3.2, 2.6), (0, 0, 0), 50)
    floor = stage.terrain("Floor", 12, 12, 1, lambda x, y: 0)
    stage.get_mesh(floor).materials.append(_mosaic())
    ball = stage.ball("Ball", (0, 0, 0), 0.16, stage.paint("Ball", (0.8, 0.2, 0.01), 0.2))

    def bounce(frame: int) -> tuple[float, float, float]:
        since = abs(frame - 8)
        return -0.3 + 0.03 * (frame - 8), -0.55 + 0.015 * (frame - 8), 0.16 + since * (36 - since) * 0.0019

    stage.animate(ball, "location", bounce)

    ops.petrichor.add_screen_ripple(resolution=384)
    tree = getattr(context.scene, "compositing_node_group", None) or context.scene.node_tree
    look = next(node for node in tree.nodes if node.type == "GROUP")
    stage.set_inputs(look, {"Strength": 0.45, "Shading": 0.8})
    context.object.petrichor.screen.wobble = 6
    ops.petrichor.add_touch(frame=8, object=ball.name, size=0.045)
    ops.petrichor.add_touch(frame=15, location=(0.8, 0.45, 0), size=0.045)
    return 26
