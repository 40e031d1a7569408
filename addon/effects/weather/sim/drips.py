"""Where water drips: from eaves, and from the chins and bumpers of things near the camera."""

import numpy as np

from ....arrays import Array, area_vectors, transform, unit, welded
from ....surface.births import BIRTH
from ....surface.sweep import Motion
from . import air
from .shelter import LIMIT, Columns, Shelter

_EAVE_SPACING = 0.22  # m along an edge
_WIDEST = 80.0  # m. A wider window is too far from the cameras for drips to show
_MAX_DRIPS = 6000
_SPACING, _MAX_ON_A_BODY = 0.1, 48  # m between those on a body
_RATE = 1.5  # drips a second from each place on a moving body
_SIZE = 0.0047  # m


def _eaves(columns: Columns, random: np.random.Generator, spacing: float) -> Array:
    """Returns places on edges that overhang, unless the roof slopes away from them or is sheltered itself."""
    tops, texel, places = columns.top, columns.texel, []
    is_roof = tops - columns.floor > 0.4
    overhangs = is_roof & (columns.over[..., :3].max(2) > 0.3)
    overhangs[[0, -1]] = overhangs[:, [0, -1]] = False
    rows, across = np.nonzero(overhangs)
    for way in np.array([(0, 1), (0, -1), (1, 0), (-1, 0)]):
        top, beyond = tops[rows, across], tops[rows + way[1], across + way[0]]
        behind = (rows - 2 * way[1]) % len(tops), (across - 2 * way[0]) % len(tops)
        drips = (top - beyond > 0.4) & (tops[behind] > top - 0.1 * texel) & is_roof[behind]
        drips &= random.random(len(top)) < texel / spacing
        flat = (np.column_stack([across, rows])[drips] + 0.5 + 0.7 * way) * texel + columns.window.low
        places.append(np.column_stack([flat, top[drips]]))
    return np.concatenate(places)


def undersides(points: Array, triangles: Array, matrix: Array, shelter: Shelter | None) -> Array:
    """Returns the indices of vertices at which a body's wet sides turn under, spread over it."""
    points, triangles = (
        transform(matrix, points),
        triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles,
    )
    merged = welded(points)
    vectors, corners = np.repeat(area_vectors(points[triangles]), 3, 0), merged[triangles].ravel()
    normals = unit(np.column_stack([np.bincount(corners, each, len(points)) for each in vectors.T]))[merged]
    chosen = np.flatnonzero(normals[:, 2] < -0.45)
    if shelter:
        outwards = unit(normals[chosen] * (1, 1, 0))
        chosen = chosen[shelter.exposure(points[chosen] + 0.03 * outwards, outwards) > 0.4]
    chosen = chosen[np.argsort(points[chosen, 2], kind="stable")]
    cells = np.floor(points[chosen] / (_SPACING, _SPACING, 3 * _SPACING))
    lowest = chosen[np.unique(cells, axis=0, return_index=True)[1]]
    return np.random.default_rng(0).permutation(lowest)[:_MAX_ON_A_BODY]


def _falling(places: Array, shelter: Shelter) -> tuple[Array, Array]:
    """Returns the births of the drips that have some way to fall, and the heights at which they land."""
    grounds = shelter.ground_under(places - (0, 0, 0.02))
    grounds = np.where((grounds < places[:, 2]) & (grounds > -LIMIT), grounds, places[:, 2] - 1)
    table = np.zeros(len(places), BIRTH)
    table["place"], table["size"] = places, _SIZE
    table["life"] = np.sqrt(2 * (places[:, 2] - grounds) / air.GRAVITY)
    return table, grounds


def eaves(shelter: Shelter, random: np.random.Generator, spacing: float = _EAVE_SPACING) -> Array:
    """Returns places about so far apart on the edges that drip, with those near the cameras first."""
    places = [np.zeros((0, 3))]
    for number, columns in reversed(list(enumerate(shelter.columns))):
        if columns.window.width < _WIDEST:
            own = _eaves(columns, random, spacing)
            places.append(random.permutation(own[shelter.pages.window_at(own) == number]))
    return np.concatenate(places)


def steady(shelter: Shelter, on_bodies: Array, seed: int) -> Array:
    """Returns the births of the drips from what stands still. Each repeats, and ends in a splash."""
    random = np.random.default_rng([seed % 2**32, 2])
    table, grounds = _falling(np.concatenate([on_bodies, eaves(shelter, random)])[:_MAX_DRIPS], shelter)
    table, grounds = table[table["life"] > 0.12], grounds[table["life"] > 0.12]
    table["period"] = table["life"].clip(0.4) * random.uniform(1.0, 1.8, len(table))
    table["birth"], table["rank"] = (
        table["period"] * random.random(len(table)),
        random.random(len(table)) ** 2,
    )
    landings = table.copy()
    landings["place"][:, 2], landings["birth"] = grounds, table["birth"] + table["life"]
    return np.concatenate([table, air.droplets(landings, seed)])


def shed(
    body: Motion, vertices: Array, shelter: Shelter, now: float, seconds: float, random: np.random.Generator
) -> Array:
    """Returns the births of what a moving body lets fall in the step that ends `now`. They keep its speed."""
    span = seconds or 0.5  # The first frame has some on their way already.
    vertices = vertices[(vertices < len(body.later.points)) & (random.random(len(vertices)) < _RATE * span)]
    start, end = body.points(0, vertices), transform(body.end, body.later.points[vertices])
    is_near = shelter.pages.widths[shelter.pages.window_at(end)] < _WIDEST
    start, end, earlier = start[is_near], end[is_near], random.random(is_near.sum())
    table, _ = _falling(end + (start - end) * earlier[:, None], shelter)
    table["birth"], table["launch"] = now - earlier * span, (end - start) / span
    return table
