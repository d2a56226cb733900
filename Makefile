# Every target sets up what it needs in $(VENV). PYTHON chooses the interpreter for a new one.
VENV ?= .venv
PYTHON ?= $(shell for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN = $(VENV)/bin
PYTEST = $(BIN)/python -m pytest --dist worksteal

.PHONY: demo quick test lint e2e portable chaos fuzz bench screenshots tmux

demo: tmux $(VENV)/.installed
	$(BIN)/ccmux demo

# Needs no tmux.
quick: $(VENV)/.installed-dev
	$(PYTEST) -n 2 tests/unit $(ARGS)

test: tmux lint
	$(PYTEST) -n 4 $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The real agents, in a network namespace with no way out; then the installers, which need an index.
e2e: tmux $(VENV)/.installed-dev
	@command -v npm >/dev/null || { echo 'npm is missing. Install it with: apt install npm' >&2; exit 1; }
	$(BIN)/python -m lab install claude 2.1.358 2.1.100 2.0.77
	$(BIN)/python -m lab install codex
	$(BIN)/python -m lab install opencode
	$(BIN)/python -m lab run $(PYTEST) -n 3 -m e2e tests/e2e $(ARGS)
	$(PYTEST) -n 2 -m e2e tests/install

# The path that macOS takes: polling, and no shortcuts through /proc.
portable: tmux $(VENV)/.installed-dev
	CCMUX_PORTABLE=1 $(PYTEST) -n 4 tests/unit/sources tests/unit/system \
		$(addprefix tests/integration/,test_live.py monitor sources surfaces tmux) $(ARGS)

chaos: tmux $(VENV)/.installed-dev
	CHAOS_ROUNDS=10 $(PYTEST) -n 2 tests/integration/monitor/test_chaos.py

fuzz: $(VENV)/.installed-dev
	$(PYTEST) -n 2 --hypothesis-profile long tests/unit/test_fuzz.py tests/unit/sources/claude/test_transcript.py

bench: tmux $(VENV)/.installed-dev .venv-peers/.installed
	$(BIN)/python -m lab install claude 2.1.358
	$(BIN)/python -m bench $(ARGS)

screenshots: tmux $(VENV)/.installed-dev
	$(BIN)/python -m docs.screenshots

tmux:
	@command -v tmux >/dev/null || \
		{ echo 'tmux is missing. Install it with: apt install tmux, or brew install tmux' >&2; exit 1; }

$(VENV)/.created:
	@test -n "$(PYTHON)" || { echo 'Python 3.11 or later is missing. Install it with:' \
		'apt install python3 python3-venv, or brew install python' >&2; exit 1; }
	@$(PYTHON) -m venv $(VENV) || \
		{ echo "Python's venv module is missing. Install it with: apt install python3-venv" >&2; exit 1; }
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(VENV)/.created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.installed

.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check agents-tree==1.2.0 agent-ps==0.7.2
	@touch $@
