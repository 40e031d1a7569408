"""Shows the drops by a node group in the compositor."""

import bpy

from ....blender.look import Look, LookState
from ....blender.write import compositor, images
from ....nodes.builder import Out, Tree
from ....nodes.group import Socket, define, factor
from ....nodes.picture import MapOverPicture
from .effect import CameraRain

_DEPTH = 0.3  # of the picture's longer side: how far a slope of 1 shifts the view
_SPREAD = 0.03  # and how far the light within a drop is spread


@define(
    "Camera Rain",
    "Compositor",
    revision=1,
    inputs=[
        Socket("Image", "Color", "The picture or footage"),
        Socket("Map", "Color", "The baked map: slope in red and green, and the water's share in blue"),
        factor("Opacity", "How plainly they show", 1.0),
    ],
    outputs=[Socket("Image", "Color", "The picture through the drops")],
)
def camera_rain(t: Tree, inputs: Out) -> list[Out]:
    """Lays drops that are out of focus over a picture."""
    with t.frame("Stretch the map over the picture"):
        over = MapOverPicture(t, inputs)
    with t.frame("A drop shows a wide view, blurred and turned over"):
        spread = t.math("MAXIMUM", *over.size.parts()[:2]) * _SPREAD
        blurred = t.add("CompositorNodeBlur", inputs["Image"], size=t.vector(spread, spread))
        through = over.shifted(blurred, over.by_slope(_DEPTH))
        through = t.add("CompositorNodeBlur", through, size=t.vector(spread, spread) * 0.45)
        share = t.math("MINIMUM", over.channels["Blue"] * 1.6, 1.0) * inputs["Opacity"]
        return [t.mix(share, inputs["Image"], through)]


class CameraLook(Look[CameraRain]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        frames = images.ensure_map(self.effect.record, "lens")
        if not compositor.nodes_of(context.scene, frames[0]):
            compositor.insert(self.effect.record, context.scene, camera_rain(), frames)

    def remove(self, context: bpy.types.Context) -> None:
        record = self.effect.record
        image = images.ensure_image(record, "lens")
        compositor.take_out(compositor.Began.of(record), context.scene, camera_rain, image)
