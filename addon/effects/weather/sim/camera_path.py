"""How the camera moves through a shot. A streak lies along its drop's path as the camera sees that."""

import numpy as np

from ....arrays import Array, lengths

# A place's x is a time in seconds. Motion is in metres a second, and spin in radians a second.
PATH = np.dtype([("place", "f4", 3), ("eye", "f4", 3), ("motion", "f4", 3), ("spin", "f4", 3)])

_CUT = 4.0  # A step this many times as long as the one beside it is a cut.


def _at_frames(steps: Array) -> Array:
    """Returns the mean of the steps on either side of each frame, or the shorter if the other is a cut."""
    padded = np.concatenate([steps[1:2], steps, steps[-2:-1]]) if len(steps) > 1 else np.repeat(steps, 3, 0)
    before, after = padded[:-1], padded[1:]
    first, second = lengths(before)[:, None], lengths(after)[:, None]
    return np.where(
        first > _CUT * second, after, np.where(second > _CUT * first, before, (before + after) / 2)
    )


def of_poses(times: Array, poses: Array) -> Array:
    """`poses` are (N, 3, 4): the camera's rotation and place at each time."""
    table = np.zeros(len(times), PATH)
    table["place"][:, 0], table["eye"] = times, poses[:, :, 3]
    if len(times) > 1:
        seconds, turns = (
            np.diff(times).clip(1e-9)[:, None],
            poses[1:, :, :3] @ poses[:-1, :, :3].swapaxes(1, 2),
        )
        sines = (turns - turns.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)] / 2
        table["motion"] = _at_frames(np.diff(poses[:, :, 3], axis=0) / seconds)
        table["spin"] = _at_frames(sines / seconds)
    return table
