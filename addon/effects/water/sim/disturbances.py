"""What bodies do to the water besides displacing it: cavities, spray, churn and foam."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array, transform
from ....surface import rainfall
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ...waves.sim import wading
from ...waves.sim.splashes import STEEPNESS
from . import foam, spots, spray
from .basin import Basin
from .hulls import Hull, Hulls
from .impacts import GRAVITY, Impact
from .plane import Plane
from .waterline import LEAST_BREAKING_SPEED, Waterline

_RINGING = 60  # drops from one source in one frame that ring the water, and each stand for many


class Disturbances:
    def __init__(self) -> None:
        self.spray, self._dents = spray.Spray(), np.zeros(0, spots.DENT)

    def step(
        self,
        bodies: Sequence[Motion],
        hulls: Hulls,
        basin: Basin,
        random: np.random.Generator,
        span: tuple[float, float],
        amount: float,
    ) -> tuple[Array, Array]:
        """Gives the cavities that open in the `span`, which is a start and seconds, and new patches of foam.

        `amount` scales the spray and the churn.
        """
        plane, cavities, patches = basin.plane, [self._dents[:0]], [np.zeros(0, foam.PATCH)]
        for body in bodies:
            hit, thrown = Impact.of(body, plane, *span), []
            if hit and basin.shores.is_wet(hit.place[None], plane)[0]:
                cavities.append(hit.dents())
                patches.append(foam.of_impact(random, hit))
                thrown += [spray.crown(random, hit, amount), spray.jet(random, hit, amount)]
            elif wading.travel(body) > LEAST_BREAKING_SPEED * span[1]:
                line = _outer_waterline(body, hulls, basin, span[1])
                patches.append(foam.of_waterline(random, line, *span))
                drops, hull = spray.bow(random, line, *span, amount), hulls.of(body, plane)
                thrown.append(drops[~_comes_aboard(drops, body, hull, plane, span)] if hull else drops)
                self._churn(random, patches[-1], amount)
            patches += [self._throw(random, drops, basin) for drops in thrown]
        found = np.concatenate(cavities)
        self._dents = np.concatenate([self._dents, found])
        return found, np.concatenate(patches)

    def _churn(self, random: np.random.Generator, patches: Array, amount: float) -> None:
        """Eddies go on dimpling the water where there is foam."""
        delay = random.exponential(0.5, len(patches))
        depth = (
            0.22 * min(amount, 1) * patches["radius"] * patches["density"] * random.normal(0, 1, len(patches))
        )
        dents = spots.dents(patches["place"], 0.6 * patches["radius"], depth, patches["birth"] + delay)
        self._dents = np.concatenate([self._dents, dents[depth != 0]])

    def _throw(self, random: np.random.Generator, drops: Array, basin: Basin) -> Array:
        """Gives the foam that they leave."""
        self.spray.add(drops)
        many = max(len(drops) / _RINGING, 1)
        largest = drops[np.argsort(-drops["size"], kind="stable")[:_RINGING]]
        largest = largest[basin.shores.is_wet(spray.landings(largest)[0], basin.plane)]
        (places, times), radii = (
            spray.landings(largest),
            rainfall.crater_radius(largest["size"].clip(0, 0.012)),
        )
        self._dents = np.concatenate(
            [self._dents, spots.dents(places, radii, 0.3 * STEEPNESS * radii * many**0.25, times)]
        )
        wide = np.clip(radii * many**0.4, 0.03, 0.3)
        density = np.full(len(places), min(many / 250, 0.14))
        return foam.patches(
            places, 0.1 * largest["launch"], wide, density, times, random.uniform(0.4, 1, len(places))
        )

    def due(self, start: float, end: float) -> Array:
        """Takes out the dents that fall before the end. Their times count from the start."""
        is_due = self._dents["time"] < end
        found, self._dents = self._dents[is_due], self._dents[~is_due]
        found["time"] -= start
        return found

    def state(self) -> dict[str, Array]:
        return {"dents": self._dents} | nested(spray=self.spray.state())

    def restore(self, state: State) -> None:
        self._dents = state["dents"]
        self.spray.restore(part_of(state, "spray"))


def _outer_waterline(body: Motion, hulls: Hulls, basin: Basin, seconds: float) -> Waterline:
    """Less what is inside a boat, or where there is no water."""
    plane, line = basin.plane, Waterline.of(body, basin.plane, seconds)
    middles = line.ends.mean(1)
    chosen = basin.shores.is_wet(middles, plane)
    if hull := hulls.of(body, plane):
        beside = middles + line.normals * 0.015 * wading.width(body)
        chosen &= ~hull.holds(transform(np.linalg.pinv(plane.from_surface @ body.end), beside))
    return line.only(chosen)


def _comes_aboard(drops: Array, body: Motion, hull: Hull, plane: Plane, span: tuple[float, float]) -> Array:
    """Which drops would fly into the boat, if it kept on as it goes. Its flare turns those back."""
    velocity = plane.from_surface[:3, :3] @ transform(body.end - body.start, body.later.middle) / span[1]
    to_own, found = np.linalg.pinv(plane.from_surface @ body.end), np.zeros(len(drops), bool)
    for share in np.linspace(0.1, 0.9, 6):
        age = share * drops["life"][:, None]
        places = drops["place"] + age * (drops["launch"] - age * (0, 0, GRAVITY / 2))
        found |= hull.holds(
            transform(to_own, places - velocity * (age + drops["birth"][:, None] - sum(span)))
        )
    return found
