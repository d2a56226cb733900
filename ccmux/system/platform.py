"""Which of Linux's shortcuts may be used."""

import os
import sys


def has_linux_shortcuts() -> bool:
    """inotify, pidfds and /proc. CCMUX_PORTABLE=1 takes the path of macOS on any system."""
    return sys.platform == "linux" and os.environ.get("CCMUX_PORTABLE") != "1"
