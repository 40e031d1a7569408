"""A lens, as the other effects see it."""

import bpy
import numpy as np

from ...arrays import Array
from ...blender.effect import Effect, Spec
from ...blender.read.mesh import mesh_of, vectors_of
from .settings import PetrichorLens
from .shape_nodes import ACROSS, UP


class Lens(Effect[PetrichorLens]):
    spec = Spec(
        id="LENS",
        number=6,
        label="Lens",
        icon="VIEWZOOM",
        add_operator="add_lens",
        order=40,
        settings_name="lens",
        settings_type=PetrichorLens,
        needs_raytracing=True,
    )

    def front(self, depsgraph: bpy.types.Depsgraph) -> Array | None:
        attributes = mesh_of(self.object.evaluated_get(depsgraph)).attributes
        if ACROSS not in attributes:
            return None
        return np.cross(vectors_of(attributes[ACROSS]).astype(float), vectors_of(attributes[UP])).sum(0)
