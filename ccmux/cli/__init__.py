"""Private. The `ccmux` command. It imports next to nothing, since `statusline` runs once a response."""

import gc
import sys


def main() -> int:
    words = sys.argv[1:]
    if words[:1] == ["statusline"] and words[1:2] in ([], ["--"]):
        from ccmux.cli.statusline import note_and_pass_on

        return note_and_pass_on(words[2:])
    gc.disable()  # until the command's module is in: imports make no garbage, and looking for it is slow
    from ccmux.cli.dispatch import dispatch

    return dispatch(words)


def import_msgspec() -> None:
    """Without typing_extensions, which it does not need, and which doubles the time of its import."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]
