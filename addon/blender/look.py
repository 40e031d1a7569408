"""How an effect shows: its materials, and what depends on the layout of its maps."""

import abc
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import bpy

from ..arrays import Array
from ..nodes import chart, edits, overlay
from ..nodes.builder import Out
from ..nodes.group import Group
from ..props import Items
from . import records
from .effect import Effect, Findings
from .read import units
from .read.surface import Surface
from .write import displace, images, material_edits, materials, shared_look

MapReader = Callable[[int, str], Array | None]  # by frame and name. None if a file is missing or damaged
Shown = TypeVar("Shown", bound=Effect[Any])


@dataclass
class LookState:
    """What a look starts from: an operator's choices, or what it had before it was lifted."""

    slots: list[int] | None = None
    materials: dict[int, int] = field(default_factory=dict)  # `session_uid`s: its own, by what each lay on
    values: dict[tuple[str, str], object] = field(default_factory=dict)  # by node group and input
    variant: str = ""


class Look(Generic[Shown], abc.ABC):
    def __init__(self, effect: Shown, under: Sequence[Effect[Any]]) -> None:
        """`under` holds the mesh's effects that are lower in the order."""
        self.effect, self.under = effect, under

    @abc.abstractmethod
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        """It is safe to repeat."""

    @abc.abstractmethod
    def remove(self, context: bpy.types.Context) -> None:
        """Takes away what the record's modifiers and images do not cover."""

    def lift(self) -> LookState:
        """Makes way for a change to the effects under it. `apply` follows."""
        return LookState()

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        """Called whenever the maps have been replaced."""
        if self.displaces:
            displace.attach(self.effect.record, surface, images.ensure_image(self.effect.record, "height"))
        self.sync(surface.scene)

    def sync(self, scene: bpy.types.Scene) -> None:
        """Brings nodes and modifiers into line with the settings that need no new maps."""

    @property
    def displaces(self) -> bool:
        return self.effect.spec.displaces and not any(each.spec.displaces for each in self.under)

    def slots(self) -> list[int]:
        """The material slots that it has."""
        return []

    def heights(self, values: Array) -> Array:
        """How far the surface is raised, in metres, by a frame of the spec's `export_map`."""
        return values[..., 0]

    def check_export(self) -> None:
        """Refuses maps that cannot be laid out flat."""

    def map_reader(self, folder: Path, side: int) -> MapReader | None:
        """For a bake whose files are not plain maps. What it gives is about `side` texels long."""
        return None

    def other_maps(self) -> list[str]:
        """Those that an export has besides heights."""
        return [name for name in self.effect.spec.other_maps if name in self.effect.record.maps]

    def map_windows(self, size: tuple[int, int]) -> Array | None:
        """If heights of this size cover only parts of the surface, those parts, (K, 4, 2).

        Each has a scale and an offset from the chart's UVs to texels, and its lower and upper corners.
        """
        return None

    @classmethod
    def tidy(cls) -> None:
        """Takes away what effects of this kind have left in the file, where the artist has deleted them."""

    @classmethod
    def reload(cls) -> None:
        """Catches up with the file's libraries, once it is opened or one of them is reloaded."""

    @classmethod
    def watched(cls, scene: bpy.types.Scene) -> Hashable:
        """Returns the scene's settings that `sync` must follow, besides its objects and materials."""
        return None

    def retimed(self, context: bpy.types.Context) -> None:
        """Called once a bake has come, gone or been shifted in time."""

    def drop_strays(self, scene: bpy.types.Scene) -> None:
        """Takes away what it shows of objects that have left the scene."""

    def warning(self) -> str:
        """What the artist should know of the maps, if anything."""
        record = self.effect.record
        return record.unmarked_reason if record.baked else ""


class MaterialLook(Look[Shown]):
    """One that gives material slots a material of its own, or adds to that of an effect under it."""

    has_settings_in_nodes = False  # If so, to change their values is not to edit the material.

    @property
    def builds_on_material(self) -> bool:
        """If not, one material of its own serves all its slots."""
        return True

    @property
    @abc.abstractmethod
    def groups(self) -> Sequence[Group]:
        """The node groups by which its materials are known."""

    @abc.abstractmethod
    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material: ...

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        """`earlier` holds those that it had, or that the artist asked for."""
        return earlier or materials.all_slots(self.effect.object)

    def read_map(self, uv: Out, name: str, interpolation: str = "Linear") -> Out:
        return chart.read_map(uv, images.ensure_map(self.effect.record, name), interpolation)[0]

    @property
    def slot_list(self) -> Items[records.PetrichorSlot]:
        return self.effect.record.slots

    def slots(self) -> list[int]:
        return materials.our_slots(self.effect.object, self.slot_list)

    def group_nodes(self) -> list[bpy.types.ShaderNodeGroup]:
        return [node for each in materials.ours(self.slot_list) for node in overlay.find(each, self.groups)]

    def coat(self, under: Sequence[Group], coating: Group, map_name: str) -> None:
        """Has a group follow one of those only while there is that map, so that others pay nothing."""
        record = self.effect.record
        for material in materials.ours(self.slot_list):
            found = overlay.find(material, [coating])
            if map_name not in record.maps:
                overlay.take_out(found)
            elif not found and record.reader:
                for node in overlay.find(material, under)[:1]:
                    overlay.put_after(node, coating, record.reader)

    def material_to_lay_on(self, under: bpy.types.Material | None, suffix: str) -> bpy.types.Material:
        """That material itself if it is ours and on no other object, or else a copy."""
        obj = self.effect.object
        if under and under in materials.all_ours(obj) and not materials.is_shared(under, obj):
            return under
        overlay.check_can_copy(under)
        return overlay.copy_to_lay_on(under, suffix, self.effect.spec.label)

    def sync(self, scene: bpy.types.Scene) -> None:
        for node in self.group_nodes():
            if "Unit Scale" in node.inputs:
                overlay.set_input(node, "Unit Scale", units.metres(scene))

    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        if not self.slot_list:
            self._fill_slots(state)
        self.sync(context.scene)

    def _fill_slots(self, state: LookState) -> None:
        obj, by_uid = self.effect.object, {material.session_uid: material for material in bpy.data.materials}
        earlier = {under: by_uid[ours] for under, ours in state.materials.items() if ours in by_uid}
        made = {under: ours for under, ours in earlier.items() if overlay.find(ours, self.groups)}
        for index in self.choose_slots(state.slots):
            under = self._base(index)
            if _uid(under) not in made:
                new = made[_uid(under)] = self.make_material(under)
                overlay.set_values(overlay.find(new, self.groups), state.values)
                if new != under:
                    edits.name(new)
                    material_edits.note_original(new, materials.in_slot(obj, index))
            materials.assign(self.effect.record, self.slot_list, index, made[_uid(under)])
        self._let_go(set(earlier.values()) - materials.ours(self.slot_list), values_live_on=True)
        shared_look.link(self.group_nodes(), self.effect.record.shared_look)

    def lift(self) -> LookState:
        obj, every = self.effect.object, overlay.get_values(self.group_nodes())
        values = {key: value for key, value in every.items() if key[1] not in material_edits.SET_BY_US}
        had = {index: materials.in_slot(obj, index) for index in self.slots()}
        ours = materials.ours(self.slot_list)
        materials.restore(self.effect.record, self.slot_list)
        lay_on = {_uid(self._base(index)): _uid(material) for index, material in had.items()}
        self._let_go(ours - set(had.values()))
        return LookState(list(had) or None, lay_on, values)

    def remove(self, context: bpy.types.Context) -> None:
        self.give_back()

    def give_back(self) -> None:
        """Puts the artist's materials back in its slots."""
        ours = materials.ours(self.slot_list)
        materials.restore(self.effect.record, self.slot_list)
        self._let_go(ours)

    def unshare(self) -> None:
        """Keeps the values of a shared look as its own."""
        tree, self.effect.record.shared_look = self.effect.record.shared_look, None
        shared_look.unlink(self.group_nodes(), tree)
        records.discard(tree)

    def _base(self, index: int) -> bpy.types.Material | None:
        return materials.in_slot(self.effect.object, index) if self.builds_on_material else None

    def _let_go(self, unwanted: set[bpy.types.Material], values_live_on: bool = False) -> None:
        """One that the artist has edited stays in the file, without the effect if that was an overlay."""
        groups = () if values_live_on or self.has_settings_in_nodes else self.groups
        in_use = materials.all_ours(self.effect.object)
        for material in unwanted:
            if material not in in_use and not material.users and material_edits.is_edited(material, groups):
                material.use_fake_user = True
            if material in in_use or material.use_fake_user:
                overlay.take_out(overlay.overlays(material.node_tree, self.effect.record.name))
        records.discard(*unwanted)


class ReplacingLook(MaterialLook[Shown]):
    """One whose material takes the place of all the mesh's own, if the artist wants that or it has none."""

    @property
    def builds_on_material(self) -> bool:
        return False

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        record = self.effect.record
        record.replaces_material |= not materials.has_material(self.effect.object)
        return super().choose_slots(earlier) if record.replaces_material else []


def _uid(material: bpy.types.Material | None) -> int:
    return material.session_uid if material else 0
