# Every target sets up what it needs in .venv and node_modules.
PYTHON ?= python3
BIN := .venv/bin
PARALLEL := -n auto --maxprocesses 4 --dist loadfile

.PHONY: example test lowest lint docs bench

example: .venv/with-core
	$(BIN)/paretoid select examples/welded_beam.csv -k 8 --objectives cost,deflection

test: .venv/with-test node_modules/installed
	$(BIN)/pytest $(PARALLEL)

# The tests that lean most on our dependencies, on the oldest versions that pyproject.toml allows.
LOWEST_TESTS ?= tests/tables tests/cli/test_files.py tests/cli/test_select_command.py tests/plots \
	tests/report/test_pages.py tests/integrations tests/distributed/test_select.py \
	tests/selection/test_inputs.py tests/selection/test_where.py tests/geometry/test_jit.py \
	tests/clustering/pareto/test_estimator.py::test_scikit_learn_accepts_it

lowest: .venv/lowest/installed
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/lowest/kernels \
		.venv/lowest/bin/pytest $(PARALLEL) --disable-warnings $(LOWEST_TESTS)

lint: .venv/with-test .venv/with-lint node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	node_modules/.bin/biome check --error-on-warnings

docs: .venv/with-docs
	$(BIN)/mkdocs build --strict

# make bench DATA=folder ONLY="selection clustering"
bench: .venv/with-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE \
		$(BIN)/python -m benchmarks $(ONLY) $(if $(DATA),--data $(DATA))

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	@touch $@

# The linter of the reports' scripts, and the accessibility checker of their tests.
node_modules/installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@

# Each "name>=version" becomes name==version, so bounds that cannot be installed together fail.
.venv/lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	grep -oE '"[a-z0-9-]+(\[[a-z,]+\])?>=[0-9.]+' $< | sed -E 's/"|\[.*\]//g; s/>=/==/' > $(@D)/pins.txt
	$(@D)/bin/python -m pip install --quiet --no-compile --constraint $(@D)/pins.txt --editable ".[test]"
	@touch $@
