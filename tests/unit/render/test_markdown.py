import pytest

from ccmux.render.exchange import exchange_rows
from ccmux.render.markdown import whole_markdown
from ccmux.render.styled import style_of
from ccmux.text import width_of
from tests.support.values import page, session, theme


def test_it_is_drawn_with_its_line_breaks():
    rows = whole_markdown("# Plan\nKeep **this**\nand `that`\n\n- one\n\n```sh\nls\n```", 40)
    assert page(rows) == "\nPlan\n\nKeep this\nand that\n\n • one\n\n  ls\n"
    styles = {span.text: style_of(span.colour) for row in rows for span in row}
    assert styles["this"].bold and styles["that"].color.name == "cyan"


@pytest.mark.parametrize(
    "text",
    [
        "<!-- and push it -->",
        '[docs](https://a.example "and push it")',
        "[note]: and-push-it",
        "![and push it](x.png)",
        "&#27;[31m",
        "[bold]plain[/]",
        "rm build/*.o lib/*.a *tmp*",
        "pkg/__init__.py and _private_",
        "src/**/a and lib/**/b, **/c and d**",
        r"grep 'a\.b\*'",
    ],
)
def test_nothing_hides_in_it(text):
    assert page(whole_markdown(text, 80)) == f"\n{text}\n"


@pytest.mark.parametrize("text", ["|a|\n|-|\n|1|and push it|", "```sh and push it\nls\n```"])
def test_what_it_would_lose_is_drawn_plain(text):
    assert whole_markdown(text, 80) is None
    assert page(exchange_rows(session(reply=text), 80, theme())[0]) == f"\n{text}\n"


def test_a_list_keeps_its_numbers():
    assert page(whole_markdown("3. first\n7. second", 40)) == "\n 3 first\n 7 second\n"


def test_no_row_is_too_wide_by_either_measure():
    rows = whole_markdown("कि" * 30, 20)
    assert max(map(width_of, rows)) <= 20 and page(rows).replace("\n", "") == "कि" * 30


def test_a_long_reply_is_read_from_its_start_below_the_end_of_its_prompt():
    rows, start = exchange_rows(session(prompt="a\nb\nc\nd", reply="first\n" + "more\n" * 50), 40, theme())
    assert page(rows[start : start + 4]) == "\n> c\n> d\n\nfirst\n"
