"""What kind of driver there is. Call these only once `context.ensure` has made a context."""

import functools

import gpu


@functools.cache
def is_software() -> bool:
    """A software driver runs both sides of every branch, and reads back at no cost."""
    return gpu.platform.device_type_get() == "SOFTWARE"


def lacks_framebuffer_barrier() -> bool:
    """Tells whether a draw or read-back may miss what a dispatch has written. See barrier.py."""
    is_opengl = gpu.platform.backend_type_get() == "OPENGL"
    return is_opengl and gpu.platform.device_type_get() not in {"NVIDIA", "SOFTWARE"}
