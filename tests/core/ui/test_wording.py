"""Every word of the interface: it has a tooltip, a unit and a Japanese translation."""

import ast
import re
from pathlib import Path

import bpy
import pytest

import studio
from bl_ext.user_default.petrichor import addon
from bl_ext.user_default.petrichor.addon import ui
from bl_ext.user_default.petrichor.addon.nodes import group
from bl_ext.user_default.petrichor.addon.ui import language

ROOT = Path(addon.__file__).parent
NOT_SHOWN = "print", "TypeError", "ValueError", "KeyError", "UnpicklingError", ".frame", "executescript"
HAS_JAPANESE = "ja_JP" in bpy.app.translations.locales


def shown_properties():
    for cls in ui.CLASSES:
        if cls.__module__.endswith(".presets") or not issubclass(
            cls, bpy.types.PropertyGroup | bpy.types.Operator
        ):
            continue
        is_operator = issubclass(cls, bpy.types.Operator)
        rna = (
            getattr(bpy.ops.petrichor, cls.bl_idname.split(".")[1]).get_rna_type()
            if is_operator
            else cls.bl_rna
        )
        for prop in rna.properties:
            is_internal = cls.__module__.endswith(".record") and not prop.description
            if prop.is_runtime and not (prop.is_hidden or prop.is_readonly or is_internal):
                yield cls, prop


def literals(path):
    """Each string that a file may show, with {} for what is filled in."""

    def visit(node):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(NOT_SHOWN):
            return
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        else:
            for child in ast.iter_child_nodes(node):
                yield from visit(child)

    return visit(ast.parse(path.read_text(encoding="utf-8")))


def wanted():
    texts = set()
    for _, prop in shown_properties():
        items = getattr(prop, "enum_items", ())
        texts |= {text for each in (prop, *items) for text in (each.name, each.description)}
    for each in group.DEFINED.values():
        if each.kind != "Geometry":
            texts |= {each.name, each.description}
            texts |= {
                text for socket in (*each.inputs, *each.outputs) for text in (socket.name, socket.tooltip)
            }
    for path in ROOT.rglob("*.py"):
        folder = path.relative_to(ROOT).parts[0]
        if path.name == "cli.py":
            continue
        for text in literals(path):
            is_label = folder == "ui" and re.fullmatch(r"[A-Z][a-z]+( [A-Za-z']+)*", text)
            if is_label or re.match(r'([A-Z][a-z]*\b|"?\{\}).*( [a-z]{2}| "?\{\})', text):
                texts.add(text)
    return {
        sentence
        for text in texts
        if text
        for sentence in language.sentences(text)
        if re.search("[a-z]|[A-Z]{2}", sentence)
    }


def test_everything_has_a_tooltip():
    bare = [f"{cls.__name__}.{prop.identifier}" for cls, prop in shown_properties() if not prop.description]
    bare += [
        cls.__name__ for cls in ui.CLASSES if issubclass(cls, bpy.types.Operator) and not cls.bl_description
    ]
    assert not bare


def test_every_number_has_a_unit_or_is_a_ratio():
    ratios = re.compile(r"strength|pressure|scale|offset|location|abbe|ior")
    bare = [
        f"{cls.__name__}.{prop.identifier}"
        for cls, prop in shown_properties()
        if prop.type == "FLOAT" and prop.unit == "NONE" and prop.subtype != "FACTOR"
        if "(" not in prop.name and not ratios.search(prop.identifier)
    ]
    assert not bare


def test_no_string_lacks_its_japanese():
    missing = sorted(wanted() - language.japanese().keys())
    assert not missing, "\n".join(missing)


def test_a_translation_keeps_each_name_and_figure():
    for english, japanese in language.japanese().items():
        values = [f"<{index}>" for index in range(english.count("{}"))]
        assert all(value in japanese.format(*values) for value in values), english


def test_reports_are_translated_round_the_artists_names(scene):
    studio.pane().name = "Size. Rain"
    bpy.ops.petrichor.add_rain_glass(resolution=64)
    with pytest.raises(RuntimeError) as error:
        bpy.ops.petrichor.add_footprints()
    said = language.in_japanese(str(error.value).removeprefix("Error: ").strip())
    assert "Size. Rain" in said and not re.search("[a-z]", said.replace("Size. Rain", ""))


@pytest.mark.skipif(not HAS_JAPANESE, reason="this Blender ships no translations")
def test_blender_finds_the_translations_and_each_effect_works_in_japanese(scene):
    view, translations = bpy.context.preferences.view, bpy.app.translations
    before, view.language = view.language, "ja_JP"
    try:
        assert (
            translations.pgettext_iface("Add Rain Glass", "Operator") == language.japanese()["Add Rain Glass"]
        )
        texts = {prop.description for _, prop in shown_properties()}
        assert not [text for text in texts if translations.pgettext_tip(text) == text]
        for operator, _, _, arguments in ui.menus.ADDS:
            studio.plane(0.1)
            assert getattr(bpy.ops.petrichor, operator)(**arguments) == {"FINISHED"}
        with pytest.raises(RuntimeError, match="レンズ"):
            bpy.ops.petrichor.add_lens()
    finally:
        view.language = before
