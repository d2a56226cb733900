"""A round with four real sessions, through the popup alone."""

import time
from contextlib import ExitStack

import pytest

from ccmux.dashboard.pages import READING_TIME
from lab.claude_lab import Lab
from lab.codex_lab import CodexLab
from tests.support.asking import act, asking, codex_beside, hears, propose_plan, question
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e


def test_each_key_at_80_by_24():
    with Lab() as lab, CodexLab() as codex_lab, ExitStack() as stack:

        def read_and_press(keys, *signs):
            top.shows(*signs)
            time.sleep(2 * READING_TIME)  # the rule is itself a time
            top.press(keys)

        def select(name):
            top.press(f"/{name}\r")
            top.shows(f" {name}: ")
            top.press("\x1b")
            top.lacks("drop the filter")
            top.shows("api ", "docs ", "shop ", "billing ")

        lab.callback = stack.callback
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        api, docs = lab.start_claude("api"), lab.start_claude("docs")
        shop = lab.start_claude("shop", ["--permission-mode", "plan"])
        billing = codex_beside(lab, codex_lab, "billing")
        lab.tmux("select-window", "-t", "lab:0")
        top = Terminal(lab, size=(80, 24))
        act(api, "send", 'Go [[ bash "touch one"; bash "touch two"; bash "touch three" ]]')
        until(lambda: api.title[0], "◆")
        top.prefix("a")

        read_and_press("y", "api: request", "touch one", "y yes", "lab:1")
        read_and_press("sUse make\ninstead\r", "│  touch two", "n no")
        hears(lab, "Use make\ninstead")
        top.shows("│  touch three")
        propose_plan(shop, "# Steps\n\n- Drop the **index**")
        read_and_press("n", "◆ plan")
        read_and_press("sKeep the index\r", "shop: plan", "• Drop the index")
        assert [path.name for path in (lab.home / "api").glob("[ot]*")] == ["one"]
        hears(lab, "Keep the index")

        select("docs")
        who = question("Who", "Ana", "Bo", "Cy", multiSelect=True)
        script = asking(
            question("Store", "Redis", "SQLite", multiSelect=False), who, then='say "**Bold** move"'
        )
        top.press(f"s\x1b[200~{script}\x1b[201~\r")
        read_and_press("3Files\r", "docs: question", "3 Type something")
        read_and_press("13t", "1 [ ] Ana")
        top.shows("docs: timeline")
        top.press("t")
        read_and_press("\r", "1 [x] Ana", "3 [x] Cy")
        hears(lab, '"Store?"="Files", "Who?"="Ana, Cy"')
        top.shows("\n│Bold move")
        until(lambda: docs.title[0], "✓")
        until(lambda: top.press("J") or (top.text and docs.title[0]), "○")
        top.shows("u unread")
        top.press("u")
        until(lambda: top.text and docs.title[0], "✓")

        select("billing")
        top.press('sGo [[ bash "touch bill" ask=true; hold work ]]\r')
        read_and_press("1", "billing: request", "touch bill")
        codex_lab.wait_hold("work")
        top.shows("i interrupt")
        top.press("i")
        top.shows("billing has stopped")
        assert (codex_lab.home / "billing/bill").exists()
        top.press("s/status\r")
        read_and_press("\r", "Codex will run this as a command")
        billing.wait_screen("Session status")
        top.shows("Sent to billing")
        top.press("p")
        top.shows("billing: pane", "Token usage")
        top.press("i")
        top.shows("Closed the menu of billing", "Ask Codex")
        top.press("t")
        top.shows("billing: timeline")
        assert lab.tmux("list-clients", "-F", "#{window_index}") == "0"
        top.press("\r")
        until(lambda: top.text and lab.tmux("list-clients", "-F", "#{pane_id}"), billing.id)
