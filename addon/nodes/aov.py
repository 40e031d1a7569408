"""Masks for compositing. Each is filled if the view layer has a Value AOV of its name."""

from .builder import Out, Tree

NAMES = [f"petrichor_{name}" for name in ("drops", "wet", "puddle", "snow", "foam", "track")]


def write(t: Tree, name: str, value: Out | float) -> None:
    t.place("ShaderNodeOutputAOV", value=value, options={"aov_name": f"petrichor_{name}"})
