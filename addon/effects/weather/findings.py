"""All of a run that is the same in every frame, as the arrays that a bake keeps."""

import dataclasses
import json
from collections import defaultdict
from itertools import count

import numpy as np
from bpy.types import Object

from ...arrays import Array, lengths, transform
from ...blender.effect import Findings
from ...surface.state import nested
from . import labels, linked, lying, maps
from .region import Region, Surveyed
from .settings import PetrichorWeather
from .sim import air, atlas, camera_path, drips, gusts, indoors, puddles, snow, wetting
from .sim.simulation import Weather
from .sim.windows import PAGES

_HERO_SIZE, _HERO_DISTANCE, _MAX_HEROES = 7.0, 8.0, 24  # m, m from a camera, and how many drip
_UNDER = 0.2  # m by which the haze reaches past the scene


def puddle_share(setting: float) -> float:
    """Returns the share of the water that stays. At the default, drains and soil take four fifths."""
    return 3.2 * setting**4


def gather(region: Region, simulation: Weather, props: PetrichorWeather) -> Findings:
    surveyed, is_snow = region.surveyed, props.kind == "SNOW"
    site, travellers = surveyed.site, surveyed.travellers
    if is_snow:
        found = _snow(region, props)
    else:
        standing = wetting.most_water(site.heaviest) * puddle_share(props.puddles)
        puddles.flood(site.shelter, region.origin, standing, props.seed)
        steady = drips.steady(site.shelter, _undersides(surveyed), props.seed)
        crowns = air.crowns(site.heaviest, props.seed)
        found = {
            "crowns": crowns,
            "splashes": air.droplets(crowns, props.seed),
            "mist": air.mist(site.heaviest, props.seed),
            "drips": np.concatenate([steady, *simulation.drips]),
        }
    pages, side = site.shelter.pages, site.tiles_across * surveyed.side
    whole, paged = (
        np.array([low, low + width])
        for low, width in ((pages.lows[0], pages.widths[0]), (pages.low, pages.side * PAGES))
    )
    parameters = maps.addressing(region.origin, region.metres, whole, paged) | {
        "Texel": 1 / side,
        "Mean Wind": (*region.mean_wind.tolist(), 0.0),
        "Heaviest": site.heaviest,
    }
    known = defaultdict[str, dict[str, object]](dict)
    for name, values in travellers.placings.items():
        known[name] |= zip(labels.PLACING, values.tolist(), strict=True)
    for obj, row in travellers.rows.items():
        known[linked.original(obj).name_full][""] = row
    facts = {
        "parameters": parameters,
        "labels": known,
        "is_snow": is_snow,
        "has_sheets": site.heaviest > gusts.LEAST_RATE,
        "has_turning_wind": not site.ways.is_steady,
    }
    return (
        found
        | _air(surveyed, simulation, props)
        | {
            "facts": np.array(json.dumps(facts)),
            "origin": region.origin,
            "texel": np.array(pages.widths.min() / surveyed.side),
            "fields": atlas.picture([*site.shelter.columns, *travellers.columns], side),
        }
    )


def _air(surveyed: Surveyed, simulation: Weather, props: PetrichorWeather) -> Findings:
    site, log, is_snow = surveyed.site, np.array(simulation.log), props.kind == "SNOW"
    low, high = indoors.extent(site.shelter)
    return {
        "falling": air.falling(site.heaviest, is_snow, props.seed),
        "veils": air.veils(site.heaviest, is_snow, props.seed),
        "extinctions": air.extinction(log[:, 1], is_snow),
        "camera path": camera_path.of_poses(log[:, 0], log[:, 2:].reshape(-1, 3, 4)),
        "indoors": indoors.blocks(site.shelter, low[2] - _UNDER / 2),
        "hazy box": np.array([low - _UNDER, high + _UNDER]),
    }


def _snow(region: Region, props: PetrichorWeather) -> Findings:
    surveyed, tags = region.surveyed, defaultdict[Object, int](count().__next__)
    faces = lying.faces(lying.nearest(surveyed.still, surveyed.eyes), tags)
    depth = max(props.snow_depth * region.metres, snow.LEAST_DEPTH)
    cover = snow.cover(*faces, surveyed.site.shelter, region.origin, depth, props.seed)
    riding = {
        f"riding {number}": dataclasses.asdict(each) | {"name": np.array(name)}
        for number, (name, each) in enumerate(surveyed.travellers.riding.items())
    }
    owners = np.array([linked.original(obj).name_full for obj in tags], str)
    return nested(lying=dataclasses.asdict(cover), **riding) | {"owners": owners}


def _undersides(surveyed: Surveyed) -> Array:
    """Returns the places that drip, on what stands near a camera and is small enough to be looked at."""
    heroes = []
    for part in (*surveyed.still, *surveyed.swaying):
        low, high = part.batch.boxes
        distances = np.min([lengths(np.maximum(low - eye, eye - high).clip(0)) for eye in surveyed.eyes], 0)
        sizes, is_plain = (high - low).max(1), len(part.snowy) == len(part.batch.triangles) < 300_000
        is_hero = (
            (distances < _HERO_DISTANCE) & (sizes < _HERO_SIZE) & (high[:, 2] - low[:, 2] > 0.1) & is_plain
        )
        heroes += [(distances[index] / sizes[index], part.batch, index) for index in np.flatnonzero(is_hero)]
    places = [np.zeros((0, 3))]
    for _, batch, index in sorted(heroes, key=lambda each: each[0])[:_MAX_HEROES]:
        chosen = drips.undersides(batch.points, batch.triangles, batch.matrices[index], surveyed.site.shelter)
        places.append(transform(batch.matrices[index], batch.points[chosen]))
    return np.concatenate(places)
