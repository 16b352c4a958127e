PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test integrations lint bench docs

demo: .venv/installed-core
	$(BIN)/python examples/make_data.py build/examples
	$(BIN)/tallymark build/examples/predictions.csv -o build/report.html
	@echo "The report is in build/report.html"

test: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -q -n auto --dist loadgroup

integrations: .venv/installed-integrations
	$(BIN)/python -m pytest -q examples/integrations

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(SUITES)

docs: .venv/installed-test
	$(BIN)/python docs/catalogue.py > docs/metrics.md
	$(BIN)/python docs/pictures.py

.PRECIOUS: .venv/installed-%
.venv/installed-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter core,$*),,[$*])'
	touch $@
