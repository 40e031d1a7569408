"""All of a run that is the same in every frame, as the arrays that a bake keeps."""

import dataclasses
import json
from collections import defaultdict
from itertools import count

import numpy as np

from ...arrays import Array, transform
from ...blender.effect import Findings
from ...surface.state import nested
from . import labels, linked, maps
from .region import Region, Surveyed
from .settings import PetrichorWeather
from .sim import air, atlas, camera_path, drifts, drips, gusts, icicles, indoors, puddles, snowpack, wetting
from .sim.simulation import Weather
from .sim.windows import PAGES
from .winter import foliage, lying, parts

_HERO_SIZE, _HERO_DISTANCE, _MAX_HEROES = 7.0, 8.0, 24  # m, m from a camera, and how many drip
_UNDER = 0.2  # m by which the haze reaches past the scene


def puddle_share(setting: float) -> float:
    """Returns the share of the water that stays. At the default, drains and soil take four fifths."""
    return 3.2 * setting**4


def gather(region: Region, simulation: Weather, props: PetrichorWeather) -> Findings:
    surveyed, is_snow = region.surveyed, props.kind == "SNOW"
    site, travellers, log = surveyed.site, surveyed.travellers, np.array(simulation.log)
    found = _snow(surveyed) if is_snow else {}
    if site.wettest:
        found |= _water(region, simulation, props)
    pages, side = site.shelter.pages, site.tiles_across * surveyed.side
    whole, paged = (
        np.array([low, low + width])
        for low, width in ((pages.lows[0], pages.widths[0]), (pages.low, pages.side * PAGES))
    )
    parameters = maps.addressing(region.origin, region.metres, whole, paged) | {
        "Texel": 1 / side,
        "Mean Wind": (*region.mean_wind.tolist(), 0.0),
        "Heaviest": site.heaviest,
        "Depth": surveyed.snow.fall.depth if surveyed.snow else 1.0,
        "Windward": _windward(region.mean_wind),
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
        "clumps": _clumps_need(surveyed, simulation),
        "leafy": sorted(surveyed.foliage.leafy if surveyed.foliage else ()),
        "is_wet": bool(site.wettest),
        "has_rain": bool(site.wettest and (log[:, 1] > log[:, 2]).any()),
        "has_spindrift": is_snow and simulation.has_drifted,
        "is_freezing": surveyed.is_freezing,
        "are_ponds_frozen": simulation.have_ponds_frozen,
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


def _clumps_need(surveyed: Surveyed, simulation: Weather) -> list[bool]:
    """Returns the fields of `clumps.Needs`, if there are any clumps."""
    if not surveyed.snow or not surveyed.foliage or not (crowns := surveyed.foliage.crowns):
        return []
    is_thin = np.array(simulation.log)[:, 3].min() < snowpack.LADEN * surveyed.snow.fall.depth
    bends, sways = any("roots" in each.arrays for each in crowns), any(each.poses for each in crowns)
    return [bool(is_thin or surveyed.site.wettest), bends, sways]


def _windward(wind: Array) -> tuple[float, ...]:
    """Returns the normal that snow is driven onto, which is longer the more sticks there."""
    speed = float(np.hypot(*wind))
    return *(-drifts.way_of(wind) * np.interp(speed, (0, 1, 4, 9), (0, 0.05, 0.55, 0.8))).tolist(), 0.0


def _water(region: Region, simulation: Weather, props: PetrichorWeather) -> Findings:
    surveyed, site = region.surveyed, region.surveyed.site
    # Ground under snow is frozen, and drinks none.
    standing = wetting.most_water(site.wettest) * puddle_share(props.puddles) * (5 if surveyed.snow else 1)
    puddles.flood(site.shelter, region.origin, standing, props.seed)
    crowns = air.crowns(site.heaviest, props.seed)
    found = {
        "crowns": crowns,
        "splashes": air.droplets(crowns, props.seed),
        "mist": air.mist(site.heaviest, props.seed),
        "drips": np.concatenate(
            [drips.steady(site.shelter, _undersides(surveyed), props.seed), *simulation.drips]
        ),
    }
    if surveyed.is_freezing:
        found["icicle points"], found["icicle triangles"] = icicles.hang(site.shelter, props.seed)
    return found


def _air(surveyed: Surveyed, simulation: Weather, props: PetrichorWeather) -> Findings:
    site, log, is_snow = surveyed.site, np.array(simulation.log), props.kind == "SNOW"
    low, high = indoors.extent(site.shelter)
    return {
        "falling": air.falling(site.heaviest, is_snow, props.seed),
        **({"sleet": air.falling(site.heaviest, False, props.seed)} if is_snow and site.wettest else {}),
        **({"spindrift": air.spindrift(props.seed)} if is_snow else {}),
        "veils": air.veils(site.heaviest, is_snow, props.seed),
        "extinctions": air.extinction(log[:, 1] - log[:, 2], False) + air.extinction(log[:, 2], True),
        "camera path": camera_path.of_poses(log[:, 0], log[:, 4:].reshape(-1, 3, 4)),
        "indoors": indoors.blocks(site.shelter, low[2] - _UNDER / 2),
        "hazy box": np.array([low - _UNDER, high + _UNDER]),
    }


def _snow(surveyed: Surveyed) -> Findings:
    assert surveyed.snow and surveyed.foliage
    tags = defaultdict[parts.Owner, int](count().__next__)
    cover = lying.cover(lying.nearest(surveyed.still, surveyed.eyes), tags, surveyed.snow, surveyed.eyes)
    crowns = surveyed.foliage.findings(tags)
    riding = {
        f"riding {number}": dataclasses.asdict(each) | {"name": np.array(name)}
        for number, (name, each) in enumerate(surveyed.travellers.riding.items())
    }
    owners = np.array([linked.original(obj).name_full for obj, _ in tags], str)
    return nested(lying=dataclasses.asdict(cover), **riding, **crowns) | {
        "owners": owners,
        "selves": np.array([is_self for _, is_self in tags], int),
    }


def _undersides(surveyed: Surveyed) -> Array:
    """Returns the places that drip, on what stands near a camera and is small enough to be looked at."""
    heroes = []
    for part in (*surveyed.still, *surveyed.swaying):
        low, high = part.batch.boxes
        distances = foliage.distances(part, surveyed.eyes)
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
