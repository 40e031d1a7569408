"""Compositor nodes that bend the finished picture by a map."""

from .. import compat
from .builder import Out, Tree


class MapOverPicture:
    """In a group with the inputs Image and Map. Vectors are in pixels."""

    def __init__(self, t: Tree, inputs: Out) -> None:
        self._t = t
        self.size, map_size = (t.add("CompositorNodeImageInfo", inputs[name]) for name in ("Image", "Map"))
        self._scale_x, self._scale_y, _ = (self.size / map_size).parts()
        stretched = t.add("CompositorNodeScale", inputs["Map"], x=self._scale_x, y=self._scale_y)
        self.channels = t.add("CompositorNodeSeparateColor", stretched)
        self.pixel = t.add("CompositorNodeImageCoordinates", inputs["Image"])["Normalized"] * self.size
        self._longer = t.math("MAXIMUM", *map_size.parts()[:2])

    def by_slope(self, depth: float) -> Out:
        """For a picture so many of its longer sides behind. Texels are square even if pixels are not."""
        slope = self._t.vector(self.channels["Red"] * self._scale_x, self.channels["Green"] * self._scale_y)
        return slope * (self._longer * depth)

    def shifted(self, image: Out, shift: Out) -> Out:
        t, half = self._t, (0.5, 0.5, 0.0)
        source = t.math("MINIMUM", t.math("MAXIMUM", self.pixel + shift, half), self.size - half)
        return t.add("CompositorNodeDisplace", image, self.pixel - source, **compat.DISPLACE_IN_PIXELS)
