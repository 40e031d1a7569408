"""The streams that wind down tall glass, where more water gathers than a window or a patch has room for."""

from ...nodes.builder import Out, Tree

_LANE = 0.13  # m of glass that one stream drains
_HALF_WIDTH = 0.0032  # m
_CLEARED = 2.2  # of its own width: that in which it has swallowed the drops


def streams(t: Tree, place: Out, seconds: Out, amount: Out) -> tuple[Out, Out, Out]:
    """The water's slope across the map, its thickness in millimetres, and where it has cleared the glass.

    `place` is in metres on an upright chart.
    """
    x, y, _ = place.parts()
    lane = t.math("FLOOR", x * (1 / _LANE))

    def noise(along: Out, detail: Out | float) -> Out:
        options = {"noise_dimensions": "2D"}
        return t.add(
            "ShaderNodeTexNoise", t.vector(lane * 7.31, along), scale=1.0, detail=detail, options=options
        )

    flow = (noise(y * 0.9 + seconds * 0.2 + 50.0, 0.0) + amount * 0.4).ramp(0.78, 0.92) * amount.ramp(
        0.0, 0.15
    )
    runs = flow > 0.0  # Elsewhere, finer octaves are skipped.
    away = x - (lane + 0.5) * _LANE - (noise(y * 2.5, runs * 4.0) - 0.5) * (1.2 * _LANE)
    half_width = flow * (0.3 + noise(y * 45.0 + seconds * 14.0, runs) * 1.4) * _HALF_WIDTH + 1e-6
    across = away / half_width
    thickness = t.math("MAXIMUM", 1 - across * across, 0.0) * half_width * 450.0
    cleared = t.math("ABSOLUTE", away / (flow * (_HALF_WIDTH * _CLEARED) + 1e-6)).ramp(0.7, 1.3, 1.0, 0.0)
    return across * -1.1, thickness, cleared
