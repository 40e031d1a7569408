"""`object.petrichor.lens`. The optics are inputs of the material's node, so keys work without Petrichor."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntVectorProperty, PointerProperty

from ...errors import PetrichorError
from ...scene import lenses, record
from .. import notices

HIDE_FRAME: dict[str, Any] = {
    "name": "Hide Frame in Lens",
    "description": (
        "Keep EEVEE from showing the frame again inside the lens, by turning on Raytraced Transmission in "
        "the frame's materials"
    ),
    "default": True,
}


def _flipped(given: Any, _: Any) -> None:
    lenses.show_flip(given.id_data)


def _refit(given: Any, context: Any) -> None:
    if record.has_lens(given.id_data):
        try:
            lenses.fit(context, given.id_data)
        except PetrichorError as error:
            notices.warn(str(error))


class PetrichorFrame(bpy.types.PropertyGroup):
    material: PointerProperty(type=bpy.types.Material, options={"HIDDEN"})


class PetrichorLens(bpy.types.PropertyGroup):
    flip: BoolProperty(
        name="Flip",
        description="Take the other side for the front. This swaps the eyes, and mirrors the axis",
        options=set(),
        update=_flipped,
    )
    hide_frame: BoolProperty(**HIDE_FRAME, options=set(), update=_refit)

    # What Remove puts back.
    slots: CollectionProperty(type=record.PetrichorSlot, options={"HIDDEN"})
    frames: CollectionProperty(type=PetrichorFrame, options={"HIDDEN"})
    fitted_slots: IntVectorProperty(size=2, options={"HIDDEN"})


CLASSES = (PetrichorFrame, PetrichorLens)
