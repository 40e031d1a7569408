"""Every word of the interface: it has a tooltip, a unit and a Japanese translation."""

import ast
import re
import string
from pathlib import Path

import bpy
import pytest

import studio
from bl_ext.user_default.petrichor import addon
from bl_ext.user_default.petrichor.addon import ui
from bl_ext.user_default.petrichor.addon.blender import kinds
from bl_ext.user_default.petrichor.addon.nodes import group
from bl_ext.user_default.petrichor.addon.ui import language

ROOT = Path(addon.__file__).parent
NOT_SHOWN = "print", "TypeError", "ValueError", "KeyError", ".frame", "executescript"
HAS_JAPANESE = "ja_JP" in bpy.app.translations.locales


def shown_properties():
    for cls in ui.registered_classes():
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
            is_internal = prop.identifier == "name" or (
                cls.__module__.endswith(".records") and not prop.description
            )
            if prop.is_runtime and not (prop.is_hidden or prop.is_readonly or is_internal):
                yield cls, prop


def literals(path):
    """Each string that a file may show, and whether it is a template for `say`."""

    def visit(node):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            if called.endswith(NOT_SHOWN):
                return
            if called in {"say", "PetrichorError"} and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value, True
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value, False
        elif not isinstance(node, ast.JoinedStr):
            for child in ast.iter_child_nodes(node):
                yield from visit(child)

    return visit(ast.parse(path.read_text(encoding="utf-8")))


def wanted():
    """Each text, with a module that shows it."""
    for cls, prop in shown_properties():
        for each in (prop, *getattr(prop, "enum_items", ())):
            yield from ((text, cls.__module__) for text in (each.name, each.description))
    for each in group.DEFINED.values():
        sockets = (text for socket in (*each.inputs, *each.outputs) for text in (socket.name, socket.tooltip))
        if each.kind != "Geometry":
            yield from ((text, each.body.__module__) for text in (each.name, each.description, *sockets))
    for kind in kinds.KINDS.values():
        label = kind.effect.spec.label
        yield from ((text, kind.effect.__module__) for text in (label, f"Add {label}"))
    for path in ROOT.rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        is_interface = parts[0] == "ui" or parts[-1] in {"panel", "operators", "directing", "tracks"}
        for text, is_template in literals(path):
            is_label = is_interface and re.fullmatch(r"[A-Z][a-z]+( [A-Za-z']+)*(\.\.\.)?", text)
            is_sentence = re.match(r'([A-Z][a-z]*\b|"?\{\}).*( [a-z]{2}| "?\{\})', text)
            if parts[-1] != "cli" and " | " not in text and (is_template or is_label or is_sentence):
                yield text, ".".join(parts)


def needing_japanese():
    return {text for text, _ in wanted() if re.search(r"[a-z]|[A-Z]{2}|\. ", text)}


def test_everything_has_a_tooltip():
    bare = [f"{cls.__name__}.{prop.identifier}" for cls, prop in shown_properties() if not prop.description]
    bare += [
        cls.__name__
        for cls in ui.registered_classes()
        if issubclass(cls, bpy.types.Operator) and not cls.bl_description
    ]
    assert not bare


def test_every_number_has_a_unit_or_is_a_ratio():
    ratios = re.compile(r"strength|pressure|scale|offset|location|abbe|ior|spray|foam|rocking")
    bare = [
        f"{cls.__name__}.{prop.identifier}"
        for cls, prop in shown_properties()
        if prop.type == "FLOAT" and prop.unit == "NONE" and prop.subtype != "FACTOR"
        if "(" not in prop.name and not ratios.search(prop.identifier)
    ]
    assert not bare


def test_no_string_lacks_its_japanese_and_none_is_left_over():
    assert sorted(language.japanese()) == sorted(needing_japanese())


def test_a_translation_keeps_each_name_and_figure():
    def fields(template):
        return sorted(spec for _, name, spec, _ in string.Formatter().parse(template) if name is not None)

    for english, japanese in language.japanese().items():
        assert fields(japanese) == fields(english), english
        japanese.format(*range(len(fields(english))))


def test_no_message_is_filled_in_before_it_is_translated():
    for path in ROOT.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in {"say", "PetrichorError"}:
                assert not isinstance(node.args[0], ast.JoinedStr | ast.BinOp), f"{path}:{node.lineno}"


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
        for spec in (kind.effect.spec for kind in kinds.KINDS.values()):
            studio.plane(0.1).name = "Size. Rain {}"
            assert getattr(bpy.ops.petrichor, spec.add_operator)(**spec.add_arguments) == {"FINISHED"}
        with pytest.raises(RuntimeError, match="レンズ") as error:
            bpy.ops.petrichor.add_lens()
        said, name = str(error.value).partition(": ")[2], bpy.context.object.name
        assert name in said and not re.search("[a-z]", said.replace(name, ""))
    finally:
        view.language = before
