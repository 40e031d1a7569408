"""Ripples displace their mesh. Over an effect that already does, they are a film that only shades."""

import abc
from collections.abc import Sequence

import bpy

from ...blender.look import ReplacingLook, Shown
from ...blender.write import materials
from ...nodes import chart, overlay
from ...nodes.builder import Out, Tree
from ...nodes.group import Group
from .nodes import film


class RipplesLook(ReplacingLook[Shown]):
    own_group: Group

    @abc.abstractmethod
    def own_material(self) -> bpy.types.Material: ...

    @property
    def groups(self) -> Sequence[Group]:
        return [self.own_group if self.displaces else film]

    @property
    def builds_on_material(self) -> bool:
        return not self.displaces

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        return super().choose_slots(earlier) if self.displaces else materials.all_slots(self.effect.object)

    def height(self, t: Tree) -> Out:
        return self.read_map(chart.read_uv(t, self.effect.record.uv_suffix), "height", "Cubic")

    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material:
        if self.displaces:
            return self.own_material()
        made, spec = self.material_to_lay_on(under, "Rippled"), self.effect.spec
        overlay.lay(made, spec.id, spec.order, lambda t, dry: t.group(film(), dry, self.height(t)))
        return made
