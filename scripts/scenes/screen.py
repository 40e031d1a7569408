"""The finished picture ripples: at a keyed place, and where the camera sees a ball land."""

import stage
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 30
    stage.sky((0.75, 0.82, 1.0), 0.7)
    stage.sun(40, -50, 3.0, (1, 0.92, 0.8))
    stage.camera((1.6, -3.2, 2.3), (0, 0, 0), 50)
    tiles = stage.paint("Tiles", (1, 1, 1), 0.5)
    pattern = tiles.node_tree.nodes.new("ShaderNodeTexChecker")
    pattern.inputs["Scale"].default_value = 72
    pattern.inputs["Color1"].default_value = (0.12, 0.36, 0.42, 1)
    pattern.inputs["Color2"].default_value = (0.02, 0.12, 0.2, 1)
    tiles.node_tree.links.new(pattern.outputs[0], stage.node(tiles, "BSDF_PRINCIPLED").inputs["Base Color"])
    stage.terrain("Floor", 12, 12, 1, lambda x, y: 0).data.materials.append(tiles)
    ball = stage.ball("Ball", (0, 0, 0), 0.2, stage.paint("Ball", (0.7, 0.06, 0.02), 0.2))
    stage.animate(
        ball, "location", lambda f: (-0.5, -0.3, 0.2 + abs(f - 8) * max(32 - abs(f - 8), 0) * 0.0009)
    )

    ops.petrichor.add_screen_ripple(resolution=384)
    tree = getattr(context.scene, "compositing_node_group", None) or context.scene.node_tree
    next(node for node in tree.nodes if node.type == "GROUP").inputs["Shading"].default_value = 0.7
    ops.petrichor.add_touch(frame=8, object=ball.name)
    ops.petrichor.add_touch(frame=16, location=(0.76, 0.62, 0))
    ops.petrichor.bake()
    return 26
