PYTHON ?= python3
BIN := .venv/bin
OUT ?= out

# Paths reach the commands through the environment, unexpanded, so any file name is safe.
override OUT := $(value OUT)
override SUBMISSION := $(value SUBMISSION)
override SUBMISSIONS := $(value SUBMISSIONS)
override ADJUSTMENTS := $(value ADJUSTMENTS)
export OUT SUBMISSION SUBMISSIONS ADJUSTMENTS

.PHONY: grade starter dist audit test test-slow crosscheck lint bench lock

grade: .venv/run.installed
	$(if $(and $(SUBMISSION),$(SUBMISSIONS)),$(error give SUBMISSION or SUBMISSIONS, not both))
	@$(BIN)/bayeslab grade --out "$$OUT" $(if $(RELEASE:0=),--release) $(if $(ADJUSTMENTS),--adjustments "$$ADJUSTMENTS") \
		$(if $(SUBMISSION),--one -- "$$SUBMISSION",--class -- "$${SUBMISSIONS:-examples/class}")

starter dist: .venv/run.installed
	@$(BIN)/bayeslab $@

audit: .venv/run.installed
	@$(BIN)/bayeslab audit $(if $(SEEDS),--seeds $(SEEDS)) $(if $(ONLY),--only $(ONLY))

test: .venv/dev.installed
	$(BIN)/pytest -n auto

test-slow: .venv/dev.installed
	$(BIN)/pytest -n auto -m slow

crosscheck: .venv/dev.installed
	$(BIN)/pytest -m crosscheck

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/dev.installed .venv-peers/installed
	@$(BIN)/python benchmarks/run.py $(ONLY)

# Needs uv. Each lock file holds for every supported Python and platform.
COMPILE := uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate pyproject.toml
lock:
	$(COMPILE) -o requirements/run.txt
	$(COMPILE) --extra dev -c requirements/run.txt -o requirements/dev.txt

.venv/run.installed: requirements/run.txt pyproject.toml
	@echo "Setting up .venv, which is needed only once." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements/run.txt
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	@$(BIN)/python -m compileall -q assignment grader
	@touch $@

.venv/dev.installed: requirements/dev.txt .venv/run.installed
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements/dev.txt
	@touch $@

.venv-peers/installed: benchmarks/peers.txt
	@$(PYTHON) -m venv .venv-peers
	@.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check -r benchmarks/peers.txt
	@touch $@
