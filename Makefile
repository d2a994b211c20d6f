# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint docs bench

example: .venv/with-core
	$(BIN)/paretoid select examples/welded_beam.csv -k 8 --objectives cost,deflection

test: .venv/with-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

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
