"""A paste is known again in the box, and the user's own text is never taken for it."""

import pytest

from ccmux.model.screen import InputBox
from ccmux.render.pastes import holds, typed_after


@pytest.mark.parametrize(
    ("shown", "text", "expected"),
    [
        ("fix the\ntests", "fix the tests", True),
        ("c d\ne f\ng h", "a b c d e f g h", True),
        ("[Pasted text #2 +10 lines]", "a\n" * 10 + "b", True),
        ("[Pasted Content 1200 chars]", "a" * 1200, True),
        ("open the café", "open the cafe\u0301", True),
        ("rm -rf build", "!rm -rf build", True),
        ("rm -rf build x", "!rm -rf build", False),
        ("[Pasted text #2 +20 lines]", "a\n" * 10 + "b", False),
        ("[Pasted text #2]", "short", False),
        ("[Image #1] What is wrong?", "What is wrong?\n/srv/my page.png", True),
        ("🎉", "🎉", True),
        ("fix the tests!", "fix the tests", False),
        ("tests", "fix the tests", False),
        ("[Pasted text #2 +9 lines]a", "a\n" * 10, False),
    ],
)
def test_what_a_box_holds(shown, text, expected):
    assert holds(InputBox(text=shown, is_empty=False), text) == expected


@pytest.mark.parametrize(
    ("shown", "text", "expected"),
    [
        ("fix the testsmy own", "fix the tests", "my own"),
        ("fix the tests 🎉 yes", "fix the tests", " 🎉 yes"),
        ("fix the testss", "fix the tests", "s"),
        ("[Pasted text #2 +10 lines]so", "a\n" * 10 + "b", "so"),
        ("fix the tests", "fix the tests", ""),
        ("修复测试。my", "修复测试。", "my"),
        ("fix it[Pasted text #2 +30 lines]why", "fix it", "[Pasted text #2 +30 lines]why"),
        ("fix it[Image #1] see", "fix it", "[Image #1] see"),
        ("[Pasted text #1 +2 lines][Pasted text #2 +2 lines]", "a\nb\nc", "[Pasted text #2 +2 lines]"),
        ("my own", "fix the tests", None),
    ],
)
def test_what_was_typed_after_a_paste(shown, text, expected):
    assert typed_after(InputBox(text=shown, is_empty=False), text) == expected
