"""Writes pictures in worker processes while the next frames are made.

Until a worker has started, and where there is little to write, files are written in this process.
"""

import errno
import json
import math
import shutil
import weakref
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from . import exr, image_files, workers
from .workers import SharedArray, SharedMemory, Worker

WORTH_WORKERS = 2e7  # texels in all, which take one core about half a second
_MAX_PENDING = 9  # files that are held in memory
_MAX_SHARED = 24  # buffers that maps may keep. Each holds up to two open files, of which macOS allows 256.


@dataclass(frozen=True)
class Buffer:
    values: Array
    shared: SharedArray | None = None


@dataclass(frozen=True)
class Ticket:
    """Stands for a file that is being written."""

    path: Path
    worker: Worker | None = None
    number: int = 0  # among the worker's tasks, from 1

    @property
    def is_done(self) -> bool:
        return not self.worker or self.worker.done >= self.number


class Writer:
    """Holds only a few frames in memory. Raises OSError."""

    def __init__(self, texels: float) -> None:
        """`texels` is about how many will be written."""
        self._oiio = exr.library()
        self._workers = workers.take() if texels >= WORTH_WORKERS else []
        self._pending: deque[tuple[Ticket, SharedArray | None]] = deque()  # with the pixels that each needs
        self._shared: weakref.WeakSet[SharedArray] = weakref.WeakSet()
        self._spare: deque[SharedMemory] = deque(maxlen=_MAX_PENDING)

    def _shared_array(self, shape: tuple[int, ...], dtype: DTypeLike) -> SharedArray:
        """New shared memory is slow to get, so each piece is used again once its array has gone."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        size += -size % (1 << max(size.bit_length() - 3, 12))  # Maps of nearly one size can then take turns.
        if memory := next((each for each in list(self._spare) if size <= len(each.memory) <= 2 * size), None):
            self._spare.remove(memory)
        memory = memory or SharedMemory(size)
        array = SharedArray(memory, shape, dtype)
        weakref.finalize(array, self._spare.append, memory)
        return array

    def ready(self) -> list[Worker]:
        return [worker for worker in self._workers if worker.done >= 0]

    def buffer(self, shape: tuple[int, ...], dtype: DTypeLike) -> Buffer:
        if not self._workers or len(self._shared) >= _MAX_SHARED:
            return Buffer(np.empty(shape, dtype))
        shared = self._shared_array(shape, dtype)
        self._shared.add(shared)
        return Buffer(shared.values, shared)

    def write(self, path: Path, buffer: Buffer, kind: str) -> Ticket:
        """The buffer must be left alone until the ticket is done."""
        while sum(bool(pixels) for _, pixels in self._pending) > _MAX_PENDING:
            self.wait(len(self._pending) - 1)
        worker = min(self.ready(), key=lambda each: each.sent - each.done, default=None)
        if worker:
            if not (shared := buffer.shared):
                shared = self._shared_array(buffer.values.shape, buffer.values.dtype)
                shared.values[:] = buffer.values
            return self._send(worker, path, {"kind": kind, "pixels": shared.address}, shared)
        with exr.refusing_overflow():
            image_files.write(self._oiio, path, buffer.values, kind)
        return Ticket(path)

    def copy(self, source: Ticket, path: Path) -> None:
        self.wait(3 * _MAX_PENDING)
        if source.worker:
            self._send(source.worker, path, {"source": str(source.path)})
        else:
            shutil.copyfile(source.path, path)

    def _send(
        self, worker: Worker, path: Path, task: dict[str, object], pixels: SharedArray | None = None
    ) -> Ticket:
        worker.send(task | {"path": str(path)})
        self._pending.append((Ticket(path, worker, worker.sent), pixels))
        return self._pending[-1][0]

    def wait(self, leaving: int = 0) -> None:
        while len(self._pending) > leaving:
            ticket = self._pending[0][0]
            assert ticket.worker
            answer = ticket.worker.answer()
            self._pending.popleft()
            if not answer:
                raise OSError(errno.ECHILD, "the process that was writing it has ended", str(ticket.path))
            if fault := json.loads(answer):
                with exr.refusing_overflow():
                    raise OSError(*fault) if fault[0] else OverflowError

    def close(self) -> None:
        """No more files appear after this."""
        busy = {ticket.worker for ticket, _ in self._pending if ticket.worker}
        for worker in busy:
            worker.stop()
        workers.give_back([worker for worker in self._workers if worker not in busy])
        self._workers, self._pending = [], deque()
        self._spare.clear()
