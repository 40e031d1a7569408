"""Long work that yields often, so that a window can do it a slice at a time."""

import math
import time
from collections.abc import Generator
from typing import Generic, TypeVar

_Result = TypeVar("_Result")
Sliced = Generator[None, None, _Result]


class Task(Generic[_Result]):
    result: _Result

    def __init__(self, work: Sliced[_Result]) -> None:
        self._work = work

    def advance(self, seconds: float) -> bool:
        """Gives whether it is done."""
        until = time.perf_counter() + seconds
        try:
            while time.perf_counter() < until:
                next(self._work)
        except StopIteration as end:
            self.result = end.value
            return True
        return False


def finish(work: Sliced[_Result]) -> _Result:
    task = Task(work)
    task.advance(math.inf)
    return task.result
