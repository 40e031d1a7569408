"""Processes that write pictures, as an extension may not start threads. They run `image_files.py`."""

import contextlib
import json
import mmap
import os
import subprocess
import sys
import tempfile
import uuid
import weakref
from collections.abc import Mapping
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import DTypeLike

from . import exr, image_files

_MOST = 8  # One for every two cores, as each compresses on OpenImageIO's own threads too.
_IDLE = 120.0  # s after which a window lets them go

_resting: list["Worker"] = []


class SharedMemory:
    def __init__(self, size: int) -> None:
        # Python's SharedMemory would crash Blender in a container, whose /dev/shm holds only 64 MB.
        name = f"petrichor-{uuid.uuid4().hex}"
        if sys.platform == "win32":
            memory = mmap.mmap(-1, size, tagname=name)
        elif sys.platform == "linux":
            descriptor = os.memfd_create(name)
            weakref.finalize(self, os.close, descriptor)
            os.ftruncate(descriptor, size)
            memory = mmap.mmap(descriptor, size, mmap.MAP_SHARED | mmap.MAP_POPULATE)
            name = f"/proc/{os.getpid()}/fd/{descriptor}"
        else:
            path = Path(tempfile.gettempdir(), name)
            weakref.finalize(self, path.unlink, missing_ok=True)
            with path.open("x+b") as file:
                file.write(bytes(size))
                file.flush()
                memory, name = mmap.mmap(file.fileno(), size), str(path)
        self.memory, self.name = memory, name


class SharedArray:
    """`values` can be read by a worker that is given `address`."""

    def __init__(self, shared: SharedMemory, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shared, self.values = shared, np.ndarray(shape, dtype, shared.memory)
        self.address = {"name": shared.name, "shape": shape, "dtype": self.values.dtype.name}


class Worker:
    def __init__(self) -> None:
        self._counter, self.sent = SharedArray(SharedMemory(8), (1,), np.int64), 0
        modules = {str(Path(module.__file__ or "").parents[1]) for module in (np, exr.library())}
        blender = Path(bpy.utils.resource_path("LOCAL")).parent
        libraries = [str(folder) for folder in (blender, blender / "blender.shared") if folder.is_dir()]
        self.process = subprocess.Popen(
            # With -P, the add-on's own modules beside the script cannot shadow Python's.
            [sys.executable, "-P", image_files.__file__, json.dumps(self._counter.address), *libraries],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(modules), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    @property
    def done(self) -> int:
        """How many tasks it has finished, or -1 until it has started."""
        return int(self._counter.values[0]) - 1

    def send(self, task: Mapping[str, object]) -> None:
        with contextlib.suppress(OSError):  # `answer` tells of a worker that has died.
            print(json.dumps(task), file=self.process.stdin, flush=True)
        self.sent += 1

    def answer(self) -> str:
        """Waits for that to the oldest task. Empty if the worker has died."""
        assert self.process.stdout
        return str(self.process.stdout.readline())

    def stop(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass


def take() -> list[Worker]:
    """Those that the last bake left, or new ones."""
    found = [worker for worker in _resting if worker.process.poll() is None]
    _resting[:] = set(_resting).difference(found)
    stop_resting()  # This closes the pipes of those that have died.
    with contextlib.suppress(OSError):
        while len(found) < min(1 + (os.cpu_count() or 1) // 2, _MOST):
            found.append(Worker())
    return found


def give_back(workers: list[Worker]) -> None:
    """They must have no task left."""
    _resting.extend(workers)
    if bpy.app.timers.is_registered(stop_resting):
        bpy.app.timers.unregister(stop_resting)
    if _resting:
        bpy.app.timers.register(stop_resting, first_interval=_IDLE, persistent=True)


def stop_resting() -> None:
    while _resting:
        _resting.pop().stop()


def release() -> None:
    stop_resting()
    give_back([])
