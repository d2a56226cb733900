"""What an approval of Codex's would allow. The screen says which call is meant, and the rollout has it.

At no size does the screen have a patch, an MCP call's arguments or a command's tabs.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from msgspec.structs import replace

from ccmux.render.unwrap import may_be_wrapped, prose, squeezed
from ccmux.screen import Choice, Dialog, DialogKind, OpenCall, Shortfall
from ccmux.sources.codex.formats.scripts import strings_in

SCRIPT = "exec"  # the name of an OpenCall whose script cannot be read; its input has `input`
_MARGINS = 4
_VERBATIM = ("$ ", "Input: ")
_PATCH_PATH = re.compile(r"^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$", re.M)
_PATCH_BRACKET = re.compile(r"\A\s*\*\*\* Begin Patch\n|\n\*\*\* End Patch\s*\Z")
_MCP_QUESTION = re.compile(r'Allowthe(.+)MCPservertoruntool"(.+?)"\?')
_COMPUTED = "a script computes it, so what it does cannot be told"
_UNRECORDED = "Codex shows only part of it, and no single call in its rollout fits"


def read_approval(
    body: Sequence[str], choices: Sequence[Choice], width: int, calls: Sequence[OpenCall]
) -> Dialog:
    """`body` is its rows, without their margin."""
    start = next((number for number, row in enumerate(body) if row.startswith(_VERBATIM)), len(body))
    lines = prose(body[:start], width - _MARGINS)
    asker = next((line.removeprefix("Thread: ") for line in lines if line.startswith("Thread: ")), None)
    dialog = Dialog(kind=DialogKind.PERMISSION, text="\n".join(lines), gist=lines[0], asker=asker)
    own = [call for call in calls if asker and call.asker and asker.startswith(call.asker)] or calls
    is_patch = "following edits" in " ".join(lines[:2]) or any("these files" in one.text for one in choices)
    if is_patch:
        return _patch(replace(dialog, text="\n".join([*lines, *body[start:]])), body, own)
    if body[0] == "Field 1/1":
        return _mcp_call(dialog, body[1:], width, own)
    return _command(dialog, body[start:], width, own) if body[start:] else dialog


def _command(dialog: Dialog, rows: Sequence[str], width: int, calls: Sequence[OpenCall]) -> Dialog:
    shown = "\n".join(rows)
    fitting = [(call, text) for call in calls for text in _commands(call) if _is_drawn_as(text, shown)]
    gist = " ".join(shown.removeprefix("$ ").split())
    if len({text for _, text in fitting}) == 1:
        call, command = fitting[0]
        is_sole = all(other is call for other, _ in fitting)
        directory = call.input.get("workdir") if is_sole else None
        place = [f"Directory: {directory}", ""] if directory else []
        text = "\n".join([dialog.text, *place, f"$ {command}"])
        return replace(dialog, text=text, gist=gist, call=call.id if is_sole else None)
    is_narrow = may_be_wrapped(rows, width - _MARGINS)
    may_have_tab = any(
        re.search(r"\t|\\t", str(call.input["input"])) for call in calls if call.name == SCRIPT
    )
    return replace(
        dialog,
        text=f"{dialog.text}\n{shown}",
        gist=gist,
        shortfall=Shortfall(drawn_width=width, is_narrow=True) if is_narrow else None,
        withheld="a script computes it, and Codex does not draw its tabs" if may_have_tab else None,
    )


def _commands(call: OpenCall) -> Iterator[str]:
    if call.name == SCRIPT:  # any of its strings will do, since the screen has the last word
        yield from strings_in(str(call.input["input"]))
    elif isinstance(command := call.input.get("cmd") or call.input.get("command"), str):
        yield command


def _is_drawn_as(command: str, shown: str) -> bool:
    def visible(text: str) -> str:
        return "".join(filter(str.isprintable, squeezed(text)))

    return visible(shown) == visible(f"${command}")


def _patch(dialog: Dialog, body: Sequence[str], calls: Sequence[OpenCall]) -> Dialog:
    destinations = squeezed("".join(body)).split("Destination:")[1:]
    fitting = [(call, text) for call in calls if (text := _patch_of(call)) and _changes(text, destinations)]
    dialog = replace(dialog, gist=" ".join(["Edit:", *map(posixpath.basename, destinations)]))
    return _with_sole(dialog, fitting, [call for call in calls if _may_call(call, "apply_patch")])


def _patch_of(call: OpenCall) -> str | None:
    if call.name == "apply_patch":
        return _PATCH_BRACKET.sub("", str(call.input.get("input", "")))
    # Codex takes `apply_patch <<EOF` in a command for a patch too.
    commands = () if call.name == SCRIPT else _commands(call)
    return next((f"$ {command}" for command in commands if "*** Begin Patch" in command), None)


def _changes(patch: str, destinations: Sequence[str]) -> bool:
    """Whether it changes just those files. 0.142.2 names none."""
    files: list[list[str]] = []  # each with its new name, if it is moved
    for action, path in _PATCH_PATH.findall(patch):
        ending = "/" + re.sub(r"^(\.\./|/)+", "", posixpath.normpath(squeezed(path)))
        if action == "Move to" and files:
            files[-1].append(ending)
        else:
            files.append([ending])
    endings = tuple(ending for names in files for ending in names)
    has_all = all(any(one.endswith(tuple(names)) for one in destinations) for names in files)
    return not destinations or (has_all and all(one.endswith(endings) for one in destinations))


def _mcp_call(dialog: Dialog, rows: Sequence[str], width: int, calls: Sequence[OpenCall]) -> Dialog:
    lines, shown = prose(rows, width - _MARGINS), squeezed("".join(rows))
    question = _MCP_QUESTION.match(shown)
    name = _plain(f"mcp{question[1]}{question[2]}") if question else None
    named = [call for call in calls if call.name.startswith("mcp__") and name in (None, _plain(call.name))]
    if len(named) > 1:
        named = [call for call in named if _has_arguments(call, shown)]
    fitting = [(call, "\n".join(_argument(*one) for one in call.input.items())) for call in named]
    dialog = replace(dialog, text="\n".join(lines), gist=lines[0] if lines else "")
    if question and len(fitting) == 1:  # in place of the few arguments that are drawn
        dialog = replace(dialog, text=f'Allow the {question[1]} MCP server to run tool "{question[2]}"?')
    return _with_sole(dialog, fitting, [call for call in calls if _may_call(call, "mcp__")])


def _has_arguments(call: OpenCall, shown: str) -> bool:
    """Whether each of its arguments that is drawn begins as it does there."""
    starts = {name: squeezed(str(value))[:40] for name, value in call.input.items() if isinstance(value, str)}
    return all(f"{name}:{start}" in shown for name, start in starts.items() if f"{name}:" in shown)


def _argument(name: str, value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"{name}:\n{indent(text, '  ')}" if "\n" in text else f"{name}: {text}"


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _may_call(call: OpenCall, tool: str) -> bool:
    return call.name == SCRIPT and tool in str(call.input["input"])


def _with_sole(
    dialog: Dialog, fitting: Sequence[tuple[OpenCall, str]], scripts: Sequence[OpenCall]
) -> Dialog:
    if scripts:
        texts = [str(script.input["input"]) for script in scripts]
        return replace(dialog, text="\n\n".join([dialog.text, *texts]), withheld=_COMPUTED)
    if len({text for _, text in fitting}) != 1:
        return replace(dialog, withheld=_UNRECORDED)
    call, text = fitting[0]
    return replace(
        dialog, text=f"{dialog.text}\n\n{text}".rstrip("\n"), call=call.id if len(fitting) == 1 else None
    )
