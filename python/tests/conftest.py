import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    """Runs the `shardpath` command as pip installs it."""
    return lambda *words: subprocess.run([sys.executable, "-m", "shardpath", *map(str, words)], capture_output=True, text=True)
