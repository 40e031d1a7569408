"""Shows the weather: in the scene's materials, and by objects for what is in the air and for lying snow."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress, count, takewhile
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, Object

from ... import compat
from ...bake import exr
from ...blender import kinds
from ...blender.effect import Findings
from ...blender.look import Look, LookState
from ...blender.read import rendered, units
from ...blender.read.mesh import mesh_of
from ...blender.read.surface import Surface
from ...blender.write import images, layering, outputs, playback, proxies
from ...nodes import edits, group
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket
from ...surface.state import part_of
from ...text import say
from . import (
    clearing,
    coverage,
    films,
    labels,
    linked,
    materials,
    nodes,
    paint,
    scenes,
    stand_ins,
    zones,
)
from .air import layer, showing
from .air.dome import GEOMETRY
from .air.nodes import INPUTS as AIR_INPUTS
from .air.nodes import Air
from .effect import SceneWeather
from .maps import Maps, Parameters
from .sim import blanket
from .winter import clumps, icicles, lying, parts

# On the empty, as JSON: what its groups are built from. That of release 0.2.0 has none.
_FACTS = "petrichor_weather_facts"
_BUILT_FOR = "petrichor_weather_needs"  # and what they were last built for
_LAYOUT = "5"  # of the maps
_FILLING = 3600.0  # s of the weather's in which a track fills
# What release 0.2.0 called its groups, by which they are found and built anew.
_KEYS = {
    "Rain": "falling",
    "Flakes": "falling",
    "Splashes": "splashing",
    "Drips": "dripping",
    lying.NAME: "lying",
}


class WeatherLook(Look[SceneWeather]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        """Everything depends on the maps, so `fit` does it."""

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        effect, record, scene = self.effect, self.effect.record, surface.scene
        images.show_static(record, "fields", exr.encode(np.ascontiguousarray(findings["fields"][::-1])))
        record.texel, record.size = float(findings["texel"]) / surface.metres, (effect.resolution,) * 2
        is_old = bool(scenes.shader_of(effect)) and not effect.object.get(_FACTS)
        effect.object[_FACTS], effect.object[_BUILT_FOR] = findings["facts"].item(), ""
        self._sync(scene, findings)
        if is_old:
            showing.prepare_scene(scene)
            materials.follow_new_inputs(record.reader)
            for name in ("shelter", "flood"):
                images.drop_static(record, name)

    def sync(self, scene: bpy.types.Scene) -> None:
        if scenes.shader_of(self.effect):
            self._sync(scene)

    def _sync(self, scene: bpy.types.Scene, findings: Findings | None = None) -> None:
        effect, record = self.effect, self.effect.record
        outputs.drop_followers(record, lying.RIDING, spared=rendered.objects(scene))
        if scene.get(nodes.NUMBER) != self._number:  # It is new, or has just been parted from its twin.
            scene[nodes.NUMBER] = self._number
            if record.reader:
                group.set_parameters(record.reader, {"Number": self._number})
                labels.rename(record.reader, coverage.reached_in(scene), self._own_row)
        objects, facts = coverage.reach(effect), json.loads(effect.object.get(_FACTS, "{}"))
        biases = coverage.biases(objects)
        trees = self._build_groups(facts, biases, scene) if facts else {}
        if findings:
            self._show_outputs(findings, trees, facts)
        showing.sync(effect, scene)
        filmed = coverage.cover(effect, record.reader, objects, biases)
        if findings:
            materials.mark_leafy(facts["leafy"], record.reader)
        row = labels.row_name(record.reader)
        coverage.label_movers(row, objects, filmed, facts.get("labels", {}), is_new=bool(findings))
        parts.follow_owners(record, scene)
        riding = {each.object: each.source for each in outputs.followers(record, lying.RIDING) if each.object}
        if followed := [*filmed.items(), *riding.items()]:
            layers = layering.Layers(scene)
            for ours, source in followed:
                layers.follow(ours, source or effect.object)

    @property
    def _number(self) -> float:
        return float(int(self.effect.record.uid[:4], 16) + 1)

    @property
    def _own_row(self) -> str:
        return f"{labels.ROW}_{self.effect.record.uid}"

    def _build_groups(
        self, facts: Mapping[str, Any], biases: Mapping[Object, list[float]], scene: bpy.types.Scene
    ) -> dict[str, NodeTree]:
        """Builds them again if the scene has come to need other nodes. If so, it returns the outputs' own."""
        effect, record, is_snow = self.effect, self.effect.record, facts["is_snow"]
        painted = {obj: paint.has(obj.data) for obj in biases}
        directors = zones.of_scene(scene)
        asked = {name for has in painted.values() for name in compress(paint.NAMES, has)}
        asked.update(map(zones.kind_of, directors))
        has_frozen_ponds = facts["are_ponds_frozen"] and any(
            each[3] == paint.POND for each in biases.values()
        )
        needs = nodes.Needs(
            is_snow=is_snow,
            has_water=facts["is_wet"] or bool(asked & {"WET", "PUDDLE"}) or has_frozen_ponds,
            has_ice=facts["is_freezing"],
            has_snow=is_snow or "SNOW" in asked,
            has_turning_wind=facts["has_turning_wind"],
            has_sheets=facts.get("has_sheets", False),
            has_placings=bool(facts["labels"]),
            has_bias=bool(biases),
            has_paint=any(each.any() for each in painted.values()),
            has_tracks=any(
                each.spec.displaces and not each.spec.is_liquid for each in kinds.simulated_on(*scene.objects)
            ),
            zones=directors,
        )
        snowy = sorted(
            (obj for obj, has in painted.items() if has[2] and obj.users_scene), key=lambda obj: obj.name_full
        )
        shared = [(each.session_uid, zones.kind_of(each)) for each in directors], facts["parameters"]["Texel"]
        source = repr(
            (needs, [*map(zones.kind_of, directors)], snowy, facts["parameters"]["Texel"], facts["clumps"])
        )
        if effect.object.get(_BUILT_FOR) == source:
            return {}
        effect.object[_BUILT_FOR] = source
        stored = {name: tuple(each) if np.ndim(each) else each for name, each in facts["parameters"].items()}
        parameters: Parameters = stored | {
            "Number": self._number,
            "Filling": _FILLING / max(effect.props.pace, 1e-3),
            "Step": units.stretch(scene),
            "Frame Seconds": units.frame_seconds(scene),
        }
        shown = {entry.name: entry.image for entry in (*record.maps, *record.static_maps)}

        def built(recipe: Group, name: str, reads: object) -> NodeTree:
            """`reads` is what its nodes depend on, besides the zones and the texel."""
            tree = recipe.updated(parameters, (name, reads, shared), _LAYOUT)
            if tree.name == recipe.name:
                edits.name(tree, name)
            return tree

        def of_output(
            name: str, build: Callable[[Tree, Maps, Out], Out], inputs: Sequence[Socket], reads: object = None
        ) -> NodeTree:
            def body(t: Tree, given: Out) -> list[Out]:
                """Part of a scene's weather."""
                return [build(t, Maps(t, shown, parameters), given)]

            key = f"Weather {_KEYS.get(name, name.lower())} {record.uid}"
            return built(
                Group(key, "Geometry", 1, [GEOMETRY, *inputs], [GEOMETRY], body), f"Weather {name}", reads
            )

        def of_cards(name: str) -> NodeTree:
            build = showing.CARDS[name].build
            return of_output(name, lambda t, maps, given: build(Air(t, maps, given, directors)), AIR_INPUTS)

        row = labels.row_name(record.reader) if record.reader else self._own_row
        record.reader = built(nodes.recipe(record.uid, needs, shown, parameters, row), "Weather", needs)
        in_air = ["Flakes", *["Sleet"] * facts["has_rain"]] if is_snow else ["Rain", "Crowns", "Splashes"]
        in_air += ["Drips"] * facts["is_wet"] + ["Spindrift"] * facts["has_spindrift"]
        in_air += ["Veils", *["Mist"] * (not is_snow)] * needs.has_sheets
        trees = {name: of_cards(name) for name in in_air}
        if is_snow:
            trees[lying.NAME] = of_output(
                lying.NAME,
                lambda t, maps, given: lying.lying(t, maps, given, directors, snowy),
                lying.INPUTS,
                snowy,
            )
        if facts["clumps"]:
            crowns = clumps.Needs(*facts["clumps"])
            trees[clumps.NAME] = of_output(
                clumps.NAME,
                lambda t, maps, given: clumps.clumps(t, maps, given, directors, crowns),
                clumps.INPUTS,
                crowns,
            )
        if facts["is_wet"] and facts["is_freezing"]:
            trees[icicles.NAME] = of_output(icicles.NAME, icicles.icicles, icicles.INPUTS)
        if record.baked:
            playback.drive(record)
        return trees

    def _show_outputs(
        self, findings: Findings, trees: Mapping[str, NodeTree], facts: Mapping[str, Any]
    ) -> None:
        record, metres = self.effect.record, units.metres(self.effect.scene)
        self._drop_snow()
        outputs.drop(record, *({lying.NAME, icicles.NAME} - trees.keys()))
        shown = showing.show(self.effect, findings, trees)
        if lying.NAME in trees:
            shown += self._show_snow(findings, trees, facts["labels"])
        if icicles.NAME in trees:
            shown.append(icicles.show(record, findings, trees[icicles.NAME]))
        for obj in shown:
            obj.location, obj.scale = (findings["origin"] / metres).tolist(), (1 / metres,) * 3

    def _drop_snow(self) -> None:
        """Drops all but the first object of the blanket, which has the material."""
        record, prefixes = self.effect.record, (lying.RIDING, clumps.NAME, clumps.POSES)
        parts.forget(record)
        outputs.drop(record, *(each.name for each in record.outputs if each.name.startswith(prefixes)))

    def _show_snow(
        self, findings: Findings, trees: Mapping[str, NodeTree], known: Mapping[str, Mapping[str, object]]
    ) -> list[Object]:
        def numbered(name: str) -> list[Findings]:
            return list(takewhile(bool, (part_of(findings, f"{name} {number}") for number in count())))

        record, tree = self.effect.record, trees[lying.NAME]
        first = lying.show(record, lying.NAME, blanket.Cover(**part_of(findings, "lying")), tree)
        parts.name_owners(record, findings["owners"].tolist(), findings["selves"].tolist())
        if not mesh_of(first).materials:
            outputs.give_material(first, lying.new_material(units.metres(self.effect.scene)))
        shown, material = [first], compat.modifier_input(first.modifiers[0], "Material")
        by_name = {obj.name_full: obj for obj in bpy.data.objects}
        for riding in numbered("riding"):
            if source := by_name.get(name := riding.pop("name").item()):
                shown.append(lying.show(record, lying.RIDING + name, blanket.Cover(**riding), tree))
                outputs.hide_with(shown[-1], source)
                row = known.get(name, {}).get("", 0)
                outputs.set_inputs(
                    shown[-1].modifiers[0], {"Source": source, "Row": row, "Material": material}
                )
        crowns = numbered("clumps")
        return shown + (clumps.show(record, crowns, trees[clumps.NAME], material) if crowns else [])

    def retimed(self, context: bpy.types.Context) -> None:
        showing.sync(self.effect, self.effect.scene)

    @classmethod
    def watched(cls, scene: bpy.types.Scene) -> Hashable:
        return showing.watched(scene)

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
        self._drop_snow()
        films.drop(self.effect)
        layer.remove(self.effect.scene, self.effect.record)
        clearing.clear(leaving=self.effect)

    def warning(self) -> str:
        props = self.effect.props
        if not self.effect.object.get(_FACTS) and (
            zones.of_scene(self.effect.scene) or props.haze or props.overcast or props.lightning
        ):
            return say(
                "This weather is from Petrichor 0.2.0, which has no zones, haze or clouds. Bake it again"
            )
        if names := coverage.out_of_reach(self.effect):
            return say('"{}" is linked, so its particles stay dry. Append it, or override it', names[0])
        if self.effect.object.get(_FACTS) and layer.is_needed(self.effect.scene):
            return say("For clean Depth, Mist, Normal and Cryptomatte, use In the Air > Add Air Layer")
        return ""
