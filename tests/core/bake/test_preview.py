"""The live preview and touches, apart from any window."""

import bpy
import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake import preview
from bl_ext.user_default.petrichor.addon.blender.write import images
from bl_ext.user_default.petrichor.addon.ui import live
from stage import camera


def play(*frames):
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        live.tick(bpy.context, True)


def shown(obj):
    entry = obj.petrichor.effects[-1].maps[0]
    return entry.name, images.values_of(entry.image)


@pytest.mark.parametrize("name", effects.NAMES)
def test_the_preview_shows_what_the_bake_will(scene, name):
    obj = effects.make(name)
    _, still = shown(obj)
    play(*range(1, 7))
    map_name, seen = shown(obj)
    live.end()
    assert (shown(obj)[1] == still).all() and (seen != still).any()
    studio.bake(obj)
    baked = np.atleast_3d(studio.baked(obj, map_name, 6))
    assert np.abs(seen[..., : baked.shape[2]] - baked).max() <= 2e-3 * np.abs(baked).max()


@pytest.mark.parametrize("name", ["snow", "membrane"])
def test_a_coarser_preview_moves_the_mesh_where_the_bake_will(scene, name):
    obj = effects.make(name, 512 if name == "snow" else 400, last=3)
    if name == "membrane":
        obj.petrichor.ripples.rain = 0
    line = [(x, 0.002) for x in np.linspace(-0.045, 0.045, 40)]
    play(1, 2, 3)
    seen = studio.heights_at(obj, line)
    studio.bake(obj)
    assert np.corrcoef(seen, studio.heights_at(obj, line, 3))[0, 1] > 0.9


@pytest.mark.parametrize("resolution", [64, 67])
def test_a_fine_preview_shows_its_tints_with_half_the_texels(scene, monkeypatch, resolution):
    obj, seen = effects.make("snow", resolution), []
    for finest in (512, 16):
        monkeypatch.setattr(preview, "_FINEST_TINT", finest)
        play(*range(1, 7))
        seen.append(
            {
                name: images.values_of(images.ensure_image(studio.effect(obj).record, name))[..., 0]
                for name in ("height", "compaction")
            }
        )
        live.end()

    def middle(tint):
        return (np.indices(tint.shape) + 0.5).reshape(2, -1) @ tint.ravel() / tint.sum() / tint.shape

    whole, halved = (each["compaction"] for each in seen)
    assert np.array_equal(seen[0]["height"], seen[1]["height"]) and len(halved) == len(whole) // 2
    assert halved.mean() == pytest.approx(whole.mean(), rel=0.02)
    assert middle(halved) == pytest.approx(middle(whole), abs=0.002)


def test_on_large_ground_the_preview_follows_a_body_and_says_where_it_shows(scene):
    scene.frame_end = 200
    studio.key(studio.sphere(0.2), "location", {1: (0, 0, 0.2), 200: (6, 0, 0.2)})
    ground = studio.plane(100)
    bpy.ops.petrichor.add_footprints(resolution=128)
    play(1, 2, 3)
    assert "On large ground" in live.previews[studio.effect(ground).key].note
    play(*range(4, 60))
    assert studio.heights_at(ground, [(0.1, 0), (1.7, 0), (3, 0)]) == pytest.approx([0, 0, 0.1], abs=0.02)
    live.end()
    assert studio.heights_at(ground, [(1.7, 0)]) == pytest.approx(0.1, abs=0.002)


def test_settings_answer_and_a_jump_starts_afresh(scene):
    obj = effects.make("snow")
    play(1, 2, 3, 6)
    running, pressed = live.previews[studio.effect(obj).key], (shown(obj)[1][..., 0] < 0.005).sum()
    assert not running.note
    play(4)
    assert "afresh at frame 4" in running.note and 0 < (shown(obj)[1][..., 0] < 0.005).sum() < 0.5 * pressed
    obj.petrichor.footprints["depth"] = 0.02  # In a window, the still waits until playback stops.
    play(5)
    assert live.previews[studio.effect(obj).key] is running and np.median(
        shown(obj)[1][..., 0]
    ) == pytest.approx(0.02)


def render_two_frames(obj):
    camera((0, -0.1, 0.3), (0, 0, 0))
    studio.render(size=8)


def undo(obj):
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


ENDINGS = {
    "render": render_two_frames,
    "save": lambda obj: bpy.ops.wm.save_as_mainfile(filepath=f"{bpy.app.tempdir}/preview.blend"),
    "undo": undo,
    "open": lambda obj: bpy.ops.wm.read_homefile(use_empty=True),
    "delete": lambda obj: (bpy.data.objects.remove(obj), live.tick(bpy.context, False)),
    "remove": lambda obj: bpy.ops.petrichor.remove(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_preview_ends_with(scene, capsys, ending):
    obj = effects.make("water")
    bpy.ops.ed.undo_push()
    play(1, 2, 3)
    assert live.previews
    ENDINGS[ending](obj)
    assert not live.previews and not any(
        image.is_dirty for image in bpy.data.images if image.users and ending != "delete"
    )
    assert ("is not baked" in capsys.readouterr().out) == (ending == "render")


@pytest.mark.parametrize("name", ["rain", "snow", "water"])
def test_a_stroke_marks_its_path_and_can_be_retimed(scene, name):
    obj = effects.make(name, 64)
    bpy.data.objects.remove(bpy.data.objects["Ball"])
    obj.petrichor.ripples.rain, obj.petrichor.rain.rate = 0, 0
    bpy.ops.petrichor.add_touch(frame=2, duration=2, location=(-0.03, -0.03, 0), size=0.012)
    touch = obj.petrichor.touches[0]
    for frame, offset in ((0, (0, 0, 0)), (1, (0.06, 0, 0)), (1, (0.06, 0.06, 0))):
        point = touch.path.add()
        point.frame, point.offset = frame, offset

    def change(frame):
        map_name = "droplets" if name == "rain" else "height"
        return np.abs(studio.baked(obj, map_name, frame) - studio.baked(obj, map_name, 1))

    studio.bake(obj, 5)
    marked = change(3)
    assert min(marked[12:18, 32].max(), marked[32, 46:52].max()) > 5 * marked[34:38, 26:30].max() + 1e-5
    touch.frame = 4
    studio.bake(obj, 5)
    assert change(3).max() < 0.05 * marked.max() < change(5).max()


@pytest.mark.parametrize("name", ["snow", "water"])
def test_lighter_pressure_makes_a_lighter_mark(scene, name):
    obj, marks = effects.make(name, 64), []
    bpy.data.objects.remove(bpy.data.objects["Ball"])
    obj.petrichor.ripples.rain = 0
    bpy.ops.petrichor.add_touch(frame=2, location=(0, 0, 0), size=0.016)
    point = obj.petrichor.touches[0].path.add()
    for point.pressure in (1.0, 0.25):
        studio.bake(obj, 2)
        marks.append((studio.baked(obj, "height", 1) - studio.baked(obj, "height", 2)).max())
    assert 0 < marks[1] < 0.6 * marks[0]


def test_a_preview_that_holds_playback_up_drops_detail(scene):
    obj = effects.make("snow", 384)
    play(1, 2)
    running = live.previews[studio.effect(obj).key]
    for own, whole, side in (
        (0.02, 1 / 24, 384),
        (0.01, 0.2, 384),
        (0.1, 0.12, 192),
        (0.1, 0.12, 96),
        (0.1, 0.12, 96),
    ):
        for _ in range(5):
            running.keep_up(bpy.context, own, whole)
        assert len(shown(obj)[1]) == side
    assert "dropped detail" in running.note
