"""Runs shaders: a Draw rasterises geometry, and a Kernel scatters. passes.py builds on both."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar, cast

import gpu
import numpy as np

from ..arrays import Array
from ..errors import PetrichorError
from . import mesa, pacing, source
from .field import Box, Depth, Field, PingPong, Size, upload_listeners

# What a shader takes: a texture, a switch, or a constant of one or more numbers.
Input = Field | Depth | float | Sequence[float | np.number] | Array
Turn = tuple[Size, Mapping[str, Input]]  # its invocations, and the constants that differ from turn to turn

_GROUP = (32, 2)  # a Kernel's invocations run in groups of this shape
_compute: Any = gpu.compute  # type: ignore[attr-defined,unused-ignore]
_NUMPY = {np.ndarray, *np.sctypeDict.values()}
_TRIANGLES_PER_DRAW = 32_768  # triangles in one draw

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_cache_clears: list[Callable[[], None]] = []

textures_spoil_integers = False  # `context.ensure` sets it from compat.py, which this file may not import.


def cached_on_gpu(make: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Caches a function that makes GPU resources. `release` empties the cache."""
    cached = functools.cache(make)
    _cache_clears.append(cached.cache_clear)
    return cast(Callable[_Arguments, _Result], cached)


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
        for listener in upload_listeners:
            listener(4 * sum(each.size for each in (triangles, *attributes.values()) if each is not None))
        self.batch = gpu.types.GPUBatch(type="TRIS", buf=vertices, **extra)


@contextlib.contextmanager
def draw_to(*targets: Field, add: bool = False) -> Iterator[None]:
    """Sends the draws inside the block to the targets. They replace what is there, or `add` to it."""
    for target in targets:
        target.is_changed = True
    framebuffer = gpu.types.GPUFrameBuffer(color_slots=tuple(target.attachment() for target in targets))
    with _drawing(framebuffer, "ADDITIVE_PREMULT" if add else "NONE", has_depth=False):
        yield


@contextlib.contextmanager
def draw_to_depth(target: Depth) -> Iterator[None]:
    """Sends the draws inside the block to a cleared depth buffer. It keeps the least depth, or else 1."""
    framebuffer = gpu.types.GPUFrameBuffer(depth_slot=target.texture)
    with _drawing(framebuffer, "NONE", has_depth=True):
        framebuffer.clear(depth=1.0)
        mesa.end_draws()  # A draw that reads a fresh texture would send the clear off as a batch of its own.
        yield


def draw_within(box: Box) -> None:
    """Fits the draws that follow into one part of the target. Call it inside `draw_to_depth`."""
    gpu.state.viewport_set(*box)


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
            mesa.end_draws()


class Draw:
    """A vertex and a fragment stage, compiled when first used. Call it inside `draw_to`."""

    def __init__(self, *files: str) -> None:
        self.files = files

    def __call__(self, geometry: Geometry, /, **inputs: Input) -> None:
        geometry.batch.draw(_bind(self.files, inputs))

    def instanced(self, geometry: Geometry, count: int, /, **inputs: Input) -> None:
        """Draws the geometry this many times. The vertex stage tells them apart by `gl_InstanceID`."""
        geometry.batch.draw_instanced(_bind(self.files, inputs), instance_count=count)

    def numbered(self, triangles: int, /, **inputs: Input) -> None:
        """Draws this many triangles without building geometry. The vertex stage must place each corner.

        The attribute `numbers` holds the triangle's index, counted from `first_number`, and the corner's.
        """
        for first in range(0, triangles, _TRIANGLES_PER_DRAW):
            shader = _bind(self.files, inputs | {"first_number": first})
            _numbered_triangles().batch.draw_range(
                shader, elem_count=3 * min(triangles - first, _TRIANGLES_PER_DRAW)
            )


class Kernel:
    """A compute stage, for work in which one invocation writes many texels."""

    def __init__(self, file: str, group: Size = _GROUP) -> None:
        self.files, self._group = (file,), group

    def __call__(self, invocations: Size, /, **inputs: Input) -> None:
        """Runs at least this many invocations across and up. The shader must stop the spare ones."""
        dispatch(self.files, invocations, self._group, inputs)

    def repeat(self, state: PingPong, turns: Sequence[Turn], /, **inputs: Input) -> None:
        dispatch_turns(self.files, self._group, inputs, state, turns)


def dispatch(
    files: Sequence[str], count: Size, group: Size, inputs: Mapping[str, Input], target: str = ""
) -> None:
    """Runs a compute shader. If `target` names a format, the shader gets an image `pass_target` of it."""
    pacing.before_dispatch(count[0] * count[1])
    shader = _bind(files, inputs, group, target)
    _compute.dispatch(shader, -(-count[0] // group[0]), -(-count[1] // group[1]), 1)


def dispatch_turns(
    files: Sequence[str],
    group: Size,
    inputs: Mapping[str, Input],
    state: PingPong,
    turns: Sequence[Turn],
    target: str = "",
) -> None:
    """Dispatches from `previous` to `pass_target` once for each turn.

    It costs Python a fraction of what as many dispatches would.
    """
    inputs = {**inputs, **turns[0][1], "previous": state.now, "pass_target": state.spare}
    program = _program(files, inputs, group, target)
    shader = program.bind(inputs)
    for (across, up), constants in turns:
        pacing.before_dispatch(across * up)
        state.swap()
        shader.bind()
        shader.uniform_sampler("previous", state.spare.texture)
        shader.image("pass_target", state.now.texture)
        program.mend()
        program.set_constants(constants)
        _compute.dispatch(shader, -(-across // group[0]), -(-up // group[1]), 1)
        state.now.is_changed = state.now.is_dispatched = True


class _Program:
    """A compiled shader, and the way to give it each input."""

    def __init__(self, name: str, shader: gpu.types.GPUShader, kinds: dict[str, str]) -> None:
        self._name, self._shader, self._names = name, shader, kinds.keys()
        self._fields, self._images = (
            [n for n, kind in kinds.items() if kind == each] for each in ("field", "image")
        )
        self._setters: dict[str, Callable[[str, Any], None]] = {
            name: shader.uniform_int if kind[0] == "i" else shader.uniform_float
            for name, kind in kinds.items()
            if kind not in {"fixed", "field", "image"} and self._uses(name)
        }
        self._last_values: dict[str, object] = {}
        self._spoilt = [n for n in self._setters if textures_spoil_integers and kinds[n][0] == "i"]

    def _uses(self, constant: str) -> bool:
        """False for a constant that the driver has dropped, as the `fixed` values leave it unused."""
        try:
            self._shader.uniform_from_name(constant)
        except ValueError:
            return False
        return True

    def mend(self) -> None:
        """Call after textures have been given to the shader."""
        for name in self._spoilt:
            if name in self._last_values:
                self._shader.uniform_int(name, cast(Sequence[int], self._last_values[name]))

    def set_constants(self, inputs: Mapping[str, Any]) -> None:
        """Sets those of the inputs that are constants, and that differ from what the shader has."""
        last_values = self._last_values
        for name, setter in self._setters.items():
            value: Any = inputs.get(name)
            value = value.tolist() if type(value) in _NUMPY else value
            if value is not None and last_values.get(name) != value:
                setter(name, value)
                last_values[name] = value

    def bind(self, inputs: Mapping[str, Any]) -> gpu.types.GPUShader:
        """Binds the shader and sets its inputs. Each must have the type that the shader declares for it."""
        if inputs.keys() != self._names:
            raise TypeError(f"{self._name} takes {sorted(self._names)}, not {sorted(inputs)}")
        shader = self._shader
        shader.bind()
        for name in self._fields:
            shader.uniform_sampler(name, inputs[name].texture)
        for name in self._images:
            shader.image(name, inputs[name].texture)
            inputs[name].is_changed = inputs[name].is_dispatched = True
        self.mend()
        self.set_constants(inputs)
        return shader


def _bind(
    files: Sequence[str], inputs: Mapping[str, Input], group: Size = _GROUP, target: str = ""
) -> gpu.types.GPUShader:
    return _program(files, inputs, group, target).bind(inputs)


def _program(files: Sequence[str], inputs: Mapping[str, Input], group: Size, target: str) -> _Program:
    fixed = cast("tuple[int, ...]", tuple([inputs[name] for name in _fixed_names(files)]))
    return _compiled(files, fixed, group, target)


@functools.cache
def _fixed_names(files: Sequence[str]) -> list[str]:
    return [name for (name,) in source.load(*files).declared["fixed"]]


@cached_on_gpu
def full_screen_triangle() -> Geometry:
    """One triangle over the whole of the unit square."""
    return Geometry(corner=np.array([(0, 0), (2, 0), (0, 2)]))


@cached_on_gpu
def _numbered_triangles() -> Geometry:
    return Geometry(numbers=np.indices((_TRIANGLES_PER_DRAW, 3)).reshape(2, -1).T)


@cached_on_gpu
def _compiled(files: Sequence[str], fixed: Sequence[int], group: Size, target: str) -> _Program:
    text = source.load(*files)
    macros = "".join(
        f"#define {name} {int(value)}\n" for name, value in zip(_fixed_names(files), fixed, strict=True)
    )
    declared: Any = text.declared
    if target:
        declared["image"].append([target, "pass_target"])
    info = gpu.types.GPUShaderCreateInfo()
    kinds = dict.fromkeys(_fixed_names(files), "fixed")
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
        varyings = gpu.types.GPUStageInterfaceInfo("between")
        for kind, name in declared["varying"]:
            varyings.smooth(kind.upper(), name)
        info.vertex_out(varyings)
    for slot, (name,) in enumerate(declared["out"]):
        info.fragment_out(slot, "VEC4", name)
    for slot, (texel_format, name) in enumerate(declared["image"]):
        access: Any = {"READ", "WRITE"} if [name] in declared["loads"] else {"WRITE"}
        info.image(slot, texel_format, "FLOAT_2D", name, qualifiers=access)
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
    """Frees the cached shaders and geometry, while there is still a GPU context to free them in."""
    for clear in _cache_clears:
        clear()
