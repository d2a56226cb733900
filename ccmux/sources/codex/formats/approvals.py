"""What an approval of Codex's would allow. The screen says which call is meant, and the rollout has it.

However large, the screen never shows a patch, all of an MCP call's arguments, or a command's tabs.
"""

import json
import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from ccmux.model.screen import Choice, Dialog, DialogKind, OpenCall, Shortfall
from ccmux.sources.common.calls import arguments_text
from ccmux.unwrap import can_wrap_into, may_be_wrapped, one_line, prose, squeezed

SCRIPT = "exec"  # the name of an OpenCall whose script cannot be read; its input has `input`
_MARGINS = 4
_VERBATIM = ("$ ", "Input: ")
_PATCH_PATH = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.M)
_PATCH_BRACKET = re.compile(r"\A\s*\*\*\* Begin Patch\n|\n\*\*\* End Patch\s*\Z")
_MCP_QUESTION = re.compile(r'Allowthe(.+)MCPservertoruntool"(.+?)"\?')
_FOR_FILES = "Yes, and don't ask again for these files"
_DRAWN_ARGUMENTS = 3
_DRAWN_LENGTH = 45  # of an argument, at least
_COMPUTED = "a script computes it, so what it does cannot be told"
_UNRECORDED = "Codex shows only part of it, and no single call in its transcript fits"


def read_approval(
    body: Sequence[str], choices: Sequence[Choice], width: int, calls: Sequence[OpenCall]
) -> Dialog:
    """`body` is its rows, without their margin."""
    start = next((number for number, row in enumerate(body) if row.startswith(_VERBATIM)), len(body))
    lines = prose(body[:start], width - _MARGINS)
    asker = next((line.removeprefix("Thread: ") for line in lines if line.startswith("Thread: ")), None)
    dialog = Dialog(kind=DialogKind.PERMISSION, text="\n".join(lines), gist=lines[0], asker=asker)
    own = [call for call in calls if asker and asker.partition(" [")[0] == call.asker] or calls
    if "following edits" in " ".join(lines[:2]) or any(choice.text == _FOR_FILES for choice in choices):
        return _patch(replace(dialog, text="\n".join([*lines, *body[start:]])), body, own)
    if body[0] == "Field 1/1":
        return _mcp_call(dialog, body[1:], width, own)
    return _command(dialog, body[start:], width, own) if body[start:] else dialog


def _command(dialog: Dialog, rows: Sequence[str], width: int, calls: Sequence[OpenCall]) -> Dialog:
    drawn = [_visible(row) for row in rows]
    commands = [(call, text) for call in calls if (text := _command_of(call)) is not None]
    fitting = [(call, text) for call, text in commands if can_wrap_into(_visible(f"$ {text}"), drawn)]
    start = squeezed("".join(drawn[:-1]))  # the last row may only say how many are out of sight
    lookalikes = [call for call, text in commands if squeezed(_visible(f"${text}")).startswith(start)]
    scripts = [call for call in calls if _may_call(call, "exec_command")]
    gist = one_line(rows).removeprefix("$ ")
    dialog = replace(dialog, gist=gist, lookalikes=tuple(call.id for call in (*lookalikes, *scripts)))
    if len({text for _, text in fitting}) == 1 and not scripts:
        call, command = fitting[0]
        workdirs = (candidate.input.get("workdir") for candidate, _ in fitting)
        directories = sorted({f"Directory: {path}" for path in workdirs if path})
        text = "\n".join([dialog.text, *directories, *[""] * bool(directories), f"$ {command}"])
        return replace(dialog, text=text, call=call.id if len(fitting) == 1 else None)
    is_narrow = may_be_wrapped(rows, width - _MARGINS)
    may_have_tab = any(re.search(r"\t|\\t", str(script.input["input"])) for script in scripts)
    return replace(
        dialog,
        text="\n".join([dialog.text, *rows]),
        shortfall=Shortfall(is_narrow=True) if is_narrow else None,
        withheld="a script computes it, and Codex does not draw its tabs" if may_have_tab else None,
    )


def _command_of(call: OpenCall) -> str | None:
    command = call.input.get("cmd") or call.input.get("command")
    return command if isinstance(command, str) and not call.name.startswith("mcp__") else None


def _visible(text: str) -> str:
    """Without what Codex does not draw."""
    return "".join(character for character in text if character.isprintable() or character == "\n")


def _patch(dialog: Dialog, body: Sequence[str], calls: Sequence[OpenCall]) -> Dialog:
    destinations = squeezed("".join(body)).split("Destination:")[1:]
    patches = [(call, text) for call in calls if (text := _patch_of(call))]
    fitting = [(call, text) for call, text in patches if _changes(text, destinations, call.directory)]
    if not fitting:  # a command can change its directory first, so compare only the ends of the paths
        fitting = [(call, text) for call, text in patches if _changes(text, destinations, None)]
    dialog = replace(dialog, is_edit=True, gist=" ".join(["Edit:", *map(posixpath.basename, destinations)]))
    return _with_sole(dialog, fitting, [call for call in calls if _may_call(call, "apply_patch")])


def _patch_of(call: OpenCall) -> str | None:
    if call.name == "apply_patch":
        return _PATCH_BRACKET.sub("", str(call.input.get("input", "")))
    # Codex takes `apply_patch <<EOF` in a command for a patch too.
    command = _command_of(call) or ""
    return f"$ {command}" if "*** Begin Patch" in command else None


def _changes(patch: str, destinations: Sequence[str], directory: str | None) -> bool:
    """Whether it changes just those files. 0.142.2 names none."""
    files: list[list[str]] = []  # each with its new name, if it is moved
    for action, path in _PATCH_PATH.findall(patch):
        resolved = posixpath.normpath(squeezed(posixpath.join(directory or "", path)))
        ending = "/" + re.sub(r"^(\.\./|/)+", "", resolved)
        if action == "Move to" and files:
            files[-1].append(ending)
        else:
            files.append([ending])
    endings = tuple(ending for names in files for ending in names)
    has_all = all(any(shown.endswith(tuple(names)) for shown in destinations) for names in files)
    return not destinations or (has_all and all(shown.endswith(endings) for shown in destinations))


def _mcp_call(dialog: Dialog, rows: Sequence[str], width: int, calls: Sequence[OpenCall]) -> Dialog:
    lines, shown = prose(rows, width - _MARGINS), squeezed("".join(rows))
    question = _MCP_QUESTION.match(shown)
    name = _plain(f"mcp{question[1]}{question[2]}") if question else None
    named = [call for call in calls if call.name.startswith("mcp__") and name in (None, _plain(call.name))]
    if question:
        named = [call for call in named if _has_arguments(call, shown[question.end() :])]
    fitting = [(call, arguments_text(call.input)) for call in named]
    dialog = replace(dialog, text="\n".join(lines), gist=lines[0] if lines else "")
    if question and len(fitting) == 1:  # in place of the few arguments that are drawn
        dialog = replace(dialog, text=f'Allow the {question[1]} MCP server to run tool "{question[2]}"?')
    return _with_sole(dialog, fitting, [call for call in calls if _may_call(call, "mcp__")])


def _has_arguments(call: OpenCall, shown: str) -> bool:
    """Whether that is how its first few arguments are drawn. 0.142.2 draws none."""

    def pattern(value: object) -> str:
        if isinstance(value, dict | list | float):  # Codex spells these in its own way
            return ".+?"
        text = value if isinstance(value, str) else json.dumps(value)
        start = re.escape(squeezed(_visible(text[:_DRAWN_LENGTH])))
        return start if len(text) <= _DRAWN_LENGTH else f"{start}.*?"

    argument = "|".join(f"{re.escape(squeezed(name))}:{pattern(value)}" for name, value in call.input.items())
    count = min(len(call.input), _DRAWN_ARGUMENTS)
    return not shown or re.fullmatch(f"(?:{argument}){{{count}}}", _visible(shown)) is not None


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
    call_id = call.id if len(fitting) == 1 else None
    return replace(dialog, text=f"{dialog.text}\n\n{text}".rstrip("\n"), call=call_id)
