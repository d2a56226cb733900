"""Short, distinct names for sessions, from their directories."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, repeat


@lru_cache(maxsize=1024)
def project_parts(directory: str) -> tuple[str, ...]:
    separators = "/" if directory.startswith("/") else r"[/\\]"  # a transcript may come from Windows
    return tuple(part for part in re.split(separators, directory) if part) or ("/",)


def labels(projects: Sequence[tuple[str, ...]], kept: Sequence[str | None] = ()) -> list[str]:
    """A label for each session, given each one's project, oldest session first.

    `kept` has, in the same order, those that are given out already. Any beyond the projects are merely taken.
    """
    names = _distinct_names(set(projects))
    taken = {label for label in kept if label}
    plain = set(names.values())  # a project may be called webapp-2
    numbers: Counter[str] = Counter()
    result = []
    for project, label in zip(projects, chain(kept, repeat(None)), strict=False):
        name = names[project]
        while label is None:
            numbers[name] += 1
            free = name if numbers[name] == 1 else f"{name}-{numbers[name]}"
            label = free if free not in taken and (free == name or free not in plain) else None
        taken.add(label)
        result.append(label)
    return result


def _distinct_names(projects: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    depths = dict.fromkeys(projects, 1)
    while True:
        names = {project: "/".join(project[-depth:]) for project, depth in depths.items()}
        uses = Counter(names.values())
        colliding = [p for p in projects if uses[names[p]] > 1 and depths[p] < len(p)]
        if not colliding:
            return names
        for project in colliding:
            depths[project] += 1
