"""What the water's simulation is told, in metres and seconds."""

from dataclasses import dataclass

from ....arrays import Array
from ...waves.sim import splashes


@dataclass(frozen=True)
class WaterSettings(splashes.Sources):
    depth: float = 2.0  # m, where there is no bed
    lifetime: float = 4.0  # s in which a wave falls to 1/e of its height, viscosity apart
    viscosity: float = 1e-6  # m²/s
    tension: float = 0.0728  # N/m
    substeps: int = 0  # in a frame; 0 is one
    frame_seconds: float = 1 / 24
    caustics: bool = False
    light: Array | None = None  # the way that light travels; with none, the floor is lit evenly
    spray: float = 1.0
    foam: float = 1.0
    wind: tuple[float, ...] = (0.0, 0.0, 0.0)  # m/s
    floats: tuple[str, ...] = ()  # the names of owners that ride on the water, and so are no shore
    ice: float | None = None  # the share that is frozen, if any is in some frame
    is_snowy: bool = False
    # These are fixed for the whole run.
    absorb: bool = False  # whether waves leave through the outline
    loop: int = 0  # frames after which rain and wind repeat, or 0
    is_wide: bool = False  # whether it has windows
    has_rings: bool = False  # whether rain falls on a tile, and not on the map
    fetch: float = 0.0  # m over which wind has blown, or 0 if there can be none
    thickness: float = 0.0  # m, of water that is a solid
