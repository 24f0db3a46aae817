"""Tables in and out. A frame gives what the same table gives as Parquet."""

import datetime as dt
import io
import json
import uuid
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import shardpath

STOCK = {"item": ["nut", " cam ", None, 'a "long", quoted name', "nut"], "qty": [4, 12, 7, None, 0], "price": [0.1, 2.0, 1e-7, 3.5, None]}
CSVPATH = """$[1*][ tally(#item) sum(#price) @n = total_lines() gt.nocontrib(#qty, 5) -> error("$.headers.item at $.csvpath.line_number")
    last.nocontrib() -> print("$.variables.sum") ]"""
RULES = {
    "rules.csvpath": CSVPATH,
    "rules.csvs": "version 1.2\nitem: notEmpty unique\nqty: range(1, 10)\nprice: notEmpty",
    "rules.json": json.dumps({"rules": [{"applicability": "Global", "transformer": {"Number": {}}}]}),
}
MOMENT = dt.datetime(2024, 2, 29, 18, 0, 0, 250000)
TYPES = {
    "null": pa.nulls(3),
    "bool": pa.array([True, False, None]),
    "int8": pa.array([-128, 1, None], pa.int8()),
    "uint64": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "float32": pa.array([0.1, float("inf"), None], pa.float32()),
    "float64": pa.array([1e16, float("nan"), None]),
    "decimal": pa.array([Decimal("12.50"), Decimal("-0.05"), None], pa.decimal128(9, 2)),
    "wide decimal": pa.array([Decimal("1" * 50 + ".5"), Decimal(-1), None], pa.decimal256(60, 1)),
    "date": pa.array([MOMENT.date(), dt.date(1, 1, 1), None]),
    "date64": pa.array([MOMENT.date(), dt.date(1960, 1, 1), None], pa.date64()),
    "time": pa.array([MOMENT.time(), dt.time(), None]),
    "seconds": pa.array([0, 86399, None], pa.time32("s")),
    "timestamp": pa.array([MOMENT, dt.datetime(1900, 1, 1), None]),
    "zoned": pa.array([1, 10**18, None], pa.timestamp("ns", "Europe/Paris")),
    "duration": pa.array([1, -5, None], pa.duration("ms")),
    "uuid": pa.array([uuid.UUID(int=5).bytes, bytes(16), None], pa.uuid()),
    "bytes": pa.array([b"a,b", b"\xff\x01", None]),
    "view": pa.array(["short", "a text too long to be inline", None], pa.string_view()),
    "large": pa.array(["é", "two\nlines", None], pa.large_string()),
    "category": pa.array(["a", None, "a"]).dictionary_encode(),
    "list": pa.array([[1, None], [], None]),
    "pairs": pa.array([["a", '"'], ["c", None], ["e", "f"]], pa.list_(pa.string(), 2)),
    "struct": pa.array([{"day": MOMENT.date(), "tags": ["a"]}, {"day": None, "tags": None}, None]),
    "map": pa.array([[(1, 0.5)], [], None], pa.map_(pa.int32(), pa.float64())),
}


def results(report):
    return [result | {"file": None} for result in report.to_dict()["results"]]


def everything():
    return io.StringIO("$[*][ yes() ]")


def collected(folder, data):
    shardpath.collect(everything(), data, folder / "lines.csv")
    return (folder / "lines.csv").read_text()


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, lambda columns: pd.DataFrame(columns).astype({"qty": "Int64"})])
def test_a_frame_gives_the_results_of_parquet(folder, name, make):
    (folder / name).write_text(RULES[name])
    pq.write_table(pa.table(STOCK), "stock.parquet")
    expected = results(shardpath.validate(name, "stock.parquet"))
    assert expected[0]["errors"]
    assert results(shardpath.validate(name, make(STOCK))) == expected
    assert results(shardpath.validate(name, make(STOCK), threads=3, shard_size=1)) == expected


@pytest.mark.parametrize("start", [0, 1])
def test_every_type_has_the_text_of_parquet(folder, start):
    table = pa.table(TYPES).slice(start)
    pq.write_table(table, "types.parquet")
    assert collected(folder, table) == collected(folder, "types.parquet")


def test_the_types_of_polars_and_pandas_are_read(folder):
    columns = {"none": [None, None], "kind": pl.Series(["a", "b"], dtype=pl.Categorical), "list": [["x"], []], "day": [MOMENT.date(), None]}
    assert collected(folder, pl.DataFrame(columns)) == 'none,kind,list,day\n,a,"[""x""]",2024-02-29\n,b,[],\n'
    assert collected(folder, pl.DataFrame({"empty": [[], [None]]})) == "empty\n[]\n[null]\n"
    frame = pd.DataFrame({"read": pd.Categorical(["a", None]), "name": [1.5, float("nan")]})
    assert collected(folder, frame) == "read,name\na,1.5\n,\n"


@pytest.mark.parametrize("options", [{"header": True}, {"max_errors": 1}, {"accepted": "good.csv", "rejects": "bad.csv"}])
def test_options_that_look_at_lines_work_as_for_parquet(folder, options):
    pq.write_table(pa.table(STOCK), "stock.parquet")
    seen = []
    for data in ("stock.parquet", pa.table(STOCK)):
        lines = shardpath.collect(io.StringIO(CSVPATH), data, **options)
        seen.append((results(lines), list(lines.lines()), [path.read_text() for path in sorted(folder.glob("*.csv"))]))
    assert seen[1] == seen[0]


def test_batches_of_any_size_make_one_table():
    numbers = pa.table({"n": range(5000)})
    table = pa.concat_tables([numbers.slice(0, 0), numbers.slice(0, 1), numbers.slice(1, 3000), numbers.slice(0, 0), numbers.slice(3001)])
    rules = "$[1*][ @late = subtract(line_number(), #n) not(@late == 1) -> fail() last() -> @end = #n ]"
    for data in (table, table.to_reader()):
        (result,) = shardpath.validate(io.StringIO(rules), data, shard_size=4096).results
        assert (result["valid"], result["scan_count"], result["variables"]["end"]) == (True, 5000, "4999")


def test_frames_without_rows_or_columns():
    assert shardpath.validate(everything(), pa.table({"a": pa.array([], pa.string())})).results[0]["scan_count"] == 1
    assert [error["code"] for error in shardpath.validate(everything(), pd.DataFrame()).errors()] == ["no-data"]


def test_what_is_no_table_is_refused():
    with pytest.raises(shardpath.InputError, match='column "span" has the type Interval'):
        shardpath.validate(everything(), pa.table({"span": [pa.MonthDayNano([1, 2, 3])]}))
    with pytest.raises(shardpath.InputError, match="cannot be read as a table"):
        shardpath.validate(everything(), pl.Series([1, 2]))
    among_others = shardpath.validate(everything(), [pl.Series([1, 2]), pa.table(STOCK)]).results
    assert [result["valid"] for result in among_others] == [False, True]
    with pytest.raises(shardpath.InputError, match="fingerprint of a file"):
        shardpath.validate(io.StringIO("$[*][ file_fingerprint() ]"), pa.table(STOCK))


def test_a_reader_that_fails_says_why():
    def batches():
        yield pa.record_batch({"a": [1]})
        raise ValueError("the source is gone")

    with pytest.raises(shardpath.InputError, match="the source is gone"):
        shardpath.validate(everything(), pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()))


def test_errors_come_back_as_arrow():
    report = shardpath.validate(io.StringIO(CSVPATH), [pa.table(STOCK), pa.table({"item": ["x"]})])
    errors = report.errors_table()
    assert len(errors) > 2
    assert pl.DataFrame(errors).to_dicts() == pa.table(errors).to_pylist() == list(report.errors())
    assert pa.table(shardpath.validate(everything(), pa.table(STOCK)).errors_table()).shape == (0, 11)


def test_lines_come_back_as_arrow(folder):
    lines = shardpath.collect(io.StringIO('$[1*][ append("n", line_number()) collect(#n, #item) gt(#qty, 5) ]'), pl.DataFrame(STOCK))
    assert pl.DataFrame(lines).to_dict(as_series=False) == {"n": ["2", "3"], "item": [" cam ", ""]}
    (folder / "ragged.csv").write_bytes(b'a;b\r\n1\r\n"x;""y""";2;3\r\n')
    table = pa.table(shardpath.collect(io.StringIO("$[1*][ yes() ]"), "ragged.csv"))
    assert table.to_pydict() == {"a": ["1", 'x;"y"'], "b": [None, "2"], "2": [None, "3"]}


def test_a_header_row_among_the_lines_names_the_columns(folder):
    (folder / "rules.json").write_text(RULES["rules.json"])
    frame = pa.table({"n": ["1", "x"]})
    assert pa.table(shardpath.collect("rules.json", frame)).to_pydict() == {"Record Number": ["2", "3"], "n": ["1", ""]}
    assert pa.table(shardpath.collect(everything(), [frame, frame])).to_pydict() == {"n": ["1", "x"] * 2}
    assert pa.table(shardpath.collect(io.StringIO("$[1*][ no() ]"), frame)).to_pydict() == {"n": []}
    with pytest.raises(shardpath.UsageError, match="different headers"):
        shardpath.collect(everything(), [frame, pa.table({"m": [1]})]).table()


def test_a_lazy_reader_is_not_held():
    held = []

    def batches():
        for _ in range(200):
            held.append(pa.total_allocated_bytes())
            yield pa.record_batch({"a": pa.repeat(1, 10_000)})

    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())
    report = shardpath.validate(io.StringIO("$[1*][ sum.total(#a) ]"), reader, threads=2)
    assert report.results[0]["variables"] == {"total": 2_000_000}
    assert max(held) - held[0] < 20 * 80_000


def test_a_lazy_reader_can_be_counted_first():
    reader = pa.table({"a": [1, 2, 3]}).to_reader(max_chunksize=1)
    report = shardpath.validate(io.StringIO("$[1*][ @n = total_lines() sum.total(#a) ]"), reader)
    assert report.results[0]["variables"] == {"n": 4, "total": 6}


def test_a_type_without_text_is_refused_only_where_it_is_read(folder):
    pl.DataFrame({"id": [1], "wide": pl.Series([1 << 100], dtype=pl.Int128)}).write_parquet(folder / "wide.parquet")
    assert shardpath.validate(io.StringIO("$[1*][ integer(#id) ]"), folder / "wide.parquet").valid
    with pytest.raises(shardpath.InputError, match='"wide" holds 128-bit integers'):
        shardpath.validate(io.StringIO("$[1*][ integer(#wide) ]"), folder / "wide.parquet")
