"""Haze against its law, halos against their formula, and where there is none."""

import math

import bpy
import numpy as np
import pytest

import studio
from outdoors import add, show_only
from stage import box, camera, node, paint, sky

HAZE = "Haze", "Far Haze"


def lamp_far_off(distance, unit=1.0):
    """Black ground and sky, and a long lens on a small, white, glowing card."""
    bpy.context.scene.frame_end = 2
    bpy.context.scene.unit_settings.scale_length = unit
    studio.plane(40 / unit).data.materials.append(paint("Black", (0, 0, 0), 1))
    sky((0, 0, 0))
    glow = paint("Glow", (0, 0, 0), 1)
    inputs = node(glow, "BSDF_PRINCIPLED").inputs
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (1, 1, 1, 1), 1
    card = box("Card", np.array((0, distance, 2)) / unit, np.array((distance / 100, 0.1, 3)) / unit, glow)
    card.petrichor.weather_role = "IGNORE"
    view = camera(np.array((0, 0, 2)) / unit, np.array((0, distance, 2)) / unit, 5000)
    view.data.clip_end = 1000 / unit
    return view


def passed(engine="CYCLES"):
    show_only(*HAZE)
    return studio.render(engine, 16, 32)[4:-4, 4:-4, 1].mean()


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_300_m_of_violent_rain_passes_what_the_law_says(scene, unit):
    lamp_far_off(300, unit)
    add(rate=50)
    whole = math.exp(-0.312 * 50**0.67 * 0.3)
    share = passed()
    assert whole < share < math.sqrt(whole)
    scene.petrichor.weather.haze = 2
    assert passed() == pytest.approx(share**2, abs=0.02)
    scene.petrichor.weather.haze = 0
    assert passed() == pytest.approx(1, abs=0.01)


@pytest.mark.eevee
def test_eevee_has_the_same_haze(scene):
    lamp_far_off(300)
    add(rate=50)
    scene.eevee.use_raytracing = False
    bpy.data.objects["Plane"].hide_render = True
    assert passed(studio.EEVEE) == pytest.approx(passed(), abs=0.07)


@pytest.mark.eevee
def test_in_eevee_it_glows_towards_the_sun_and_not_opposite_it(scene):
    studio.plane(10), sky((0, 0, 0))
    view = camera((0, 0, 2), (0, 1, 2.1), 30)
    bpy.ops.object.light_add(type="SUN", rotation=(-1.5, 0, 0))
    bpy.context.object.data.use_shadow = False
    add("SNOW")
    show_only(*HAZE)
    scene.eevee.use_raytracing = False
    towards = studio.render(studio.EEVEE, 32)[16:20, 12:20].mean()
    view.rotation_euler.z += math.pi
    opposite = studio.render(studio.EEVEE, 32)[16:20]
    assert opposite[:, 12:20].mean() < min(0.03 * towards, 1.2 * opposite[:, :4].mean())


def test_snow_follows_its_own_law(scene):
    lamp_far_off(100)
    add("SNOW", 3.6)
    assert passed() == pytest.approx(math.exp(-1.036), abs=0.03)


def test_it_follows_a_keyed_rate_and_the_playback_of_the_bake(scene):
    lamp_far_off(300)
    holder, weather = add(), scene.petrichor.weather
    studio.key(weather, "rate", {1: 0, 3: 50})
    studio.bake(holder, 3)
    shares = []
    for frame in (1, 2, 3):
        scene.frame_set(frame)
        shares.append(passed())
    assert shares[0] == pytest.approx(1, abs=0.01)
    assert math.log(shares[1]) / math.log(shares[2]) == pytest.approx(0.5**0.67, abs=0.05)
    holder.petrichor.frame_offset = 1
    assert passed() == pytest.approx(shares[1], abs=0.02)


def test_keys_on_haze_need_no_new_bake(scene):
    lamp_far_off(300)
    holder = add(rate=50)
    studio.bake(holder, 3)
    before = studio.status(holder)
    studio.key(scene.petrichor.weather, "haze", {1: 0, 3: 1})
    assert studio.status(holder) == before
    scene.frame_set(1)
    assert passed() == pytest.approx(1, abs=0.01)
    scene.frame_set(3)
    assert passed() < 0.53


@pytest.mark.parametrize("clip_end", [30, 1000, 1e5])
def test_it_hides_the_world_at_the_horizon_whatever_the_clip_end(scene, clip_end):
    studio.plane(40)
    tree = sky((0, 0, 0)).id_data
    way, up, spot = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "VectorMath", "Math"))
    up.operation, spot.operation = "DISTANCE", "LESS_THAN"
    up.inputs[1].default_value, spot.inputs[1].default_value = (0, math.cos(0.4), math.sin(0.4)), 0.01
    (
        tree.links.new(way.outputs["Generated"], up.inputs[0]),
        tree.links.new(up.outputs["Value"], spot.inputs[0]),
    )
    tree.links.new(spot.outputs[0], node(scene.world, "BACKGROUND").inputs["Color"])
    camera((0, 0, 2), (0, math.cos(0.4), 2 + math.sin(0.4)), 3000).data.clip_end = clip_end
    add(rate=3)
    through_the_rain = 500 / math.sin(0.4)
    assert passed() == pytest.approx(math.exp(-0.85 * 0.312e-3 * 3**0.67 * through_the_rain), abs=0.05)


def test_it_takes_the_sky_s_light_and_casts_no_shadow(scene):
    ground = studio.plane(200)
    ground.data.materials.append(paint("Grey", (0.5, 0.5, 0.5), 1))
    ground.petrichor.weather_role = "IGNORE"
    box("Shed", (50, -50, 1), (2, 2, 2))
    sky((0.2, 0.5, 0.8)), camera((0, 0, 1), (0, 1, 1), 12)
    add(rate=50)
    show_only()
    clear = studio.render(size=16, samples=64)
    show_only(*HAZE)
    hazy = studio.render(size=16, samples=64)
    assert hazy[12:].mean((0, 1)) == pytest.approx((0.2, 0.5, 0.8), rel=0.15)
    assert hazy[:3].mean() == pytest.approx(clear[:3].mean(), rel=0.03)


def halo(samples=32):
    """Returns the radiance along the picture's middle row."""
    show_only("Haze")
    render = bpy.context.scene.render
    render.use_border, render.border_min_y, render.border_max_y = True, 22 / 48, 26 / 48
    return studio.render(size=48, samples=samples)[23:25, :, 1].mean(0)


def lamp_at_night(place=(0, 10, 20)):
    studio.plane(60).data.materials.append(paint("Black", (0, 0, 0), 1))
    sky((0, 0, 0)), camera((0, 0, 20), (0, 1, 20), 36)
    bpy.ops.object.light_add(type="POINT", location=place)
    bpy.context.object.data.energy, bpy.context.object.data.shadow_soft_size = 1000, 0.01
    return bpy.context.object


def test_a_halo_is_as_bright_as_its_formula_and_goes_with_a_keyed_lamp(scene):
    lamp = lamp_at_night()
    add(rate=10)
    seen, angles = halo(1024), np.arctan(np.abs(np.arange(48) - 23.5) / 48)
    beta, intensity, miss = 0.85 * 0.312e-3 * 10**0.67, 1000 / (4 * math.pi), 10 * np.sin(angles)
    # Light is turned by between the ray's angle and a half turn. An even phase gives the plain formula.
    turns = np.linspace(angles, math.pi, 2000)
    phase = sum(
        share * (1 - g**2) / (1 + g**2 - 2 * g * np.cos(turns)) ** 1.5
        for share, g in ((0.45, 0.9), (0.55, 0.25))
    )
    plain = beta * intensity / (4 * math.pi * miss) * (np.arctan(10 * np.cos(angles) / miss) + math.pi / 2)
    outer = angles > 0.08
    assert seen[outer] == pytest.approx((plain * phase.mean(0))[outer], rel=0.15)
    studio.key(lamp, "location", {1: (0, 10, 20), 2: (2.5, 10, 20)})
    scene.frame_set(2)
    assert halo().argmax() in (35, 36)


def test_a_mirror_shows_the_halo(scene):
    lamp = lamp_at_night((0, -4, 20))
    lamp.visible_glossy = False
    mirror = paint("Mirror", (1, 1, 1), 0)
    node(mirror, "BSDF_PRINCIPLED").inputs["Metallic"].default_value = 1
    box("Mirror", (0, 3, 20), (8, 0.01, 8), mirror).petrichor.weather_role = "IGNORE"
    add(rate=10)
    seen = halo()
    assert seen[20:28].mean() > 5 * seen[:4].mean() > 0


def test_there_is_none_indoors_but_it_shows_through_the_window(scene):
    lamp = lamp_at_night((0, 4, 2))
    black, scene.camera.location = bpy.data.materials["Black"], (0, -3, 2)
    walls = [box("Wall", (x, 0, 2.5), (0.2, 14, 5), black) for x in (-7, 7)]
    walls += [box("Wall", (0, y, 2.5), (14, 0.2, 5), black) for y in (-7, 7)]
    box("Roof", (0, 0, 5), (14.4, 14.4, 0.2), black)
    add(rate=50)
    for wall in walls:
        wall.hide_render = True
    bpy.data.objects["Roof"].hide_render = bpy.data.objects["Plane"].hide_render = True
    indoors = halo()[18:30].mean()
    lamp.location.y, scene.camera.location.y = 24, 17
    outdoors = halo()[18:30].mean()
    scene.camera.location.y, lamp.location.y = 5, 12
    assert indoors < 0.05 * outdoors and halo()[18:30].mean() > 0.4 * outdoors


def test_on_transparent_film_it_ends_with_the_scene(scene):
    studio.plane(10), sky((1, 1, 1)), camera((0, -4, 1), (0, 0, 1), 20)
    scene.render.film_transparent = True
    add(rate=50, overcast=1)
    show_only(*HAZE)
    assert studio.render(size=16, samples=16, alpha=True)[10:].mean() < 0.02
