PYTHON ?= python3
CORES ?= all
# The pins are complete, and Python compiles a module when it first imports it.
PIP = .venv/bin/pip install --quiet --no-deps --no-compile
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test lint checks install

run: install
	.venv/bin/snakemake --cores $(CORES) all

test: .venv/.dev
	.venv/bin/pytest

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow/rules
	.venv/bin/snakemake --lint

# The long reproducibility checks; docs/reproducing.md lists them.
checks: .venv/.dev
	.venv/bin/pip install --quiet -c envs/requirements.txt -e '.[checks]'
	.venv/bin/pytest -m long

install: .venv/.installed

.venv/.installed: pyproject.toml envs/requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(PIP) -r envs/requirements.txt -e .
	touch $@

.venv/.dev: .venv/.installed envs/requirements-dev.txt
	$(PIP) -r envs/requirements-dev.txt
	touch $@
