"""Gives each figure that travels its own space and shelter, and the snow that rides on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object

from ...arrays import Array, transform
from ...blender.read.scene import SceneReader
from . import labels, linked, movers, statics
from .movers import Figure, Tracker
from .sim import atlas, blanket, drips, table, windows
from .sim.scenery import Batch, Scenery
from .sim.shelter import Columns, Shelter
from .sim.snowfield import Fall, Snowfield
from .sim.ways import WINDS, Ways
from .sim.windows import Pages, Window
from .winter import lying

MAX_MAPS = 64  # The largest figures get them. The others are wet all over, and get a dusting of snow.

_SPREAD = 0.35  # What travels meets the weather from every side.
_MAX_DRIPPING = 16  # figures
_ABOVE_ALL = 500.0  # m
_SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]), np.array([(0, 1, 2), (0, 2, 3)])


def mapped(figures: list[Figure]) -> list[Figure]:
    return [figure for figure in figures[: table.MAX_ROWS - 1] if figure.steady][:MAX_MAPS]


@dataclass
class Travellers:
    """Call `add` for each figure, once the scene is back at its first frame."""

    reader: SceneReader
    tracker: Tracker
    body_roles: Array  # of the tracker's bodies
    metres: float
    fall: Fall | None  # None in rain
    rows: dict[Object, int] = field(default_factory=dict)
    addresses: list[tuple[float, ...]] = field(default_factory=lambda: [atlas.IN_THE_OPEN])
    is_resting: list[bool] = field(default_factory=lambda: [False])
    columns: list[Columns] = field(default_factory=list)
    placings: dict[str, Array] = field(default_factory=dict)  # by the name of each body's source
    drip_vertices: dict[tuple[str, str], Array] = field(default_factory=dict)
    riding: dict[str, blanket.Cover] = field(
        default_factory=dict
    )  # by its carrier's name, in that one's space
    _spaces: dict[Object, Array] = field(default_factory=dict)  # from each source's own space to its figure's

    def add(self, figure: Figure, tile: tuple[Array, float, int] | None) -> None:
        """Adds one, with a map if it has a `tile`: a corner and a side in the atlas, and its texels."""
        if len(self.addresses) == table.MAX_ROWS:
            return
        every, first = self.reader.bodies, self.tracker.first
        now = {
            index: every.index[key]
            for index in figure.bodies
            if (key := first.items[index].key) in every.index
        }
        if not now:
            return
        leader = next(iter(now.values()))
        to_space = statics.space_about((every.low + every.high)[leader] * (self.metres / 2), self.metres)
        known = self._spaces.get(every.items[leader].source)
        if known is not None:  # Instances share their labels.
            to_space = known @ np.linalg.pinv(every.matrices[leader])
        parts = self._read([index for index in figure.steady if tile and index in now], now, to_space)
        shelter = self._shelter(parts, [to_space @ every.matrices[i] for i in now.values()], now, tile)
        self.rows |= dict.fromkeys(figure.owners, len(self.addresses))
        self.addresses.append(shelter.columns[0].window.address if shelter else atlas.IN_THE_OPEN)
        self.is_resting.append(figure.is_resting)
        for index, at in now.items():
            self._place(index, at, to_space, shelter, index in figure.steady)
        if shelter and self.fall:
            carrying = [index for index in figure.steady if index in now and self.tracker.carries_snow(index)]
            parts = self._read(carrying, now, to_space)
            instances = [(part, number) for part in parts for number in range(len(part.bodies))]
            self.lay_snow(
                instances, Snowfield(shelter, replace(self.fall, wind=np.zeros(2)), np.zeros(3)), to_space
            )

    def _read(self, indices: list[int], now: dict[int, int], to_space: Array) -> list[statics.Part]:
        body_roles = np.full(len(self.reader.bodies.items), "IGNORE", "U7")
        body_roles[[now[index] for index in indices]] = self.body_roles[indices]
        return statics.read(self.reader, body_roles, [now[index] for index in indices], to_space)

    def _shelter(
        self,
        parts: list[statics.Part],
        matrices: list[Array],
        now: dict[int, int],
        tile: tuple[Array, float, int] | None,
    ) -> Shelter | None:
        if not parts or not tile:
            return None
        corners = np.concatenate(list(map(transform, matrices, self.reader.bodies.boxes[list(now.values())])))
        window = Window.around(corners.min(0) - 0.3, corners.max(0) + 0.3).placed(*tile[:2])
        ground = Batch(
            _SQUARE[0] * 4 * window.width + (0, 0, window.base + 0.25), _SQUARE[1], np.eye(4)[None]
        )
        ways = Ways(np.zeros((WINDS, 2)), _SPREAD, bool(self.fall))
        shelter = Shelter.find(
            Scenery([ground, *(each.batch for each in parts)]), Pages.of_one(window), ways, tile[2]
        )
        self.columns += shelter.columns
        return shelter

    def _place(self, index: int, at: int, to_space: Array, shelter: Shelter | None, is_steady: bool) -> None:
        every, tracker = self.reader.bodies, self.tracker
        body, matrix = every.items[at], to_space @ every.matrices[at]
        self._spaces.setdefault(body.source, matrix)
        wants_drips = not self.fall and len(self.addresses) <= _MAX_DRIPPING + 1
        if shelter and tracker.is_rigid(index) and not is_steady:
            corners = transform(matrix, every.boxes[at])
            if shelter.exposure(corners, 0 * corners).max() > 0.2:  # A wheel turns its dry part to the rain.
                matrix, wants_drips = statics.space_about(np.array([0, 0, -_ABOVE_ALL]), 1) @ matrix, False
        if wants_drips and self.body_roles[index] == "SOLID" and (shape := self.reader.shape(body, None)):
            self.drip_vertices[body.names] = drips.undersides(shape.points, shape.triangles, matrix, shelter)
        self.label(at, matrix, tracker.roams(index) or (tracker.deforms(index) and not shelter))

    def label(self, at: int, matrix: Array | None, sticks: bool = False, slack: float = 0.0) -> None:
        """Notes a body's own space. With `sticks`, that follows the mesh as it bends."""
        body = self.reader.bodies.items[at]
        name = linked.original(body.source).name_full
        if name not in self.placings:
            to_pose = movers.from_generated(body) if sticks and matrix is not None else None
            self.placings[name] = labels.placing(
                matrix if to_pose is None else matrix @ to_pose, to_pose is not None
            )
        self.placings[name][2, 3] = max(self.placings[name][2, 3], slack, key=abs)

    def lay_snow(self, instances: Iterable[lying.Instance], snow: Snowfield, to_space: Array) -> None:
        """Gives each owner of these instances snow that goes along with it."""
        owned = defaultdict[Object, list[lying.Instance]](list)
        for part, number in instances:
            owned[part.bodies[number].owner] += [(part, number)] if len(part.snowy) else []
        for obj, own in [each for each in owned.items() if each[1]][: MAX_MAPS - len(self.riding)]:
            laid = lying.cover(own, defaultdict(int), snow, own[0][0].batch.boxes[:, own[0][1]])
            to_own = np.linalg.pinv(
                to_space @ np.array(obj.evaluated_get(self.reader.depsgraph).matrix_world)
            )
            if len(laid.triangles):
                self.riding[linked.original(obj).name_full] = replace(
                    laid, points=transform(to_own, laid.points), lifts=laid.lifts @ to_own[:3, :3].T
                )


def tiles(count: int, number: int, across: int, side: int) -> list[tuple[Array, float, int]]:
    """Divides a tile of the atlas, which has so many texels a side, among so many figures."""
    parts = 2 ** (max(windows.tiles_across(count), 2) - 1).bit_length()
    texels, corner = side // parts, windows.corner_of(number, across)
    step = texels / side / across
    return [(corner + windows.corner_of(each, parts) * parts * step, step, texels) for each in range(count)]
