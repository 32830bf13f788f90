PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Type checkers and editors need a strict editable install, which links each file. The stamp is
# named after the list of files, so that adding or removing one installs again.
FILES := $(sort $(shell find app envs agents arena benchmarks -type f -not -path '*/__pycache__/*'))
INSTALLED := $(VENV)/installed-$(firstword $(shell echo $(FILES) | cksum))
INSTALL := $(BIN)/python -m pip install --quiet --config-settings editable_mode=strict --editable

.PHONY: demo test lint docs

demo: $(INSTALLED)-base
	$(BIN)/touchline match fito_football heuristic heuristic --games 1 --gif out/match.gif --gif-seconds 30
	$(BIN)/touchline bench --quick

# An index past a record's field silently overwrites the next, so the rules run again with checks.
test: lint
	$(BIN)/python -m tests.warm_up
	$(BIN)/pytest -q -n 2
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 --rules-only

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p touchline

docs: $(INSTALLED)-dev
	$(BIN)/python docs/refresh.py --pictures

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(INSTALLED)-base: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	rm -f $(VENV)/installed-* && touch $@

$(INSTALLED)-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[dev]' --constraint .ci/constraints.txt --no-compile
	rm -f $(VENV)/installed-* && touch $@ $(INSTALLED)-base
