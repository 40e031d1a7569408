"""What the rain simulations are told."""

from collections.abc import Callable
from dataclasses import dataclass

from ....arrays import Array
from .plan import Plan


@dataclass(frozen=True)
class Mask:
    """Where rain lands, from 0 to 1: a weight at each triangle's corners, times an image."""

    weights: Array  # (T, 3)
    uv: Array  # (T, 3, 2), in the image
    image: Array  # (height, width), bottom row first


@dataclass(frozen=True)
class FrostSettings:
    amount: float  # how far in the ferns have got, from 0 to 1
    time: float = 20.0  # s in which cleared frost is back
    up: tuple[float, ...] = (0.0, 0.0, 1.0)  # in surface space
    mask: Callable[[], Mask] | None = None  # the artist's alone, as a roof keeps no frost off


@dataclass(frozen=True)
class RainSettings:
    rate: float = 30.0  # mm/h on level ground
    advancing: float = 1.22  # the contact angles, in radians
    receding: float = 0.52
    wind: tuple[float, ...] = (0.0, 0.0, 0.0)  # m/s, in surface space
    slipstream: float = 0.0  # m/s, level and along the glass
    gusts: float = 2.5  # m/s from all sides, which bring rain but push no drop
    drying_time: float = 120.0  # s that a microlitre takes
    wetness: float = 0.8
    has_begun: float = 1.0  # the share of that wetness in the first frame, where the rain begins later
    wander: float = 0.5
    fog: float = 0.0
    fog_time: float = 8.0  # s in which cleared fog is mostly back
    droplets: float = 0.4
    droplet_time: float = 4.0
    touch_distance: float = 0.004  # m
    thickness: float = 0.0  # m of glass behind the wet face
    scale: float = 1.0  # of everything, drops and speeds alike
    seed: int = 0
    loop: bool = False
    mask: Callable[[], Mask] | None = None  # read once, at the start
    outdoors: tuple[float, ...] | None = None  # the side that rain comes from, if only one does
    shutter: float = 0.0  # s over which running drops are blurred
    film: float | None = None  # how far the surface itself is wetted, unless it is glass
    frost: FrostSettings | None = None  # if there is any in some frame
    plan: Plan | None = None  # for a surface too wide for one map
    shown: Callable[[], Array] | None = (
        None  # which of its triangles show the rain, if another effect has the rest
    )


@dataclass(frozen=True)
class ClassicSettings:
    coverage: float  # the drops' area, as a share of the glass's
    drop_size: float  # m across a large drop
    lifetime: float  # s that a large drop lasts
    irregularity: float  # 0 for discs
    seed: int
    mask: Callable[[], Mask] | None = None
    film: float | None = None
