"""Runs a script again in a Python that has bpy, with temporary Blender preferences.

This file runs before anything is installed, so it uses the standard library alone.
"""

import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]

_BLENDER_FOR = {"3.13": "5.2", "3.11": "4.5"}
_THIS_PYTHON = f"{sys.version_info[0]}.{sys.version_info[1]}"
_SCRATCH = "PETRICHOR_SCRATCH"
_LIBRARIES = (
    "libgl1 libegl1 libopengl0 libgl1-mesa-dri libsm6 libxext6 libxfixes3 libxi6 libxrender1 libxt6 "
    "libxkbcommon0"
)


def in_executable() -> bool:
    """Whether this is Blender's own executable, and not the bpy wheel."""
    return "bpy" in sys.modules and bool(sys.modules["bpy"].app.binary_path)


def arguments() -> "list[str]":
    """The script's own arguments. In the executable they follow `--`."""
    if in_executable():
        return sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    return sys.argv[1:]


def enter() -> None:
    """Returns only in a process with bpy and temporary preferences. Others start one and exit with it."""
    if os.environ.get(_SCRATCH):
        return
    if in_executable():
        command = [sys.modules["bpy"].app.binary_path, *sys.argv[1:]]
    elif importlib.util.find_spec("bpy"):
        command = [sys.executable, *sys.argv]
    elif _THIS_PYTHON in _BLENDER_FOR:
        command = [_wheel_python(), *sys.argv]
    else:
        leave(subprocess.call([_other_python(), *sys.argv]))
    with tempfile.TemporaryDirectory(prefix="petrichor-", ignore_cleanup_errors=True) as scratch:
        variables = dict.fromkeys([_SCRATCH, "BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"], scratch)
        status = subprocess.call(command, env={**os.environ, **variables})
    leave(status)


def leave(status: int) -> NoReturn:
    """Ends the process with this status, which Blender's executable would not pass on."""
    if status < 0:
        print(f"\nBlender was ended by a signal: {signal.strsignal(-status)}", file=sys.stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status if 0 <= status < 256 else 1)


def pins(*groups: str) -> "list[str]":
    """The requirements in these dependency groups of pyproject.toml."""
    import tomllib

    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]
    return [pin for group in groups for pin in listed[group]]


def _install(folder: Path, wanted: "list[str]", *commands: "list[str]") -> None:
    """Runs the commands, unless the folder already holds what is wanted."""
    stamp = folder / "installed.txt"
    if stamp.exists() and stamp.read_text().splitlines() == wanted:
        return
    print(f"Installing into {folder.name}/ (once)", flush=True)
    for command in commands:
        if subprocess.call(command):
            sys.exit(
                f"Could not fill {folder}; the reason is above. On Debian, check: apt install python3-venv"
            )
    stamp.write_text("\n".join(wanted))


def _wheel_python() -> str:
    folder = ROOT / f".venv-{_BLENDER_FOR[_THIS_PYTHON]}"
    python = str(folder / ("Scripts" if os.name == "nt" else "bin") / "python")
    wanted = pins("blender", "test")
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    _install(folder, wanted, [sys.executable, "-m", "venv", str(folder)], [*pip, *wanted])
    trial = subprocess.run([python, "-c", "import bpy"], capture_output=True, text=True, check=False)
    missing = re.search(r"ImportError: (\S+): cannot open shared object", trial.stderr)
    if missing:
        sys.exit(f"Blender needs {missing[1]}. On Debian or Ubuntu, run:\n  sudo apt install {_LIBRARIES}")
    return python


def _other_python() -> str:
    for version in _BLENDER_FOR:
        python = shutil.which(f"python{version}")
        if python and subprocess.run([python, "-V"], capture_output=True, check=False).returncode == 0:
            return python
    sys.exit(
        f"Blender's wheels need Python 3.11 or 3.13, and this is {_THIS_PYTHON}. To get one, run:\n"
        "  pipx install uv    (or: pip install uv)\n"
        f"  uv run --no-project --python 3.13 python {sys.argv[0]}"
    )


def add_test_tools() -> None:
    """Lets the executable import pytest. Its own Python may have no pip, so the system's fetches it."""
    folder = ROOT / f".venv-tools-{_THIS_PYTHON}"
    wanted = pins("test")
    pip = ["python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade"]
    target = ["--target", str(folder), "--python-version", _THIS_PYTHON, "--only-binary", ":all:"]
    _install(folder, wanted, [*pip, *target, *wanted])
    sys.path.append(str(folder))
