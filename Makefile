PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint workspace

demo: .venv/.base
	$(BIN)/zfse demo

# More workers than cores, since the slowest tests only wait.
# Many start the command, which must not compile itself each time.
test: .venv/.test
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The workspace at the repository's root is a copy of what `zfse init` writes from zfse/starter/.
workspace: .venv/.base
	rm -f config.toml plugins/_example.py zone-files/example.txt
	$(BIN)/zfse init

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
