"""Shows the weather: in the scene's materials, and by objects for what is in the air and for lying snow."""

from collections.abc import Callable, Container
from itertools import count, takewhile

import bpy
import numpy as np

from ... import compat
from ...arrays import Array
from ...bake import exr
from ...blender.effect import Findings
from ...blender.look import Look, LookState
from ...blender.read import rendered, units
from ...blender.read.mesh import mesh_of
from ...blender.read.surface import Surface
from ...blender.write import images, outputs, proxies
from ...nodes import edits, group, material, points
from ...nodes.builder import Out, Tree
from ...surface.state import part_of
from ...text import say
from . import air_nodes, clearing, coverage, films, linked, nodes, scenes, stand_ins
from .effect import SceneWeather
from .maps import Maps, Parameters

_BUILT_FOR = "petrichor_kind"  # on a group
_LAYOUT = "2"  # of the maps
_FILLING = 4e-4  # the share of a track that fills in a second of the weather's, for each millimetre gathered
_RIDING = "Snow: "  # before the name of what carries it
_LYING = np.dtype([("place", "f4", 3), ("share", "f4")])

_Build = Callable[[Tree, Maps, Out], Out]


class WeatherLook(Look[SceneWeather]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        """Everything depends on the maps, so `fit` does it."""

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        effect, record = self.effect, self.effect.record
        for name in ("shelter", "flood"):
            values = findings.get(name, np.zeros((1, 1, 4), np.float16))
            images.show_static(record, name, exr.encode(np.ascontiguousarray(values[::-1])))
        record.texel = float(findings["width"]) / effect.resolution / surface.metres
        record.size = (effect.resolution,) * 2
        self._parameters = self._read_parameters(findings, surface.scene)
        self._images = {entry.name: entry.image for entry in (*record.maps, *record.static_maps)}
        row = nodes.row_name(record.reader) if scenes.shader_of(effect) else nodes.ROW
        recipe = nodes.recipe(record.uid, effect.is_snow, self._images, self._parameters)
        tree = record.reader = self._ensure(recipe, "Weather")
        nodes.set_row_name(tree, row)
        rows = dict(zip(findings["movers"].tolist(), findings["rows"].tolist(), strict=True))
        self._show_outputs(findings, rows)
        self.sync(surface.scene)
        coverage.number_movers(effect, tree, rows)

    @property
    def _number(self) -> float:
        return float(int(self.effect.record.uid[:4], 16) + 1)

    def _read_parameters(self, findings: Findings, scene: bpy.types.Scene) -> Parameters:
        props, metres, shears = self.effect.props, units.metres(scene), findings["shears"]
        return {
            "Origin": tuple((findings["origin"] / metres).tolist()),
            "Metres": metres,
            "Width": float(findings["width"]),
            "Resolution": float(self.effect.resolution),
            "Number": self._number,
            "Lean": (*shears.mean(0).tolist(), 0.0),
            "Spread": float(np.abs(shears - shears.mean(0)).max()),
            **{f"Shear {index}": (*shear, 0.0) for index, shear in enumerate(shears.tolist())},
            "Mean Wind": (*findings["mean_wind"].tolist(), 0.0),
            "Heaviest": float(findings["heaviest"]),
            "Puddles": puddle_share(props.puddles),
            "Filling": _FILLING * props.pace,
            "Step": units.stretch(scene),
            "Frame Seconds": units.frame_seconds(scene),
        }

    def _ensure(self, recipe: group.Group, name: str) -> bpy.types.NodeTree:
        """To build it again would be slow while many materials use it, so that waits for a change of kind."""
        tree = recipe.find()
        built_for = f"{self.effect.props.kind} {_LAYOUT}"
        if not tree or tree.get(_BUILT_FOR) != built_for:
            if tree and edits.is_theirs(tree) and not tree.get(_BUILT_FOR, "").endswith(_LAYOUT):
                group.replace(tree, recipe)  # It cannot read the new maps.
            tree = recipe.rebuilt()
            tree[_BUILT_FOR] = built_for
            if tree.name == recipe.name:
                edits.name(tree, name)
        group.set_parameters(tree, self._parameters)
        return tree

    def _output(
        self, name: str, build: _Build, table: Array, triangles: Array | None = None
    ) -> tuple[bpy.types.Object, bool]:
        """And whether it is new."""
        record, metres = self.effect.record, units.metres(self.effect.scene)
        recipe = air_nodes.recipe(build, record.uid, self._images, self._parameters)
        is_new = not getattr(record.outputs.get(name), "object", None)
        obj = outputs.show(record, name, table, self._ensure(recipe, f"Weather {name}"), triangles)
        obj.location, obj.scale = np.array(self._parameters["Origin"]).tolist(), (1 / metres,) * 3
        return obj, is_new

    def _show_in_air(self, name: str, build: _Build, table: Array, **look: float) -> None:
        obj, is_new = self._output(name, build, table)
        if is_new:
            outputs.give_material(obj, points.new_material(obj.name))
            for key, value in look.items():
                compat.set_modifier_input(obj.modifiers[0], key, value)
            points.only_for_the_camera(obj)

    def _show_lying(self, name: str, found: Findings) -> bpy.types.Object:
        table = np.zeros(len(found["points"]), _LYING)
        table["place"], table["share"] = found["points"], found["shares"]
        obj, _ = self._output(name, air_nodes.lying, table, found["triangles"])
        mesh_of(obj).shade_smooth()
        return obj

    def _show_snow(self, findings: Findings, rows: dict[str, int]) -> None:
        lying = self._show_lying("Snow", part_of(findings, "lying"))
        if not mesh_of(lying).materials:
            outputs.give_material(lying, _snow_material(units.metres(self.effect.scene)))
        by_name = {obj.name_full: obj for obj in bpy.data.objects}
        for found in takewhile(bool, (part_of(findings, f"riding {number}") for number in count())):
            if source := by_name.get(name := found["name"].item()):
                obj = self._show_lying(_RIDING + name, found)
                outputs.hide_with(obj, source)
                made = compat.modifier_input(lying.modifiers[0], "Material")
                for key, value in {"Source": source, "Row": rows[name], "Material": made}.items():
                    compat.set_modifier_input(obj.modifiers[0], key, value)

    def _drop_riding(self, spared: Container[bpy.types.Object | None] = ()) -> None:
        riding = outputs.sources(self.effect.record, _RIDING)
        outputs.drop(self.effect.record, *(name for name, source in riding.items() if source not in spared))

    def _show_outputs(self, findings: Findings, rows: dict[str, int]) -> None:
        record, is_snow = self.effect.record, self.effect.is_snow
        self._drop_riding()
        outputs.drop(record, *(("Rain", "Splashes", "Drips") if is_snow else ("Flakes", "Snow")))
        if is_snow:
            self._show_in_air("Flakes", air_nodes.falling, findings["falling"], Opacity=0.85, Shutter=0.008)
            self._show_snow(findings, rows)
        else:
            self._show_in_air("Rain", air_nodes.falling, findings["falling"], Opacity=0.16, Shutter=0.02)
            self._show_in_air(
                "Splashes", air_nodes.splashing, findings["splashes"], Opacity=0.7, Shutter=0.02
            )
            self._show_in_air("Drips", air_nodes.dripping, findings["drips"], Opacity=0.6, Shutter=0.02)

    def sync(self, scene: bpy.types.Scene) -> None:
        self._drop_riding(spared=rendered.objects(scene))
        if tree := scenes.shader_of(self.effect):
            if scene.get(nodes.NUMBER) != self._number:  # It is new, or has just been parted from its twin.
                scene[nodes.NUMBER] = self._number
                group.set_parameters(tree, {"Number": self._number})
                coverage.rename_rows(self.effect, tree, f"{nodes.ROW}_{self.effect.record.uid}")
            coverage.cover(self.effect, tree)

    @classmethod
    def tidy(cls) -> None:
        clearing.tidy()

    @classmethod
    def reload(cls) -> None:
        weathers = [each for each in scenes.weathers() if each.scene.is_editable]
        for effect in weathers:
            scenes.gather_if_loose(effect)
        if weathers and bpy.data.libraries:
            proxies.remove(*(obj for obj in bpy.data.objects if obj.is_editable))
            linked.swap_out(bpy.data.objects)
            stand_ins.renew()
            films.renew()
            for effect in weathers:
                cls(effect, ()).sync(effect.scene)

    def remove(self, context: bpy.types.Context) -> None:
        self._drop_riding()  # They hold the material that goes with the lying snow.
        outputs.drop(self.effect.record, *films.sources(self.effect))
        clearing.clear(leaving=self.effect)

    def warning(self) -> str:
        names = coverage.out_of_reach(self.effect)
        if not names:
            return ""
        return say('"{}" is linked, so its particles stay dry. Append it, or override it', names[0])


def puddle_share(setting: float) -> float:
    """Of the water that has gathered. The default gives a fifth, as drains and the soil take the rest."""
    return 3.2 * setting**4


def _snow_material(metres: float) -> bpy.types.Material:
    """That of Footprints, so that the two match."""

    def surface(t: Tree) -> Out:
        return t.group(group.DEFINED["Snow"](), unit_scale=metres)

    return material.new("Lying Snow", (0.9, 0.92, 0.95), surface)
