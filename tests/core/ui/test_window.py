"""Real clicks and drags in a real window, under Xvfb. The stories are in window_script.py."""

import shutil
import sys
from pathlib import Path

import bpy
import pytest

import build
import effects
import studio

pytestmark = [
    pytest.mark.window,
    pytest.mark.skipif(not bpy.app.binary_path, reason="the wheel has no window"),
    pytest.mark.skipif("vulkan" in sys.argv, reason="the window opens on OpenGL, so that run covers it"),
    pytest.mark.skipif(not all(map(shutil.which, ["xvfb-run", "xdotool"])), reason="needs xvfb and xdotool"),
]


def perform(story, folder):
    blender = [bpy.app.binary_path, "--addons", build.MODULE, "--window-geometry", "0", "0", "1000", "760"]
    no_splash = ["--python-expr", "import bpy; bpy.context.preferences.view.show_splash = False"]
    script = ["--python", str(Path(__file__).with_name("window_script.py")), "--", story, str(folder)]
    screen = ["xvfb-run", "--auto-servernum", "--server-args", f"-screen 0 1000x760x24 -fbdir {folder}"]
    done = effects.run([*screen, "timeout", "300", *blender, *no_splash, *script], timeout=330)
    assert done.returncode == 0 and "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done.stdout


def test_one_click_shows_rain_and_it_bakes_and_undoes(tmp_path):
    perform("rain", tmp_path)


def test_snow_is_previewed_and_drawn_in_and_bakes_the_same_headless(tmp_path):
    perform("snow", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "snow.blend"))
    ground = bpy.context.object
    in_the_window = effects.files(ground)
    first, *_, last = (values for name, values in in_the_window.items() if name.startswith("height"))
    assert (last < 0.7 * first).mean() > 0.005
    studio.bake(ground)
    assert effects.same(effects.files(ground), in_the_window)


def test_a_crate_is_floated_by_a_click(tmp_path):
    perform("water", tmp_path)


def test_a_selection_takes_two_effects_and_is_baked_and_cleared_by_clicks(tmp_path):
    perform("several", tmp_path)


def test_one_click_makes_the_scene_rainy_and_new_things_get_wet(tmp_path):
    perform("weather", tmp_path)


def test_clouds_are_dragged_in(tmp_path):
    perform("air", tmp_path)


def test_one_click_gives_snow_its_tracks(tmp_path):
    perform("winter", tmp_path)


def test_the_weather_is_directed_by_clicks(tmp_path):
    perform("direct", tmp_path)


def test_a_linked_set_is_overridden_in_the_rain_and_the_weather_is_deleted(tmp_path):
    perform("linked", tmp_path)


def test_a_lens_is_added_and_a_group_is_found_by_search(tmp_path):
    perform("lens", tmp_path)


@pytest.mark.skipif("ja_JP" not in bpy.app.translations.locales, reason="this Blender ships no translations")
def test_the_screen_is_touched_in_camera_view(tmp_path):
    perform("screen", tmp_path)


def test_a_click_on_export_opens_the_file_browser(tmp_path):
    perform("export", tmp_path)
    assert len(list(tmp_path.glob("Mirror_*.png"))) == 4


def test_the_first_render_of_a_damaged_bake_warns(tmp_path):
    assert perform("render", tmp_path).count("may render wrongly. Frames missing or cut short: 1,") == 1


def test_undo_shows_the_earlier_bake_and_clean_cache_asks_first(tmp_path):
    perform("clean", tmp_path)
