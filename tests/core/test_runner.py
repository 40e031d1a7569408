import os
import sys

import bpy
import pytest

import effects
from environment import ROOT


@pytest.mark.slow
@pytest.mark.skipif(bool(bpy.app.binary_path) or os.name != "posix", reason="it sends the wheel a signal")
def test_a_crash_names_its_signal_and_its_test(tmp_path):
    file = tmp_path / "test_doomed.py"
    file.write_text("import os\ndef test_that_aborts(): os.abort()")
    command = [sys.executable, ROOT / "scripts" / "test.py", "-c", ROOT / "pyproject.toml", file]
    done = effects.run(command, env=os.environ | {"PETRICHOR_SCRATCH": ""})
    assert done.returncode == 1
    assert "in test_that_aborts" in done.stderr and "ended by a signal: Aborted" in done.stderr
