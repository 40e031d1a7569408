"""The settings of Camera Rain."""

import bpy

from ....blender.write import compositor
from ....ui.panels.widgets import draw_following, draw_props
from .effect import CameraRain


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: CameraRain) -> None:
    own = ["rate"] * (not draw_following(layout, context, effect))
    draw_props(layout, effect.props, *own, "wetness", "drop_scale", "blur_scale", "seed")
    for entry in effect.record.maps:
        for node in compositor.nodes_of(context.scene, entry.image):
            layout.prop(node.inputs["Opacity"], "default_value", text="Opacity")
