import numpy as np

from bl_ext.user_default.petrichor.addon.arrays import Array
from bl_ext.user_default.petrichor.addon.effects.rain.sim import landing
from bl_ext.user_default.petrichor.addon.effects.rain.sim.overlaps import overlaps
from bl_ext.user_default.petrichor.addon.effects.rain.sim.physics import MAX_VOLUME
from bl_ext.user_default.petrichor.addon.effects.rain.sim.water import WaterBudget

from . import physics
from .drops import blank
from .physics import Cap
from .running import STRIDES, Runs

_MERGE_DISTANCE, _SETTLING = 0.9, 0.12


class Water:
    def __init__(self, glass, seed):
        self.glass, self.drops, self.budget = glass, blank(0), WaterBudget()
        self._random, self._last_id = np.random.default_rng([seed, 2]), 0
        self._runs = Runs(glass, self._random, seed)

    def add(self, triangle, place, volume, may_merge=True):
        fresh = blank(len(volume))
        fresh["triangle"], fresh["place"], fresh["volume"], fresh["may_merge"] = (
            triangle,
            place,
            volume,
            may_merge,
        )
        self.budget.landed += float(volume.sum())
        self._extend(fresh)

    def _extend(self, fresh):
        fresh["id"], fresh["stride"] = self._last_id + 1 + np.arange(len(fresh)), STRIDES[1]
        self.drops, self._last_id = np.concatenate([self.drops, fresh]), self._last_id + len(fresh)

    def step(self, seconds, environment, settings):
        cap, drops = Cap.from_settings(settings), self.drops
        drops["age"] += seconds
        left = physics.dried(drops["volume"], seconds, settings.drying_time)
        self.budget.dried += float(drops["volume"].sum() - left.sum())
        drops["volume"] = left
        self._retract_tails(seconds, cap)
        paths, beads, gone = self._runs.advance(drops, seconds, environment, cap, settings.wander)
        self._merge(paths, cap)
        volume = drops["volume"]
        for which, limit in ((gone, 0.0), (np.flatnonzero(volume > MAX_VOLUME), MAX_VOLUME)):
            self.budget.run_off += float((volume[which] - limit).clip(0).sum())
            volume[which] = np.minimum(volume[which], limit)
        self.drops = drops[volume > 0]
        self._extend(beads)
        self.add(*landing.falling(self.glass, environment, seconds, self._random))

    def _retract_tails(self, seconds: float, cap: Cap) -> None:
        """A tail draws in when its drop stops, but the contact line catches before it is round."""
        drops = self.drops
        x, y, z = drops["tail"].T
        squares = x * x + y * y + z * z
        long = np.flatnonzero((squares > 0) & (drops["parent"] == 0) & (drops["speed"] == 0))
        stays = 0.7 * cap.radius(drops["volume"][long]) / np.sqrt(squares[long])  # as a share
        long, stays = long[stays < 0.99], stays[stays < 0.99]
        drops["tail"][long] *= (stays + (1 - stays) * np.exp(-seconds / _SETTLING))[:, None]

    def _merge(self, paths, cap: Cap) -> None:
        drops = self.drops
        volume, place = drops["volume"], drops["place"]
        reach = _MERGE_DISTANCE * cap.radius(volume)
        may_merge = np.flatnonzero(drops["may_merge"])
        owner = np.concatenate([may_merge, paths.drop])
        probe, b = overlaps(place, reach, np.concatenate([place[may_merge], paths.end]), reach[owner])
        a = owner[probe]
        # A running drop does not take back the trail that it is laying, nor does the trail lump together.
        fresh_trail = (drops["parent"][b] == drops["id"][a]) & (drops["age"][b] < 2)
        moving = np.zeros(len(drops), bool)
        moving[paths.drop] = True
        absorbed, survivor = find_merges(a[~fresh_trail], b[~fresh_trail], volume + moving)

        growing, slot = np.unique(survivor, return_inverse=True)
        gained = np.bincount(slot, volume[absorbed], len(growing))
        moments = volume[absorbed, None] * (place[absorbed] - place[survivor])
        toward: Array = np.column_stack([np.bincount(slot, column, len(growing)) for column in moments.T])
        share = gained / np.maximum(volume[growing] + gained, 1e-30)
        toward = toward / np.maximum(gained, 1e-30)[:, None]
        volume[growing] += gained
        volume[absorbed] = 0
        drops["may_merge"][may_merge], drops["may_merge"][growing] = False, True

        # A drop at rest moves to the common centre, and is left long in the direction of the other.
        still = ~moving[growing]
        which, toward, share = growing[still], toward[still], share[still, None]
        target = place[which] + toward * share
        drops["triangle"][which], drops["place"][which], _ = self.glass.walk(drops["triangle"][which], target)
        tail = drops["tail"][which] * (drops["parent"][which] == 0)[:, None]
        drops["tail"][which] = np.where(share > 0.12, toward * (1 - share), tail)
        drops["parent"][which] = 0


def find_merges(a: Array, b: Array, rank: Array) -> tuple[Array, Array]:
    """From pairs that touch: the drops that are swallowed, and the one that swallows each.

    A drop goes to the highest in rank that it touches, unless that one is swallowed too. So a row of
    drops does not become one in a single frame.
    """
    a, b = a[a != b], b[a != b]
    wins = (rank[a] > rank[b]) | ((rank[a] == rank[b]) & (a < b))
    survivor, absorbed = np.where(wins, a, b), np.where(wins, b, a)
    order = np.argsort(-rank[survivor], kind="stable")
    absorbed, first = np.unique(absorbed[order], return_index=True)
    survivor = survivor[order][first]
    is_absorbed = np.zeros(len(rank), bool)
    is_absorbed[absorbed] = True
    free = ~is_absorbed[survivor]
    return absorbed[free], survivor[free]
