# Needs only Python 3.11 or later: uv is installed into .tools/, and it sets up .venv/.
PYTHON ?= python3
PROFILE ?= standard

UV := .tools/bin/uv
RUN := $(UV) run --locked --compile-bytecode --python $(PYTHON)

.PHONY: book lab export test clean

book: $(UV)
	$(RUN) --no-dev --extra book cvcompanion build --profile $(PROFILE) $(ARGS)

lab: $(UV)
	$(RUN) --no-dev --extra lab cvcompanion lab --profile $(PROFILE) $(ARGS)

export: $(UV)
	$(RUN) --no-dev --extra book cvcompanion export --profile $(PROFILE) $(ARGS)

test: $(UV)
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(RUN) --all-extras pytest $(ARGS)

clean:
	rm -rf _build

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check "uv>=0.8"
