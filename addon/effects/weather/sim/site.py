"""What the weather knows of a scene before its first frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from ....arrays import Array
from .shelter import Shelter
from .ways import Ways


@dataclass(frozen=True)
class Site:
    shelter: Shelter
    ways: Ways
    tiles_across: int  # in a plane of the atlas
    heaviest: float  # mm/h, in the shot or before it
    wettest: float  # mm/h of rain and meltwater. It is 0 if nothing is ever wet
    rows: Mapping[int, int]  # the row of amounts of each thing that travels, from 1, by `Motion.owner`
    addresses: Array  # for each row, what leads from that thing's own space to its tile of the atlas
    is_resting: Array  # for each row, whether it stands still as the shot begins
    drip_vertices: Mapping[tuple[str, str], Array]  # by `Motion.names`
