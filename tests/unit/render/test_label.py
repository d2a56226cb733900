import pytest

from ccmux.model.session import Tool
from ccmux.render.label import label, next_change
from ccmux.text import width_of
from tests.support.values import NOW, busy, coloured, plain, session, theme

LONG = busy(label="payments-service-staging")


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (
            98,
            "● payments-service-staging Fix the checkout flow"
            " 🤖 evaluator, reviewer 🔧 Bash 2m, Read  2/5  62%",
        ),
        (97, "● payments-service-staging Fix the checkou… 🤖 evaluator, reviewer 🔧 Bash 2m, Read  2/5  62%"),
        (92, "● payments-service-staging 🤖 evaluator, reviewer 🔧 Bash 2m, Read  2/5  62%"),
        (75, "● payments-servic… 🤖 evaluator, reviewer 🔧 Bash 2m, Read  2/5  62%"),
        (67, "● payments-servic… 🤖 evaluator, reviewer 🔧 Bash 2m, Read  62%"),
        (62, "● payments-servic… 🤖 evaluator, reviewer 🔧 Bash 2m, Read"),
        (57, "● payments-servic… 🤖 evaluator, reviewer 🔧 Bash, Read"),
        (54, "● payments-servic… 🤖 evaluator, reviewer"),
        (40, "● payments-servic… 🤖2"),
        (21, "● payments-servic…"),
        (6, "● pay…"),
        (5, "●"),
    ],
)
def test_the_least_important_part_goes_first(width, expected):
    assert plain(label(LONG, width, NOW, theme())) == expected


@pytest.mark.parametrize("shown", [LONG, session("東京" * 20, "waiting", reason="permission", retries=2)])
def test_it_fits_every_width(shown):
    assert [width for width in range(1, 110) if width_of(label(shown, width, NOW, theme())) > width] == []


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (session(state="waiting", reason="question"), "◆ webapp · question"),
        (session(reason="cut off"), "○ webapp · cut off"),
        (session(reason="interrupted"), "○ webapp"),
        (session(state="working", retries=3), "● webapp · retry 3"),
        (session(name="checkout", is_named=True), "○ checkout"),
        (session(background=(Tool("Bash"),)), "○ webapp · background: Bash"),
        (session(tools=(Tool("Bash", started=NOW - 59),)), "○ webapp 🔧 Bash"),
        (session(tools=(Tool("Bash", started=NOW - 60), Tool("Bash"))), "○ webapp 🔧 Bash 1m"),
    ],
)
def test_what_follows_the_name(shown, expected):
    assert plain(label(shown, 80, NOW, theme())) == expected


def test_colours():
    expected = [("●", "colour33"), (" Fix the checkout flow", "colour244"), ("62%", "colour172")]
    assert coloured(label(busy(), 100, NOW, theme())) == expected


def test_it_next_changes_when_a_call_is_a_whole_minute_older():
    assert next_change(busy(), NOW) == NOW + 50
    assert next_change(session(tools=(Tool("Bash"),)), NOW) is None
