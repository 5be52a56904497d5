PYTHON ?= python3.11
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Each test process runs TensorFlow and starts others, so two fill two cores.
PYTEST := $(BIN)/pytest -q -n 2 --dist loadfile

.PHONY: install demo test test-all test-server lint benchmark-peers

$(VENV)/.installed-%: setup.cfg pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.[$*]'
	touch $@

install: $(VENV)/.installed-dev

demo: $(VENV)/.installed-demo
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed-dev
	$(PYTEST) -m "not slow"

test-all: $(VENV)/.installed-dev
	$(PYTEST)

# The C++ loader needs only the libraries of these two, which are those of the model server's release.
SERVER_PACKAGES ?= tensorflow==2.20.0 tensorflow-text==2.20.1
SERVER_VENV ?= .venv-server
test-server: $(VENV)/.installed-dev
	test -x $(SERVER_VENV)/bin/pip || $(PYTHON) -m venv $(SERVER_VENV)
	$(SERVER_VENV)/bin/pip install -q --no-deps --no-compile $(SERVER_PACKAGES)
	WORDZOO_SERVER_PYTHON=$(abspath $(SERVER_VENV))/bin/python $(BIN)/pytest -q -rs tests/export

# mypy follows imports across the three source folders only when it sees them as one package.
lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -R zoo build/typed/wordzoo && cp -R datasets export build/typed/wordzoo/
	cd build/typed && $(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p wordzoo

benchmark-peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -r benchmarks/peers.txt
