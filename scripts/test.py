"""Runs the tests against the installed zip: the quick ones, or with --all every one.

Other arguments go to pytest. Tests that are chosen by path, -k or -m run whether they are quick or not.

python3 scripts/test.py -k rain
blender -b --python scripts/test.py -- -k rain
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # Blender's executable does not do this for a script.

import environment

if __name__ == "__main__":
    environment.enter()
    if environment.in_executable():
        environment.add_test_tools()
    import pytest

    os.chdir(environment.ROOT)
    environment.leave(int(pytest.main(["-q", *environment.arguments()])))
