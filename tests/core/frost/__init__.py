"""Frost: the smallest whole effect. docs/architecture.md walks through it. It belongs in addon/effects/."""

import bpy

from ...arrays import Array
from ...blender.effect import SimulatedEffect, Spec
from ...blender.kinds import Kind
from ...blender.look import MaterialLook
from ...blender.read.surface import Surface
from ...blender.write import primitives
from ...gpu.field import Field, PingPong
from ...gpu.passes import Pass
from ...nodes import chart, overlay
from ...nodes.builder import Out, Tree
from ...nodes.group import Socket, define, factor
from ...props import FloatProperty, PropertyGroup, changed
from ...surface.chart import Chart
from ...surface.simulation import StepInput
from ...surface.state import State
from ...ui.operators.adding import AddSimulated

_GROW = Pass("frost/grow.glsl")


class Growth:
    """The simulation. Its settings are one number: the share of the surface that frosts in a second."""

    def __init__(self, layout: Chart) -> None:
        self._cover = PingPong(layout.size)

    def step(self, frame: StepInput, settings: float) -> None:
        _GROW(self._cover, growth=settings * frame.seconds)

    def maps(self) -> dict[str, Field]:
        return {"cover": self._cover.now}

    def state(self) -> dict[str, Array]:
        return {"cover": self._cover.now.read()}

    def restore(self, state: State, frame: StepInput, settings: float) -> None:
        self._cover.now.upload(state["cover"])


class PetrichorFrost(PropertyGroup):
    rate = FloatProperty(name="Rate (1/s)", description="How fast it grows", default=6, update=changed)


class Frost(SimulatedEffect[PetrichorFrost, float]):
    spec = Spec(
        id="FROST",
        number=100,
        label="Frost",
        icon="FREEZE",
        add_operator="add_frost",
        order=70,
        settings_name="frost",
        settings_type=PetrichorFrost,
        export_map="cover",
    )

    def read_settings(self, surface: Surface) -> float:
        return self.props.rate

    def make_simulation(self, chart: Chart, settings: float) -> Growth:
        return Growth(chart)


@define(
    "Frost",
    "Shader",
    revision=1,
    inputs=[Socket("Shader", "Shader", "The bare material"), factor("Cover", "The map", 0.0)],
    outputs=[Socket("Shader", "Shader", "The material with frost on it")],
)
def frost(t: Tree, inputs: Out) -> list[Out]:
    """White frost over another material."""
    return [t.mix(inputs["Cover"], inputs["Shader"], t.add("ShaderNodeBsdfDiffuse", (1, 1, 1)))]


class FrostLook(MaterialLook[Frost]):
    groups = (frost,)

    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material:
        def build(t: Tree, bare: Out) -> Out:
            uv = chart.read_uv(t, self.effect.record.uv_suffix)
            return t.group(frost(), bare, self.read_map(uv, "cover"))

        made = self.material_to_lay_on(under, "Frosted")
        overlay.lay(made, Frost.spec.id, Frost.spec.order, build)
        return made


class PETRICHOR_OT_add_frost(AddSimulated):
    bl_idname = "petrichor.add_frost"
    bl_label = "Add Frost"
    bl_description = "Let frost grow on the selected meshes"

    def effect_on(self, obj: bpy.types.Object) -> Frost:
        return Frost(obj)

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        return primitives.rectangle(context, "Frost", 1, 1)


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Frost) -> None:
    layout.prop(effect.props, "rate")


KINDS = (Kind(Frost, FrostLook, draw, [PetrichorFrost, PETRICHOR_OT_add_frost]),)
