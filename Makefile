PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --editable

.PHONY: demo test lint llama fhir

demo: .venv/.core
	@$(BIN)/clinscribe flowsheet src/clinscribe/flowsheet/data/example.txt
	@$(BIN)/clinscribe orders src/clinscribe/orders/data/example.txt
	@$(BIN)/clinscribe record src/clinscribe/record/data/example.txt

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For the tests against a real server. They need the train extra too.
llama: .llama/bin/llama-server

.llama/bin/llama-server:
	micromamba create --quiet --yes --prefix ./.llama --channel conda-forge 'llama.cpp=*=cpu*'

# For the tests that validate FHIR.
fhir: tests/fhir/node_modules

tests/fhir/node_modules: tests/fhir/package.json
	npm install --silent --no-package-lock --prefix tests/fhir
	@touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.core: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/.dev: .venv/.core
	$(INSTALL) '.[dev,audio,serve,ray]'
	@touch $@

.venv/.train: .venv/.core
	$(INSTALL) '.[train]'
	@touch $@
