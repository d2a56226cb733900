"""Reading what `ccmux statusline` has noted."""

import os
from collections.abc import Callable
from typing import NamedTuple

from msgspec import ValidationError, convert

from ccmux.model.limits import Reading
from ccmux.sources.claude.usage_notes import account_file, folder, rows_in, session_file
from ccmux.system.files import modified, read_small
from ccmux.system.watch.watcher import Watcher


class SessionFigures(NamedTuple):
    cost: float | None = None
    window: int | None = None  # the model's full one
    model: str | None = None
    noted_at: float | None = None


def figures_of(session_id: str | None) -> SessionFigures:
    if (name := session_file(session_id or "")) is None:
        return SessionFigures()
    try:
        [(cost, window, model)] = convert(_rows(name), list[tuple[float, int, str]], strict=False)
    except (ValidationError, ValueError):
        return SessionFigures()
    noted_at = modified(os.path.join(folder(), name))
    return SessionFigures(cost if 0 <= cost < 1e11 else None, window if window > 0 else None, model, noted_at)


class Usage:
    """`on_change` gets the id of a session whose figures have changed; or None, for any or an account's."""

    def __init__(self, watcher: Watcher, on_change: Callable[[str | None], object]) -> None:
        self._on_change = on_change
        self._figures: dict[str | None, SessionFigures] = {}
        self._readings: dict[str, tuple[Reading, ...]] = {}
        self._watch = watcher.directory(folder(), self._changed)

    def figures(self, session_id: str | None) -> SessionFigures:
        if session_id not in self._figures:
            self._figures[session_id] = figures_of(session_id)
        return self._figures[session_id]

    def readings(self, config_dir: str) -> tuple[Reading, ...]:
        if config_dir not in self._readings:
            try:
                rows = convert(
                    _rows(account_file(config_dir)), list[tuple[int, float, float, float]], strict=False
                )
            except ValidationError:
                rows = []
            self._readings[config_dir] = tuple(
                Reading(minutes, percent, resets, at) for minutes, resets, percent, at in rows
            )
        return self._readings[config_dir]

    def keep_only(self, session_ids: set[str | None]) -> None:
        self._figures = {key: figures for key, figures in self._figures.items() if key in session_ids}

    def close(self) -> None:
        self._watch.close()

    def _changed(self, path: str) -> None:
        stem, ending = os.path.splitext(os.path.basename(path))
        if ending == ".session" and stem in self._figures:
            del self._figures[stem]
            self._on_change(stem)
        elif ending == ".account" or path == folder():
            self._readings = {}
            self._figures = self._figures if ending == ".account" else {}
            self._on_change(None)


def _rows(name: str) -> list[list[str]]:
    return rows_in(read_small(os.path.join(folder(), name)))
