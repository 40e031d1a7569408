"""Whatever is written in a manifest or an index, there is no traceback and no saved bake is lost."""

import copy
import json
import random

import bpy
import pytest

import studio
import takes
from bl_ext.user_default.petrichor.addon.bake.cache import cleaning, index, links, manifest
from bl_ext.user_default.petrichor.addon.ui import faults

GONE = object()
ODD = [GONE, None, True, -1, 0, 1.5, 10**400, float("nan"), float("inf"), "", "x", "\0", "\ud800", "../a.exr"]
ODD += [[], [None], [[]], ["a", 1], [[1, 2], [3]], {}, {"a": 1}, {"a": {}}]


def places(value, path=()):
    """Every path into the JSON, with only the ends of a long list."""
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else {0, len(value) - 1} if value else ():
            yield from places(value[key], (*path, key))


def damaged(whole, path, value):
    if not path:
        return None if value is GONE else value
    whole = holder = copy.deepcopy(whole)
    for key in path[:-1]:
        holder = holder[key]
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return whole


def variants(text):
    """Each field with each odd value, and then the text cut and scrambled."""
    whole, chance = json.loads(text), random.Random(23)
    for path in places(whole):
        yield from (json.dumps(damaged(whole, path, value)).encode() for value in ODD)
    for _ in range(60):
        start = chance.randrange(len(text))
        yield text[:start] + chance.randbytes(chance.randrange(4)) + text[start + chance.randrange(40) :]
    yield b"[" * 100_000


@pytest.fixture
def bakes(scene, tmp_path):
    """The folders of a saved bake, which is shown, and of one that was never saved."""
    takes.start()
    takes.bake(0)
    shot = takes.save(tmp_path / "shot.blend")
    unsaved = takes.bake(1)
    takes.reopen(shot)
    return studio.folder_of(takes.ground()), unsaved


@pytest.mark.parametrize("which", [0, 1], ids=["shown", "unsaved"])
def test_any_manifest(bakes, which):
    path, effect = bakes[which] / manifest.NAME, studio.effect(takes.ground())
    for text in variants(path.read_bytes()):
        path.write_bytes(text)
        status = studio.statuses.read(bpy.context.scene, effect)
        list(faults.describe(status, effect, bpy.context.scene))
        assert status.baked and isinstance(status.resumable_frames, int), text
        assert all(size >= -1 for size in cleaning.superseded(links.homes(bpy.data.filepath))), text
    takes.bake(2)
    assert takes.shown() == 2 and bakes[0].exists()


def test_any_index(bakes):
    saved = bakes[0]
    takes.bake(2), takes.save()
    path = saved.parents[1] / index.NAME
    whole = json.loads(path.read_bytes())
    whole["claims"]["another"] = next(iter(whole["claims"].values()))
    whole["unsaved"]["0123abcd_0123abcd"] = {"object": "Ground", "effect": "FOOTPRINTS", "since": 1.0}
    for text in variants(json.dumps(whole).encode()):
        path.write_bytes(text)
        cleaning.sweep()
        assert saved.exists(), text
    assert takes.shown() == 2
