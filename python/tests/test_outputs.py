"""Typed outputs, as PyArrow, Polars and openpyxl read them."""

import io
import json
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import shardpath

ALL = "$[1*][ yes() ]"
RULES = """$[1*][
    line(string(#zip), integer(#qty), decimal(#price), boolean(#paid), date(#day, "%d.%m.%Y"), datetime(#at), blank())
    append("total", multiply(#qty, #price))
]"""
DATA = """zip,qty,price,paid,day,at,note
00601,3,"$1,200.10",TRUE,29.02.2024,2024-03-09 19:05:00.250,=1+1
,-4,-0.000000001,0,,1969-12-31 23:59:59,"a ""b"" <c> & _x0041_
d\x01"
00602,x,1,1,,,
"""
NAMES = ["zip", "qty", "price", "paid", "day", "at", "note", "total"]
ROWS = [
    ["00601", 3, Decimal("1200.10"), True, date(2024, 2, 29), datetime(2024, 3, 9, 19, 5, 0, 250000), "=1+1", 3600.3],
    [None, -4, Decimal("-1e-9"), False, None, datetime(1969, 12, 31, 23, 59, 59), 'a "b" <c> & _x0041_\nd\x01', 4e-9],
]


def collect(rules, data, output, **options):
    return shardpath.collect(io.StringIO(rules), io.BytesIO(data.encode()) if isinstance(data, str) else data, output, **options)


def rows_of(table):
    return [list(row.values()) for row in table.to_pylist()]


def sheet_rows(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.iter_rows()]


def test_parquet_has_the_types_of_the_rules():
    assert not collect(RULES, DATA, "out.parquet", accepted="good.parquet", rejects="bad.parquet", unmatched="rest.parquet").valid
    out, good, bad, rest = (pq.read_table(f"{name}.parquet") for name in ("out", "good", "bad", "rest"))
    types = [pa.string(), pa.int64(), pa.decimal128(38, 9), pa.bool_(), pa.date32(), pa.timestamp("us"), pa.string(), pa.float64()]
    assert (out.schema.names, out.schema.types, rows_of(out)) == (NAMES, types, ROWS)
    assert good.equals(out.drop_columns("total"))
    assert [list(row) for row in polars.read_parquet("out.parquet").rows()] == ROWS
    assert bad.schema.names == [*NAMES[:-1], "reject_line", "reject_reasons"]
    assert rows_of(bad)[0][:-1] == ["00602", "x", "1", "1", None, None, None, 5]
    assert (set(rest.schema.types), rows_of(rest)[0][:3]) == ({pa.string()}, ["00602", "x", "1"])


def test_jsonl_has_numbers_truths_and_nulls():
    lines = io.BytesIO()
    collect(RULES, DATA, lines, output_format="jsonl")
    rows = [json.loads(line, parse_float=Decimal) for line in lines.getvalue().splitlines()]
    assert list(rows[0].items()) == list(zip(NAMES, [*ROWS[0][:4], "2024-02-29", "2024-03-09T19:05:00.250", "=1+1", Decimal("3600.3")], strict=True))
    assert list(rows[1].values()) == [*ROWS[1][:5], "1969-12-31T23:59:59", ROWS[1][6], Decimal("4e-9")]
    with pytest.raises(shardpath.exceptions.UsageError, match="give one of csv, tsv, jsonl, parquet, xlsx"):
        collect(RULES, DATA, lines, output_format="avro")


def test_a_workbook_has_typed_cells_and_no_formula():
    collect(RULES, DATA, "out.xlsx")
    header, first, second = sheet_rows("out.xlsx")
    assert [cell.value for cell in header] == NAMES
    assert [cell.value for cell in first] == ["00601", 3, 1200.1, True, datetime(2024, 2, 29), *ROWS[0][5:]]
    assert "".join(cell.data_type for cell in first) == "snnbddsn"
    assert [cell.value for cell in second[:6]] == [None, -4, -1e-9, False, None, ROWS[1][5]]
    assert openpyxl.utils.escape.unescape(second[6].value) == ROWS[1][6]


def test_what_a_spreadsheet_would_change_is_text_in_a_workbook():
    data = "n,x,day,at\n1234567890123456,0.1234567890123456,1899-12-31,2024-01-01 10:00:00.000001\n"
    data += "123456789012345,1.5000000000000000,1900-03-01,2024-01-01 10:00+02:00\n"
    assert collect("$[1*][ integer(#n) decimal(#x) date(#day) datetime(#at) ]", data, "out.xlsx").valid
    assert [[cell.value for cell in row] for row in sheet_rows("out.xlsx")[1:]] == [
        ["1234567890123456", "0.1234567890123456", "1899-12-31", "2024-01-01T10:00:00.000001"],
        [123456789012345, 1.5, datetime(1900, 3, 1), "2024-01-01T10:00:00+02:00"],
    ]


@pytest.mark.parametrize("is_file", [True, False])
def test_a_typed_input_keeps_its_types(is_file):
    def column(kind, *values):
        return pa.array([*values, None], kind)

    table = pa.table({
        "i8": column(pa.int8(), -128, 127), "i32": column(pa.int32(), -(2**31), 5), "u32": column(pa.uint32(), 0, 2**32 - 1),
        "i64": column(pa.int64(), -(2**63), 2**63 - 1), "u64": column(pa.uint64(), 1, 2**64 - 1),
        "f32": column(pa.float32(), 0.1, -3e38), "f64": column(pa.float64(), 1 / 3, float("-inf")), "ok": column(pa.bool_(), True, False),
        "short": column(pa.decimal128(5, 2), Decimal("-999.99"), Decimal("7.00")), "long": column(pa.decimal128(18, 3), Decimal("7.125"), 0),
        "wide": column(pa.decimal128(38, 0), 10**38 - 1, -(10**37)), "day": column(pa.date32(), date(1, 1, 1), date(9999, 12, 31)),
        "ms": column(pa.time32("ms"), time(0), time(23, 59, 59, 999000)), "ns": column(pa.timestamp("ns"), -1, 1_700_000_000_123_456_789),
        "utc": column(pa.timestamp("us", "UTC"), datetime(2024, 1, 1, tzinfo=UTC), 1), "text": column(pa.string(), "007", " a\n"),
    })
    pq.write_table(table, "in.parquet")
    assert collect(ALL, Path("in.parquet") if is_file else table, "out.parquet", accepted="good.parquet").valid
    assert pq.read_table("out.parquet").equals(table) and pq.read_table("good.parquet").equals(table)


def test_the_rules_come_before_the_types_of_an_input():
    frame = pa.table({"id": [7], "x": [0.1234567890123], "tags": [["a", None]]})
    collect("$[1*][ string(#id) decimal(#x) ]", frame, "out.parquet", accepted="good.jsonl")
    assert rows_of(pq.read_table("out.parquet")) == [["7", Decimal("0.1234567890123"), '["a",null]']]
    assert json.loads(Path("good.jsonl").read_text()) == {"id": "7", "x": 0.1234567890123, "tags": ["a", None]}


def test_many_row_groups_have_the_same_bytes_on_any_threads_and_true_statistics():
    draw = random.Random(1)
    words = ["é" * length for length in range(1, 90)]
    rows = [
        (id, draw.choice([None, *words[:3]]) if id < 135_000 else draw.choice(words), f"k{draw.randrange(10**9)}",
         draw.choice([None, Decimal(draw.randrange(-999, 999)) / 100]), draw.random() < 0.5, None)
        for id in range(140_000)
    ]
    lines = (",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    Path("big.csv").write_text("id,word,key,x,ok,none\n" + "".join(lines))
    rules = "$[1*][ integer(#id) decimal(#x) boolean(#ok) integer(#none) ]"
    collect(rules, Path("big.csv"), "one.parquet", threads=1)
    collect(rules, Path("big.csv"), "many.parquet", threads=3, shard_size=5000)
    assert Path("one.parquet").read_bytes() == Path("many.parquet").read_bytes()
    file = pq.ParquetFile("one.parquet")
    assert (file.num_row_groups, polars.read_parquet("one.parquet").rows()) == (2, rows)
    assert rows_of(file.read()) == [list(row) for row in rows]
    first = rows[: file.metadata.row_group(0).num_rows]
    for place in range(5):
        values, known = [row[place] for row in first if row[place] is not None], file.metadata.row_group(0).column(place).statistics
        assert (known.min, known.max, known.null_count) == (min(values), max(values), len(first) - len(values))
