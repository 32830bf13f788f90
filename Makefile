PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The venvs of the checks that need other versions or other libraries.
VENVS ?= build/venvs
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= $(PYTHON)
# What `make bench-compare` compares the working tree with, and more arguments for it.
COMMIT ?= HEAD
COMPARE ?=

# pip compiles nothing here, so each module must keep its bytecode when it is first imported.
unexport PYTHONDONTWRITEBYTECODE
PIP := -m pip install --quiet --no-compile --constraint .ci/constraints.txt

# Type checkers and editors need a strict editable install, which links each file. The stamp is
# named after the list of files, so that adding or removing one installs again.
FILES := $(sort $(shell find app envs agents arena benchmarks -type f -not -path '*/__pycache__/*'))
INSTALLED := $(VENV)/installed-$(firstword $(shell echo $(FILES) | cksum))
TOOLS := $(VENV)/tools
CONTRACTS := $(wildcard tests/games/*/test_contract.py) tests/toy

.PHONY: demo bench-compare test lint docs site browser warm-up test-main test-checked
.PHONY: test-fast test-long test-firefox test-frameworks test-floors test-newest

# Each game is compiled just before its tournament, so that the first result comes early.
demo: $(INSTALLED)
	rm -rf out/demo
	for game_and_games in card_battler:40 champion:20 fito_football:20 booked:12; do \
		game=$${game_and_games%:*}; \
		$(BIN)/touchline tournament $$game expert pretrained heuristic random --workers 2 \
			--games $${game_and_games#*:} --anchor heuristic --out out/demo/$$game || exit; \
	done
	$(BIN)/touchline bench --quick
	@echo "The reports are out/demo/*/report.html"

bench-compare: $(INSTALLED)
	rm -rf build/compare && mkdir -p build/compare/source
	git archive --output build/compare/source.tar $(COMMIT)
	tar -xf build/compare/source.tar -C build/compare/source
	$(BIN)/python $(PIP) --no-deps --target build/compare/install build/compare/source
	$(BIN)/python -m touchline.benchmarks.compare build/compare/install $(COMPARE)

# Each stage starts as soon as it has what it needs. All of them run, and any one fails the whole.
test:
	$(MAKE) --no-print-directory --jobs --keep-going lint site test-checked test-main

lint: $(TOOLS) $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p touchline

warm-up: $(INSTALLED)
	$(BIN)/python -m tests.warm_up

# CI names a command here, so that Chromium and Node.js install while pip does.
browser:
	$(GET_BROWSER)

test-main: browser warm-up $(TOOLS)
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder -m "not soak"

# An index past a record's field silently overwrites the next, so the rules are tested with checks.
test-checked: $(TOOLS) $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -p no:cacheprovider -m bounds tests/games tests/toy

# For use between edits. It leaves out the tests that are marked as slow.
test-fast: $(TOOLS) $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/pytest -q -n 2 -m "not slow" tests/games tests/toy tests/envs tests/agents tests/arena \
		tests/test_layout.py tests/test_samples.py

# What would take `make test` past 25 minutes on two slow cores.
test-long: $(TOOLS) $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q --long -m bounds tests/games tests/toy
	$(BIN)/pytest -q --long tests/games/fito_football/physics/test_invariants.py \
		tests/benchmarks/test_suite.py tests/agents/training/test_learning.py

# The build is strict, so a broken link or anchor, or a name that is gone from the API, fails it.
site: $(TOOLS) $(INSTALLED)
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

docs: $(TOOLS) $(INSTALLED)
	$(BIN)/python -m docs.refresh
	$(BIN)/python -m docs.screenshots

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --config-settings editable_mode=strict --editable ".[test]"
	rm -f $(VENV)/installed-* && touch $@

# It leaves the project's own install alone, from which the warm-up is running meanwhile.
$(TOOLS): pyproject.toml .ci/constraints.txt | $(INSTALLED)
	$(BIN)/python .ci/requirements.py dev > $@.txt
	$(BIN)/python $(PIP) --requirement $@.txt
	touch $@

test-firefox: $(TOOLS) $(INSTALLED)
	TOUCHLINE_BROWSER=firefox $(BIN)/pytest -q tests/app/play/browser

test-frameworks: $(VENVS)/frameworks/ready
	$(<D)/bin/pytest -q tests/frameworks

$(VENVS)/frameworks/ready: pyproject.toml tests/frameworks/requirements.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP) --editable . --requirement tests/frameworks/requirements.txt
	touch $@

# The contract suite in a new venv: $(call contract,NAME,PYTHON,MORE ARGUMENTS FOR PIP).
define contract
	$(2) -m venv --clear $(VENVS)/$(1)
	$(VENVS)/$(1)/bin/python $(PIP) --editable . pytest $(3)
	$(VENVS)/$(1)/bin/python --version
	$(VENVS)/$(1)/bin/python -m pip freeze --exclude-editable
	NUMBA_CACHE_DIR=$(VENVS)/$(1)/numba $(VENVS)/$(1)/bin/pytest -q $(CONTRACTS)
endef

test-floors:
	mkdir -p $(VENVS)
	$(OLDEST_PYTHON) .ci/requirements.py floors > $(VENVS)/floors.txt
	$(call contract,floors,$(OLDEST_PYTHON),--requirement $(VENVS)/floors.txt)

test-newest:
	$(call contract,newest,$(NEWEST_PYTHON))
