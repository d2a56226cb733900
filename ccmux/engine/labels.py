"""Short, distinct names for sessions, from their directories."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache


@lru_cache(maxsize=1024)
def project_parts(directory: str) -> tuple[str, ...]:
    separators = "/" if directory.startswith("/") else r"[/\\]"  # a transcript may come from Windows
    return tuple(part for part in re.split(separators, directory) if part) or ("/",)


def labels(projects: Sequence[tuple[str, ...]], taken: Collection[str] = ()) -> list[str]:
    """A label for each session, given each one's project, oldest session first."""
    names = _distinct_names(set(projects))
    counts = Counter(set(taken))
    taken = {*taken, *names.values()}
    result = []
    for project in projects:
        label = name = names[project]
        counts[name] += 1
        if counts[name] > 1:
            while (label := f"{name}-{counts[name]}") in taken:  # a project may be called webapp-2
                counts[name] += 1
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
