"""What each kind of ground is made of."""

import math

LENGTHS = ("rim_width", "cohesion", "softness", "crumble")

# Lengths are shares of the layer's depth.
_NAMES = ("compaction", "clumping", "repose", "slump_time", "throw", "pick_up", *LENGTHS)
_KINDS = {
    "SNOW": (0.94, 0.45, 90, 0.25, 0.5, 0.6, 1.0, 0.0, 0.03, 0.09),
    "SAND": (0.1, 0.2, 34, 0.25, 0.5, 0.0, 0.8, 0.0, 0.03, 0.0),
    "MUD": (0.6, 0.35, 40, 8.0, 0.3, 0.8, 1.15, 0.3, 0.04, 0.025),
    "CLASSIC": (1.0, 0.0, 90, 0.25, 0.0, 0.0, 0.5, 0.0, 0.05, 0.0),
}
_COVER = {"SNOW": (0.7, 5, 50), "SAND": (0.5, 5, 60), "MUD": (0, 4, 65), "CLASSIC": (0, 0, 90)}


def preset(kind: str, depth: float) -> dict[str, float]:
    """Fields of GroundSettings, with lengths in the unit of `depth`."""
    values = dict(zip(_NAMES, _KINDS[kind], strict=True))
    return (
        values | {name: values[name] * depth for name in LENGTHS} | {"repose": math.radians(values["repose"])}
    )


def cover(kind: str, depth: float) -> dict[str, float]:
    """How the untouched layer lies."""
    drifts, edge, steepest = _COVER[kind]
    return {"drifts": drifts, "thin_edge": edge * depth, "steepest": math.radians(steepest)}
