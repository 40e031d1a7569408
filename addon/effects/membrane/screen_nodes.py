"""The compositor group that bends a finished picture by a membrane."""

from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ...nodes.picture import MapOverPicture

_DEPTH = 0.1  # how far the picture lies behind the membrane, as a share of the picture's longer side
_SHADING_CONTRAST = 5.0  # how quickly Shading reaches its limit as the slope grows
_RADIAL_SHIFT = 0.1  # with Radial on, a height of 1 reads the picture 10% further from its centre


@define(
    "Screen Ripple",
    "Compositor",
    revision=1,
    inputs=[
        Socket("Image", "Color", "The picture or footage"),
        Socket("Map", "Color", "The baked map: slope in red and green, and height in blue"),
        Socket("Strength", "Float", "How far the picture is bent", 1.0, (-100, 100)),
        factor("Radial", "0 bends by the slope; 1 shifts along the line from the centre, by the height", 0.0),
        factor("Shading", "Lightens slopes that face the top left, and darkens the others", 0.0),
    ],
    outputs=[Socket("Image", "Color", "The bent picture")],
)
def screen_ripple(t: Tree, inputs: Out) -> list[Out]:
    """Bends a picture as if it lay behind a rippling membrane."""
    with t.frame("Stretch the map over the picture"):
        over = MapOverPicture(t, inputs)
        slope_x, slope_y, height = (over.channels[name] for name in ("Red", "Green", "Blue"))
    with t.frame("Where to read, in pixels"):
        radial = (over.pixel - over.size * 0.5) * (height * _RADIAL_SHIFT)
        shift = t.mix(inputs["Radial"], over.by_slope(_DEPTH), radial) * inputs["Strength"]
    with t.frame("Bend and shade"):
        stops = t.math("TANH", (slope_x - slope_y) * _SHADING_CONTRAST) * inputs["Shading"] * 2
        return [t.add("CompositorNodeExposure", over.shifted(inputs["Image"], shift), stops)]
