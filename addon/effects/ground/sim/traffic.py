"""Follows the bodies on a large ground from step to step, and says which tiles they stir."""

import math
from collections.abc import Sequence

import numpy as np

from ....arrays import Array, distinct
from ....surface.state import State
from ....surface.sweep import Motion
from ....surface.tiles import SIDE
from . import footfall
from .atlas import TILES
from .bodies import BodyKey, digest, key_of
from .columns import GroundSettings
from .terrain import Terrain

# A still body that covers more pages, such as a house, is left to the cover.
MAX_PARKED_PAGES = 500
_MAX_PAGES_OF_ALL_PARKED = 2400  # with those round them that a rim could reach
_MAX_TRIED = 1500  # still bodies in one step


def choose_parked(
    bodies: Sequence[Motion], terrain: Terrain, settings: GroundSettings, texel: float, share: float = 1.0
) -> dict[Motion, Array]:
    """Returns the still bodies for which there are pages, with their tiles. `share` limits the pages.

    Objects come before scattered instances, and the large before the small.
    """
    ordered = sorted(bodies, key=lambda body: (body.names[0] != body.names[1], -np.sum(body.high - body.low)))
    found, pages = {}, set[int]()
    reach = math.ceil((settings.rim_extent + settings.softness) / texel / SIDE) + 1  # tiles
    for body in ordered[:_MAX_TRIED]:
        keys = footfall.find(body, terrain, SIDE * texel, settings.contact_distance).keys
        if (
            keys is None
            or len(distinct(footfall.keys_of(footfall.squares_of(keys) // TILES))) > MAX_PARKED_PAGES
        ):
            continue
        squares = footfall.squares_of(keys)
        around = footfall.in_rectangles((squares - reach).clip(0) // TILES, (squares + reach) // TILES)
        new = set(around.tolist()) - pages if around is not None else None
        if new is not None and len(pages) + len(new) <= share * _MAX_PAGES_OF_ALL_PARKED:
            found[body] = keys
            pages |= new
    return found


class Traffic:
    def __init__(self, side: float) -> None:
        """`side` is that of a tile, in metres."""
        self._side = side
        self._parked: dict[BodyKey, Motion] = {}
        self._scenery: set[BodyKey] = set()
        self._stirred = footfall.NONE  # by the bodies that moved in the last step

    def step(
        self, bodies: Sequence[Motion], terrain: Terrain, settings: GroundSettings, is_renewed: bool
    ) -> tuple[Array | None, list[Motion]]:
        """Gives the keys of the tiles to press, or None if they are too many; and the bodies that press."""
        before, scenery, self._parked, self._scenery = self._parked, self._scenery, {}, set()
        moving, new, stirred, height = [], [], [], settings.contact_distance
        for body in bodies:
            if body.moves:
                moving.append(body)
                found = footfall.find(body, terrain, self._side, height)
                if found.keys is None and found.stirs:
                    return None, []
                stirred += [found.keys] * found.stirs
            elif (key := key_of(body)) in scenery:
                self._scenery.add(key)
            elif key in before and not is_renewed:
                self._parked[key] = before.pop(key)
            else:
                before.pop(key, None)
                new.append(body)
        staying = {(body.earlier, body.start.tobytes()) for body in moving}
        gone = [body for key, body in before.items() if key[:2] not in staying]
        left = [footfall.find(body, terrain, self._side, height).keys for body in gone]
        last, self._stirred = self._stirred, footfall.union(*stirred)
        parked = choose_parked(new, terrain, settings, self._side / SIDE)
        self._parked |= {key_of(body): body for body in parked}
        self._scenery.update(key_of(body) for body in new if body not in parked)
        return footfall.union(last, self._stirred, *left, *parked.values()), [*moving, *self._parked.values()]

    def state(self) -> dict[str, Array]:
        return {"stirred": self._stirred, "parked": np.array([digest(key) for key in self._parked], "U16")}

    def restore(self, state: State, bodies: Sequence[Motion]) -> None:
        self._stirred, parked = state["stirred"], set(state["parked"].tolist())
        still = {key_of(body): body for body in bodies if not body.moves}
        self._parked = {key: body for key, body in still.items() if digest(key) in parked}
        self._scenery = still.keys() - self._parked.keys()
