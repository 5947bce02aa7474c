"""Fixtures for every Python test."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def checkout():
    """The top folder of the repository."""
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def reachmap(checkout):
    """The path of the binary under test: $REACHMAP, or else the release build."""
    binary = Path(os.environ.get("REACHMAP", checkout / "target/release/reachmap")).resolve()
    if not binary.is_file():
        pytest.fail(f"{binary} is missing; run `cargo build --release`, or set REACHMAP to the binary")
    return binary
