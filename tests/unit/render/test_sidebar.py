from hypothesis import given
from hypothesis import strategies as st

from ccmux.model.session import Agent, Tool
from ccmux.render.escapes import escaped
from ccmux.render.sidebar import SidebarPainter
from ccmux.text import Span, width_of
from tests.support.values import NOW, busy, page, plain, session, theme

SHOP = "/home/dev/shop"


def fleet():
    agents = (*busy().agents, Agent("a3", "planner", "Plan it"))
    asks = {"reason": "permission", "tools": (Tool("Bash", None, "make migrate"),), "since": NOW - 130}
    return [
        session("far", pane=None, host="box", since=NOW - 7300),
        session("migration", "waiting", "%2", repository=SHOP, started=2, **asks),
        busy(repository=SHOP, started=1, agents=agents),
    ]


def drawn(sessions, height, width=36):
    return [row.line for row in SidebarPainter(theme(), (width, height), {}, NOW).rows(sessions, {"%1"})]


def test_with_room_for_everything():
    assert (
        page(drawn(fleet(), 30))
        == """
 shop
▎● webapp               2/5 62%   3m
   Fix the checkout flow
   Read cart.py
   ├ reviewer  Review the diff
   │ └ evaluator  Run the tests
   │     pytest 2m
   └ planner  Plan it
 ◆ migration         permission   2m
   make migrate

 box
 ○ far                            2h
"""
    )


def test_detail_goes_before_any_session():
    assert (
        page(drawn(fleet(), 4))
        == """
▎● webapp           🤖3 2/5 62%   3m
 ◆ migration         permission   2m
   make migrate
 ○ far                            2h
"""
    )


@given(
    st.lists(st.sampled_from(["idle", "working", "waiting"]), min_size=1, max_size=40),
    st.integers(16, 60),
    st.integers(1, 45),
)
def test_it_fits_and_whoever_needs_you_is_shown_in_a_steady_order(states, width, height):
    sessions = [
        busy(
            key=f"{n}",
            label=f"s{n}日",
            state=session(state=state).state,
            started=n + 1,
            panes=(),
            repository=f"/r{n // 4:02}",
        )
        for n, state in enumerate(states)
    ]
    rows = SidebarPainter(theme(), (width, height), {}, NOW).rows(sessions, ())
    shown = list(dict.fromkeys(row.session.key for row in rows if row.session))
    needing = {one.key for one in sessions if one.needs_you}
    assert len(rows) <= height and all(width_of(row.line) <= width for row in rows)
    assert shown == sorted(shown, key=int)
    assert len(shown) == len(sessions) or len(sessions) > height
    assert needing <= set(shown) or (len(needing) > height and "more" in plain(rows[-1].line))


def test_every_form_of_colour():
    spans = [Span("a", colour) for colour in ("brightred", "colour33", "#89b4fa", "default", None)]
    assert escaped(spans).split("\x1b[m") == [
        "\x1b[91ma",
        "\x1b[38;5;33ma",
        "\x1b[38;2;137;180;250ma",
        "\x1b[39ma",
        "a",
    ]
