PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.core
	@$(BIN)/clinscribe flowsheet src/clinscribe/flowsheet/data/example.txt

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev .venv/.train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	@touch $@

.venv/.dev: .venv/.core
	$(BIN)/pip install --quiet -e '.[dev]'
	@touch $@

# The PyTorch release that the bundled model was trained with.
.venv/.train: .venv/.core
	$(BIN)/pip install --quiet torch==2.13.0 -e '.[train]'
	@touch $@
