# Each target sets up what it needs. The machine must have Rust (with a C compiler) and, for all but `analyze`,
# `dist-test` and `clean`, Python 3.11 or newer. Everything is built with --release, so polars is built once.

PYTHON ?= python3
VENV ?= .venv
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
TOOLS := $(VENV)/.installed

export REACHMAP := $(TARGET)/release/reachmap

# Only the enumerator is built again, and less optimised, so that this run takes little building.
OVERFLOW_CHECKS := $(foreach setting,overflow-checks=true debug-assertions=true opt-level=1 codegen-units=16,\
	--config profile.release.package.reachmap-enumerator.$(setting))

.PHONY: analyze build wheel package test lint bench notebook dist-test clean

## Enumerate and analyse the quick studies, or STUDIES="ernie countdown", and regenerate reports/
analyze: build
	"$(REACHMAP)" analyze $(STUDIES)

build:
	cargo build --release --locked

## Build the Python package as one wheel, in target/wheels
wheel: $(TOOLS)
	rm -f "$(TARGET)"/wheels/reachmap-*.whl
	$(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python

## Install that wheel beside the tools, for the tests, the benchmark and the notebook
package: wheel
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$(TARGET)"/wheels/reachmap-*.whl

## The Rust tests; the enumerator's again with overflow checks; the Python tests of the binary, the package and the docs
test: package
	cargo test --release --locked
	cargo test --release --locked --package reachmap-enumerator --tests $(OVERFLOW_CHECKS)
	$(VENV)/bin/python -m pytest

lint: $(TOOLS)
	cargo fmt --all --check
	cargo clippy --release --locked --all-targets -- --deny warnings
	PYO3_BUILD_EXTENSION_MODULE=1 cargo clippy --release --locked --features reachmap-report/python -- --deny warnings
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

## Time the binary and the package against the baseline; ARGS goes to scripts/bench.py
bench: build package
	$(VENV)/bin/python scripts/bench.py $(ARGS)

notebook: package
	$(VENV)/bin/jupyter notebook scripts/explore.ipynb

## Install the wheel, and with pip and cargo from the sources and from git, and run each outside the checkout
dist-test: wheel
	PYTHON=$(PYTHON) scripts/dist-test.sh $(ARGS)

## Remove what was built. Datasets in data/runs stay.
clean:
	cargo clean
	rm -rf .venv .mypy_cache .pytest_cache .ruff_cache scripts/__pycache__ scripts/*/__pycache__

$(TOOLS): scripts/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
