from itertools import permutations

import pytest

from ccmux.sources.codex.formats.titles import Layout, read_layout, read_title

CWD = "/home/me/webapp/src"
THREAD = "01a2c432-3ea8-70b0-ad4f-79abd5563e78"


def joined(items):
    return " | ".join(items).replace(" | ⠙", " ⠙").replace("⠙ | ", "⠙ ")


@pytest.mark.parametrize("name", ["Fix the till", "a | b", "webapp"])
def test_the_items_may_stand_in_any_order(name):
    for items in permutations(["⠙", name, "webapp", "Context 9% used"]):
        still = [item for item in items if item != "⠙"]
        texts = (joined(items), joined(still), joined(["[ . ] Action Required", *still]))
        titles = [read_title(text, CWD) for text in texts]
        assert [(title.is_spinning, title.asks) for title in titles] == [(1, 0), (0, 0), (0, 1)]
        assert [(title.shown(name), title.shown("Fix")) for title in titles] == [(name, None)] * 3


def test_the_project_is_no_threads_name():
    title = read_title("webapp", CWD)
    assert title.is_bare and title.shown("webapp") is None
    assert read_title("a-very-long-name-of-a...", "/a-very-long-name-of-a-project").has_project


def test_a_name_may_be_cut_short_or_still_be_generated():
    title = read_title("Fix the ... ⠙ | webapp", CWD)
    assert (title.shown("Fix  the\ntill"), title.is_spinning) == ("Fix the ...", False)


def test_an_id_counts_only_as_an_item_of_its_own():
    assert read_title(f"webapp ⠙ {THREAD[:29]}...").id_start == THREAD[:29]
    assert read_title(f"Look at {THREAD} | webapp").id_start is None


@pytest.mark.parametrize(
    ("configs", "layout"),
    [
        ([""], Layout(True, True)),
        (['[tui]\n# terminal_title = ["model"]'], Layout(True, True)),
        (['[tui]\r\nterminal_title = [\r\n "spinner", # "thread",\r\n "project"]'], Layout(False, True)),
        (["model=x", "tui.terminal_title=['thread-title']", "terminal_title=[]"], Layout(True, False, False)),
    ],
)
def test_the_strongest_config_says_what_a_title_can_tell(configs, layout):
    assert read_layout(configs) == layout
