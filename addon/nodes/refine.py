"""Refines a mesh in Geometry Nodes, given the size of face that is wanted at each place.

Faces that are too large are halved, round after round. A *seam* is where they border on faces that stay
whole. A new vertex there would open a crack if it were raised by itself, which `Blend` and `Weld` prevent.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from .builder import Operand, Out, Tree
from .chart import joined, named, on, removed, sample, store, switch

ANY_SIZE = 1e9  # is wanted where faces are to stay whole

_IS_LARGE, _IS_RIM, _PARENT = "petrichor_large", "petrichor_rim", "petrichor_parent_size"
_IS_WELDED = "petrichor_welded"


@dataclass(frozen=True)
class Blend:
    """A number on vertices. A new one goes this share of the way from its neighbours' to its own value.

    On a seam it keeps its neighbours'.
    """

    name: str
    value: Out
    share: Out


@dataclass(frozen=True)
class Weld:
    """A new vertex on a seam is moved onto an old one. Other attributes of its corners are not."""

    kinds: Mapping[str, str]  # of the attributes that move with it, by name
    edges: Operand = 1.0  # the seams that are welded


def count(t: Tree, mesh: Out, kind: str = "Face") -> Out:
    return t.add("GeometryNodeAttributeDomainSize", mesh)[f"{kind} Count"]


def radius(t: Tree, place: Out) -> Out:
    """Returns how far a face's corners lie from its middle, in the space of that place."""
    return on(t, "FACE", on(t, "CORNER", (place - on(t, "FACE", place)).length()))


def parent_size(t: Tree) -> Out:
    """Returns, for the share of a `Blend`, the size of the faces that a new vertex was cut from."""
    return named(t, _PARENT, "FLOAT")


def split(t: Tree, mesh: Out, chosen: Out, sides: Out | None) -> Out:
    """Separates the chosen faces, with those among `sides` that touch them. Its second output is the rest."""
    if sides:
        mesh, chosen = store(t, mesh, "FACE", _IS_LARGE, chosen, "BOOLEAN"), named(t, _IS_LARGE, "FLOAT")
        chosen = on(t, "FACE", chosen) + on(t, "FACE", sides) * on(t, "FACE", on(t, "POINT", chosen))
    return t.add("GeometryNodeSeparateGeometry", mesh, chosen > 0.0, options={"domain": "FACE"})


def tidied(t: Tree, mesh: Out) -> Out:
    """Removes the attributes that this module has added."""
    return removed(t, mesh, _IS_LARGE, _IS_RIM, _PARENT, _IS_WELDED)


def _is_border(t: Tree) -> Out:
    return t.add("GeometryNodeInputMeshEdgeNeighbors") < 1.5


def _is_seam(t: Tree) -> Out:
    return on(t, "EDGE", _is_border(t) * (1 - named(t, _IS_RIM, "FLOAT")))


def _blended(t: Tree, mesh: Out, first_new: Out | float, blend: Blend) -> Out:
    share = blend.share * (on(t, "POINT", _is_seam(t)) < 1e-9)
    is_new = (t.add("GeometryNodeInputIndex") > first_new - 0.5) * (share > 0.0)
    value = t.mix(share, named(t, blend.name, "FLOAT"), blend.value)
    options = {"data_type": "FLOAT", "domain": "POINT"}
    return t.add("GeometryNodeStoreNamedAttribute", mesh, is_new, blend.name, value, options=options)


def _welded(t: Tree, coarse: Out, finer: Out, weld: Weld) -> Out:
    """Subdivision puts the vertices of the edges' middles after the old ones, in the edges' order."""
    edge = t.add("GeometryNodeInputIndex") - count(t, coarse, "Point")
    first_end = t.add("GeometryNodeInputMeshEdgeVertices")["Vertex Index 1"]
    moves, end, _ = sample(t, coarse, "EDGE", t.vector(_is_seam(t) * weld.edges, first_end), edge).parts()
    place = sample(t, coarse, "POINT", t.add("GeometryNodeInputPosition"), end)
    finer = t.add("GeometryNodeSetPosition", finer, moves, place)
    for name, kind in weld.kinds.items():
        value, options = sample(t, coarse, "POINT", named(t, name), end), {"data_type": kind}
        finer = t.add("GeometryNodeStoreNamedAttribute", finer, moves, name, value, options=options)
    return store(t, finer, "POINT", _IS_WELDED, moves, "BOOLEAN")


def refine(
    t: Tree,
    mesh: Out,
    size: Out,
    wanted: Out,
    most: Out,
    *,
    rounds: Out | int = 24,
    sides: Out | None = None,
    blend: Blend | None = None,
    weld: Weld | None = None,
) -> tuple[Out, Out, Out]:
    """Halves faces until their size is as wanted, or until another round would add more than `most`.

    Returns the faces of the last round, the others that were cut, and those that were not. `sides` are the
    faces that are cut only along with their neighbours, as a slab's are.
    """
    if blend or weld:
        mesh = store(t, mesh, "EDGE", _IS_RIM, _is_border(t), "BOOLEAN")
    if blend:
        mesh = _blended(t, store(t, mesh, "POINT", _PARENT, ANY_SIZE), 0.0, blend)
    is_large = size > wanted
    if weld:  # A welded edge never gets shorter, so its face would be cut without end.
        is_large *= on(t, "FACE", on(t, "POINT", named(t, _IS_WELDED, "FLOAT"))) < 1e-9
    first = split(t, mesh, is_large, sides)  # Each round would copy the rest.

    def halve(last: Out, others: Out, going: Out) -> list[Out]:
        parts = split(t, last, is_large, sides)
        added = count(t, last) + count(t, others) + 3 * count(t, parts) - count(t, first)
        again = switch(t, "BOOLEAN", going, False, (count(t, parts) > 0.5) * (added < most))
        finer = t.add(
            "GeometryNodeSubdivideMesh", store(t, parts, "POINT", _PARENT, size) if blend else parts
        )
        if weld:
            finer = _welded(t, parts, finer, weld)
        if blend:
            finer = _blended(t, finer, count(t, parts, "Point"), blend)
        return [
            switch(t, "GEOMETRY", again, last, finer),
            switch(t, "GEOMETRY", again, others, joined(t, others, parts[1])),
            again,
        ]

    last, others, _ = t.repeat(
        rounds, halve, Last=("GEOMETRY", first), Others=("GEOMETRY", None), Going=("BOOLEAN", True)
    )
    return tidied(t, last), tidied(t, others), tidied(t, first[1])
