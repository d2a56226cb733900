"""What a script on the PATH would add to a conversation."""

import shlex

import pytest

from ccmux.actions.wrappers import added_by_script
from ccmux.model.restore import Reopening
from ccmux.sources.registry import PROGRAMS


@pytest.mark.parametrize(
    ("script", "had", "added"),
    [
        ('exec real -s danger-full-access -anever "$@"', "codex", "-s -a"),
        ('real -c model_provider=other -p yolo "$@"', "codex -c model_provider=work", "-c -p"),
        ("""real -c 'model="x"' "$@" """, """codex -c 'model="x"'""", ""),
        ('mkdir -p ~/x\nexec -a "$0" real "$@"', "codex", ""),
        ("args=(--dangerously-skip-permissions)", "claude", "--dangerously-skip-permissions"),
        ('FLAGS="--verbose --tools Bash"', "claude --tools Read", "--tools"),
        ('real --allowedTools Bash "$@"', "claude --allowedTools 'Bash(git status)'", "--allowedTools"),
        ('real --allowedTools Read Bash "$@"', "claude --allowedTools Read", "--allowedTools"),
        ("""real --allowedTools 'Bash(git status)' "$@" """, "claude --allowedTools 'Bash(git status)'", ""),
        ('real "$@" --permission-mode "${MODE:-auto}"', "claude --permission-mode plan", "--permission-mode"),
        ('# --tools Bash\nreal \\\n --permission-mode=plan "$@"', "claude --permission-mode plan", ""),
        ('ANTHROPIC_BASE_URL=$other real "$@"', "claude", "ANTHROPIC_BASE_URL"),
    ],
)
def test_only_what_it_did_not_have_is_named(script, had, added):
    name, *flags = shlex.split(had)
    conversation = Reopening(program=name, id="a", directory="/", transcript="/", flags=tuple(flags))
    found = added_by_script(script, conversation, PROGRAMS[name])
    assert [text.split()[-1] for text in found] == added.split()
