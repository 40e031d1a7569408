"""Shows the weather: in the scene's materials, and by objects for what is in the air and for lying snow."""

from collections.abc import Callable

import bpy
import numpy as np

from ... import compat
from ...arrays import Array
from ...bake import exr
from ...blender.effect import Findings
from ...blender.look import Look, LookState
from ...blender.read import units
from ...blender.read.mesh import mesh_of
from ...blender.read.surface import Surface
from ...blender.write import images, outputs
from ...nodes import edits, group, material, points
from ...nodes.builder import Out, Tree
from ...text import say
from . import air_nodes, coverage, nodes
from .effect import SceneWeather
from .maps import Maps, Parameters

_BUILT_FOR = "petrichor_kind"  # on a group
_FILLING = 4e-4  # the share of a track that fills in a second of the weather's, for each millimetre gathered
_LYING = np.dtype([("place", "f4", 3), ("share", "f4")])


class WeatherLook(Look[SceneWeather]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        """Everything depends on the maps, so `fit` does it."""

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        effect, record = self.effect, self.effect.record
        for name in ("shelter", "flood"):
            values = findings.get(name, np.zeros((1, 1, 4), np.float16))
            images.pack(
                images.ensure_static(record, name),
                images.still_path(record, name),
                exr.encode(np.ascontiguousarray(values[::-1])),
            )
        record.texel = float(findings["width"]) / effect.resolution / surface.metres
        record.size = (effect.resolution,) * 2
        self._parameters = self._read_parameters(findings, surface.scene)
        self._images = {entry.name: entry.image for entry in (*record.maps, *record.static_maps)}
        self._ensure(nodes.recipe(record.uid, effect.is_snow, self._images, self._parameters), "Weather")
        surface.scene[nodes.NUMBER] = self._parameters["Number"]
        coverage.number_movers(
            effect, dict(zip(findings["movers"].tolist(), findings["rows"].tolist(), strict=True))
        )
        self._show_outputs(findings, surface.metres)
        self.sync(surface.scene)

    def _read_parameters(self, findings: Findings, scene: bpy.types.Scene) -> Parameters:
        props, metres, shears = self.effect.props, units.metres(scene), findings["shears"]
        return {
            "Origin": tuple((findings["origin"] / metres).tolist()),
            "Metres": metres,
            "Width": float(findings["width"]),
            "Resolution": float(self.effect.resolution),
            "Number": float(int(self.effect.record.uid[:4], 16) + 1),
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
        if not tree or tree.get(_BUILT_FOR) != self.effect.props.kind:
            tree = recipe.rebuilt()
            tree[_BUILT_FOR] = self.effect.props.kind
            if tree.name == recipe.name:
                edits.name(tree, name)
        group.set_parameters(tree, self._parameters)
        return tree

    def _show_outputs(self, findings: Findings, metres: float) -> None:
        record, is_snow = self.effect.record, self.effect.is_snow

        def show(
            name: str,
            build: Callable[[Tree, Maps, Out], Out],
            table: Array,
            triangles: Array | None = None,
            **look: float,
        ) -> None:
            tree = self._ensure(
                air_nodes.recipe(build, record.uid, self._images, self._parameters), f"Weather {name}"
            )
            is_new = not getattr(record.outputs.get(name), "object", None)
            obj = outputs.show(record, name, table, tree, triangles)
            obj.location, obj.scale = (findings["origin"] / metres).tolist(), (1 / metres,) * 3
            if triangles is not None:
                mesh_of(obj).shade_smooth()
            if is_new:
                made = _snow_material(metres) if triangles is not None else points.new_material(obj.name)
                outputs.give_material(obj, made)
                for key, value in look.items():
                    compat.set_modifier_input(obj.modifiers[0], key, value)
                if triangles is None:
                    points.only_for_the_camera(obj)

        for name in ("Rain", "Splashes", "Drips") if is_snow else ("Flakes", "Snow"):
            outputs.drop(record, name)
        if is_snow:
            lying = np.zeros(len(findings["snow_points"]), _LYING)
            lying["place"], lying["share"] = findings["snow_points"], findings["snow_shares"]
            show("Flakes", air_nodes.falling, findings["falling"], Opacity=0.85, Shutter=0.008)
            show("Snow", air_nodes.lying, lying, findings["snow_triangles"])
        else:
            show("Rain", air_nodes.falling, findings["falling"], Opacity=0.23, Shutter=0.02)
            show("Splashes", air_nodes.splashing, findings["splashes"], Opacity=0.7, Shutter=0.02)
            show("Drips", air_nodes.dripping, findings["drips"], Opacity=0.6, Shutter=0.02)

    def sync(self, scene: bpy.types.Scene) -> None:
        if tree := nodes.recipe(self.effect.record.uid, False, {}, {}).find():
            coverage.cover(self.effect, tree)

    def reload(self, scene: bpy.types.Scene) -> None:
        coverage.drop_stand_ins(scene)
        self.sync(scene)

    def remove(self, context: bpy.types.Context) -> None:
        coverage.uncover(self.effect.scene, self.effect.record.uid)

    def warning(self) -> str:
        names = coverage.out_of_reach(self.effect)
        if not names:
            return ""
        return say(
            '"{}" is linked into the scene, so it stays dry. Instance its collection, or override it',
            names[0],
        )


def puddle_share(setting: float) -> float:
    """Of the water that has gathered. The default gives a fifth, as drains and the soil take the rest."""
    return 3.2 * setting**4


def _snow_material(metres: float) -> bpy.types.Material:
    """That of Footprints, so that the two match."""

    def surface(t: Tree) -> Out:
        return t.group(group.DEFINED["Snow"](), unit_scale=metres)

    return material.new("Lying Snow", (0.9, 0.92, 0.95), surface)
