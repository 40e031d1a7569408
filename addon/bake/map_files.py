"""Takes one map from the GPU to its files, frame after frame. Only what has changed is read back."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..gpu import readback
from ..gpu.field import Box, Field
from .writer import Buffer, Ticket, Writer


@dataclass(frozen=True)
class _Sent:
    ticket: Ticket
    buffer: Buffer  # used again once it is written
    boxes: list[Box]  # in which it differs from the one before


class MapFiles:
    def __init__(self, writer: Writer, compression: str) -> None:
        self._writer, self._compression = writer, compression
        self._field: Field | None = None
        self._reader: readback.Reader | None = None
        self._sent: deque[_Sent] = deque()

    def write(self, field: Field, path: Path) -> None:
        boxes, self._field = field.take_changes(self._field), field
        if not boxes:
            self._writer.copy(self._sent[-1].ticket, path)
            return
        if not self._reader or self._reader.shape != (*field.size[::-1], field.channels):
            self._sent.clear()
            self._reader = readback.Reader(field)
        if self._sent and self._sent[0].ticket.is_done:
            buffer = self._sent.popleft().buffer
            behind = _joined([*boxes, *(box for each in self._sent for box in each.boxes)])
        else:
            buffer, behind = self._writer.buffer(self._reader.shape, np.float16), [field.box]
        for box in behind:
            self._reader.read(field, readback.fastest_box(field, box), buffer.values)
        self._sent.append(_Sent(self._writer.write(path, buffer, self._compression), buffer, boxes))


def _joined(boxes: list[Box]) -> list[Box]:
    """Boxes that hold them all, and share no row."""
    joined: list[Box] = []
    for x, y, width, height in sorted(boxes, key=lambda box: box[1]):
        left, bottom, right, top = x, y, x + width, y + height
        if joined and y <= joined[-1][1] + joined[-1][3]:
            last_x, bottom, last_width, last_height = joined.pop()
            left, right = min(left, last_x), max(right, last_x + last_width)
            top = max(top, bottom + last_height)
        joined.append((left, bottom, right - left, top - bottom))
    return joined
