# Each target does its own set-up, in .venv. Choose a Python with: make play PYTHON=python3.12

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
# 3.13 comes last: on a Mac, its PyBullet wheel needs macOS 14 on Arm.
PREFERRED := import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 12))
PYTHON ?= $(shell for test in '$(PREFERRED)' '$(SUPPORTED)'; do \
	for name in python3 python3.12 python3.11 python3.13 python; do \
	$$name -c "$$test" 2>/dev/null && echo $$name && exit; done; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
QUICK := tests/test_architecture.py tests/model tests/rules tests/physics/test_joints.py \
	tests/physics/test_mechanics.py tests/physics/test_cases.py tests/game/test_match.py \
	tests/files/test_towers.py tests/files/test_real_saves.py tests/files/test_user_folder.py \
	tests/iceberg_tests/test_rules.py tests/iceberg_tests/test_record.py

.PHONY: play quick test lint pins catalogues

play: .venv/playing
	@$(BIN)/kippelino

# The rules, the known answers, the turn loop, and the files that releases stored.
quick: .venv/testing
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(QUICK)

test: .venv/testing
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run it after changing a text of the window or the page, and then fill in each empty msgstr.
catalogues: .venv/playing
	$(BIN)/pybabel --quiet extract --no-location --sort-output --project=Kippelino --output-file=.venv/texts.pot kippelino_sim
	for file in kippelino_sim/locale/*.po; do $(BIN)/pybabel --quiet update --input-file=.venv/texts.pot \
		--output-file=$$file --locale=$$(basename $$file .po) --width=110 \
		--no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date || exit; done

# Needs uv. Run it after changing the dependencies in pyproject.toml.
PIN := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -
pins:
	printf 'hatchling\neditables\n' | $(PIN) --output-file requirements.txt
	printf 'hatchling\neditables\n' | $(PIN) --all-extras --constraint requirements.txt --output-file requirements-dev.txt

.venv/made:
	@$(or $(PYTHON),false) -c '$(SUPPORTED)' 2>/dev/null || \
		{ echo "Kippelino needs Python 3.11, 3.12 or 3.13. Install one, or name it: make play PYTHON=/path/to/python" >&2; \
		echo "Or let uv fetch one: uv run --python 3.12 kippelino" >&2; exit 2; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/playing: requirements.txt pyproject.toml .venv/made
	@echo "Installing the libraries. This takes a minute, once."
	@$(INSTALL) --requirement requirements.txt
	@$(INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@

.venv/testing: requirements-dev.txt .venv/playing
	$(INSTALL) --requirement requirements-dev.txt
	@touch $@
