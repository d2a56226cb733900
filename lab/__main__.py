"""Install the agents, or run a command where it can start labs."""

import sys

from lab import claude_lab, codex_lab, opencode_lab
from lab.system import isolate

AGENTS = {"claude": claude_lab, "codex": codex_lab, "opencode": opencode_lab}

match sys.argv[1:]:
    case ["install", agent, *versions] if agent in AGENTS:
        for version in versions or [AGENTS[agent].PINNED_VERSION]:
            print(AGENTS[agent].install(version))
    case ["run", *command] if command:
        isolate(command)
    case _:
        sys.exit("usage: python -m lab install AGENT [VERSION...]\n       python -m lab run COMMAND...")
