"""Rows of blank cells, and the columns of JSONL."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

import shardpath


def test_jsonl_comes_back_under_its_keys(folder):
    (folder / "a.jsonl").write_text('{"a": "a", "b": "b"}\n{"b": 2, "a": 1}\n{"b": 3}\n')
    lines = shardpath.collect(io.StringIO("$[*][ yes() ]"), "a.jsonl")
    assert pa.table(lines).to_pydict() == {"a": ["a", "1", ""], "b": ["b", "2", "3"]}
    assert shardpath.CsvPath().collect("$a.jsonl[1*][ yes() ]") == [["1", "2"], ["", "3"]]


def test_a_row_of_nulls_is_data(folder):
    table = pa.table({"a": [1, None], "b": ["x", None]})
    pq.write_table(table, folder / "a.parquet")
    for data in [table, "a.parquet"]:
        assert list(shardpath.collect(io.StringIO("$[1*][ last() ]"), data).lines()) == [["", ""]]


def test_a_walk_passes_over_empty_rows_unless_blank_lines_are_wanted(folder):
    (folder / "a.csv").write_text("a,b\n,\n1,x\n" + ",\n" * 3000)
    rules = "$a.csv[1*][ @n = count_lines() last() ]"
    path = shardpath.CsvPath()
    assert [(line, path.variables["n"]) for line in path.next(rules)] == [(["1", "x"], 2)]
    assert shardpath.CsvPath(skip_blank_lines=False).collect(rules) == [["", ""]]
