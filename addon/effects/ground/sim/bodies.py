"""Tells bodies apart from step to step, and keeps a sample of those that enter the layer."""

import hashlib

import numpy as np

from ....arrays import Array
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape

_MAX_VISITORS = 32

BodyKey = tuple[Shape, bytes, bytes]


def key_of(body: Motion) -> BodyKey:
    return body.later, body.start.tobytes(), body.end.tobytes()


def digest(key: BodyKey) -> str:
    """Names a body alike in every process, in whatever order the bodies come."""
    shape, start, end = key
    return hashlib.blake2b(shape.points.tobytes() + start + end, digest_size=8).hexdigest()


class Visitors:
    def __init__(self) -> None:
        self.bodies: dict[int, Motion] = {}  # by vertex count: the first such body

    def wants(self, body: Motion) -> bool:
        is_known = len(body.later.points) in self.bodies
        return body.moves and not is_known and len(self.bodies) < _MAX_VISITORS

    def add(self, body: Motion) -> None:
        self.bodies[len(body.later.points)] = Motion(body.later, body.later, body.end, body.end)

    def state(self) -> dict[str, Array]:
        parts = {str(count): _state_of(body.later, body.end) for count, body in self.bodies.items()}
        return {"counts": np.array(list(self.bodies), int)} | nested(**parts)

    def restore(self, state: State) -> None:
        for count in state["counts"].tolist():
            part = part_of(state, str(count))
            shape = Shape(part["points"], part["triangles"], part["edges"])
            self.bodies[count] = Motion(shape, shape, part["matrix"], part["matrix"])


def _state_of(shape: Shape, matrix: Array) -> dict[str, Array]:
    return {"points": shape.points, "triangles": shape.triangles, "edges": shape.edges, "matrix": matrix}
