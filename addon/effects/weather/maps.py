"""Reads the weather's maps, in shaders and Geometry Nodes. Places are metres from the region's middle."""

from collections.abc import Mapping

import bpy

from ...nodes.builder import Operand, Out, Tree
from .sim import shelter
from .sim.simulation import ACROSS, HEADER, TEXELS
from .sim.site import MOVERS_WIDTH

Parameters = dict[str, float | tuple[float, ...]]


class Maps:
    def __init__(self, t: Tree, images: Mapping[str, bpy.types.Image], parameters: Parameters) -> None:
        self._t, self._images, self._parameters, self._made = t, images, parameters, dict[str, Out]()

    def __getitem__(self, name: str) -> Out:
        """A parameter."""
        if name not in self._made:
            self._made[name] = self._t.parameter(name, self._parameters[name])
        return self._made[name]

    def sample(
        self, name: str, uv: Out, interpolation: str = "Linear", extension: str = "EXTEND"
    ) -> tuple[Out, ...]:
        """The four channels."""
        t, image, options = (
            self._t,
            self._images[name],
            {"interpolation": interpolation, "extension": extension},
        )
        if t.tree.type == "GEOMETRY":
            node = t.add("GeometryNodeImageTexture", image, uv, options=options)
        else:
            node = t.add("ShaderNodeTexImage", uv, options={"image": image, **options})
        return *node.parts(), node["Alpha"]

    def _texel(self, index: Operand) -> tuple[Out, ...]:
        """The image repeats, so each row of the table goes on where the one before has ended."""
        uv = self._t.math("ADD", index, 0.5) * (1 / ACROSS, 1 / TEXELS, 0.0)
        return self.sample("amounts", uv, "Closest", "REPEAT")

    def sky(self) -> tuple[Out, Out]:
        """The wind, and the rate."""
        x, y, rate, _ = self._texel(0)
        return self._t.vector(x, y), rate

    def drift(self) -> Out:
        whole_x, whole_y, x, y = self._texel(1)
        return self._t.vector(whole_x + x, whole_y + y)

    def falling_shares(self) -> tuple[Out, ...]:
        """For each of the four directions."""
        return self._texel(2)

    def wet_shares(self) -> tuple[Out, ...]:
        """The same, of the wetness so far."""
        return self._texel(3)

    def amounts(self, row: Operand = 0.0) -> tuple[Out, ...]:
        """In the order of `wetting`."""
        return self._texel(self._t.math("ADD", row, HEADER))

    def level(self, reach: Out) -> tuple[Out, Out]:
        """The width of the finest level that reaches so far, and its own middle in the atlas."""
        t = self._t
        each = [
            t.vector(0.25 + level % 2 / 2, 0.25 + level // 2 / 2, self["Width"] * shelter.RATIO**level)
            for level in range(shelter.LEVELS)
        ]
        found = each[0]
        for finer, coarser in enumerate(each[1:]):
            found = t.mix(reach > self["Width"] * (shelter.USED * shelter.RATIO**finer), found, coarser)
        return found.parts()[2], found

    def in_atlas(self, place: Out, width: Out, middle: Out) -> Out:
        t = self._t
        return middle + t.math(
            "MINIMUM", t.math("MAXIMUM", place * (0.5 / width), (-0.249,) * 3), (0.249,) * 3
        )

    def reach(self, place: Out) -> Out:
        x, y, _ = self._t.math("ABSOLUTE", place).parts()
        return self._t.math("MAXIMUM", x, y)

    def shelter_reach(self, place: Out) -> Out:
        """The farthest that any of the four directions takes it."""
        height = place.parts()[2]
        leaning = self.reach(place - self["Lean"] * height)
        return self._t.math("ABSOLUTE", height).times_plus(self["Spread"], leaning)

    def clearance(self, place: Out, index: int, level: tuple[Out, Out]) -> Out:
        """How far a place is above all that would shelter it, along one of the four directions."""
        height = place.parts()[2]
        return (
            height
            - self.sample("shelter", self.in_atlas(place - self[f"Shear {index}"] * height, *level))[index]
        )

    def movers(self, place: Out, interpolation: str = "Linear") -> tuple[Out, Out, Out]:
        """The top of what moves there, how dry the ground under it is, and how stirred."""
        top, dryness, stir, is_on_map = self.sample(
            "movers", place * (1 / (self["Width"] * MOVERS_WIDTH)) + (0.5, 0.5, 0.0), interpolation, "CLIP"
        )
        return self._t.mix(is_on_map > 0.99, shelter.EMPTY, top), dryness, stir
