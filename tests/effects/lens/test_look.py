"""Lenses, measured from renders. Run with -s to see each figure."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import models
import studio
from optics import (
    BLUE,
    ENGINES,
    UPRIGHT,
    add_lens,
    decoded,
    disc,
    fit,
    landings,
    look,
    power,
    prescribed,
    screen,
)
from stage import activate, camera, paint, sky, sun


def row_of_lenses(powers):
    """Discs in a square of nine, each with its own power. Gives their centres."""
    centres = [(0.04 * (index % 3 - 1), 0.04 * (index // 3 - 1)) for index in range(len(powers))]
    for (x, z), sphere in zip(centres, powers, strict=True):
        add_lens(disc(0.018, location=(x, 0, z)), sphere=sphere)
    return centres


@pytest.mark.parametrize("engine", ENGINES)
def test_magnification_from_minus_eight_to_plus_six(scene, engine):
    powers = [-8, -5, -2, -0.5, 0, 0.5, 2, 4, 6]
    centres, distance = row_of_lenses(powers), 2.0
    look(0.16, distance)
    screen(0.1)
    landed, spread = landings(engine, 320), 1 + 0.1 / distance
    errors = []
    for centre, sphere in zip(centres, powers, strict=True):
        measured = spread / np.diag(fit(landed, 0.16, centre, 0.015)[0])
        errors.append(np.abs(measured * (1 - 0.1 * sphere / spread) - 1).max())
    print(f"{engine}: magnification off by", dict(zip(powers, np.round(errors, 4).tolist(), strict=True)))
    assert max(errors) < (0.03 if engine == "CYCLES" else 0.05)
    assert fit(landed, 0.16)[1] == pytest.approx((0, 0), abs=6e-4) and errors[4] < 0.005


def shell(**options):
    """A cap of a sphere of 90 mm, as a spectacle lens's front is."""
    bpy.ops.mesh.primitive_circle_add(radius=0.018, fill_type="TRIFAN", rotation=UPRIGHT, **options)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide(number_cuts=2)
    bpy.ops.object.mode_set(mode="OBJECT")
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = -(vertex.co.length**2) / 0.18
    bpy.context.object.data.shade_smooth()
    return bpy.context.object


def changed(obj, change):
    change(obj)
    return obj


def solidified(obj):
    obj.modifiers.new("Solidify", "SOLIDIFY").thickness = 0.003
    return obj


def thick(**options):
    """A sphere that its object's scale flattens to 12 mm. Its front is at y = 0."""
    obj = studio.sphere(1, rotation=UPRIGHT, **options)
    obj.scale, obj.location.y = (0.018, 0.018, 0.006), 0.0055
    return obj


def two_shells(**options):
    obj = solidified(shell(**options))
    obj.modifiers[0].use_rim = False
    return obj


def in_pieces(**options):
    obj = solidified(shell(**options))
    obj.modifiers.new("Split", "EDGE_SPLIT").split_angle = 0
    return obj


SHAPES = {
    "disc": lambda **options: disc(0.018, **options),
    "shell": shell,
    "solid": lambda **options: solidified(shell(**options)),
    "thick": thick,
    "inside out": lambda **options: changed(thick(**options), lambda obj: obj.data.flip_normals()),
    "mirrored": lambda **options: changed(thick(**options), lambda obj: setattr(obj.scale, "x", -0.018)),
    "two shells": two_shells,
    "in pieces": in_pieces,
    "origin elsewhere": lambda location: changed(
        shell(location=(0, 0, 0)),
        lambda obj: obj.data.transform(Matrix.Translation((location[0], location[2], 0))),
    ),
}


@pytest.mark.parametrize(
    ("engine", "side"),
    [("CYCLES", -1), ("CYCLES", 1), pytest.param(studio.EEVEE, -1, marks=pytest.mark.eevee)],
)
def test_any_shape_bends_once_about_its_own_centre(scene, engine, side):
    centres = {name: (0.04 * (i % 3 - 1), 0.04 * (i // 3 - 1)) for i, name in enumerate(SHAPES)}
    for name, (x, z) in centres.items():
        add_lens(SHAPES[name](location=(x, 0, z)), sphere=-4, cylinder=-2, axis=30)
    look(0.16, 2.0, side)
    screen(-0.1 * side)
    landed = landings(engine, 256)[:, ::-side]
    for name, centre in centres.items():
        # From behind, the face that is met first is nearer to the camera by the lens's thickness.
        depth = 0.011 if name in {"thick", "inside out", "mirrored"} else 0.002
        found, middle = power(landed, 0.16, 0.1 + depth * (side > 0), 2.0, centre, 0.011)
        assert found == pytest.approx(prescribed(-4, -2, 30), abs=0.3), name
        assert middle == pytest.approx(centre, abs=0.0015), name


@pytest.mark.parametrize("axis", [0, 45, 90, 160])
def test_a_cylinder_has_no_power_along_its_axis(scene, axis):
    add_lens(disc(), sphere=0, cylinder=4, axis=axis)
    look(0.06)
    screen(0.1)
    assert power(landings(), 0.06, 0.1)[0] == pytest.approx(prescribed(0, 4, axis), abs=0.03)


def test_flip_mirrors_the_axis(scene):
    add_lens(disc(), sphere=0, cylinder=4, axis=30)
    bpy.context.object.petrichor.lens.flip = True
    look(0.06)
    screen(0.1)
    assert power(landings(), 0.06, 0.1)[0] == pytest.approx(prescribed(0, 4, 150), abs=0.03)


def test_dioptres_are_true_at_any_unit_scale(scene):
    scene.unit_settings.scale_length = 0.01
    add_lens(disc(2.5), sphere=-5)
    look(6, 100).data.clip_end = 1000
    screen(10, 100)
    assert power(landings(), 0.06, 0.1)[0] == pytest.approx(prescribed(-5), abs=0.03)


def test_each_eye_has_its_own_prescription_and_centre_on_a_posed_head(scene):
    """One lens, mirrored and subdivided, is skinned after Add Lens to a bone that turns and moves."""
    glasses = disc(0.022)
    glasses.data.transform(Matrix.Translation((0.032, 0, 0)))
    glasses.modifiers.new("Mirror", "MIRROR")
    glasses.modifiers.new("Smooth", "SUBSURF").render_levels = 2
    add_lens(glasses, sphere=-3, cylinder=-2, axis=10, left_sphere=4, left_axis=70)
    glasses.vertex_groups.new(name="Bone").add(range(32), 1, "REPLACE")
    bpy.ops.object.armature_add()
    glasses.modifiers.new("Pose", "ARMATURE").object = head = bpy.context.object
    head.pose.bones[0].matrix = (
        Matrix.Translation((0.01, 0, -0.015)) @ Matrix.Rotation(-0.7, 4, "Y") @ head.pose.bones[0].matrix
    )
    look(0.16)
    screen(0.1)
    landed = landings(size=96)
    for x, wanted in ((-0.032, (-3, -2, 10 + math.degrees(0.7))), (0.032, (4, -2, 70 + math.degrees(0.7)))):
        centre = 0.01 + x * math.cos(0.7), -0.015 + x * math.sin(0.7)
        found, middle = power(landed, 0.16, 0.1, centre=centre, radius=0.016)
        assert found == pytest.approx(prescribed(*wanted), abs=0.2)
        assert middle == pytest.approx(centre, abs=0.001)


@models.made_or_downloaded(models.sunglasses, "SunglassesKhronos.glb")
def test_imported_sunglasses_bend_once_through_both_shells(scene, load):
    model = load()
    opaque = [material for material in bpy.data.materials if not material.use_raytrace_refraction]
    shells = [obj for obj in model if obj.type == "MESH" and "Lenses" in obj.name]
    for obj in shells:
        add_lens(obj, sphere=-6, left_sphere=3)
    assert [material.name for material in opaque if material.use_raytrace_refraction] == ["temples"]
    for obj in model - set(shells):
        obj.hide_render = True
    look(0.16)
    screen(0.1)
    landed = landings(size=96)
    (right, first), (left, second) = (power(landed, 0.16, 0.103, 0.997, (x, 0.03)) for x in (-0.04, 0.04))
    assert right == pytest.approx(prescribed(-6), abs=0.3) and left == pytest.approx(prescribed(3), abs=0.3)
    assert first == pytest.approx(second * (-1, 1), abs=0.002) and second == pytest.approx(
        (0.039, 0.031), abs=0.004
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_one_lens_behind_another(scene, engine):
    """Cycles bends at both. EEVEE bends at the nearer, and shows what lies behind both."""
    add_lens(solidified(disc(0.03, location=(0, 0.04, 0))), sphere=3)
    add_lens(solidified(disc()), sphere=-4)
    look(0.06)
    screen(0.1)
    height, slope = 1.0, 1.0 + 4
    for gap, sphere in ((0.04, 3 if engine == "CYCLES" else 0), (0.06, 0)):
        height += gap * slope
        slope -= height * sphere
    assert fit(landings(engine, 96), 0.06)[0] == pytest.approx(height * np.eye(2), abs=0.03)


def test_colour_fringes_are_the_bend_over_the_abbe_number(scene):
    inputs = add_lens(disc(), sphere=-8)
    look(0.04)
    screen(0.1, grey=True)
    scene.cycles.filter_width, scene.cycles.use_adaptive_sampling = 0.01, False
    for abbe in (0, 30, 10):
        inputs["Abbe Number"].default_value = abbe
        landed = decoded(studio.render(size=16, samples=64)[6:10].mean(0))
        red, green, blue = np.polyfit((np.arange(16) - 7.5) * 0.0025, landed, 1)[0]
        assert green == pytest.approx(1.9, abs=0.01)
        assert blue - red == pytest.approx(0.8 / abbe if abbe else 0, abs=0.003)


@pytest.mark.parametrize(("faces", "coating", "share"), [(1, 0, 0.04), (1, 1, 0.014), (2, 0, 0.077)])
def test_reflection_with_and_without_a_coating(scene, faces, coating, share):
    sky((1, 1, 1))
    inputs = add_lens(disc() if faces == 1 else solidified(disc()), sphere=0)
    inputs["Reflection"].default_value, inputs["Coating"].default_value = 1, coating
    black = paint("Black", (0, 0, 0))
    black.node_tree.links.clear()
    studio.plane(0.1, location=(0, 0.02, 0), rotation=UPRIGHT).data.materials.append(black)
    look(0.02)
    assert studio.render(size=16, samples=64)[..., 1].mean() == pytest.approx(share, rel=0.05)


def test_a_tint_is_given_once_and_the_lens_is_never_black(scene):
    sky((1, 1, 1))
    inputs = add_lens(solidified(shell()), sphere=-8)
    inputs["Color"].default_value = (0.8, 0.5, 0.3, 1)
    look(0.02)
    assert studio.render(size=16).mean((0, 1)) == pytest.approx((0.8, 0.5, 0.3), abs=0.02)
    camera((0.99, -0.14, 0), (0, 0, 0), lens=800)
    assert studio.render(size=32)[..., 0].min() > 0.4


@pytest.mark.parametrize("engine", ENGINES)
def test_the_eye_behind_stays_lit_with_no_fireflies(scene, engine):
    studio.plane(0.2, location=(0, 0.014, 0), rotation=UPRIGHT).data.materials.append(
        paint("Eye", (0.6,) * 3, 0.35)
    )
    sun(12, 12, 3)
    scene.objects["Sun"].data.angle = 0.1  # wide enough for a stray ray to find
    look(0.03)
    bare = studio.render(engine, 32, 16)[..., 1]
    add_lens(solidified(disc()), sphere=6)
    lit = studio.render(engine, 32, 16)[..., 1]
    assert lit.mean() == pytest.approx(bare.mean(), rel=0.05)
    noise = np.abs(lit[:, 1:-1] - (lit[:, :-2] + lit[:, 2:]) / 2).max() / lit.mean()
    print(f"{engine}: the eye gets {lit.mean() / bare.mean():.1%} of its light, with specks of {noise:.1%}")
    assert noise < 0.04


@pytest.mark.parametrize("engine", ENGINES)
def test_the_frame_shows_only_once(scene, engine):
    blue = paint("Frame", (0, 0, 9), glow=1)
    bpy.ops.mesh.primitive_torus_add(major_radius=0.026, minor_radius=0.0015, rotation=UPRIGHT)
    bpy.context.object.data.materials.append(blue)
    screen(0.1)
    add_lens(disc(), sphere=-8)
    look(0.1)
    scene.cycles.filter_width = 0.01
    picture = studio.render(engine, 100, 1)
    radii = np.hypot(*(np.indices((100, 100)) - 49.5)) / 1000
    assert (picture[np.abs(radii - 0.026) < 0.0005, 2] > 4).all()
    assert picture[radii < 0.023, 2] == pytest.approx(BLUE, rel=0.1)


@pytest.mark.parametrize("engine", ENGINES)
def test_curvature_bends_by_the_normal_and_glows_at_the_rim(scene, engine):
    ball = studio.sphere(0.02, segments=64, ring_count=32)
    ball.data.shade_smooth()
    inputs = add_lens(ball, kind="CURVATURE")
    inputs["Strength"].default_value, inputs["Rim Color"].default_value = 0.1, (0, 0, 1, 1)
    look(0.05)
    screen(0.05)
    scene.cycles.filter_width = 0.01
    picture = studio.render(engine, 150, 16) / 0.96
    # The bend is a tenth of the normal, 70 mm before the screen.
    matrix, _ = fit(decoded(picture[..., :2]), 0.05, radius=0.009)
    assert matrix == pytest.approx((1.05 - 0.069 * 0.1 / 0.02) * np.eye(2), abs=0.04)
    glow = 0.96 * (picture[75, 76:127:3, 2] - BLUE)
    assert glow == pytest.approx(0.5 * (1 - np.sqrt(1 - ((np.arange(17) + 0.5) / 20) ** 2)), abs=0.03)


def test_a_metallic_lens_is_a_tinted_mirror_as_sharp_as_it_is_smooth(scene):
    inputs = add_lens(disc(), kind="CURVATURE")
    inputs["Metallic"].default_value, inputs["Color"].default_value = 1, (1, 0.5, 0, 1)
    studio.sphere(0.5, location=(0, -2, 0)).data.materials.append(paint("Lamp", (1, 1, 1), glow=1))
    look(0.02)
    assert studio.render(size=8).mean((0, 1)) == pytest.approx((1, 0.5, 0), abs=0.03)
    inputs["Smoothness"].default_value = 0.3
    assert studio.render(size=8)[..., 0].mean() < 0.3


def test_a_keyed_power_changes_the_render(scene):
    sphere = add_lens(disc(), sphere=-4)["Right Sphere"]
    for frame, value in ((1, -4), (3, 4)):
        sphere.default_value = value
        sphere.keyframe_insert("default_value", frame=frame)
    look(0.06)
    screen(0.1)
    for frame, value in ((1, -4), (2, 0), (3, 4)):
        scene.frame_set(frame)
        assert power(landings(), 0.06, 0.1)[0] == pytest.approx(prescribed(value), abs=0.03)


@pytest.mark.parametrize("engine", ENGINES)
def test_rain_lies_on_the_front_of_a_lens_that_keeps_its_power(scene, engine):
    add_lens(sphere=-6)
    glasses = bpy.context.object
    glasses.rotation_euler.x = 0.1  # Glasses lean in at the bottom, so their back faces up.
    look(0.14)
    screen(0.1)
    dry = landings(size=112)
    bpy.ops.petrichor.add_rain_glass(resolution=256)
    rain = activate(glasses).petrichor.rain
    rain.droplets = 0
    moved = np.linalg.norm(landings(engine, 112) - dry, axis=2)[44:68, 66:98]
    assert (moved < 0.001).mean() > 0.5 and (moved > 0.01).mean() > 0.02
    rain.fog = 1
    fogged = np.linalg.norm(landings(size=112) - dry, axis=2)[44:68, 66:98]
    assert (fogged < 0.001).mean() < 0.25
