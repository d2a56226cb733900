"""The manual's tables and links match the code."""

import re

from ccmux.config import OPTIONS, Settings, parse
from ccmux.model.session import Session, as_json
from ccmux.render.theme import Theme
from tests.support.world import ROOT


def rows(page):
    return [
        line.split("|")[1:] for line in (ROOT / "docs" / page).read_text().splitlines() if line[:3] == "| `"
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_option_is_listed_with_its_default():
    defaults = {row[0].strip(" `"): row[1].strip(" `") for row in rows("options.md")}
    assert set(defaults) == {*OPTIONS, "@ccmux-window-MODEL", "@ccmux-python"}
    settings, problems = parse({name: text for name, text in defaults.items() if "-glyph-" not in name})
    assert (settings, problems) == (Settings(), [])
    glyphs, _ = parse({name: text for name, text in defaults.items() if "-glyph-" in name})
    assert Theme(glyphs).glyphs == Theme(Settings()).glyphs


def test_every_json_key_is_listed():
    listed = {key for row in rows("scripts.md") for key in re.findall(r"`(\w+)`", row[0])}
    assert set(as_json(Session())) <= listed


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[flt]*/**/README.md")):
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                f"{page.name}: {path}#{anchor}"
            )
