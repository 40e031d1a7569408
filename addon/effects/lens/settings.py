"""`object.petrichor.lens`. The optics are inputs of the material's node, so keys work without Petrichor."""

import bpy

from ...blender import records
from ...errors import PetrichorError
from ...props import (
    BoolProperty,
    CollectionProperty,
    IntVectorProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    owner,
)
from ...ui import notices, refresh
from . import fitting

HIDE_FRAME: Options = {
    "name": "Hide Frame in Lens",
    "description": (
        "Keep EEVEE from showing the frame again inside the lens, by turning on Raytraced Transmission in "
        "the frame's materials"
    ),
    "default": True,
}


def _flipped(props: "PetrichorLens", _: bpy.types.Context) -> None:
    fitting.show_flip(props)


def _refit(props: "PetrichorLens", context: bpy.types.Context) -> None:
    if props.slots and records.is_editable(owner(props)):
        try:
            with refresh.sparing_edits(context):
                fitting.fit(context, props)
        except PetrichorError as error:
            notices.warn(str(error))


class PetrichorFrame(PropertyGroup):
    material = PointerProperty(type=bpy.types.Material, options={"HIDDEN"})


class PetrichorLens(PropertyGroup):
    flip = BoolProperty(
        name="Flip",
        description="Take the other side for the front. This swaps the eyes, and mirrors the axis",
        options=set(),
        update=_flipped,
    )
    hide_frame = BoolProperty(**HIDE_FRAME, options=set(), update=_refit)

    # What Remove puts back.
    slots = CollectionProperty(type=records.PetrichorSlot, options={"HIDDEN"})
    frames = CollectionProperty(type=PetrichorFrame, options={"HIDDEN"})
    fitted_slots = IntVectorProperty(size=2, options={"HIDDEN"})


CLASSES = (PetrichorFrame, PetrichorLens)
