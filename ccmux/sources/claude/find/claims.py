"""Giving each live session of one config directory its transcript, and knowing which are left over."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from ccmux.model.times import earliest, is_since, plus
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.find.processes import ClaudeProcess
from ccmux.sources.claude.formats import matching, paths
from ccmux.sources.claude.formats.sidecars import SessionFile
from ccmux.sources.claude.transcript import TranscriptReader
from ccmux.system.files import modified, revision

_FINAL_WRITE_DELAY = 2.0  # a session's final records may land this long after it is seen to end
_MOST_REMEMBERED = 1000
_INFERRED = "its directory and the times of its records"


class ExitLog:
    """When sessions were seen to lose their processes. Before 2.1.250, a clean exit leaves no trace."""

    def __init__(self) -> None:
        # By session id. It is replaced and never changed, so reports can hold it.
        self.times: Mapping[str, float] = {}

    def note(self, session_ids: Iterable[str], now: float) -> None:
        self.learn(dict.fromkeys(session_ids, now))

    def learn(self, exits: Mapping[str, float]) -> bool:
        """True if any of them is news."""
        news = {key: at for key, at in exits.items() if not is_since(self.times.get(key), at)}
        if news:
            self.times = dict(
                sorted({**self.times, **news}.items(), key=lambda item: item[1])[-_MOST_REMEMBERED:]
            )
        return bool(news)


class Claims:
    def __init__(self, config_dir: ConfigDir, exits: ExitLog) -> None:
        self._config_dir = config_dir
        self._claimed: set[str] = set()  # session ids
        self._of_jobs: frozenset[str] = frozenset()  # the same, of all jobs, listed or not
        self._exits = exits
        self._startup_ids: dict[str, str] = {}  # process key: the session id that it started with
        self._last_named: dict[str, str] = {}  # process key: the id in its session file, which may be swept
        self._inferred: dict[tuple[str, str | None], str] = {}
        self._last_records: dict[str, tuple[object, float | None]] = {}  # by path, with its revision

    def is_free(self, path: str, written: float) -> bool:
        """Whether nobody holds it, and it has been written since anyone did."""
        session_id = paths.session_id(path)
        free_since = plus(self._exits.times.get(session_id), _FINAL_WRITE_DELAY)
        is_held = session_id in self._claimed or session_id in self._of_jobs
        return not is_held and is_since(written, free_since)

    def settle(
        self,
        running: Mapping[str, tuple[Listing, ClaudeProcess]],
        background: Sequence[Listing],
        of_jobs: frozenset[str],
        abandoned: Iterable[SessionFile],
        now: float,
    ) -> list[Listing]:
        self._of_jobs = of_jobs
        self._read_startup_todos(running)
        named = {key: self._locate(self._name(*pair)) for key, pair in running.items()}
        known = (
            (key, listing.session_id or self._last_named.get(key)) for key, (listing, _) in running.items()
        )
        self._last_named = {key: session_id for key, session_id in known if session_id}
        jobs = [self._locate(listing) for listing in background]
        before = self._claimed
        self._claimed = {listing.session_id for listing in (*named.values(), *jobs) if listing.session_id}
        self._exits.note(
            {file.session_id for file in abandoned if file.session_id} - self._exits.times.keys(), now
        )
        self._inferred = {
            (key, named_id): path
            for (key, named_id), path in self._inferred.items()
            if key in named
            and named[key].session_id == named_id
            and paths.session_id(path) not in self._claimed
        }
        held = self._claimed | set(map(paths.session_id, self._inferred.values()))
        self._exits.note(before - held, now)
        self._claimed = held
        by_folder = defaultdict(list)
        for key, (_, claude) in running.items():
            by_folder[_folder(named[key])].append((named[key], claude))
        for folder, group in by_folder.items():
            self._infer(folder, group)
        self._claimed |= set(map(paths.session_id, self._inferred.values()))
        return [*map(self._with_latest, named.values()), *jobs]

    def _read_startup_todos(self, running: Mapping[str, tuple[Listing, ClaudeProcess]]) -> None:
        self._startup_ids = {key: todo_id for key, todo_id in self._startup_ids.items() if key in running}
        starts = {
            key: claude.process.started
            for key, (listing, claude) in running.items()
            if not listing.file and key not in self._startup_ids
        }
        if starts:
            todos = self._config_dir.startup_todos(min(starts.values()))
            taken = {*self._startup_ids.values(), *(listing.session_id for listing, _ in running.values())}
            free = {session_id: at for session_id, at in todos.items() if session_id not in taken}
            self._startup_ids |= matching.match_startup_todos(starts, free)

    def _name(self, listing: Listing, claude: ClaudeProcess) -> Listing:
        if listing.session_id:
            return listing
        if earlier := self._last_named.get(listing.key):
            return replace(listing, session_id=earlier, evidence="a session file that has since gone")
        if (given := claude.invocation.session_id) and self._config_dir.index.find(given):
            return replace(listing, session_id=given, evidence="its arguments")
        if todo_id := self._startup_ids.get(listing.key):
            return replace(listing, session_id=todo_id, evidence="the todo list made at its start")
        return listing

    def _locate(self, listing: Listing) -> Listing:
        if not listing.session_id or not paths.is_safe_id(listing.session_id):
            return listing
        index = self._config_dir.index
        # Before the first prompt there is no transcript yet, but there may be agents beside its place.
        path = index.find(listing.session_id) or index.path(_folder(listing), listing.session_id)
        return replace(listing, transcript=path)

    def _latest(self, listing: Listing) -> tuple[str | None, float | None]:
        options = (listing.transcript, self._inferred.get((listing.key, listing.session_id)))
        written = {path: at for path in options if path and (at := modified(path))}
        return max(written.items(), key=lambda item: item[1], default=(None, None))

    def _with_latest(self, listing: Listing) -> Listing:
        if (listing.key, listing.session_id) not in self._inferred:
            return listing
        path, _ = self._latest(listing)
        if path is None or path == listing.transcript:
            return listing
        return replace(listing, transcript=path, session_id=paths.session_id(path), evidence=_INFERRED)

    def _infer(self, folder: str, group: Sequence[tuple[Listing, ClaudeProcess]]) -> None:
        index = self._config_dir.index
        began = earliest(*(listing.cutoff for listing, _ in group))
        free = [(path, at) for path, at in index.written_since(began, folder) if self.is_free(path, at)]
        if not free:
            return
        claimants = [self._claimant(listing, claude) for listing, claude in group]
        may_resume = not all(claimant.reports_status for claimant in claimants)
        candidates = [
            matching.Candidate(path, at, self._last_record(path) if may_resume else at, index.opening(path))
            for path, at in free
            if any(is_since(at, claimant.modified) for claimant in claimants)
        ]
        named_ids = {listing.key: listing.session_id for listing, _ in group}
        for key, path in matching.match(claimants, candidates).items():
            self._inferred[key, named_ids[key]] = path

    def _claimant(self, listing: Listing, claude: ClaudeProcess) -> matching.Claimant:
        path, written = self._latest(listing)
        file = listing.file
        return matching.Claimant(
            key=listing.key,
            started=listing.cutoff or claude.process.started,
            path=path,
            modified=written,
            is_named=listing.session_id is not None,
            # A new file has no status for a moment, but versions that write one also write `procStart`.
            reports_status=bool(file and (file.status or file.proc_start)),
            status_at=file.status_at if file else None,
            title_at=listing.title_at,
            teammate=claude.invocation.teammate,
        )

    def _last_record(self, path: str) -> float | None:
        current = revision(path)
        if path not in self._last_records or self._last_records[path][0] != current:
            if len(self._last_records) > _MOST_REMEMBERED:
                self._last_records.clear()
            reader = TranscriptReader(path)
            reader.read()
            self._last_records[path] = current, reader.tracker.last_at
        return self._last_records[path][1]


def _folder(listing: Listing) -> str:
    variables = listing.claude.variables if listing.claude else {}
    return variables.get("CLAUDE_CODE_PROJECT_DIR_NAME") or paths.folder_of(listing.cwd or "-")
