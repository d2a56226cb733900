"""Markdown as rows, by Rich. What would hide some text, or turn into other characters, stays literal."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.syntax import Syntax
from rich.theme import Theme

from ccmux.render.columns import Line
from ccmux.render.wrapping import wrapped
from ccmux.text import Span

_LITERAL = ["html_block", "html_inline", "link", "image", "reference", "autolink", "entity", "escape"]
_PARSER = MarkdownIt().enable(["strikethrough", "table"]).disable(_LITERAL)
# The terminal's own colours, and no backgrounds, so that it reads on light terminals too.
_STYLES = Theme({"markdown.code": "cyan", **{f"markdown.h{level}": "bold" for level in range(2, 7)}})
_BEFORE_WORD = ("", " ", "(", "“", '"')
_FENCE_OR_NUMBER = re.compile(r"(?m)^[ >]*(?:(?:```+|~~~+)[\w+#-]{0,12} *$|\d{1,9}[.)] )")


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text  # Rich would centre it


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True, padding=(0, 0, 0, 2))


class _Item(markdown.ListItem):
    """Rich would number the items anew."""

    written = ""

    @classmethod
    def create(cls, document: markdown.Markdown, token: Token) -> "_Item":
        item = cls()
        item.written = token.info
        return item

    def render_number(
        self, console: Console, options: ConsoleOptions, number: int, last_number: int
    ) -> RenderResult:
        return super().render_number(console, options, int(self.written), max(int(self.written), last_number))


class _Markdown(markdown.Markdown):
    elements: ClassVar = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "list_item_open": _Item,
        "fence": _Code,
        "code_block": _Code,
    }

    def __init__(self, text: str) -> None:
        super().__init__("")
        self.parsed = _PARSER.parse(text)
        for block in self.parsed:
            _keep_characters(block.children or [])


def _keep_characters(tokens: Sequence[Token]) -> None:
    """Marks of emphasis may be part of `__init__.py` or `build/*.o`. Only `**` before a word is not."""
    are_literal = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            before = tokens[index - 1].content[-1:] if index else ""
            begins_word = before in _BEFORE_WORD and not tokens[index + 1].content.startswith("/")
            are_literal.append(token.markup != "**" or not begins_word)
            is_literal = are_literal[-1]
        else:
            is_literal = token.type in ("em_close", "strong_close") and are_literal.pop()
        if is_literal:
            token.type, token.tag, token.content = "text", "", token.markup
        elif token.type == "softbreak":  # the agents draw each line break
            token.type = "hardbreak"


def whole_markdown(text: str, width: int) -> list[Line] | None:
    """For clean text. None if a letter or a digit would be lost, as in a table that is too wide."""
    console = Console(width=max(width, 1), theme=_STYLES, color_system=None)
    lines = map(line_of, console.render_lines(_Markdown(text), pad=False))
    rows = [row for line in lines for row in wrapped(line, console.width, Span(""))]
    drawn = "".join(span.text for row in rows for span in row)
    is_whole = _letters(_FENCE_OR_NUMBER.sub("", text)) <= _letters(drawn)
    return rows[next((number for number, row in enumerate(rows) if row), 0) :] if is_whole else None


def line_of(segments: Iterable[Segment]) -> Line:
    line = [Span(segment.text, str(segment.style) if segment.style else None) for segment in segments]
    while line and not line[-1].text.strip():
        line.pop()
    return line


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, text))
