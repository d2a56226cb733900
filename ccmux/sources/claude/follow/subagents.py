"""Keeping up with the files of one session's subagents."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from os.path import basename, dirname, join

from ccmux.model.times import is_before, is_since, latest
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.activity import AgentFiles
from ccmux.sources.claude.formats.sidecars import AGENT_META, JOURNAL_ENTRY
from ccmux.sources.claude.transcript import peek_opening
from ccmux.sources.common.decoding import decode
from ccmux.system.files import modified, names_in, read_small
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.request import Watch
from ccmux.system.watch.watcher import Watcher

_ENDED_KEPT = 16
_JOURNAL = "journal.jsonl"


class SubagentFolders:
    """`subagents/`, the folder of each Workflow run in it, and for old versions the project's own."""

    def __init__(self, transcript: str, watcher: Watcher, on_change: Callable[[], object]) -> None:
        self.files: dict[str, AgentFiles] = {}
        self.transcripts: dict[str, str] = {}  # agent id: its transcript, written yet or not
        self._transcript = transcript
        self._root = paths.subagents_dir(transcript)
        self._workflows = join(self._root, "workflows")
        self._watcher = watcher
        self._on_change = on_change
        self._watches: dict[str, Watch] = {}
        self._journals: dict[str, tuple[Tail, set[str]]] = {}
        self._changed: set[str] = set()
        self._cutoff: float | None = None
        self._retired_at: dict[str, float] = {}  # by folder: the last write of any agent retired from it
        self._follow(self._root)

    def close(self) -> None:
        for watch in self._watches.values():
            watch.close()

    def include_project_folder(self) -> None:
        """2.0 keeps agents' files beside the transcript, among those of other sessions."""
        self._follow(dirname(self._transcript))

    def rescan(self) -> None:
        self._changed.update(self._watches)

    def update(self, cutoff: float | None) -> set[str]:
        """Read what has changed, and return the ids concerned. Drop agents last alive before `cutoff`."""
        if cutoff != self._cutoff:
            self._cutoff = cutoff
            for agent_id in [agent.id for agent in self.files.values() if is_before(agent.alive_at, cutoff)]:
                self._drop(agent_id)
        touched: dict[str, str] = {}
        while self._changed:
            path = self._changed.pop()
            if path in self._watches:
                self._changed.update(self._entries(path))
                touched |= {key: path for key, file in self.transcripts.items() if dirname(file) == path}
            elif path == self._workflows or dirname(path) == self._workflows:
                self._follow(path)
            elif basename(path) == _JOURNAL:
                touched |= dict.fromkeys(self._read_journal(path), dirname(path))
            elif owner := paths.agent_id(basename(path)):
                touched[owner] = dirname(path)
        for agent_id, folder in touched.items():
            self._load(agent_id, folder)
        return set(touched)

    def retire(self, needed: set[str]) -> None:
        """Forget all but the latest of the agents that have ended. A write brings one back."""
        if len(self.files) - len(needed) > 2 * _ENDED_KEPT:
            ended = sorted(self.files.keys() - needed, key=lambda key: self.files[key].alive_at)
            for agent_id in ended[:-_ENDED_KEPT]:
                self._retired_at[dirname(self.transcripts[agent_id])] = self.files[agent_id].alive_at
                self._drop(agent_id)

    def _entries(self, folder: str) -> Iterator[str]:
        """Without the retired agents' files, or every rescan would read them all again."""
        retired_at = self._retired_at.get(folder)
        for name in names_in(folder):
            path = join(folder, name)
            is_retired = retired_at and paths.agent_id(name) and is_since(retired_at, modified(path))
            if not is_retired:
                yield path

    def _follow(self, folder: str) -> None:
        if folder not in self._watches:
            self._watches[folder] = self._watcher.directory(folder, self._note)
            self._changed.add(folder)

    def _note(self, path: str) -> None:
        self._changed.add(path)
        self._on_change()

    def _drop(self, agent_id: str) -> None:
        self.files.pop(agent_id, None)
        self.transcripts.pop(agent_id, None)

    def _load(self, agent_id: str, folder: str) -> None:
        transcript, meta_path = (join(folder, f"agent-{agent_id}.{end}") for end in ("jsonl", "meta.json"))
        written, meta_written = modified(transcript), modified(meta_path)
        alive_at = latest(written, meta_written)
        if alive_at is None or is_before(alive_at, self._cutoff):
            self._drop(agent_id)
            return
        known = self.files.get(agent_id) or AgentFiles(agent_id, None, alive_at)
        # Older versions write the file in place, so it may be empty for a moment.
        meta = (decode(AGENT_META, read_small(meta_path)) or known.meta) if meta_written else None
        started, digest = known.started, known.digest
        if written and digest is None:
            opening = peek_opening(transcript, sidechain=True)
            is_shared_folder = folder == dirname(self._transcript)
            if is_shared_folder and opening.session_id != paths.session_id(self._transcript):
                return
            started, digest = opening.created, opening.digest or (0 if opening.complete else None)
        workflow = basename(folder) if dirname(folder) == self._workflows else None
        journalled = folder in self._journals and agent_id in self._journals[folder][1]
        started = started or meta_written
        self.files[agent_id] = AgentFiles(agent_id, meta, alive_at, started, digest, workflow, journalled)
        self.transcripts[agent_id] = transcript

    def _read_journal(self, path: str) -> set[str]:
        """The agents whose ends it has newly recorded."""
        tail, ended = self._journals.setdefault(dirname(path), (Tail(path), set()))
        newly_ended: set[str] = set()
        try:
            for lines in tail.slices():
                entries = (decode(JOURNAL_ENTRY, line) for line in lines.split(b"\n") if line)
                ends = (entry for entry in entries if entry and entry.type != "started")
                newly_ended.update(entry.agent_id for entry in ends if entry.agent_id)
        except Rewritten:
            del self._journals[dirname(path)]
            self._changed.add(path)
        except OSError:
            pass
        ended |= newly_ended
        return newly_ended


def find_earlier_transcript(transcript: str, agent_id: str) -> str | None:
    """After /clear an agent carries on in the new session, but its past is in the old one's folder."""
    project, found = dirname(transcript), {}
    with suppress(OSError), os.scandir(project) as entries:
        for entry in entries:
            path = join(entry.path, "subagents", f"agent-{agent_id}.jsonl")
            if entry.name != paths.session_id(transcript) and entry.is_dir() and (written := modified(path)):
                found[path] = written
    return max(found, key=found.__getitem__, default=None)
