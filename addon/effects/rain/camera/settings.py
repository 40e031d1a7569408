"""`object.petrichor.camera_rain`."""

from ....blender.following import FOLLOW_WEATHER
from ....props import BoolProperty, FloatProperty, IntProperty, PropertyGroup, changed
from ..settings import RATE, SEED, WETNESS


class PetrichorCameraRain(PropertyGroup):
    follow_weather = BoolProperty(**FOLLOW_WEATHER)
    rate = FloatProperty(**RATE)
    wetness = FloatProperty(**WETNESS | {"default": 0.4})
    drop_scale = FloatProperty(
        name="Drop Scale",
        description="Enlarges the drops in the picture",
        default=1,
        min=0.2,
        max=5,
        options=set(),
        update=changed,
    )
    blur_scale = FloatProperty(
        name="Blur Scale",
        description="Multiplies the blur that the camera's aperture gives",
        default=1,
        min=0,
        soft_max=3,
        max=10,
        update=changed,
    )
    seed = IntProperty(**SEED)
