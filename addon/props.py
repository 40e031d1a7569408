"""Blender properties that mypy can check.

Blender wants `rate: FloatProperty()`, which tells mypy nothing. Here one writes `rate = FloatProperty()`,
mypy sees a float, and `HasProperties` turns that into what Blender wants.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

import bpy

__all__ = [
    "BoolProperty",
    "BoolVectorProperty",
    "CollectionProperty",
    "EnumProperty",
    "FloatProperty",
    "FloatVectorProperty",
    "IntProperty",
    "IntVectorProperty",
    "PointerProperty",
    "StringProperty",
]

_Item = TypeVar("_Item")
Options = dict[str, object]  # the keywords of a property


class Items(Protocol[_Item]):
    """The value of a CollectionProperty."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Item]: ...
    def __contains__(self, name: str) -> bool: ...
    @overload
    def __getitem__(self, key: int | str) -> _Item: ...
    @overload
    def __getitem__(self, key: slice) -> list[_Item]: ...
    def get(self, name: str) -> _Item | None: ...
    def find(self, name: str) -> int: ...
    def add(self) -> _Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, old: int, new: int, /) -> None: ...
    def clear(self) -> None: ...


if TYPE_CHECKING:

    def BoolProperty(**options: object) -> bool: ...
    def IntProperty(**options: object) -> int: ...
    def FloatProperty(**options: object) -> float: ...
    def StringProperty(**options: object) -> str: ...
    def EnumProperty(**options: object) -> str: ...
    def BoolVectorProperty(**options: object) -> Sequence[bool]: ...
    def IntVectorProperty(**options: object) -> Sequence[int]: ...
    def FloatVectorProperty(**options: object) -> Sequence[float]: ...
    def PointerProperty(*, type: type[_Item], **options: object) -> _Item: ...
    def CollectionProperty(*, type: type[_Item], **options: object) -> Items[_Item]: ...
else:
    from bpy.props import (
        BoolProperty,
        BoolVectorProperty,
        CollectionProperty,
        EnumProperty,
        FloatProperty,
        FloatVectorProperty,
        IntProperty,
        IntVectorProperty,
        PointerProperty,
        StringProperty,
    )

_DECLARATION: type[Any] = type(BoolProperty())


class HasProperties:
    def __init_subclass__(cls) -> None:
        declared = {name: value for name, value in vars(cls).items() if isinstance(value, _DECLARATION)}
        for name in declared:
            delattr(cls, name)
        cls.__annotations__ = declared


def declarations(cls: type) -> dict[str, Options]:
    """The keywords of each property of a class, with those that it inherits."""
    found = (item for base in cls.__mro__[::-1] for item in inspect.get_annotations(base).items())
    return {name: value.keywords for name, value in found if isinstance(value, _DECLARATION)}


class PropertyGroup(HasProperties, bpy.types.PropertyGroup):
    pass


def owner(group: bpy.types.bpy_struct) -> bpy.types.Object:
    """The object that holds these settings, or this modifier."""
    assert isinstance(group.id_data, bpy.types.Object)
    return group.id_data


def has_custom(block: bpy.types.ID, name: str) -> bool:
    """Tells whether a data-block has a custom property, even one that is None."""
    return name in block  # type: ignore[operator]


listeners: list[Callable[[bpy.types.PropertyGroup], None]] = []


def changed(group: bpy.types.PropertyGroup, _: bpy.types.Context | None = None) -> None:
    """The `update` of every setting that a simulation reads."""
    for listener in listeners:
        listener(group)
