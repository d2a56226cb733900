"""The dashboard shows an error's cause alone, so no cause may hold advice that needs a shell."""

import ast
import re

from tests.support.world import ROOT

_ERRORS = {"CcmuxError", "NoServer", "NoAnswer"}
_SHELL_ADVICE = re.compile(r"[;:] .*(\b(run|install|upgrade|start tmux)\b|`| --\w|: ccmux \w)")


def causes(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in _ERRORS:
            yield ast.unparse(node.args[0])


def test_no_cause_advises_a_command():
    folders = ("actions", "dashboard", "git", "model", "sources", "system", "tmux")
    found = [
        one for name in folders for path in (ROOT / "ccmux" / name).rglob("*.py") for one in causes(path)
    ]
    assert len(found) > 100
    assert [cause for cause in found if _SHELL_ADVICE.search(cause)] == []
