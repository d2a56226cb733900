"""A tool call's arguments as text."""

import json
from collections.abc import Mapping
from textwrap import indent


def arguments_text(arguments: Mapping[str, object]) -> str:
    """A line for each; a text of several lines is indented below its name."""
    return "\n".join(_argument(name, value) for name, value in arguments.items())


def _argument(name: str, value: object) -> str:
    if isinstance(value, str) and "\n" in value:
        return f"{name}:\n{indent(value, '  ')}"
    return f"{name}: {json.dumps(value, ensure_ascii=False)}"
