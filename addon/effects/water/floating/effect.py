"""A float, and `object.petrichor.floating`."""

from ....blender.effect import Effect, Spec
from ....props import FloatProperty, PropertyGroup
from ....ui.refresh import sync_looks


class PetrichorFloat(PropertyGroup):
    density = FloatProperty(
        name="Density",
        description="Its weight, as a share of that of the water which its outer shape could displace",
        default=0.25,
        min=0.01,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=sync_looks,
    )
    rocking = FloatProperty(
        name="Rocking",
        description="Scales how much it bobs and tilts; 1 is true",
        default=1,
        min=0,
        soft_max=3,
        max=100,
        options=set(),
        update=sync_looks,
    )


class Float(Effect[PetrichorFloat]):
    spec = Spec(
        id="FLOAT",
        number=11,
        label="Float",
        icon="FORCE_DRAG",
        add_operator="add_float",
        order=90,
        settings_name="floating",
        settings_type=PetrichorFloat,
        needs_mesh=False,
    )
