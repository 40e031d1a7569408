"""Makes up for the one memory barrier that Blender does not issue.

On Vulkan, Blender's render graph orders every use of a texture, and Metal does that by itself. On OpenGL, a
dispatch is followed by a barrier for fetches and images, but not for framebuffers, through which fields are
drawn on and read back. NVIDIA's driver and Mesa's software ones need none. For the others, a field that a
dispatch has written is first copied by a draw, which fetches it.
"""

import copy

from .field import Field
from .program import Draw, draw_to, full_screen_triangle

_COPY = Draw("core/tiles/draw_copy.glsl")


def redraw(field: Field) -> None:
    """Gives the field a new texture with the same values, which a draw has written."""
    dispatched = copy.copy(field)
    field.renew()
    with draw_to(field):
        _COPY(full_screen_triangle(), map=dispatched)
    field.is_changed = dispatched.is_changed
