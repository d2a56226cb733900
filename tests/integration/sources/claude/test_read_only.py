"""No command writes under Claude Code's directory, or prints a secret from it."""

import shutil

from tests.support.records import FIXTURES

SECRET = "SECRET-MUST-NOT-PRINT"


def test_no_command_prints_a_secret(tmux):
    shutil.copytree(FIXTURES / "fleet/2.1.358/24-supervisor-under-pane/config", tmux.config)
    assert any(SECRET in path.read_text() for path in tmux.config.rglob("*.json"))
    tmux.claude(arguments=["--lead-verify-key", SECRET], env={"ANTHROPIC_BASE_URL": SECRET})
    for command in ("start", "status --all", "status --all --json", "doctor", "wait nobody", "stop"):
        result = tmux.ccmux(*command.split(), check=False)
        assert SECRET not in result.stdout + result.stderr + tmux.log + tmux.tmux("show-environment", "-gh")


def test_claude_codes_directory_is_never_written(tmux):
    claude = tmux.claude()
    claude.work()
    claude.launch("reviewer")
    before = {path: path.stat().st_ctime_ns for path in tmux.config.rglob("*")}
    for command in ("start", "status", "hide webapp", "timeline webapp", "stop"):
        tmux.ccmux(*command.split())
    assert {path: path.stat().st_ctime_ns for path in tmux.config.rglob("*")} == before
