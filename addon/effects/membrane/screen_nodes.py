"""The compositor group that bends a finished picture by a membrane."""

from ... import compat
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor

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
        size, map_size = (t.add("CompositorNodeImageInfo", inputs[name]) for name in ("Image", "Map"))
        scale_x, scale_y, _ = (size / map_size).parts()
        stretched = t.add("CompositorNodeScale", inputs["Map"], x=scale_x, y=scale_y)
        channels = t.add("CompositorNodeSeparateColor", stretched)
        slope_x, slope_y, height = channels["Red"], channels["Green"], channels["Blue"]
    with t.frame("Where to read, in pixels"):
        pixel = t.add("CompositorNodeImageCoordinates", inputs["Image"])["Normalized"] * size
        # The map's texels are square even where pixels are not.
        longer = t.math("MAXIMUM", *map_size.parts()[:2])
        by_slope = t.vector(slope_x * scale_x, slope_y * scale_y) * (longer * _DEPTH)
        radial = (pixel - size * 0.5) * (height * _RADIAL_SHIFT)
        source = pixel + t.mix(inputs["Radial"], by_slope, radial) * inputs["Strength"]
        clamped = t.math("MINIMUM", t.math("MAXIMUM", source, (0.5, 0.5, 0.0)), size - (0.5, 0.5, 0.0))
    with t.frame("Bend and shade"):
        bent = t.add("CompositorNodeDisplace", inputs["Image"], pixel - clamped, **compat.DISPLACE_IN_PIXELS)
        stops = t.math("TANH", (slope_x - slope_y) * _SHADING_CONTRAST) * inputs["Shading"] * 2
        return [t.add("CompositorNodeExposure", bent, stops)]
