"""What a host's ccmux says, as it is told here."""

import pytest

from ccmux.actions.remote import as_seen_from_here
from ccmux.model.session import Session

SESSION = Session(host="devbox", name="my docs", is_named=True, remote_pane="%3")


@pytest.mark.parametrize(
    ("there", "here"),
    [
        ("read it with: ccmux show %3", "read it with: ccmux show 'devbox:my docs'"),
        ("answer it there: ccmux jump %31", "answer it there: ssh -t devbox ccmux jump %31"),
        ("attach to it with: ccmux jump 5fa3b227", "attach to it with: ssh -t devbox ccmux jump 5fa3b227"),
        (
            "pane %3 takes no keys; turn them on with: tmux select-pane -e -t %3",
            "its pane takes no keys; turn them on with: ssh -t devbox tmux select-pane -e -t %3",
        ),
        ("the sessions are: api (%1 5fa3b227), web (%2)", "the sessions are: api (5fa3b227), web"),
        ("not in a pane of this tmux server", "not in a pane of the tmux server that ccmux follows there"),
        ("docs failed: 404 for /a%20b", "docs failed: 404 for /a%20b"),
        ("tmux send-keys failed: tmux is out of memory", "tmux send-keys failed: tmux is out of memory"),
    ],
)
def test_no_pane_id_of_a_host_passes_for_one_here(there, here):
    assert as_seen_from_here(there, SESSION) == here
