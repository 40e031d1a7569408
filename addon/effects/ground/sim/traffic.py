"""Follows the bodies on a large ground from step to step, and says which tiles they stir."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....surface.state import State
from ....surface.sweep import Motion
from . import footfall
from .atlas import TILES
from .bodies import BodyKey, digest, key_of
from .terrain import Terrain

# A still body that covers more pages, such as a house, hides its own hollow and is not pressed in.
MAX_PARKED_PAGES, MAX_PAGES_OF_ALL_PARKED = 500, 900
_MAX_TRIED = 1500  # still bodies in one step


class Traffic:
    def __init__(self, side: float) -> None:
        """`side` is that of a tile, in metres."""
        self._side = side
        self._parked: dict[BodyKey, Motion] = {}
        self._scenery: set[BodyKey] = set()
        self._stirred = footfall.NONE  # by the bodies that moved in the last step

    def step(
        self, bodies: Sequence[Motion], terrain: Terrain, height: float, is_renewed: bool
    ) -> tuple[Array | None, list[Motion]]:
        """Gives the keys of the tiles to press, or None if they are too many; and the bodies that press."""
        before, scenery, self._parked, self._scenery = self._parked, self._scenery, {}, set()
        moving, new, stirred = [], [], []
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
        tiles = footfall.union(last, self._stirred, *left, *self._park(new, terrain, height))
        return tiles, [*moving, *self._parked.values()]

    def _park(self, bodies: list[Motion], terrain: Terrain, height: float) -> list[Array]:
        """Objects come before scattered instances, and the large before the small."""
        bodies.sort(key=lambda body: (body.names[0] != body.names[1], -float(np.sum(body.high - body.low))))
        found, pages = [], set[int]()
        for number, body in enumerate(bodies):
            is_tried = number < _MAX_TRIED and len(pages) < MAX_PAGES_OF_ALL_PARKED
            keys = footfall.find(body, terrain, self._side, height).keys if is_tried else None
            own = None if keys is None else np.unique(footfall.keys_of(footfall.squares_of(keys) // TILES))
            if keys is None or own is None or len(own) > MAX_PARKED_PAGES:
                self._scenery.add(key_of(body))
            else:
                self._parked[key_of(body)] = body
                found.append(keys)
                pages.update(own.tolist())
        return found

    def state(self) -> dict[str, Array]:
        return {"stirred": self._stirred, "parked": np.array([digest(key) for key in self._parked], "U16")}

    def restore(self, state: State, bodies: Sequence[Motion]) -> None:
        self._stirred, parked = state["stirred"], set(state["parked"].tolist())
        still = {key_of(body): body for body in bodies if not body.moves}
        self._parked = {key: body for key, body in still.items() if digest(key) in parked}
        self._scenery = still.keys() - self._parked.keys()
