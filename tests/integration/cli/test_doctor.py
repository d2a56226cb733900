import shutil

import pytest

from tests.support.terminal import Terminal
from tests.support.world import CCMUX


def doctor(world):
    result = world.ccmux("doctor", check=False)
    lines = result.stdout.splitlines()
    for index, line in enumerate(lines):
        assert not line.startswith(("  problem", "  note")) or lines[index + 1].lstrip().startswith("->")
    assert result.returncode == ("  problem" in result.stdout)
    return result.stdout


def test_a_healthy_set_up_says_how_each_pane_was_matched_and_nothing_private(started):
    claude = started.claude("secret-project")
    claude.status("busy", name="secret name")
    claude.prompt("secret prompt")
    report = doctor(started)
    assert "No problems found" in report and "%0: no Claude Code process" in report
    assert f"%1: pid {claude.pid} (claude), working; transcript {claude.session_id}.jsonl" in report
    assert "by its session file" in report
    assert "secret" not in report and str(started.home) not in report


def test_no_server(world):
    assert "no tmux server is running" in doctor(world)


def test_no_monitor_a_bad_option_and_a_client_without_utf8(tmux):
    tmux.option("theme", "pink")
    Terminal(tmux, env={"LANG": "C"})
    report = doctor(tmux)
    assert all(text in report for text in ("not running", "@ccmux-theme is 'pink'", "not UTF-8"))


def test_nothing_visible_and_a_taken_key(world):
    world.start_tmux("set -g status off\nset -g @ccmux-border off\nbind a clock-mode\n").ccmux("start")
    report = doctor(world)
    assert "nothing of ccmux's is visible" in report and "prefix a is bound already" in report


def test_a_key_that_is_chosen_twice(world):
    world.start_tmux("set -g @ccmux-key-next a\n").ccmux("start")
    assert " next " in world.tmux("list-keys", "-T", "prefix", "a")
    assert "prefix a is bound already" in doctor(world)


def test_a_surface_is_found_behind_a_themes_own_options(world):
    config = "set -g status-right '#{E:@module}'\nset -g @module '#{E:@text}#{@module}'\n"
    world.start_tmux(config + "set -g @text '#{ccmux_sessions}'\n").ccmux("start")
    assert "visible: borders, badges, sessions; not shown: counts" in doctor(world)


def test_skipped_lines_and_a_format_that_has_moved(started):
    claude = started.claude()
    claude.record("assistant", message="a new shape")
    with claude.transcript.open("a") as file:
        file.write("junk\n")
    claude.status("pondering")
    report = doctor(started)
    assert all(
        text in report for text in ("1 line skipped", "unknown shape", "status that ccmux does not know")
    )


@pytest.mark.parametrize(
    ("shell", "flags", "load"),
    [
        ("bash", ["--norc"], 'eval "$(ccmux completion bash)"'),
        ("zsh", ["-f"], 'autoload -U compinit; compinit -u; eval "$(ccmux completion zsh)"'),
        ("fish", ["--no-config"], "ccmux completion fish | source"),
    ],
)
def test_completion(tmux, shell, flags, load):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    (tmux.bin / "ccmux").symlink_to(CCMUX)
    tmux.claude("store zombie")
    tmux.type("%0", f"exec {program} {' '.join(flags)}")
    client = Terminal(tmux)
    client.press(f"{load}; printf 'load%s\\n' ed\r")
    client.shows("loaded")
    for keys, line in (("ccmux wai", "ccmux wait"), ("sto", r"store\ zombie"), ("--until sus", "suspended")):
        client.press(keys + "\t")
        client.shows(line + " ")
