PYTHON ?= python3
BIN := .venv/bin
DEMO := evals/demo/demo.mp4

.PHONY: install demo test lint studio

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/scrubjay ask $(DEMO) "Where does the new gallery open?"
	$(BIN)/scrubjay ask $(DEMO) "What is the fault code of the goods lift?"
	$(BIN)/scrubjay ask $(DEMO) "What colour is the astronaut's suit?"
	$(BIN)/scrubjay ask $(DEMO) "Who repaired the escalator?"

test: install
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The server reports usage and checks for updates unless the shell says otherwise.
studio: install
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGGRAPH_NO_VERSION_CHECK=true $(BIN)/langgraph dev --no-reload $(STUDIO_FLAGS)
