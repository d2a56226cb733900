"""Running many tmux commands in one process."""

import pytest

from ccmux.tmux.commands import set_variable
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot


@pytest.mark.parametrize(("count", "length"), [(0, 1), (3, 1), (2000, 1), (30, 2000)])
def test_any_number_of_commands_run_and_print_in_order(tmux, count, length):
    values = [f"{number} it's é{'x' * length};" for number in range(count)]
    commands = []
    for value in values:
        commands += [set_variable("VALUE", value), ("display-message", "-p", "#{VALUE}")]
    assert Server(tmux.socket).run(*commands) == values


@pytest.mark.parametrize("privately", [False, True])
def test_a_command_that_fails_spares_those_sent_after_it(tmux, privately):
    server = Server(tmux.socket)
    server.send([], privately=privately)
    server.send([("select-pane", "-t", "%99"), set_variable("VALUE", "set")], privately=privately)
    assert server.expand("#{VALUE}") == "set"


def test_labels_that_someone_else_has_garbled_are_no_labels(tmux):
    tmux.tmux("set-environment", "-gh", "CCMUX_LABELS", "key caf%e9")
    assert take_snapshot(Server(tmux.socket)).labels == {}
