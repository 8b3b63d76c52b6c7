# Needs only Python 3.15, and Node 26 to lint: uv is installed into .tools/, and sets up .venv/.
PYTHON ?= python3
PROFILE ?= standard

UV := .tools/bin/uv
RUN := $(UV) run --locked --compile-bytecode --python $(PYTHON)

.PHONY: book lab export lint test test-oldest clean

book: $(UV)
	$(RUN) --no-dev --extra book cvcompanion build --profile $(PROFILE) $(ARGS)

lab: $(UV)
	$(RUN) --no-dev --extra lab cvcompanion lab --profile $(PROFILE) $(ARGS)

export: $(UV)
	$(RUN) --no-dev --extra book cvcompanion export --profile $(PROFILE) $(ARGS)

test: $(UV)
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(RUN) --all-extras pytest -q -n 2 --dist loadgroup $(ARGS)

lint: $(UV)
	$(RUN) --all-extras ruff check .
	$(RUN) --all-extras ruff format --check .
	$(RUN) --all-extras mypy
	npx --yes @biomejs/biome@2.6.13 ci --error-on-warnings

# TESTS=tests runs the book's tests too, on the oldest versions that pyproject.toml allows.
test-oldest: TESTS ?= tests/core tests/tables tests/publishing/test_build.py
test-oldest: $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .tools/oldest
	$(UV) pip install --quiet --compile-bytecode --python .tools/oldest --resolution lowest-direct \
		--editable ".[book,dask]" --group dev
	PATH="$(CURDIR)/.tools/bin:$$PATH" NUMBA_CACHE_DIR="$(CURDIR)/.tools/oldest/numba" \
		.tools/oldest/bin/python -m pytest -q -p no:cacheprovider $(TESTS) $(ARGS)

# The site stays, since its folder may hold files of yours.
clean:
	rm -rf _build/cache _build/.doctrees _build/benchmarks

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check "uv>=0.8"
