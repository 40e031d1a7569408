"""The trial that comes before the GPU is started never hangs, and says why it failed."""

import os
import sys
import time

import pytest

import build
import effects
from bl_ext.user_default.petrichor.addon.errors import PetrichorError
from bl_ext.user_default.petrichor.addon.gpu import context, probe


def trial(script, seconds=60):
    return probe.failure([sys.executable, "-c", script], os.environ, "alive", seconds)


def test_a_child_that_gives_the_sign_has_passed():
    assert trial("print('a warning'); print('alive on some card')") == ""


def test_a_child_that_ends_quietly_without_the_sign_has_failed():
    assert trial("pass") == "The trial ended with status 0"


def test_the_last_useful_lines_are_shown_once_each():
    lines = ["first", "second", 'no "card"', "", 'no "card"', "last", "Writing: crash.txt", "Blender quit"]
    assert trial(f"import sys; print(*{lines}, sep='\\n', file=sys.stderr); sys.exit(3)") == (
        "The trial ended with status 3. It said \"second | no 'card' | last\""
    )


def test_output_may_be_long_and_in_any_encoding():
    said = trial("import sys; sys.stdout.buffer.write(b'\\xff\\x83' * 500_000)")
    assert "It said" in said and len(said) < 300


def test_a_traceback_that_quotes_the_sign_is_no_pass():
    assert "ZeroDivisionError" in trial("print('File x, line 1: print(alive)'); 1 / 0")


def test_a_crash_is_named():
    if os.name == "nt":
        assert "0xC0000005" in trial("import os; os._exit(-0x3FFFFFFB)")
    else:
        assert "signal SIGKILL" in trial("import os; os.kill(os.getpid(), 9)")


def test_a_child_that_hangs_is_ended(tmp_path):
    pulse, began = tmp_path / "pulse", time.monotonic()
    script = f"""
import time
print("opening the display", flush=True)
with open({str(pulse)!r}, "wb", buffering=0) as file:
    for _ in range(6000):
        file.write(b"."), time.sleep(0.01)
"""
    said = trial(script, 2)
    assert "no answer in 2 seconds" in said and "opening the display" in said
    assert time.monotonic() - began < 10
    size = pulse.stat().st_size
    time.sleep(0.2)
    assert pulse.stat().st_size == size


def test_a_program_that_is_missing_is_reported(tmp_path):
    assert "could not be run" in probe.failure([str(tmp_path / "gone")], os.environ, "alive", 5)


def test_blender_s_own_trial_keeps_to_the_time_limit(monkeypatch):
    monkeypatch.setenv("PETRICHOR_GPU_TIMEOUT", "0.01")
    with pytest.raises(PetrichorError, match=r"no answer in 0\.01 seconds.*graphics driver"):
        context._starts_in_a_child()


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan", "inf"])
def test_a_time_limit_that_is_none_is_refused(monkeypatch, value):
    monkeypatch.setenv("PETRICHOR_GPU_TIMEOUT", value)
    with pytest.raises(PetrichorError, match="number of seconds above 0"):
        context._starts_in_a_child()


@pytest.mark.skipif(sys.platform != "linux" or effects.backend() != [], reason="It hides EGL's drivers")
def test_without_a_driver_the_error_gives_the_cause_and_the_remedy():
    script = f"import sys; sys.modules['{build.MODULE}.addon.gpu.context'].ensure()"
    hidden = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none", "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    done = effects.run(effects.new_blender(script), env=os.environ | hidden)
    error = next(line for line in (done.stdout + done.stderr).splitlines() if "none could be started" in line)
    print(error)
    assert "The trial" in error and "EGL" in error and "apt install" in error
