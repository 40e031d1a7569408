"""Writes pictures in worker processes while the next frames are made. Extensions may not start threads.

Pixels reach a worker through a mapped file. Until one has started, and for little work,
files are written in this process.
"""

import contextlib
import errno
import json
import os
import subprocess
import sys
import uuid
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from . import exr, image_files

WORTH_WORKERS = 2e7  # texels in all, which take one core about half a second
_MOST_WORKERS = 8


@dataclass(eq=False)
class Buffer:
    values: Array
    file: Path | None = None  # that holds them, if workers can read it


@dataclass(eq=False)
class _Worker:
    process: "subprocess.Popen[str]"
    slot: int
    sent: int = 0
    dropped: list[str] = field(default_factory=list)  # files that it has yet to be told to unmap


@dataclass(frozen=True)
class Ticket:
    """Stands for a file that is being written."""

    path: Path
    worker: _Worker | None = None
    number: int = 0  # among the worker's tasks, from 1


class Writer:
    """Holds only a few frames in memory. Raises OSError."""

    def __init__(self, texels: float) -> None:
        """`texels` is about how many will be written."""
        self._oiio = exr.library()
        self._workers: list[_Worker] = []
        self._pending: deque[Ticket] = deque()
        self._files: list[Path] = []
        if texels >= WORTH_WORKERS:
            self._start(min(os.cpu_count() or 1, _MOST_WORKERS))

    def _start(self, count: int) -> None:
        self._counts, counters = self._mapped((count,), np.int64)
        # With -P, the add-on's own modules beside the script cannot shadow Python's.
        command = [sys.executable, "-P", image_files.__file__, str(counters)]
        modules = {str(Path(module.__file__ or "").parents[1]) for module in (np, self._oiio)}
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(modules), "OPENBLAS_NUM_THREADS": "1"}
        blender = Path(bpy.utils.resource_path("LOCAL")).parent
        libraries = [str(folder) for folder in (blender, blender / "blender.shared") if folder.is_dir()]
        for slot in range(count):
            with contextlib.suppress(OSError):
                process = subprocess.Popen(
                    [*command, str(slot), *libraries],
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                self._workers.append(_Worker(process, slot))

    def _mapped(self, shape: tuple[int, ...], dtype: DTypeLike) -> tuple[Array, Path]:
        path = Path(bpy.app.tempdir, f"petrichor-{uuid.uuid4().hex}.pixels")
        self._files.append(path)
        # Written out in full, since a full disk under a sparse mapping would crash Blender.
        path.write_bytes(bytes(int(np.prod(shape)) * np.dtype(dtype).itemsize))
        return np.memmap(path, dtype, "r+", shape=shape).view(np.ndarray), path

    def ready(self) -> list[_Worker]:
        return [worker for worker in self._workers if self._counts[worker.slot]]

    def buffer(self, shape: tuple[int, ...], dtype: DTypeLike) -> Buffer:
        return Buffer(*self._mapped(shape, dtype)) if self._workers else Buffer(np.empty(shape, dtype))

    def drop(self, buffer: Buffer) -> None:
        """Call once its last file is written."""
        for worker in self._workers if buffer.file else ():
            worker.dropped.append(str(buffer.file))
        if buffer.file:
            with contextlib.suppress(OSError):
                buffer.file.unlink()

    def write(self, path: Path, buffer: Buffer, kind: str) -> Ticket:
        """The buffer must be left alone until the ticket is done."""
        self.wait(len(self._workers) + 1)
        worker = min(self.ready(), key=lambda each: each.sent - self._counts[each.slot], default=None)
        values = buffer.values
        task = {"kind": kind, "buffer": str(buffer.file), "shape": values.shape, "dtype": values.dtype.name}
        return self._send(worker, path, task, values)

    def copy(self, source: Ticket, path: Path) -> None:
        self.wait(len(self._workers) + 1)
        self._send(source.worker, path, {"source": str(source.path)}, None)

    def _send(self, worker: _Worker | None, path: Path, task: dict[str, Any], values: Array | None) -> Ticket:
        task["path"] = str(path)
        if not worker:
            with exr.refusing_overflow():
                image_files.perform(self._oiio, task, values)
            return Ticket(path)
        task["dropped"], worker.dropped = worker.dropped, []
        with contextlib.suppress(OSError):  # `wait` reports a worker that has died.
            print(json.dumps(task), file=worker.process.stdin, flush=True)
        worker.sent += 1
        self._pending.append(Ticket(path, worker, worker.sent))
        return self._pending[-1]

    def is_done(self, ticket: Ticket) -> bool:
        return not ticket.worker or bool(self._counts[ticket.worker.slot] > ticket.number)

    def wait(self, leaving: int = 0) -> None:
        while len(self._pending) > leaving:
            ticket = self._pending.popleft()
            assert ticket.worker and ticket.worker.process.stdout
            answer = ticket.worker.process.stdout.readline()
            if not answer:
                raise OSError(errno.ECHILD, "the process that was writing it has ended", str(ticket.path))
            if fault := json.loads(answer):
                with exr.refusing_overflow():
                    raise OSError(*fault) if fault[0] else OverflowError

    def abandon(self) -> None:
        """Stops the workers, so that no more files appear."""
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            with contextlib.suppress(OSError), worker.process:
                pass
        self._workers = []

    def close(self) -> None:
        self.abandon()
        self._counts = np.zeros(0)
        for path in self._files:
            with contextlib.suppress(
                OSError
            ):  # On Windows, if it is still mapped. Blender deletes it on exit.
                path.unlink(missing_ok=True)
