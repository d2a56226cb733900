import pytest

from ccmux.model.session import Agent, Tool
from ccmux.render.title import title, title_pattern, without_new_symbols
from tests.support.values import busy, session, theme


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (session(), "○ claude [2]"),
        (session(unseen=True), "✓ claude [2]"),
        (session(state="failed"), "✗ claude [2]"),
        (session(state="unknown", program="codex"), "○ codex [2]"),
        (session(state="working", name="Fix it"), "● claude [2] · Fix it"),
        (busy(), "● claude [2] 🤖 evaluator, reviewer 🔧 Bash, Read"),
        (
            session(state="waiting", reason="permission", tools=(Tool("Bash"),)),
            "◆ claude [2] 🔧 Bash · permission",
        ),
        (session(reason="cut off", name="Fix it"), "○ claude [2] · cut off"),
        (session(reason="interrupted"), "○ claude [2]"),
        (session(name="Fix it", background=(Tool("Bash"),) * 2), "○ claude [2] · background: Bash×2"),
        (session(tools=(Tool("Read"),) * 2), "○ claude [2] 🔧 Read"),
        (session(name="#(id)\n{label}\x1b"), "○ claude [2] · ♯(id) {label}"),
    ],
)
def test_the_usual_title(shown, expected):
    assert title(shown, 2, theme()) == expected


def test_a_crowd_of_names_is_cut():
    agents = tuple(Agent(name, name) for name in "abcdefghijklmnopq")
    assert title(session(agents=agents), 0, theme()).endswith(
        "🤖 a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, …"
    )


def test_a_template_and_the_ascii_theme():
    own = theme(theme="ascii", title_template="{glyph} {label}/{name}{agents}{tools}")
    assert title(busy(), 0, own) == "* webapp/Fix the checkout flow @ evaluator, reviewer > Bash, Read"
    assert title(session(), 0, own) == "o webapp/webapp"


def test_the_fallback_keeps_only_our_own_new_symbols():
    assert without_new_symbols("● 🤖 🫨 東", theme()) == "● 🤖 ? 東"


@pytest.mark.parametrize(
    ("template", "text", "is_ours"),
    [
        ("{glyph} {name}", "● claude [0] 🔧 Bash", True),
        ("{glyph} {name}", "* codex [12]", True),
        ("{glyph} {name}", "✓ build passed", False),
        ("{glyph} {name}", "● vim [0]", False),
        ("{glyph} agent {name}", "✓ agent webapp", True),
        ("agent {name}", "agent webapp", False),
    ],
)
def test_our_own_titles_are_known_again(template, text, is_ours):
    pattern = title_pattern(theme(title_template=template), ["claude", "codex"])
    assert bool(pattern.fullmatch(text)) is is_ours
