"""The kinds of effect, as the registry has handed them over, and the effects that objects carry."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy

from ..errors import PetrichorError
from ..props import EnumProperty, PointerProperty
from ..surface.islands import Unwrap
from ..text import say
from . import records
from .effect import Effect, SimulatedEffect, Spec
from .look import Look

AnyEffect = Effect[Any]
Simulated = SimulatedEffect[Any, Any]
Chosen = TypeVar("Chosen", bound=AnyEffect)


@dataclass(frozen=True)
class Kind:
    effect: type[AnyEffect]
    look: type[Look[Any]]
    draw: Callable[[bpy.types.UILayout, bpy.types.Context, Any], None]  # its settings, given the effect
    classes: Sequence[type]  # for Blender to register, with property groups before their users
    # Settings under `object.petrichor` that any object has, with or without the effect.
    object_settings: Mapping[str, object] = field(default_factory=dict)


KINDS: dict[str, Kind] = {}  # by id, in the order of the Add menu


def enum_items() -> list[tuple[str, str, str, int]]:
    specs = (kind.effect.spec for kind in KINDS.values())
    return [("NONE", "None", "", 0), *((spec.id, spec.label, "", spec.number) for spec in specs)]


def _object_settings() -> dict[str, object]:
    return {name: declared for kind in KINDS.values() for name, declared in kind.object_settings.items()}


def settings_in_use(obj: bpy.types.Object, but: AnyEffect) -> set[str]:
    """Returns the names under `object.petrichor` that must outlast one of its effects."""
    props = records.object_props(obj)
    of_others = {other.spec.settings_name for other in effects_on(obj) if other.key != but.key}
    return of_others | set(filter(props.is_property_set, _object_settings()))


def attach_settings(of_scene: type) -> None:
    """Call once the classes are registered."""
    settings: Any = records.PetrichorSettings
    description = "The newest effect on this object. The Add and Remove operators set it"
    settings.effect = EnumProperty(
        name="Effect", description=description, items=enum_items(), options={"HIDDEN"}
    )
    for spec in (kind.effect.spec for kind in KINDS.values()):
        setattr(
            of_scene if spec.on_scene else settings,
            spec.settings_name,
            PointerProperty(type=spec.settings_type),
        )
    for name, declared in _object_settings().items():
        setattr(settings, name, declared)
    objects: Any = bpy.types.Object
    objects.petrichor = PointerProperty(name="Petrichor", type=records.PetrichorSettings)


def detach_settings(of_scene: type) -> None:
    objects: Any = bpy.types.Object
    del objects.petrichor
    for name in ("effect", *_object_settings()):
        delattr(records.PetrichorSettings, name)
    for name, on_scene in {
        (kind.effect.spec.settings_name, kind.effect.spec.on_scene) for kind in KINDS.values()
    }:
        delattr(of_scene if on_scene else records.PetrichorSettings, name)


def effects_on(obj: bpy.types.Object | None) -> list[AnyEffect]:
    """With the lowest first."""
    found = [KINDS[name].effect(obj) for name in records.get_records(obj) if name in KINDS] if obj else []
    return sorted(found, key=lambda effect: effect.spec.order)


def simulated_on(*objects: bpy.types.Object | None) -> list[Simulated]:
    return [effect for obj in objects for effect in effects_on(obj) if isinstance(effect, SimulatedEffect)]


def editable(objects: Iterable[bpy.types.Object]) -> list[Simulated]:
    """Less those that are linked from other files."""
    return [effect for effect in simulated_on(*objects) if records.is_editable(effect.object)]


def scene_effects(scene: bpy.types.Scene) -> list[Simulated]:
    """Those that empties carry, with the one on the picture first."""
    found = (effect for effect in simulated_on(*scene.objects) if not effect.spec.on_mesh)
    return sorted(found, key=lambda effect: (not effect.spec.takes_touches, effect.spec.on_scene))


def screen_effect(scene: bpy.types.Scene) -> Simulated | None:
    """The effect on the scene's picture that can be touched."""
    return next((effect for effect in scene_effects(scene) if effect.spec.takes_touches), None)


def weather(scene: bpy.types.Scene) -> Simulated | None:
    """An empty that is linked from a rainy file is not the weather of the scene that it is linked into."""
    own = (effect for effect in scene_effects(scene) if effect.object.library == scene.library)
    return next((effect for effect in own if effect.spec.on_scene), None)


def look_of(effect: AnyEffect) -> Look[Any]:
    under = [other for other in effects_on(effect.object) if other.spec.order < effect.spec.order]
    return KINDS[effect.spec.id].look(effect, under)


def shares_settings(effect: AnyEffect) -> bool:
    """Whether another of the object's effects reads the same group of settings."""
    others = (other.spec for other in effects_on(effect.object) if other.key != effect.key)
    return any(spec.settings_name == effect.spec.settings_name for spec in others)


def glass_slots(effects: Iterable[AnyEffect]) -> list[int]:
    """The material slots that these effects have made glass of."""
    glazing = (each for each in effects if each.spec.needs_raytracing and not each.spec.displaces)
    return sorted({index for each in glazing for index in look_of(each).slots()})


def choose(effects: Sequence[Chosen], effect_id: str) -> list[Chosen]:
    """Those of one kind, as a script or a command names it."""
    if found := [effect for effect in effects if effect.spec.id == effect_id]:
        return found
    there = ", ".join(dict.fromkeys(effect.spec.id for effect in effects))
    raise PetrichorError('There is no effect "{}" to work on. Choose from: {}', effect_id, there)


def title(effect: AnyEffect) -> str:
    """The object's name in quotes, and the effect's label if the object has several bakes."""
    is_alone = len(simulated_on(effect.object)) < 2
    return f'"{effect.object.name}"' + ("" if is_alone else f" ({say(effect.spec.label)})")


def can_mark(obj: bpy.types.Object, marked: Spec) -> bool:
    """Whether the object's own mesh counts as a body. Ground does not print on its neighbours."""
    layers = [effect.spec for effect in effects_on(obj) if effect.spec.unwrap is Unwrap.HEIGHT_FIELD]
    return not layers or (marked.is_liquid and not layers[0].is_liquid)
