import pytest

from ccmux.model.session import Tool
from ccmux.render.details import details, exchange_lines
from tests.support.values import NOW, busy, plain, session, theme

AT_WORK = """\
title      ● claude [0] 🤖 evaluator, reviewer 🔧 Bash, Read
session    abc
name       webapp
topic      Fix the checkout flow
directory  /home/dev/webapp
branch     main
state      working since 2026-09-21T14:10:00Z
agent      reviewer: Review the diff
agent      evaluator: Run the tests
tool       Read /home/dev/src/cart.py
tool       Bash (in evaluator) pytest
tasks      2 of 5 done
model      claude-opus-4-5
context    62%, 124,000 of 200,000 tokens"""
FAILED = """\
title      ✗ claude [0] · background: Bash
host       devbox
name       webapp
state      failed (limit)
error      Too many requests
retries    3
resumes    2026-09-21T15:13:20Z
background Bash make serve
skipped    2 unreadable lines"""


def test_a_session_at_work():
    assert details(busy(id="abc", cwd="/home/dev/webapp"), NOW) == AT_WORK


def test_one_that_failed_has_no_line_for_what_is_unknown():
    trouble = {"reason": "limit", "error": "Too many\nrequests\a", "retries": 3, "resumes": NOW + 3600}
    server = Tool("Bash", summary="make serve")
    assert (
        details(session(state="failed", host="devbox", background=(server,), skipped_lines=2, **trouble), NOW)
        == FAILED
    )


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        ("Fix\nit", "Done\x1b", ["> Fix", "> it", "", "Done�"]),
        ("Fix it", None, ["> Fix it"]),
        (None, "Done", ["Done"]),
        (None, None, []),
    ],
)
def test_the_last_exchange(prompt, reply, expected):
    assert [plain(line) for line in exchange_lines(session(prompt=prompt, reply=reply), theme())] == expected
