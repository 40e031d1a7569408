"""`object.petrichor.weather_role`: what an object is to the weather, as the artist says or as is likely."""

import json
import re
from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Material, Object

from ...blender import kinds, records
from ...blender.write import inheriting, proxies, traits
from ...nodes import material_outputs
from ...props import EnumProperty, changed, owner
from ...ui import refresh

_SHOWN_AS = "petrichor_shown_as"  # on an unseen shelter: JSON of the settings that it had before
_WATERY = re.compile(r"(?<![a-z])(water|sea|ocean|lake|pond|pool|river|canal)(?![a-z])", re.IGNORECASE)


def _stored(obj: Object) -> str:
    return getattr(records.object_props(obj), "weather_role", "AUTO")


def _hide_if_shelter(obj: Object) -> None:
    if _stored(obj) != "SHELTER":
        for name, value in json.loads(obj.pop(_SHOWN_AS, "{}")).items():
            setattr(obj, name, value)
    elif not obj.get(_SHOWN_AS):
        obj[_SHOWN_AS] = json.dumps({name: getattr(obj, name) for name in (*inheriting.RAYS, "display_type")})
        obj.display_type = "WIRE"
        for name in inheriting.RAYS:
            setattr(obj, name, False)


def _role_changed(props: records.PetrichorSettings, context: bpy.types.Context) -> None:
    _hide_if_shelter(owner(props))
    if weather := kinds.weather(context.scene):
        changed(weather.props)
        refresh.sync_looks(weather.props, context)


ROLE = EnumProperty(
    name="Role",
    description="What this object is to the weather",
    items=[
        ("AUTO", "Automatic", "Guess from its materials, modifiers and visibility", 0),
        ("SOLID", "Solid", "It gets wet, holds snow, and shelters what is under it", 1),
        ("WATER", "Water", "It takes rings from the rain, and no snow", 2),
        ("SHELTER", "Unseen Shelter", "It does not render, but keeps the weather off", 3),
        ("IGNORE", "Ignored", "It stays dry, and shelters nothing", 4),
    ],
    options=set(),
    update=_role_changed,
)


def chosen(obj: Object) -> str:
    """Returns the role that the artist has set. A proxy has that of the empty which it stands in for."""
    obj = obj.parent if proxies.is_proxy(obj) and obj.parent else obj
    return _stored(obj) if obj.is_property_set("petrichor") else "AUTO"


def with_role(role: str) -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.is_property_set("petrichor") and chosen(obj) == role]


class LeftOut:
    """The objects that are ignored or in Leave Out, and whatever is scattered from them."""

    def __init__(self, collection: bpy.types.Collection | None) -> None:
        self.objects = {*(collection.all_objects if collection else ()), *with_role("IGNORE")}
        self._data = {obj.data.name_full for obj in self.objects if obj.data}

    def has(self, owner: Object, source: Object, data: str) -> bool:
        """Where nodes instance an object's bare geometry, only the name of the data tells whose it is."""
        is_scattered = data in self._data and owner == source and data != getattr(owner.data, "name_full", "")
        return is_scattered or owner in self.objects or source in self.objects


class Guesser:
    """Guesses roles, and looks at each material once."""

    def __init__(self) -> None:
        self._kinds: dict[Material | None, str] = {None: "SOLID"}

    def _kind(self, material: Material | None) -> str:
        if material not in self._kinds:
            surfaces = [output.inputs["Surface"] for output in material_outputs.with_surface(material)]
            shaders = [node for surface in surfaces for node in traits.shaders(surface)]
            is_lamp = any(node.type == "EMISSION" for node in shaders) and not any(
                map(traits.is_solid, surfaces)
            )
            is_water = any(abs(traits.number(node, "IOR", 0.0) - 1.333) < 0.01 for node in shaders)
            is_rough = any(traits.number(node, "Roughness", 0.0) > 0.35 for node in shaders)
            kinds = {"LAMP": is_lamp, "ROUGH": is_rough, "WATER": is_water or _WATERY.search(material.name)}
            self._kinds[material] = next((kind for kind, holds in kinds.items() if holds), "SMOOTH")
        return self._kinds[material]

    def role(self, obj: Object, materials: Iterable[Material | None]) -> str:
        """Returns any role but AUTO. Water has its modifier, or is flat and has its name or its IOR."""
        if (role := chosen(obj)) != "AUTO":
            return role
        if is_restless(obj):
            return "WATER"
        found = set(map(self._kind, materials))
        if found == {"WATER"} or (found == {"SMOOTH"} and _WATERY.search(obj.name)):
            sizes = np.ptp(np.array(obj.bound_box) @ np.array(obj.matrix_world)[:3, :3].T, axis=0)
            return "WATER" if sizes[2] < 0.3 * sizes[:2].max() else "SOLID"
        return "IGNORE" if found == {"LAMP"} else "SOLID"


def is_restless(obj: Object) -> bool:
    """Tells whether it is an ocean or a liquid simulation."""
    return any(each.type == "OCEAN" or _is_liquid(each) for each in obj.modifiers)


def _is_liquid(modifier: bpy.types.Modifier) -> bool:
    return getattr(getattr(modifier, "domain_settings", None), "domain_type", "") == "LIQUID"
