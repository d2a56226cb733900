"""What a process has mounted where (Linux)."""

import re
from contextlib import suppress
from typing import NamedTuple


class Mount(NamedTuple):
    device: str
    root: str  # the directory of that device
    point: str  # where it is mounted
    kind: str  # of file system


def mounts(pid: int | str = "self") -> list[Mount]:
    with suppress(OSError), open(f"/proc/{pid}/mountinfo", errors="surrogateescape", newline="\n") as file:
        return [read_mount(line) for line in file]
    return []


def read_mount(line: str) -> Mount:
    fields = line.split(" ")
    device, root, point = map(_unescaped, fields[2:5])
    return Mount(device, root, point, fields[fields.index("-", 5) + 1])


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field)
