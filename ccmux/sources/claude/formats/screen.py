"""What Claude Code's screen says."""

import re

_DIALOG_FOOTER = re.compile(r"enter to confirm.{0,40}esc to \w+$", re.I)


def has_startup_dialog(screen: str) -> bool:
    """Such as those that ask for trust in a folder or an MCP server. An old one has a prompt below it."""
    return _DIALOG_FOOTER.search(" ".join(screen.split()[-20:])) is not None
