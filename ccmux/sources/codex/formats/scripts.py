"""The calls that a script of code mode will make, where that can be told without running it.

That is so only if every argument is a literal, and the rest of the script can do nothing but print.
So each token must be on a short list, and anything else makes the script unreadable.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ccmux.sources.codex.formats.calls import STRING

_COMMENT = r"//[^\n\r\u2028\u2029]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"\s+|{_COMMENT}|((?:String\.raw)?(?:{STRING})|[\w$]+(?:\.\d+)?|[=!]==?|.)", re.S)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.S)
_LETTER_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | dict.fromkeys(("\n", "\r\n"), "")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_HARMLESS_GLOBALS = {"text", "console", "JSON", "Promise"}
_HARMLESS_KEYWORDS = {"await", "typeof", "if", "else", "null", "undefined", "true", "false"}
_HARMLESS_SIGNS = {"==", "===", "!=", "!==", *"(){}],;?:!&|+"}
_UNSAFE_MEMBERS = re.compile(r"constructor|prototype|caller|arguments|__")  # they can run any text as code
_PRINTED_NAME = re.compile(r"\$\{([\w.]+)\}")
_DECLARATIONS = ("const", "let")
_RAW = "String.raw`"
_QUOTES = ('"', "'", "`", _RAW)


def literal_calls(script: str) -> list[tuple[str, Any]] | None:
    """Each tool's name, with its argument. None if the script may do anything else."""
    try:
        return list(_Reader(script).calls())
    except (ValueError, IndexError, RecursionError):
        return None


class _Reader:
    def __init__(self, script: str) -> None:
        self._tokens = [token for token in reversed(_TOKEN.findall(script)) if token]
        self._strings: dict[str, str] = {}  # by the name of their constant
        self._names = {"tools", *_HARMLESS_GLOBALS, *_HARMLESS_KEYWORDS, *_HARMLESS_SIGNS}

    def calls(self) -> Iterator[tuple[str, Any]]:
        previous, depth = "", 0
        while self._tokens:
            token = self._tokens.pop()
            if token == "tools":
                self._expect(".")
                name = self._tokens.pop()
                self._expect("(")
                argument = {} if self._tokens[-1] == ")" else self._literal()
                self._expect(")")
                yield name, argument
            elif token in _DECLARATIONS and depth == 0:  # one in a block would not hide a global such as eval
                self._declare()
            elif not self._is_harmless(token, previous):
                raise ValueError(token)
            previous, depth = token, depth + {"{": 1, "}": -1}.get(token, 0)

    def _is_harmless(self, token: str, previous: str) -> bool:
        following = self._tokens[-1] if self._tokens else ""
        if token == ".":
            return self._tokens.pop().isidentifier() and not _UNSAFE_MEMBERS.match(following)
        if token == "[":  # a list or an index, but never a member whose name is computed
            return previous == "(" or (following.isdecimal() and self._tokens[-2] == "]")
        if token.startswith(_QUOTES):
            return "${" not in _PRINTED_NAME.sub("", token) and len(token) > 1
        is_key = previous in ("{", ",") and following == ":" and token.isidentifier()
        return is_key or token in self._names or _NUMBER.fullmatch(token) is not None

    def _declare(self) -> None:
        first = self._tokens.pop()
        names = [self._tokens.pop() for _ in self._until("]")] if first == "[" else [first]
        if any(name in self._names or not name.isidentifier() for name in names):
            raise ValueError(first)
        self._expect("=")
        self._names.update(names)
        is_text = self._tokens[-1].startswith(_QUOTES) and first != "["
        if is_text and self._tokens[-2] in (";", "await", "text", *_DECLARATIONS):
            self._strings[first] = _string(self._tokens.pop())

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

    def _expect(self, wanted: str) -> None:
        if (token := self._tokens.pop()) != wanted:
            raise ValueError(token)


def _string(token: str) -> str:
    def character(match: re.Match[str]) -> str:
        if code := match[1] or match[2] or match[3]:
            return chr(int(code, 16))
        if match[4] in "123456789":  # an octal escape
            raise ValueError(match[0])
        return _LETTER_ESCAPES.get(match[4], match[4])

    if token.startswith(_RAW) and "${" not in token:
        return token[len(_RAW) : -1]
    is_computed = token.startswith("`") and "${" in _ESCAPE.sub("", token)
    if len(token) < 2 or token[0] not in "\"'`" or is_computed:
        raise ValueError(token)
    text = _ESCAPE.sub(character, token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji
