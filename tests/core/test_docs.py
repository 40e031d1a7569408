"""The manual's examples run, and its links lead somewhere."""

import re

import bpy
import pytest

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
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")


def test_the_gallery_is_under_6_megabytes():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "docs" / "pictures").iterdir()) < 6e6
