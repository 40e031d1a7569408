"""Runs shaders: a Draw rasterises geometry, and a Kernel scatters. passes.py builds on both."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar, cast

import gpu
import numpy as np

from ..arrays import Array
from ..errors import PetrichorError
from . import mesa, source
from .field import Depth, Field, Size

# What a shader takes: a texture, a switch, or a constant of one or more numbers.
Input = Field | Depth | float | Sequence[float | np.number] | Array

_GROUP = (32, 2)  # a Kernel's invocations run in groups of this shape
_NUMPY = np.ndarray, np.generic
_NUMBERED = 32_768  # triangles in one draw

_Arguments = ParamSpec("_Arguments")
_Made = TypeVar("_Made")
_releases: list[Callable[[], None]] = []


def kept(make: Callable[_Arguments, _Made]) -> Callable[_Arguments, _Made]:
    """Remembers what a function puts on the GPU, until `release`."""
    cached = functools.cache(make)
    _releases.append(cached.cache_clear)
    return cast(Callable[_Arguments, _Made], cached)


class Geometry:
    """Triangles on the GPU. Each keyword is a vertex attribute, with a row for each vertex."""

    def __init__(self, triangles: Array | None = None, **attributes: Array) -> None:
        layout = gpu.types.GPUVertFormat()
        for name, values in attributes.items():
            layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
        vertices: Any = gpu.types.GPUVertBuf(layout, len(next(iter(attributes.values()))))
        for name, values in attributes.items():
            vertices.attr_fill(name, np.ascontiguousarray(values, np.float32))
        extra: dict[str, Any] = {}
        if triangles is not None:
            indices: Any = np.ascontiguousarray(triangles, np.int32)
            extra["elem"] = gpu.types.GPUIndexBuf(type="TRIS", seq=indices)
        self.batch = gpu.types.GPUBatch(type="TRIS", buf=vertices, **extra)


@contextlib.contextmanager
def onto(*targets: Field, add: bool = False) -> Iterator[None]:
    """Sends draws to the targets. They replace what is there, or `add` to it."""
    for target in targets:
        target.is_changed = True
    framebuffer = gpu.types.GPUFrameBuffer(color_slots=tuple(target.texture for target in targets))
    with _drawing(framebuffer, "ADDITIVE_PREMULT" if add else "NONE", has_depth=False):
        yield


@contextlib.contextmanager
def onto_nearest(target: Depth) -> Iterator[None]:
    """Keeps the least depth that draws reach, from 0 to 1. It is 1 where there is none."""
    framebuffer = gpu.types.GPUFrameBuffer(depth_slot=target.texture)
    with _drawing(framebuffer, "NONE", has_depth=True):
        framebuffer.clear(depth=1.0)
        yield


@contextlib.contextmanager
def _drawing(framebuffer: gpu.types.GPUFrameBuffer, blend: str, has_depth: bool) -> Iterator[None]:
    """Framebuffers belong to one window's context, so each call is given a new one."""
    state: Any = gpu.state
    before = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    with cast(Any, framebuffer).bind():  # The stubs do not know that it gives a context manager.
        state.blend_set(blend)
        state.depth_test_set("LESS" if has_depth else "NONE")
        state.depth_mask_set(has_depth)
        state.face_culling_set("NONE")
        try:
            yield
        finally:
            state.blend_set(before[0])
            state.depth_test_set(before[1])
            state.depth_mask_set(before[2])
            mesa.keep_fence()


class Draw:
    """A vertex and a fragment stage, compiled when first used. Call it inside `onto`."""

    def __init__(self, *files: str) -> None:
        self.files = files

    def __call__(self, geometry: Geometry, /, **inputs: Input) -> None:
        geometry.batch.draw(_bound(self.files, inputs))

    def numbered(self, triangles: int, /, **inputs: Input) -> None:
        """Draws triangles that know only their numbers, so that no geometry is built.

        The attribute `numbers` holds the triangle's, counted from `first_number`, and the corner's.
        """
        for first in range(0, triangles, _NUMBERED):
            shader = _bound(self.files, inputs | {"first_number": first})
            _numbers().batch.draw_range(shader, elem_count=3 * min(triangles - first, _NUMBERED))


class Kernel:
    """A compute stage, for work in which one invocation writes many texels."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __call__(self, invocations: Size, /, **inputs: Input) -> None:
        """Runs at least this many invocations across and up. The shader must stop the spare ones."""
        dispatch((self._file,), invocations, _GROUP, inputs)


def dispatch(
    files: Sequence[str], count: Size, group: Size, inputs: Mapping[str, Input], target: str = ""
) -> None:
    """With the format of a `target`, the files are given the image `pass_target`."""
    compute: Any = gpu.compute  # type: ignore[attr-defined,unused-ignore]
    shader = _bound(files, inputs, group, target)
    compute.dispatch(shader, -(-count[0] // group[0]), -(-count[1] // group[1]), 1)


class _Program:
    """A compiled shader, and the way to give it each input."""

    def __init__(self, name: str, shader: gpu.types.GPUShader, kinds: dict[str, str]) -> None:
        self._name, self._shader, self._names = name, shader, kinds.keys()
        self._fields, self._images = (
            [n for n, kind in kinds.items() if kind == each] for each in ("field", "image")
        )
        self._constants = [
            (name, shader.uniform_int if kind[0] == "i" else shader.uniform_float)
            for name, kind in kinds.items()
            if kind not in {"fixed", "field", "image"} and self._uses(name)
        ]
        self._held: dict[str, object] = {}

    def _uses(self, constant: str) -> bool:
        """A driver drops one that is unused with these switches."""
        try:
            self._shader.uniform_from_name(constant)
        except ValueError:
            return False
        return True

    def bound(self, inputs: Mapping[str, Any]) -> gpu.types.GPUShader:
        """Each input's type is the one that the shader declares for it."""
        if inputs.keys() != self._names:
            raise TypeError(f"{self._name} takes {sorted(self._names)}, not {sorted(inputs)}")
        shader, held = self._shader, self._held
        shader.bind()
        for name in self._fields:
            shader.uniform_sampler(name, inputs[name].texture)
        for name in self._images:
            shader.image(name, inputs[name].texture)
            inputs[name].is_changed = True
        for name, give in self._constants:
            value = inputs[name]
            value = value.tolist() if isinstance(value, _NUMPY) else value
            if held.get(name) != value:
                give(name, value)
                held[name] = value
        return shader


def _bound(
    files: Sequence[str], inputs: Mapping[str, Input], group: Size = _GROUP, target: str = ""
) -> gpu.types.GPUShader:
    fixed = cast("tuple[int, ...]", tuple([inputs[name] for name in _fixed(files)]))
    return _compiled(files, fixed, group, target).bound(inputs)


@functools.cache
def _fixed(files: Sequence[str]) -> list[str]:
    return [name for (name,) in source.load(*files).declared["fixed"]]


@kept
def cover() -> Geometry:
    """One triangle over the whole of the unit square."""
    return Geometry(corner=np.array([(0, 0), (2, 0), (0, 2)]))


@kept
def _numbers() -> Geometry:
    return Geometry(numbers=np.indices((_NUMBERED, 3)).reshape(2, -1).T)


@kept
def _compiled(files: Sequence[str], fixed: Sequence[int], group: Size, target: str) -> _Program:
    text = source.load(*files)
    macros = "".join(
        f"#define {name} {int(value)}\n" for name, value in zip(_fixed(files), fixed, strict=True)
    )
    declared: Any = text.declared
    if target:
        declared["image"].append([target, "pass_target"])
    info = gpu.types.GPUShaderCreateInfo()
    kinds = dict.fromkeys(_fixed(files), "fixed")
    samplers: Any = [("FLOAT_2D", *each) for each in declared["field"]]
    for slot, (kind, name) in enumerate(samplers + [("DEPTH_2D", *each) for each in declared["depth"]]):
        info.sampler(slot, kind, name)
        kinds[name] = "field"
    for kind, name in declared["const"]:
        info.push_constant(kind.upper(), name)
        kinds[name] = kind
    for slot, (kind, name) in enumerate(declared["in"]):
        info.vertex_in(slot, kind.upper(), name)
    if declared["varying"]:
        between = gpu.types.GPUStageInterfaceInfo("between")
        for kind, name in declared["varying"]:
            between.smooth(kind.upper(), name)
        info.vertex_out(between)
    for slot, (name,) in enumerate(declared["out"]):
        info.fragment_out(slot, "VEC4", name)
    for slot, (texel_format, name) in enumerate(declared["image"]):
        info.image(slot, texel_format, "FLOAT_2D", name, qualifiers={"WRITE"})
        kinds[name] = "image"
    if declared["image"]:
        info.local_group_size(*group, 1)
        info.compute_source(macros + text.fragment)
    else:
        info.vertex_source(macros + text.vertex)
        info.fragment_source(macros + text.fragment)
    try:
        shader = gpu.shader.create_from_info(info)
    except Exception as error:  # Blender raises the bare class.
        raise PetrichorError(
            "The graphics driver refused the shader {}; its reason is in the system console. Update "
            "the driver, or choose another backend in Preferences > System",
            files[0],
        ) from error
    return _Program(files[0], shader, kinds)


def release() -> None:
    """Frees what is kept on the GPU, while there is still a context to free it in."""
    for clear in _releases:
        clear()
