"""Tab, in real shells."""

import shutil

import pytest

from tests.support.hosts import add_hosts
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World, until

SHELLS = {
    "bash": ("--norc", 'eval "$(ccmux completion bash)"'),
    "zsh": ("-f", 'autoload -U compinit; compinit -u; eval "$(ccmux completion zsh)"'),
    "fish": ("--no-config", "ccmux completion fish | source"),
}


def offered(world, line):
    variables = {"_ARGCOMPLETE": "1", "_ARGCOMPLETE_IFS": "\n", "_ARGCOMPLETE_SHELL": "fish"}
    variables |= {"COMP_LINE": line, "COMP_POINT": str(len(line))}
    return world.run("sh", "-c", '"$0" 8>&1', CCMUX, env=variables).stdout.split()


@pytest.mark.parametrize("shell", SHELLS)
def test_names_and_files_reach_the_command_as_they_are(tmux, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    (tmux.bin / "ccmux").symlink_to(CCMUX)
    (tmux.home / "my transcript.jsonl").touch()
    tmux.claude("x $(date) `id`")
    tmux.tmux("set-environment", "-gh", "CCMUX_LABELS", "key devbox:api")
    flag, load = SHELLS[shell]
    tmux.type("%0", f"exec {program} {flag}")
    client = Terminal(tmux)
    client.press(f"{load}; printf 'load%s\\n' ed\r")
    client.shows("loaded")
    for keys, word in (
        ("show x", "x $(date) `id`"),
        ("show devbox:a", "devbox:api"),
        ("inspect my", "my transcript.jsonl"),
        ("timeline x --trace my", "my transcript.jsonl"),
    ):
        # Ctrl-A, so that the completed line is printed instead of run.
        client.press(f"ccmux {keys}\t\x01printf '<%s>' \r")
        until(lambda: client.text, lambda text, word=word: text.count(f"<{word}>") == 1)
        client.press("clear; printf 'clear%s\\n' ed\r")
        until(lambda: client.text, lambda text, word=word: "cleared" in text and f"<{word}>" not in text)


def test_the_named_server_is_asked(tmux):
    tmux.tmux("set-environment", "-gh", "CCMUX_LABELS", "key devbox:api")
    (sockets := tmux.root / f"tmux-{tmux.home.stat().st_uid}").mkdir(exist_ok=True)
    (sockets / "other").symlink_to(tmux.socket)
    assert offered(tmux, "ccmux show ") == []
    for server in (f"-S {tmux.socket}", "-S ~/../tmux", "-L other"):
        assert offered(tmux, f"ccmux {server} show ") == ["devbox:api"]


def test_tab_starts_no_ssh(tmux):
    with World() as host:
        add_hosts(tmux, host, "devbox")
        tmux.claude()
        assert offered(tmux, f"ccmux -S {tmux.socket} show ") == ["webapp"]
        assert not (tmux.root / "link.pid").exists()


def test_hidden_flags_are_not_offered(world):
    assert offered(world, "ccmux run --") == ["--help"]


def test_only_completion_imports_argcomplete(world):
    assert "argcomplete" not in world.ccmux("status", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
