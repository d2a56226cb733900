"""What a wrapper script would give a conversation that was started past it."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ccmux.model.program import Program
from ccmux.model.restore import Reopening

_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s()'";|&])+""")
_NOT_FOR_THE_AGENT = re.compile(r"^\s*#.*|\bexec -a \S+", re.M)
_PASSED_ON = re.compile(r"\$\{?[@*]")


def added_by_script(script: str, conversation: Reopening, program: Program) -> Iterator[str]:
    """Each flag or variable that it adds, as the end of a sentence."""
    script = _NOT_FOR_THE_AGENT.sub("", script.replace("\\\n", " "))
    own = [_unquoted(word) for word in conversation.flags]
    for flag, values in _flags(script):
        has_it = flag in own and all((flag, value) in pairwise(own) for value in values)
        if re.fullmatch(program.rights_flags, flag) and not has_it:
            yield f"adds {flag}"
    for name in dict.fromkeys(re.findall(r"\b([A-Z]\w+)=", script)):
        value = conversation.variables.get(name)
        if re.fullmatch(program.account_variables, name) and not (value and value in script):
            yield f"sets {name}"


def _flags(script: str) -> Iterator[tuple[str, list[str]]]:
    for line in script.splitlines():
        # Elsewhere a short flag is another command's, as in `mkdir -p`.
        may_have_short_flags = _PASSED_ON.search(line) or re.search(r"""=[("']*-""", line)
        words = [part for word in _WORD.findall(line) for part in _parts(_unquoted(word))]
        for index, word in enumerate(words):
            if word.startswith("-" if may_have_short_flags else "--"):
                values = takewhile(_is_value, words[index + 1 :])
                yield word, [os.path.expanduser(os.path.expandvars(value)) for value in values]


def _parts(word: str) -> list[str]:
    """One word can hold several, as in FLAGS="--a b", --a=b and -ab."""
    word = re.sub(r"^\w+\+?=(?=-)", "", word)
    return re.sub(r"^(--[\w-]+)=|^(-\w)(?=\w)", r"\1\2 ", word).split() if word.startswith("-") else [word]


def _is_value(word: str) -> bool:
    return not (word.startswith("-") or _PASSED_ON.match(word))


def _unquoted(word: str) -> str:
    return re.sub(r"""["']""", "", word)
