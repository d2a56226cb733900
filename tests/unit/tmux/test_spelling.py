"""What ccmux keeps in tmux is named in one module."""

import re

from tests.support.world import ROOT

NAME = re.compile(r"CCMUX_\w*|@ccmux_\w*")
ALLOWED = {
    "tmux/names.py",
    "system/platform.py",  # CCMUX_PORTABLE is in the environment, not in tmux
}


def test_no_other_module_spells_a_name():
    package = ROOT / "ccmux"
    found = {str(path.relative_to(package)): NAME.findall(path.read_text()) for path in package.rglob("*.py")}
    assert {module: names for module, names in found.items() if names and module not in ALLOWED} == {}
