"""Takes one map from the GPU to its files, frame after frame. Only what has changed is read back."""

from collections import deque
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..gpu import halves
from ..gpu.field import Field
from . import exr


class MapFiles:
    def __init__(self, writer: exr.Writer) -> None:
        self._writer = writer
        self._field: Field | None = None
        self._reader: halves.Reader | None = None
        self._sent: deque[tuple[Future[None], Array]] = deque()  # Their arrays are used again once written.
        self._path = Path()

    def write(self, field: Field, path: Path) -> None:
        boxes, self._field = field.take_changes(self._field), field
        if not boxes:
            self._writer.copy(self._path, path, after=self._sent[-1][0])
            return
        if not self._reader or self._reader.shape != (*field.size[::-1], field.channels):
            self._reader = halves.Reader(field)
            self._sent.clear()
        last = self._sent[-1][1] if self._sent else None
        is_free = self._sent and self._sent[0][0].done()
        values = self._sent.popleft()[1] if is_free else np.empty(self._reader.shape, np.float16)
        if boxes != [field.box] and values is not last:
            values[:] = last
        for box in boxes:
            self._reader.read(field, box, values)
        self._sent.append((self._writer.write(path, values), values))
        self._path = path
