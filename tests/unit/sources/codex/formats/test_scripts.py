"""Which calls a script will make."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccmux.sources.codex.formats.scripts import literal_calls


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        (
            '// @exec: {}\ntext(await tools.a({"cmd": "x\\ty", n: -1.5, l: [true,],}));',
            [("a", {"cmd": "x\ty", "n": -1.5, "l": [True]})],
        ),
        (
            "const patch = `a\n\\${b}`;\nconst r = await tools.apply_patch(patch); text(r.output)",
            [("apply_patch", "a\n${b}")],
        ),
        (
            "const cmd = 'it\\'s \\ud83c\\udf89'; await Promise.all([tools.a({cmd}), tools.b()])",
            [("a", {"cmd": "it's 🎉"}), ("b", {})],
        ),
        (
            "const p = String.raw`a\\b`\nconst [r] = await Promise.all([tools.a(p)])\n"
            'if (r.ok) { console.log(`${r.x}`) } else text(typeof r === "string" ? r : {a: r.content[0]})',
            [("a", "a\\b")],
        ),
    ],
)
def test_literal_calls_are_read(script, calls):
    assert literal_calls(script) == calls


@pytest.mark.parametrize(
    "script",
    [
        'tools.a("x" + y)',
        "tools.a(`${y}`)",
        'const p = "x" + "y"; tools.a(p)',
        'let p = "x"; p = "y"; tools.a(p)',
        'const p = "x"; const p = "y"; tools.a(p)',
        'tools["a"]("y"); tools.a("x")',
        'eval("tools.a(1)"); tools.a("x")',
        'text.constructor("tools.a(1)")(); tools.a("x")',
        'text["constructor"]("tools.a(1)")(); tools.a("x")',
        '/"/; tools.a("y"); /"/; tools.a("x")',
        '// \u2028 eval("y")\ntools.a("x")',
        'tools.a("x"',
        '{ const eval = 1 }; eval("tools.a(1)"); tools.a("x")',
        'text(`${tools.a("y")}`); tools.a("x")',
        'const p = "x"\n.repeat(2); tools.a(p)',
        'let p = "x"; p += "y"; tools.a(p)',
    ],
)
def test_any_other_script_is_not(script):
    assert literal_calls(script) is None


@given(
    st.lists(
        st.sampled_from(
            ["tools", ".", "a", "(", ")", "{", "}", "[", "]", ",", ":", '"', "const ", "=", "\\", "1"]
        )
    )
)
def test_any_script_can_be_tried(tokens):
    assert isinstance(literal_calls("".join(tokens)), list | None)
