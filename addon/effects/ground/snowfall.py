"""Under snowy weather, a layer of snow is the weather's: it gathers and thaws with the rest.

Its tracks are simulated at one depth. The modifier Finish then scales the layer in each frame.
"""

import bpy
import numpy as np

from ... import compat
from ...arrays import Array
from ...blender import records
from ...blender.effect import Findings, Snowfall
from ...blender.read import units
from ...blender.records import PetrichorRecord
from ...blender.write import curves, playback
from .refine_nodes import SNOW_STATE

_SERIES = "petrichor_snow_series"  # on the guide: `nodes.snow.STATE` in each frame


class Log:
    """The weather in each frame that has been read."""

    def __init__(self) -> None:
        self._frames = dict[int, Snowfall]()

    def note(self, frame: int, snowfall: Snowfall) -> None:
        self._frames[frame] = snowfall

    def findings(self, scene: bpy.types.Scene) -> Findings:
        if not self._frames:
            return {}
        first, *_ = every = [self._frames[frame] for frame in sorted(self._frames)]
        conditions = np.array([each.conditions for each in every])
        history = first.history(first.start_depth, conditions, units.step_seconds(scene))[:, :3]
        return {
            "snow_state": history / (first.depth, first.depth, 1) - (1, 0, 0),
            "depth": np.array(first.depth),
        }


def show(record: PetrichorRecord, findings: Findings, layer: Array) -> None:
    """`layer` leads from the mesh to the top of the depth that was simulated."""
    if finish := records.get_modifier(record, "Finish"):
        series = findings.get("snow_state")
        record.guide[_SERIES] = [] if series is None else series.ravel().tolist()
        compat.set_modifier_input(finish, "Snow Layer", (layer * (series is not None)).tolist())
        follow_bake(record)


def follow_bake(record: PetrichorRecord) -> None:
    finish = records.get_modifier(record, "Finish")
    series = np.reshape(record.guide.get(_SERIES) or [0.0] * 3, (-1, 3)) if record.guide else np.zeros((1, 3))
    for name, values in zip(SNOW_STATE, series.T, strict=True) if finish else ():
        if path := compat.modifier_input_path(finish, name):
            curves.undrive(finish.id_data, path)
            compat.set_modifier_input(
                finish, name, playback.drive_by_series(record, finish.id_data, path, values)
            )
