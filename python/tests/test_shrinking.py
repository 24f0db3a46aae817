"""A file that another program truncates is refused, and the interpreter lives on."""

import io
import os
from pathlib import Path

import pytest

import shardpath

pytestmark = pytest.mark.skipif(os.name != "posix", reason="elsewhere an open file cannot be truncated")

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
