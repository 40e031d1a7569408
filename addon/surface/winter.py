"""Facts about snow and ice on which the weather and other effects must agree."""

THIN = 2.4  # how much more than deep snow the thinnest loses in a thaw, as the ground warms it
OPEN_WATER, SOLID_ICE = -3.0, -6.0  # °C between which a pond freezes over
