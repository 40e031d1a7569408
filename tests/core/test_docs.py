"""The manual's examples run, and its links lead somewhere."""

import re

import bpy
import pytest

from bl_ext.user_default.petrichor.addon import ui
from environment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.stem)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_gives_an_effect(scene, tmp_path, monkeypatch, code):
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    exec(code, {})
    made = [each for obj in bpy.context.scene.objects for each in obj.petrichor.effects]
    assert made and made[-1].baked == ("petrichor.bake" in code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for link, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", text):
        target = page.parent / (link or page.name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [each.lower().replace(" ", "-") for each in headings], anchor
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_settings_go_by_their_labels_on_screen(page):
    groups = [cls.bl_rna for cls in ui.registered_classes() if issubclass(cls, bpy.types.PropertyGroup)]
    groups.append(bpy.ops.petrichor.export.get_rna_type())
    labels = {prop.name.partition(" (")[0] for group in groups for prop in group.properties}
    for table in re.findall(r"^\| Setting \|.*\n.*\n((?:\|.*\n)+)", page.read_text(encoding="utf-8"), re.M):
        for row in table.splitlines():
            assert set(row.split("|")[1].strip(" ◆").split(", ")) <= labels


def test_the_gallery_is_under_6_megabytes():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "docs" / "pictures").iterdir()) < 6e6
