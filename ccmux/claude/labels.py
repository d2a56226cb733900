"""Short, distinct names for sessions, from their directories."""

import re
from collections import Counter
from collections.abc import Sequence

_DRIVE = re.compile(r"^[A-Za-z]--")


def project_parts(cwd: str | None, folder: str | None) -> tuple[str, ...]:
    """A project's path, in parts. A folder's name is lossy, so it gives only one."""
    if cwd:
        separators = "/" if cwd.startswith("/") else r"[/\\]"
        return tuple(part for part in re.split(separators, cwd) if part) or ("/",)
    words = [word for word in _DRIVE.sub("", folder or "").split("-") if word]
    return ("-".join(words[-3:]) or "claude",)


def labels(projects: Sequence[tuple[str, ...]]) -> list[str]:
    """A label for each session, given each one's project, oldest session first."""
    names = _distinct_names(set(projects))
    taken = set(names.values())
    counts: Counter[str] = Counter()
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
