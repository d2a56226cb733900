"""Checks of how each pane was matched, and of whether Claude Code's files still read as expected."""

from collections.abc import Iterator

from ccmux.claude import titles
from ccmux.claude.commandline import is_script
from ccmux.claude.state import KNOWN_STATUSES, NEWEST_KNOWN, release
from ccmux.doctor.finding import Finding, note, ok, problem
from ccmux.model import Pane, State
from ccmux.monitor.feed import Feed
from ccmux.monitor.session import SessionMonitor
from ccmux.render.text import count

_REPORT = "upgrade ccmux; if that does not help, report it with this output"


def panes(feed: Feed) -> Iterator[Finding]:
    shown = {pane: monitor for monitor in feed.engine.monitors.values() for pane in monitor.listing.panes}
    for pane in feed.seen.panes if feed.seen else ():
        claude = feed.engine.census.in_panes.get(pane.id)
        if claude is None:
            yield _without_claude(pane)
        elif pane.id in shown:
            yield _matched(f"{pane.id}: pid {claude.process.pid} ({claude.process.name})", shown[pane.id])
        elif is_script(claude.process.argv):
            text = (
                f"{pane.id}: pid {claude.process.pid} is a script called claude, with no Claude Code below it"
            )
            yield note(text, "if it runs one over ssh or in a container, run tmux and ccmux there")
        else:
            text = f"{pane.id}: pid {claude.process.pid} views background jobs, and no single job can be told"
            yield note(text, "open a job; if two have one name, use `claude attach ID`")


def _without_claude(pane: Pane) -> Finding:
    text = f"{pane.id}: no Claude Code process below pid {pane.pid}"
    if titles.is_resting(pane.title) or titles.is_spinning(pane.title):
        remedy = (
            "if it runs over ssh or in a container, run tmux and ccmux there; else the title is a leftover"
        )
        return note(f"{text}, although the title looks like its", remedy)
    return ok(text)


def _matched(process: str, monitor: SessionMonitor) -> Finding:
    listing, session = monitor.listing, monitor.session
    reader = monitor.conversation and monitor.conversation.main
    found = f"transcript {listing.session_id}.jsonl in {listing.home}, by {listing.evidence}"
    if session.transcript and not (reader and reader.error):
        return ok(f"{process}, {session.state}; {found}")
    if reader and reader.error and not isinstance(reader.error, FileNotFoundError):
        return problem(
            f"{process}; cannot read {found}: {reader.error.strerror}", "check the file's type and owner"
        )
    if listing.session_id is None:
        remedy = "send it a prompt; Claude Code 2.1.150 and later name their transcripts exactly"
        return note(
            f"{process}; no session file in {listing.home}, and no transcript that is surely its own", remedy
        )
    if session.state is State.IDLE:
        return ok(f"{process}, idle; session {listing.session_id} by {listing.evidence}; no transcript yet")
    return note(
        f"{process}, {session.state}; there is no {found}",
        "unset CLAUDE_CODE_SKIP_PROMPT_HISTORY, if it is set",
    )


def files(feed: Feed) -> Iterator[Finding]:
    for path, discovery in feed.engine.homes.items():
        listed = sum(monitor.listing.home == path for monitor in feed.engine.monitors.values())
        yield ok(f"{path}: {count(listed, 'session')}")
        if odd := discovery.home.unreadable:
            yield note(
                f"{path}: {count(odd, 'session or job file')} could not be read", f"if it lasts, {_REPORT}"
            )
    findings = [finding for monitor in feed.engine.monitors.values() for finding in _drift(monitor)]
    yield from dict.fromkeys(findings) or [ok("no skipped lines, and no sign that the format has moved")]


def _drift(monitor: SessionMonitor) -> Iterator[Finding]:
    file, which = monitor.listing.file, f"session {(monitor.listing.session_id or '?')[:8]}"
    version = release(file.version if file else None)
    if file and file.status not in (None, *KNOWN_STATUSES):
        yield problem(f"{which} has a status that ccmux does not know: the format may have moved", _REPORT)
    if monitor.conversation:
        reader = monitor.conversation.main
        parser, tracker = reader.parser, reader.tracker
        version = version or release(tracker.version)
        if skipped := reader.skipped_lines - parser.misshapen:
            remedy = "a crash or a full disk leaves such lines; nothing else is affected"
            yield note(f"{which}: {count(skipped, 'line')} skipped in the part that was read", remedy)
        if parser.misshapen:
            skipped_records = (
                f"{count(parser.misshapen, 'record')} of a known type skipped for an unknown shape"
            )
            yield problem(f"{which}: {skipped_records}: the format may have moved", _REPORT)
        if tracker.responses > 2 and tracker.model is None:
            yield problem(f"{which}: no response reports its token use: the format may have moved", _REPORT)
        if parser.records + parser.foreign > 50 and not tracker.prompted_at and not tracker.responses:
            yield problem(f"{which}: no record is a prompt or a response: the format may have moved", _REPORT)
    if version > NEWEST_KNOWN:
        newer, known = (".".join(map(str, parts)) for parts in (version, NEWEST_KNOWN))
        yield note(
            f"Claude Code {newer} is newer than {known}, the last that ccmux was tried with",
            f"if a title is wrong, {_REPORT}",
        )
