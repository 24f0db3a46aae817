"""A mapped file that another program truncates is refused, and the interpreter lives on."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import shardpath

pytestmark = pytest.mark.skipif(os.name != "posix", reason="elsewhere a mapped file cannot be truncated")

LINE = ["Malmö " * 100 + "é", "4"]
DATA = (",".join(LINE) + "\n").encode() * 10_000


@pytest.fixture(autouse=True)
def files(folder):
    Path("all.csvpath").write_text("$[*][ length(upper(#0)) ]")
    Path("data.csv").write_bytes(DATA)


@pytest.mark.parametrize("length", [0, 4096 * 1000, len(DATA) - 2])
def test_a_file_that_shrinks_is_refused(length):
    class Truncating(io.BytesIO):
        def write(self, lines):
            os.truncate("data.csv", length)
            return super().write(lines)

    with pytest.raises(shardpath.InputError, match="data.csv: the file shrank"):
        shardpath.collect("all.csvpath", "data.csv", Truncating(), threads=2, shard_size=8192)
    Path("data.csv").write_bytes(DATA)
    assert shardpath.validate("all.csvpath", "data.csv").valid


def test_no_lost_line_is_handed_out():
    with pytest.raises(shardpath.InputError, match="data.csv: the file shrank"):
        for line in shardpath.CsvPath().next("$data.csv[*][ @n = line_number() ]"):
            assert line == LINE
            os.truncate("data.csv", 0)


@pytest.mark.parametrize("options", [[], ["-X", "faulthandler"]])
def test_the_fault_of_another_mapping_is_passed_on(options):
    script = """
import mmap, os, resource, shardpath
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
shardpath.validate("all.csvpath", "data.csv")
own = mmap.mmap(os.open("data.csv", os.O_RDWR), 0)
os.truncate("data.csv", 0)
own[0]
"""
    ended = subprocess.run([sys.executable, *options, "-c", script], capture_output=True, text=True)
    assert ended.returncode == -signal.SIGBUS
    assert ("Bus error" in ended.stderr) == bool(options)
