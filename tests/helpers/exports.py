"""Makes an export, and reads it back with Pillow."""

import json

import bpy
import numpy as np
from PIL import Image

import studio
from stage import activate

ops = bpy.ops.petrichor
SPOT = np.array([0.4, -0.3])


class Export:
    def __init__(self, folder, name="maps", **options):
        self.folder = folder
        assert ops.export(filepath=str(folder / name), **options) == {"FINISHED"}
        self.facts = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))

    def pixels(self, name, index):
        with Image.open(self.folder / self.facts["files"][name][index]) as image:
            assert image.mode == {"height": "I;16", "normal": "RGB"}[name]
            assert not {"gamma", "srgb", "icc_profile"} & set(image.info)
            return np.array(image)

    def heights(self, index=-1):
        """Bottom row first, as UVs go."""
        low, high = self.facts["height_range"]
        return low + (high - low) * self.pixels("height", index)[::-1] / 65535

    def normals(self, index=-1):
        return self.pixels("normal", index)[::-1] / 127.5 - 1


def dented(obj=None, frames=2, place=(*SPOT, 0), size=0.7):
    """A membrane, with a smooth dent in its last frame."""
    obj = activate(obj or studio.plane())
    ops.add_ripples(medium="MEMBRANE", resolution=64)
    ops.add_touch(frame=frames, location=place, size=size, strength=0.6)
    studio.bake(obj, frames)
    return obj
