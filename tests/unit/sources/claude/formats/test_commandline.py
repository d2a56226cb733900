"""Recognising Claude Code, and what its arguments say."""

import pytest

from ccmux.sources.claude.formats.commandline import Invocation, is_claude, read_arguments
from ccmux.sources.claude.formats.settings import SettingsFile


@pytest.mark.parametrize(
    ("name", "argv", "expected"),
    [
        ("claude", ["claude"], True),
        ("claude.exe", ["/opt/bin/claude.exe"], True),
        ("2.1.34", ["/home/dev/.local/share/claude/versions/2.1.34"], True),
        ("node", ["node", "--no-warnings", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"], True),
        ("node", ["/usr/bin/node", "/usr/bin/claude", "-c"], True),
        ("node", ["node", "server.js", "claude"], False),
        ("vim", ["vim", "claude"], False),
        ("claude-monitor", ["claude-monitor"], False),
        ("zombie", [], False),
    ],
)
def test_what_is_claude(name, argv, expected):
    assert is_claude(name, argv) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("claude --dangerously-skip-permissions agents", Invocation(viewer="agents")),
        ("node /usr/bin/claude attach 24ce", Invocation(viewer="attach", target="24ce")),
        ("claude --name agents --model=opus", Invocation(model="opus")),
        ("claude -p update", Invocation(prints=True, has_prompt=True)),
        ("claude mcp serve", Invocation(is_utility=True)),
        ("claude --bg work", Invocation(is_utility=True, has_prompt=True)),
        ("claude -c --effort high task", Invocation(has_prompt=True)),
        ("claude --add-dir a b --some-new-flag value", Invocation()),
        ("claude --add-dir a -- task", Invocation(has_prompt=True)),
        ('claude --settings {"apiKey":"secret"}', Invocation(settings=SettingsFile())),
        ("claude -r abc", Invocation(session_id="abc")),
        ("claude -r abc --fork-session", Invocation()),
        (
            "claude --agent-name rita --team-name t --lead-verify-key secret",
            Invocation(teammate=("t", "rita")),
        ),
    ],
)
def test_arguments(line, expected):
    assert read_arguments(line.split()) == expected
