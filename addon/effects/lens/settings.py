"""`object.petrichor.lens`. The optics are inputs of the material's node, so keys work without Petrichor."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntVectorProperty, PointerProperty

from ...blender import records
from ...errors import PetrichorError
from ...ui import notices
from . import fitting

HIDE_FRAME: dict[str, Any] = {
    "name": "Hide Frame in Lens",
    "description": (
        "Keep EEVEE from showing the frame again inside the lens, by turning on Raytraced Transmission in "
        "the frame's materials"
    ),
    "default": True,
}


def _flipped(props: Any, _: Any) -> None:
    fitting.show_flip(props.id_data)


def _refit(props: Any, context: Any) -> None:
    if records.has_lens(props.id_data):
        try:
            fitting.fit(context, props.id_data)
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
    slots: CollectionProperty(type=records.PetrichorSlot, options={"HIDDEN"})
    frames: CollectionProperty(type=PetrichorFrame, options={"HIDDEN"})
    fitted_slots: IntVectorProperty(size=2, options={"HIDDEN"})


CLASSES = (PetrichorFrame, PetrichorLens)
