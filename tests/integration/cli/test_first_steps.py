"""What a newcomer meets first."""

import re
import shlex

import pytest

from ccmux.cli.arguments import make_parser
from ccmux.cli.commands import COMMANDS
from tests.support.codex import Codex
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until


def on_terminal(world, *words):
    return Terminal(world, CCMUX, "-S", world.socket, *words, size=(120, 24))


def test_the_help_has_every_command_and_examples_that_parse(world):
    text = world.ccmux("--help").stdout
    assert re.findall(r"^  (\w+)", text, re.M) == list(COMMANDS)
    assert max(map(len, text.splitlines())) <= 80
    examples = [shlex.split(line) for line in re.findall(r"\$ ccmux (.*)", text)]
    commands = {make_parser(words).parse_args(words).command for words in examples}
    assert {"answer", "send", "interrupt", "new", "close", "restore", "resume"} <= commands


def test_alone_it_opens_the_dashboard_and_in_a_pipe_it_is_a_misuse(tmux):
    tmux.claude()
    on_terminal(tmux).shows("webapp: conversation")
    piped = tmux.ccmux(check=False)
    assert (piped.returncode, piped.stdout) == (2, "") and "Begin:" in piped.stderr


def test_start_tells_a_person_what_it_found_and_its_keys(world):
    world.start_tmux("set -g prefix C-s\nbind e display mine\n")
    on_terminal(world, "start").shows("No agent runs in this tmux yet", "C-s a ", "C-s A ")
    world.claude("api").ask()
    world.claude("web")
    Codex(world).work()
    until(lambda: len(world.sessions()), 3)
    told = on_terminal(world, "start")
    told.shows("3 sessions: 2 Claude Code, 1 Codex.", "Waiting for you: api.", "set @ccmux-key-sidebar")
    told.shows("ccmux sidebar  shows or hides")
    assert world.ccmux("start").stdout == ""


def test_the_default_status_line_has_no_cut_title_until_ccmux_stops(started, client):
    started.tmux("select-pane", "-T", "my shell")
    started.claude().work()
    client.shows("●1")
    assert '"' not in client.lines[-1] and re.search(r"\d\d:\d\d", client.lines[-1])
    started.ccmux("stop")
    client.shows('"my shell"')


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("stauts", "no command 'stauts'; did you mean status?"),
        ("send api hello world", "in quotes"),
        ("answer yes", "example: ccmux answer api no"),
        ("stop api", "`ccmux stop --help`"),
    ],
)
def test_a_mistake_gets_a_next_step(world, typed, told):
    result = world.ccmux(*typed.split(), check=False)
    assert result.returncode == 2 and told in result.stderr


def test_help_is_a_word_too(world):
    assert world.run(CCMUX, "help", "send").stdout.startswith("usage: ccmux send")


def test_a_commands_help_fits_the_terminal(world):
    options = world.ccmux("answer", "--help", env={"COLUMNS": "50"}).stdout.partition("example:")[0]
    assert "--request" in options and max(map(len, options.splitlines())) <= 50
