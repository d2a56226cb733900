"""For `ccmux doctor`: how each pane was matched, and whether Claude Code's files still read as expected."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ccmux.model.finding import Finding, note, ok, problem
from ccmux.model.screen import Pane
from ccmux.model.session import State
from ccmux.sources.base import UPGRADE_OR_REPORT, Diagnosis
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.find.processes import ClaudeProcess
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.formats import titles
from ccmux.sources.claude.formats.state import KNOWN_STATUSES
from ccmux.sources.claude.formats.transcript.tracker import Turn
from ccmux.sources.claude.formats.versions import NEWEST_KNOWN, release
from ccmux.sources.claude.status_line import status_line_findings
from ccmux.sources.common.argv import is_script
from ccmux.system.processes import is_shell
from ccmux.text import count


def diagnose(
    panes: Iterable[Pane],
    processes: Mapping[str, ClaudeProcess],
    readers: Sequence[SessionReader],
    config_dirs: Iterable[ConfigDir],
) -> Diagnosis:
    shown = {pane: reader for reader in readers for pane in reader.listing.panes}
    findings = {pane.id: _of_pane(pane, processes.get(pane.id), shown.get(pane.id)) for pane in panes}
    said = {pane: finding for pane, finding in findings.items() if finding}
    return Diagnosis(said, tuple(_of_files(config_dirs, readers)))


def _of_pane(pane: Pane, claude: ClaudeProcess | None, reader: SessionReader | None) -> Finding | None:
    claude = claude or (reader.listing.claude if reader else None)
    if claude is None:
        return _without_process(pane)
    process = f"{pane.id}: pid {claude.pid}"
    if reader:
        return _matched(f"{process} ({claude.process.name})", reader)
    if is_script(claude.process.argv):
        return note(
            f"{process} is a script called claude, with no Claude Code below it",
            "if it runs one over ssh, name that host in @ccmux-hosts",
        )
    return note(
        f"{process} shows background jobs, and ccmux cannot tell which one",
        "open a job; if two have one name, use `claude attach ID`",
    )


def _without_process(pane: Pane) -> Finding | None:
    if not is_shell(pane.command) or not (titles.is_resting(pane.title) or titles.is_spinning(pane.title)):
        return None
    return note(
        f"{pane.id}: no Claude Code process below pid {pane.pid}, although the title is Claude Code's",
        "the title is a leftover; the next program to set one replaces it",
    )


def _matched(process: str, reader: SessionReader) -> Finding:
    listing, session = reader.listing, reader.session
    error = reader.conversation.main.error if reader.conversation else None
    found = f"transcript {listing.session_id}.jsonl in {listing.config_dir}, by {listing.evidence}"
    if reader.failure:
        return problem(
            f"{process}, {session.state}; reading its files failed with {reader.failure}", UPGRADE_OR_REPORT
        )
    if session.state is State.UNKNOWN:
        return note(
            f"{process}; its state is unknown: {_why_unknown(reader)}",
            "send it a prompt; its next turn shows its state",
        )
    if session.transcript and not error:
        return ok(f"{process}, {session.state}; {found}")
    if error and not isinstance(error, FileNotFoundError):
        return problem(f"{process}; cannot read {found}: {error.strerror}", "check the file's type and owner")
    if listing.session_id is None:
        return note(
            f"{process}; no session file in {listing.config_dir}, and no transcript that is surely its own",
            "send it a prompt; Claude Code 2.1.150 and later name their transcripts exactly",
        )
    if session.state is State.IDLE:
        return ok(f"{process}, idle; session {listing.session_id} by {listing.evidence}; no transcript yet")
    return note(
        f"{process}, {session.state}; there is no {found}",
        "unset CLAUDE_CODE_SKIP_PROMPT_HISTORY, if it is set",
    )


def _why_unknown(reader: SessionReader) -> str:
    listing = reader.listing
    status = "its session file has no status" if listing.file else f"no session file in {listing.config_dir}"
    if reader.session.transcript is None:
        return f"{status}, and no transcript that is surely its own"
    if listing.sharers:
        return f"{status}, and another process writes to its transcript too"
    if reader.main.turn is Turn.OPEN:
        return f"{status}, and its title has stopped in mid-turn, as after Esc or at a dialog"
    return f"{status}, and this process has taken no turn"


def _of_files(config_dirs: Iterable[ConfigDir], readers: Sequence[SessionReader]) -> Iterator[Finding]:
    for config_dir in config_dirs:
        listed = sum(reader.listing.config_dir == config_dir.path for reader in readers)
        yield ok(f"{config_dir.path}: {count(listed, 'session')}")
        yield from status_line_findings(config_dir.path)
        if config_dir.unreadable:
            files = count(config_dir.unreadable, "session or job file")
            yield note(f"{config_dir.path}: {files} could not be read", f"if it lasts, {UPGRADE_OR_REPORT}")
    findings = [finding for reader in readers for finding in _format_changes(reader)]
    yield from dict.fromkeys(findings) or [ok("no skipped lines, and no sign that the format has changed")]


def _format_changes(reader: SessionReader) -> Iterator[Finding]:
    file, which = reader.listing.file, f"session {(reader.listing.session_id or '?')[:8]}"
    version = release(file.version if file else None)
    if file and file.status not in (None, *KNOWN_STATUSES):
        yield problem(
            f"{which} has a status that ccmux does not know: the format may have changed", UPGRADE_OR_REPORT
        )
    if reader.conversation:
        main = reader.conversation.main
        parser, tracker = main.parser, main.tracker
        version = version or release(tracker.version)
        if skipped := main.skipped_lines:
            remedy = "a crash or a full disk leaves such lines; nothing else is affected"
            yield note(f"{which}: {count(skipped, 'line')} skipped in the part that was read", remedy)
        if parser.malformed_records:
            odd_records = f"{count(parser.malformed_records, 'record')} with a field in an unknown shape"
            yield problem(f"{which}: {odd_records}: the format may have changed", UPGRADE_OR_REPORT)
        if tracker.responses > 2 and tracker.model is None:
            yield problem(
                f"{which}: no response reports its token use: the format may have changed", UPGRADE_OR_REPORT
            )
        if parser.records + parser.unknown_records > 50 and not tracker.prompted_at and not tracker.responses:
            yield problem(
                f"{which}: no record is a prompt or a response: the format may have changed",
                UPGRADE_OR_REPORT,
            )
    if version > NEWEST_KNOWN:
        newer, known = (".".join(map(str, parts)) for parts in (version, NEWEST_KNOWN))
        yield note(
            f"Claude Code {newer} is newer than {known}, the last that ccmux was tried with",
            f"if a title is wrong, {UPGRADE_OR_REPORT}",
        )
