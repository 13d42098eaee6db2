PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

# The example holds planted mistakes, so status 1 (an alarm) is the expected end.
demo: .venv/installed
	$(BIN)/derive report -o reports
	$(BIN)/derive check examples/notes.md || test $$? -eq 1

test: .venv/installed
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	$(BIN)/python -m compileall -q derive numeric
	touch $@
