"""Smooths and reads maps in NumPy. Lengths are in texels."""

import math

import numpy as np

from ..arrays import Array


def smoothstep(values: Array | float, start: float = 0.0, end: float = 1.0) -> Array:
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _shifts(values: Array, radius: int, mode: str) -> list[Array]:
    padded = np.pad(values, ((radius, radius), (0, 0)), mode)  # type: ignore[call-overload]
    return [padded[row : row + len(values)] for row in range(2 * radius + 1)]


def greatest(values: Array, radius: int) -> Array:
    """Returns the greatest value within a square round each texel."""
    for _ in range(2):
        first, *others = _shifts(values, radius, "edge")
        values = first.copy()
        for each in others:
            np.maximum(values, each, out=values)
        values = values.T
    return values


def blurred_down(values: Array, sigma: float) -> Array:
    """Blurs along the first axis alone, by a Gaussian with zero beyond the map."""
    radius, values = math.ceil(3 * sigma), np.ascontiguousarray(values, np.float32)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-6)) ** 2)
    rows = min(len(values), max(2 * radius, 32))
    # A band of a matrix serves every block of so many rows.
    band = np.zeros((rows, rows + 2 * radius), np.float32)
    band[np.arange(rows)[:, None], np.arange(rows)[:, None] + np.arange(len(weights))] = (
        weights / weights.sum()
    )
    padded = np.pad(values, ((radius, radius + rows), (0, 0)))
    blocks = [band @ padded[first : first + band.shape[1]] for first in range(0, len(values), rows)]
    return np.concatenate(blocks)[: len(values)]


def blurred(values: Array, sigma: float) -> Array:
    """Blurs by a Gaussian, with zero beyond the map."""
    return blurred_down(blurred_down(values.T, sigma).T, sigma)


def bilinear(values: Array, places: Array) -> Array:
    """Reads a map at each x and y, which count from its corner. Beyond it, its edge goes on."""
    height, width = values.shape
    x, y = ((places[:, axis] - 0.5).clip(0, side - 1.001) for axis, side in enumerate((width, height)))
    column, row = x.astype(np.int32), y.astype(np.int32)
    at, flat = row * width + column, values.ravel()
    across, up = (x - column).astype(np.float32), (y - row).astype(np.float32)
    low, high = (flat[at + step] * (1 - across) + flat[at + (step + 1)] * across for step in (0, width))
    return low + (high - low) * up
