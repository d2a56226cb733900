from ccmux.render.patch import MOST_LINES, by_file, diff_lines
from tests.support.values import plain, theme


def test_a_long_diff_is_cut_and_still_names_every_file():
    def file(name, lines):
        return (
            f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n" + "+++ x\x1b\n" * lines
        )

    shown = list(diff_lines(by_file(file("a b", 1) + file("big", 2 * MOST_LINES) + file("last", 1)), theme()))
    assert [name for name, _ in shown if name] == ["a b", "big", "last"]
    assert len(shown) == MOST_LINES + 3 and plain(shown[3][1]) == "+++ x<U+001B>"
    assert plain(shown[0][1]).startswith("3 files  +10002 −0  Only the first 5,000")
