"""`answer --text`, check boxes and `interrupt` on the real Claude Code and Codex."""

import json

import pytest

from lab.claude_lab import Lab
from lab.codex_lab import CodexLab
from tests.support.asking import act, asking, hears, question, request_of
from tests.support.world import until

pytestmark = pytest.mark.e2e
TEXT = "1 thing first;\n/then #{this}"  # typed at a dialog, its digit would approve


def last_result(lab, sign):
    return until(
        lambda: [entry["text"] for entry in lab.api.seen("tool_result")][-1:], lambda got: sign in str(got)
    )[0]


def test_claude_code_takes_texts_and_ticks_in_a_pane_too_small_for_its_dialogs():
    with Lab() as lab:
        pane = lab.start_claude()
        lab.tmux("resize-window", "-t", pane.id, "-x", "50", "-y", "13")
        act(pane, "send", 'Go [[ agent reviewer { bash "' + "touch one\n" * 20 + '" }; say launched ]]')
        assert request_of(pane)["takes_text"] == ["no", "4"]
        assert (
            "only these answers take a text: no, 4"
            in act(pane, "answer", "yes", "--text", "x", status=1).stderr
        )
        act(pane, "answer", "no", "--text", TEXT)
        hears(lab, TEXT)
        act(pane, "wait", "--timeout", "30")

        who = question("Who", "Ana", "Bo", "Cy", multiSelect=True)
        act(pane, "send", asking(question("Store", "Redis", "SQLite", multiSelect=False), who))
        first = request_of(pane, "Store?")
        assert (first["typed"], first["ticked"]) == ("3", None)
        assert "choice 3 needs a text" in act(pane, "answer", "3", status=1).stderr
        act(pane, "answer", "3", "--text", "see \\", "--request", first["id"])
        request_of(pane, "Who?")
        pane.keys("2")
        until(lambda: request_of(pane)["ticked"], ["2"])
        long = "line\n" * 20 + "end"
        act(pane, "answer", "1,4", "--text", long)
        assert f'"Store?"="see \\ ", "Who?"="Ana, {long}"' in last_result(lab, "Who?")

        fetch = "tool ToolSearch query=select:WebFetch; tool WebFetch url=https://example.com prompt=x"
        act(pane, "send", f"Go [[ {fetch} ]]")
        request_of(pane, "fetch")
        act(pane, "answer", "no", "--text", "!touch oops")
        hears(lab, "Instead: !touch oops")
        assert not {"one", "oops"} & {path.name for path in lab.project().iterdir()}


@pytest.mark.parametrize("settings", [{}, {"editorMode": "vim"}], ids=["usual", "vim"])
def test_interrupting_claude_code_keeps_the_draft_and_prints_the_queue(settings):
    with Lab(settings=settings) as lab:
        pane = lab.start_claude()
        act(pane, "send", "Forget\nthis [[ hold early ]]")
        lab.wait_hold("early")
        assert act(pane, "interrupt").stdout == "Forget\nthis [[ hold early ]]\n"

        act(pane, "send", 'Go [[ agent reviewer { hold review }; bash "hold tool" ]]')
        lab.wait_hold("review", "tool")
        folded = "queued\n" * 9 + "[[ say unwanted ]]"
        act(pane, "send", folded)
        act(pane, "send", "second")
        lab.tmux("send-keys", "-t", pane.id, "-l", "my draft")
        pane.wait_screen("❯.my draft")
        stopped = act(pane, "interrupt", status=1)
        assert stopped.stdout == f"{folded}\nsecond\n" and "these subagents go on: reviewer" in stopped.stderr
        lab.release("review")
        act(pane, "wait", "--timeout", "30")
        assert act(pane, "interrupt").stdout == ""
        pane.wait_screen(r"(?m)^─{20,}.*\n❯.my draft\s*\n─")
        assert "unwanted" not in json.dumps(lab.api.requests)


def test_a_request_whose_choices_have_no_numbers():
    with Lab() as lab:
        pane = lab.start_claude(args=["--permission-mode", "plan"])
        act(pane, "send", 'Go [[ bash "touch one"; bash "touch two" ]]')
        request_of(pane, "touch one")
        pane.wait_screen("❯ No")
        act(pane, "answer", "yes")
        request_of(pane, "touch two")
        act(pane, "answer", "no", "--text", TEXT)
        hears(lab, TEXT)
        assert [path.name for path in lab.project().glob("[ot]*")] == ["one"]


def test_a_queue_behind_a_request_is_printed_too():
    with Lab() as lab:
        pane = lab.start_claude()
        act(pane, "send", 'Go [[ hold first & bash "touch one" ]]')
        lab.wait_hold("first")
        act(pane, "send", "Then [[ hold never ]]")
        lab.release("first")
        request_of(pane)
        assert act(pane, "interrupt").stdout == "Then [[ hold never ]]\n"
        pane.wait_screen(r"(?m)^─{20,}.*\n❯\s*\n─")


def test_codex_takes_texts_where_they_reach_whoever_asked_and_is_interrupted():
    with CodexLab() as lab:
        pane = lab.start_codex()
        lab.tmux("resize-window", "-t", pane.id, "-x", "80", "-y", "24")
        act(pane, "send", 'Go [[ bash "touch one" ask=true ]]')
        request_of(pane)
        act(pane, "answer", "no", "--text", TEXT)
        hears(lab, TEXT)
        act(pane, "wait", "--timeout", "30")

        waiting = [{"title": "Which one?", "options": ["Redis", "SQLite"]}, {"title": "Why that?"}]
        act(pane, "send", asking(*waiting, tool="request_user_input_async", then="hold think"))
        request_of(pane, "Which one?")
        act(pane, "answer", "2")
        request_of(pane, "Why that?")
        act(pane, "answer", "1", "--text", "It is small")
        pane.wait_screen(r"Re: Which one\?\s+SQLite\s+↪ Re: Why that\?\s+It is small")

        queued = "queued\n" + "long " * 60 + "end"
        for text, keys, sign in ((queued, ["Tab"], "↳ queued"), ("my\ndraft", ["Up"], "› my")):
            lab.tmux("send-keys", "-t", pane.id, "-l", f"\x1b[200~{text}\x1b[201~")
            pane.wait_screen(text.split()[-1])
            pane.keys(*keys)
            pane.wait_screen(sign)
        assert act(pane, "interrupt").stdout == f"{queued}\n"
        pane.wait_screen(r"(?m)^─+\n› my *\n  draft *\n─")
        pane.keys("C-c")

        act(pane, "send", 'Go [[ agent reviewer { bash "touch two" ask=true } ]]')
        assert request_of(pane)["takes_text"] == []
        assert "a text would not reach" in act(pane, "answer", "no", "--text", "x", status=1).stderr
        act(pane, "answer", "no")
        assert not {"one", "two"} & {path.name for path in lab.project().iterdir()}


def test_a_question_of_codexs_takes_a_note_and_its_plan_is_sent_back():
    with CodexLab() as lab:
        pane = lab.start_codex(args=["--model", "gpt-5.5"])
        lab.tmux("resize-window", "-t", pane.id, "-x", "60", "-y", "24")
        act(pane, "send", "--command", "/plan")
        pane.wait_screen("Plan mode")
        questions = question("Store", "Redis", "SQLite", id="store"), question("Cache", "A", "B", id="cache")
        act(pane, "send", asking(*questions, tool="request_user_input"))
        request_of(pane, "Store?")
        act(pane, "answer", "3", "--text", "2 of them")
        act(pane, "answer", "2", "--request", request_of(pane, "Cache?")["id"])
        answers = json.loads(last_result(lab, "answers"))["answers"]
        assert answers["store"]["answers"] == ["None of the above", "user_note: 2 of them"]
        assert answers["cache"]["answers"] == ["B"]
        act(pane, "wait", "--timeout", "30")
        act(pane, "send", r'Go [[ say "<proposed_plan>\n1. Fix it\n</proposed_plan>" ]]')
        request_of(pane, "Fix it")
        act(pane, "answer", "no", "--text", TEXT)
        hears(lab, TEXT)
        assert "Plan mode" in "".join(pane.screen().rstrip().splitlines()[-2:])
