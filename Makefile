PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: run install test lint lock

run: .venv/.run
	$(BIN)/engagecut serve $(ARGS)

install: .venv/.all

test: .venv/.all
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Versions that are already pinned stay, unless ARGS=--upgrade.
lock:
	uv pip compile pyproject.toml --extra memorability --extra cluster --extra gpu-rtx --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "engagecut needs Python 3.11 or later. Name one: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.all: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[learn,cluster,gpu-rtx,dev]'
	@touch $@ .venv/.run
