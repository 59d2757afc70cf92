PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.main
	$(BIN)/digitize run examples out
	@cat out/text/notice.png/0001.txt

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p digitize

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.main: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.main
