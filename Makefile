BIN := .venv/bin
OUT ?= out

# Paths reach the commands through the environment, unexpanded, so any file name is safe.
override OUT := $(value OUT)
override SUBMISSION := $(value SUBMISSION)
override SUBMISSIONS := $(value SUBMISSIONS)
override ADJUSTMENTS := $(value ADJUSTMENTS)
override ROSTER := $(value ROSTER)
export OUT SUBMISSION SUBMISSIONS ADJUSTMENTS ROSTER

# Only a clear yes gives the option. What is neither a yes nor a no stops the run.
YES := 1 y Y yes Yes YES true True TRUE on On ON
NO := 0 n N no No NO false False FALSE off Off OFF
flag = $(if $(word 2,$(value $1))$(filter-out $(YES) $(NO),$(value $1)),$(error $1 must be yes or no),$(if $(filter $(YES),$(value $1)),$2))

.PHONY: grade starter dist audit test test-slow crosscheck lint bench lock

grade: .venv/run.installed
	$(if $(and $(SUBMISSION),$(SUBMISSIONS)),$(error give SUBMISSION or SUBMISSIONS, not both))
	@$(BIN)/bayeslab grade --out "$$OUT" $(call flag,RELEASE,--release) $(call flag,REPLACE,--replace) \
		$(call flag,ACCEPT_LOWER,--accept-lower) $(if $(ADJUSTMENTS),--adjustments "$$ADJUSTMENTS") \
		$(call flag,ADD,--add) $(if $(ROSTER),--roster "$$ROSTER") \
		$(if $(SUBMISSIONS)$(filter-out out,$(OUT)),,--sample) \
		$(if $(SUBMISSION),--one -- "$$SUBMISSION",--class -- "$${SUBMISSIONS:-examples/class}")

starter dist: .venv/run.installed
	@$(BIN)/bayeslab $@

audit: .venv/run.installed
	@$(BIN)/bayeslab audit $(if $(SEEDS),--seeds $(SEEDS)) $(if $(ONLY),--only $(ONLY))

test: .venv/dev.installed
	$(BIN)/pytest -n auto --dist worksteal

test-slow: .venv/dev.installed
	$(BIN)/pytest -n auto -m slow

crosscheck: .venv/dev.installed
	$(BIN)/pytest -m crosscheck -rs

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: .venv/dev.installed .venv-peers/installed
	@$(BIN)/python benchmarks/run.py $(ONLY)

# Needs uv. It takes the latest release of each library. The zip's pins also cover Gradescope's own Python.
COMPILE := uv pip compile --quiet --upgrade --universal --no-header --no-annotate --python-version
lock:
	$(COMPILE) 3.15 pyproject.toml --extra dev -o requirements/dev.txt
	$(COMPILE) 3.15 pyproject.toml -c requirements/dev.txt -o requirements/run.txt
	$(COMPILE) 3.10 --group grader/pyproject.toml:bundle -o grader/gradekit/bundles/templates/requirements.txt
	$(COMPILE) 3.15 benchmarks/peers.in -o benchmarks/peers.txt

.venv/run.installed: requirements/run.txt pyproject.toml
	@echo "Setting up .venv, which is needed only once." >&2
	@python3 -I grader/gradekit/isolation/environment.py .venv $(PYTHON)
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements/run.txt
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	@$(BIN)/python -m compileall -q assignment grader
	@touch $@

.venv/dev.installed: requirements/dev.txt .venv/run.installed
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements/dev.txt
	@touch $@

.venv-peers/installed: benchmarks/peers.txt | .venv/run.installed
	@$(BIN)/python -m venv --clear .venv-peers
	@# pgmpy is pure Python, and runs on 3.15 although it does not say so.
	@.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check --ignore-requires-python -r benchmarks/peers.txt
	@touch $@
