"""Where water arrives on the glass. Each function gives triangles, places and volumes."""

import numpy as np

from ....arrays import Array, lengths
from ....errors import PetrichorError
from .environment import Environment
from .glass import Glass
from .overlaps import overlaps
from .physics import Cap

MAX_DROPS = 400_000
DROPS_A_SQUARE_METRE = 60_000  # about the most that ordinary rain keeps on glass

_MIN_RADIUS = 0.0006  # m, of a standing drop


def check_count(count: float) -> None:
    if count > MAX_DROPS:
        raise PetrichorError(
            "This puts about {:,.0f} drops on the glass, and the limit is {:,}. Raise Drop Scale "
            "(Drop Size in Classic), or put rain on less of the mesh",
            count,
            MAX_DROPS,
        )


def standing(
    glass: Glass, cap: Cap, wetness: float, random: np.random.Generator, share: float = 1.0
) -> tuple[Array, Array, Array]:
    """A share of what long rain would leave. Drops that grew by joining follow a power law."""
    largest = min(cap.holding_radius(9.81), 0.004) * (0.55 + 0.55 * wetness)
    smallest = min(_MIN_RADIUS, largest / 3)
    sizes = smallest * (1 - np.linspace(0, 1, 1024) * (1 - (smallest / largest) ** 1.7)) ** (-1 / 1.7)
    count = glass.areas.sum() * min(0.26 * wetness / (np.pi * np.mean(sizes**2)), DROPS_A_SQUARE_METRE)
    check_count(count)
    triangle, place = glass.scatter(glass.areas, round(count * share), random)
    radius = random.choice(sizes, len(place))
    # Each looks only for smaller ones, which lie within twice its radius.
    a, b = overlaps(place, 0 * radius, place, 2 * radius)
    is_smaller = (radius[b] < radius[a]) | ((radius[b] == radius[a]) & (b > a))
    a, b = a[is_smaller], b[is_smaller]
    apart = np.ones(len(place), bool)
    apart[b[lengths(place[a] - place[b]) < radius[a] + radius[b]]] = False
    return triangle[apart], place[apart], cap.volume(radius[apart])


def falling(
    glass: Glass, environment: Environment, seconds: float, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    volumes, rates, shares = environment.raindrops
    count = random.poisson(rates.sum() * seconds)
    check_count(count)
    if not count:
        return np.zeros(0, int), np.zeros((0, 3)), np.zeros(0)
    triangle, place = glass.scatter(shares, count, random)
    return triangle, place, random.choice(volumes, len(place), p=rates / rates.sum())
