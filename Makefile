PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check lock

# Pass options as in: make run ARGS="--port 8080"
run: .venv/ready
	$(BIN)/workbench serve $(ARGS)

test: .venv/ready
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

check: .venv/ready node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	WORKBENCH_DATA=.venv/check-data $(BIN)/mypy
	npx tsc -p .

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/ready: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@
