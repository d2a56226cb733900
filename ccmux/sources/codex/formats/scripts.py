"""The calls that a script of code mode will make, where that can be told without running it.

That is so only if every argument is a literal, and the rest of the script can do nothing but print.
So each token must be on a short list, and anything else makes the script unreadable.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ccmux.sources.codex.formats.calls import STRING

_TOKEN = re.compile(rf"\s+|//[^\n\r\u2028\u2029]*|/\*.*?\*/|({STRING}|[\w$]+(?:\.\d+)?|.)", re.S)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.S)
_LETTER_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | dict.fromkeys(("\n", "\r\n"), "")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_HARMLESS = frozenset({"await", "text", "JSON", "Promise", "null", "(", ")", ",", ";", "]"})
_MEMBERS = frozenset({"stringify", "all", "allSettled", "output", "content", "text", "exit_code"})
_DECLARATIONS = ("const", "let", "var")
_QUOTES = ('"', "'", "`")


def literal_calls(script: str) -> list[tuple[str, Any]] | None:
    """Each tool's name, with its argument. None if the script may do anything else."""
    try:
        return list(_Reader(script).calls())
    except (ValueError, IndexError, RecursionError):
        return None


def strings_in(script: str) -> Iterator[str]:
    for token in _TOKEN.findall(script):
        try:
            yield _string(token)
        except ValueError:
            continue


class _Reader:
    def __init__(self, script: str) -> None:
        self._tokens = [token for token in reversed(_TOKEN.findall(script)) if token]
        self._strings: dict[str, str] = {}  # by the name of their constant
        self._names = {"tools", *_HARMLESS}

    def calls(self) -> Iterator[tuple[str, Any]]:
        previous = ""
        while self._tokens:
            token = self._tokens.pop()
            if token == "tools":
                self._expect(".")
                name = self._tokens.pop()
                self._expect("(")
                argument = {} if self._tokens[-1] == ")" else self._literal()
                self._expect(")")
                yield name, argument
            elif token in _DECLARATIONS:
                self._declare()
            elif token == ".":
                self._expect(*_MEMBERS)
            elif token.startswith(_QUOTES):
                _string(token)
            elif not (token in self._names or _NUMBER.fullmatch(token) or (previous, token) == ("(", "[")):
                raise ValueError(token)
            previous = token

    def _declare(self) -> None:
        name = self._tokens.pop()
        if name in self._names or not name.isidentifier():
            raise ValueError(name)
        self._expect("=")
        self._names.add(name)
        if self._tokens[-1].startswith(_QUOTES):
            self._strings[name] = _string(self._tokens.pop())
            self._expect(";")

    def _literal(self) -> Any:
        token = self._tokens.pop()
        if token == "{":
            return dict(self._member() for _ in self._until("}"))
        if token == "[":
            return [self._literal() for _ in self._until("]")]
        if token.startswith(_QUOTES):
            return _string(token)
        if token in self._strings:
            return self._strings[token]
        if token == "-":
            token += self._tokens.pop()
        if token.lstrip("-") in ("NaN", "Infinity"):
            raise ValueError(token)
        return json.loads(token)

    def _member(self) -> tuple[str, Any]:
        key = self._tokens[-1]
        if self._tokens[-2] in (",", "}"):  # as in {cmd}
            return key, self._literal()
        self._tokens.pop()
        self._expect(":")
        return _string(key) if key.startswith(_QUOTES) else key, self._literal()

    def _until(self, end: str) -> Iterator[None]:
        """Yields before each item of a list with commas."""
        while self._tokens[-1] != end:
            yield None
            if self._tokens[-1] != end:
                self._expect(",")
        self._tokens.pop()

    def _expect(self, *wanted: str) -> None:
        if (token := self._tokens.pop()) not in wanted:
            raise ValueError(token)


def _string(token: str) -> str:
    def character(match: re.Match[str]) -> str:
        if code := match[1] or match[2] or match[3]:
            return chr(int(code, 16))
        if match[4] in "123456789":  # an octal escape
            raise ValueError(match[0])
        return _LETTER_ESCAPES.get(match[4], match[4])

    is_computed = token.startswith("`") and "${" in _ESCAPE.sub("", token)
    if len(token) < 2 or not token.startswith(_QUOTES) or is_computed:
        raise ValueError(token)
    text = _ESCAPE.sub(character, token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji
