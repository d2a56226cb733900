"""Private. The `ccmux` command. This module imports nothing, since `statusline` runs once a response."""

import sys


def main() -> int:
    words = sys.argv[1:]
    if words[:1] == ["statusline"] and words[1:2] in ([], ["--"]):
        from ccmux.cli.statusline import note_and_pass_on

        return note_and_pass_on(words[2:])
    from ccmux.cli.dispatch import dispatch

    return dispatch(words)
