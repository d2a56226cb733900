"""Where an agent keeps its files."""

import os

from ccmux.model.program import Program


def named_dirs(program: Program, *more: str) -> set[str]:
    """The usual one, and the one that ccmux's own environment names."""
    named = (os.environ.get(program.config_variable or ""), program.usual_config_dir, *more)
    return {_resolved(path) for path in named if path}


def variables_for(program: Program, config_dir: str | None) -> dict[str, str]:
    """What a command's environment needs in order to find the sessions of that directory."""
    is_usual = config_dir == _resolved(program.usual_config_dir or "")
    name = program.config_variable
    return {name: config_dir} if name and config_dir and not is_usual else {}


def _resolved(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
