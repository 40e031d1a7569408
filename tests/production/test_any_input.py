"""Any mesh, transform and settings give a finite result or a clear refusal, and most give a result.

The examples are seeded. For a longer search, pass `--hypothesis-profile thorough`.
"""

import json
import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import settings
from mathutils import Matrix

import studio
from stage import mesh
from subjects import EVERY, ON_MESHES, SCREEN, WATER, each, new_file, refresh

ops = bpy.ops.petrichor
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # NumPy warns where it makes a NaN.
PRIMITIVES = ["plane", "grid", "cube", "monkey", "torus", "cone", "cylinder", "circle", "ico_sphere"]
# Work grows with these, and a user who raises them has asked for it.
CEILINGS = {"substeps": 4, "speed": 20, "wobble": 30, "rate": 200, "wind": 40, "gusts": 40, "slipstream": 40}


def searched(example):
    """Makes a test of a function that tries one seed and says whether it baked. Most seeds must bake.

    Each example is a whole bake, so there are few. The seeds count up from 0: those that Hypothesis draws
    depend on the constants in the source, so an unrelated edit would change the share that bakes.
    """

    def test(subject):
        count, refused = settings().max_examples * 3 // 4, []
        for seed in range(count):
            print(f"Seed {seed}")
            if not example(subject, seed):
                refused.append(seed)
        print(f"{count - len(refused)} of {count} baked")
        assert len(refused) < count / 2, f"of {count} seeds, these were refused: {refused}"

    return test


def goes_through(action):
    """Whether it does. If not, it must have said why and what to do, and changed nothing."""
    before = studio.census()
    try:
        action()
    except RuntimeError as error:
        assert "Traceback" not in str(error) and len(str(error).split(". ")) > 1, str(error)
        assert studio.census() == before
        return False
    return True


def bakes(obj):
    """Whether it does. If so, its maps, its mesh and its export must be finite."""
    if not goes_through(lambda: studio.bake(obj, 3)):
        return False
    files = sorted(studio.folder_of(obj).glob("*.exr"))
    assert len(files) >= 4 and [path.name for path in files if not np.isfinite(studio.read(path)).all()] == []
    assert obj.type != "MESH" or np.isfinite(studio.evaluated_points(obj, 3)).all()
    with tempfile.TemporaryDirectory() as folder:
        if goes_through(lambda: ops.export(filepath=f"{folder}/maps.json", frame_start=3, resolution=16)):
            assert np.isfinite(json.loads(Path(folder, "maps.json").read_text())["height_range"]).all()
    return True


def any_mesh(random, is_extreme):
    """A primitive, crumpled or not, or a soup with faces that are slivers, doubled or without area."""
    if random.random() < 0.35:
        spacing = random.choice([0, 1e-6, 0.5, 0.5], 3) if is_extreme else 0.5
        points = random.integers(-2, 3, (random.integers(5, 12), 3)) * spacing
        faces = [
            random.permutation(len(points))[: random.integers(3, 6)] for _ in range(random.integers(1, 9))
        ]
        return mesh("Soup", points.tolist(), [face.tolist() for face in faces])
    kind = random.choice(PRIMITIVES)
    options = {"fill_type": "NGON"} if kind == "circle" and not is_extreme else {}
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    obj, crumple = bpy.context.object, random.choice([0, 0, 0.01, 0.3])
    for vertex in obj.data.vertices:
        vertex.co = np.array(vertex.co) + random.normal(0, crumple, 3)
    return obj


def any_transform(random, is_extreme):
    scales = [1, 1, 1, -1, 4, 0.01, 1e-5, 300, 0] if is_extreme else [1, 1, -1, 4, 0.3]
    scale = random.choice(scales, 3 if random.random() < 0.5 else 1)
    return {
        "location": random.normal(0, random.choice([0, 1, 1000]), 3),
        "rotation_euler": random.choice([0, 0, math.pi / 2, math.pi, random.uniform(-3, 3)], 3),
        "scale": np.broadcast_to(scale, 3),
    }


@each(ON_MESHES)
@searched
def test_any_mesh_and_transform(subject, seed):
    is_extreme = seed % 3 == 2  # These may have no faces, no area or no scale, so many are rightly refused.
    random, scene = np.random.default_rng(seed), new_file()
    scene.unit_settings.scale_length = random.choice([1, 1, 0.01, 10])
    ball, obj = studio.sphere(1, segments=8, ring_count=4), any_mesh(random, is_extreme)
    if subject is WATER and not is_extreme:  # It refuses a curved surface.
        obj.data.transform(Matrix.Diagonal((1, 1, 0, 1)))
    first, last = any_transform(random, is_extreme), any_transform(random, is_extreme)
    for name, value in first.items():
        studio.key(obj, name, {1: value, 3: last[name] if random.random() < 0.2 else value})
    size = np.abs(first["scale"]).max()
    studio.key(ball, "scale", {1: [size * random.choice([0, 0.3, 3])] * 3, 3: [size * 0.3] * 3})
    studio.key(ball, "location", {f: first["location"] + random.normal(0, size / 2, 3) for f in (1, 3)})
    scene.frame_set(1)
    return goes_through(lambda: subject.add(obj, int(random.choice([32, 61, 96])))) and bakes(obj)


def any_value(prop, random):
    """Often one of its hard limits, and otherwise anywhere on its slider."""
    if prop.type == "BOOLEAN":
        return bool(random.random() < 0.3)
    if prop.type == "ENUM":
        return str(random.choice(prop.enum_items.keys()))
    ceiling = CEILINGS.get(prop.identifier, 1e6)
    least, most = max(prop.hard_min, -ceiling), min(prop.hard_max, ceiling)
    slider = max(prop.soft_min, least, -100), min(prop.soft_max, most, 100)
    values = [
        random.choice([least, most, random.uniform(*slider), random.uniform(*slider)])
        for _ in range(prop.array_length or 1)
    ]
    values = [int(value) if prop.type == "INT" else float(value) for value in values]
    return values if prop.array_length else values[0]


def scramble(group, random):
    for prop in group.bl_rna.properties:
        is_number = prop.is_runtime and prop.type in {"BOOLEAN", "ENUM", "INT", "FLOAT"}
        if is_number and not prop.is_hidden and not prop.is_readonly and random.random() < 0.4:
            setattr(group, prop.identifier, value := any_value(prop, random))
            print(f"{prop.identifier} = {value}")


@each(EVERY)
@searched
def test_any_settings(subject, seed):
    random, scene = np.random.default_rng(seed), new_file()
    scene.render.fps, scene.use_gravity = int(random.choice([2, 24, 24, 240])), bool(random.random() < 0.8)
    ball = studio.sphere(0.02, segments=8, ring_count=4)
    studio.key(ball, "location", {1: (-0.03, 0, 0.03), 3: (0.03, 0, 0.0)})
    obj = subject.add(None if subject is SCREEN else studio.plane(0.1), 32, follows=ball)
    ops.add_touch(frame=2)
    with refresh.held():
        if "drop_scale" in subject.settings_of(obj):
            obj.petrichor.rain.drop_scale, obj.petrichor.rain.preset = 1, "SHOWER"
        scramble(subject.settings_of(obj), random)
        touch = (obj.petrichor.screen if subject is SCREEN else obj.petrichor).touches[-1]
        scramble(touch, random)
        touch.frame = 2
    return bakes(obj)
