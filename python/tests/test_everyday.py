"""Numbers, dates and words for missing mean the same in frames and on a cluster."""

import io
import json
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from distributed import get_task_stream
from test_dask import client, document, ranges_run  # noqa: F401

import shardpath
import shardpath.dask

TOTALS = """$[1*][ sum.total(#amount) subtotal.towns(#town, #amount) @month = format_date(#day, "%m") tally.months(@month) ]"""


def result_of(report):
    return json.loads(document(report))["results"][0]


def totals(data, **options):
    return result_of(shardpath.validate(io.StringIO(TOTALS), data, **options))


@pytest.mark.parametrize("frame", [pa.table, pd.DataFrame, pl.DataFrame])
def test_text_in_a_frame_has_a_notation_and_numbers_have_none(frame):
    others = {"town": ["a", "b", "a"], "day": ["11/03/2026", "13/03/2026", "NA"]}
    text = totals(frame({"amount": ["7.000", "0,5", "na"], **others}), missing="NA")
    assert (text["errors"], text["variables"]["towns"]) == ([], {"a": 7000.0, "b": 0.5})
    assert text["variables"]["months_month"] == {"03": 2, "None": 1}
    numbers = totals(frame({"amount": [2.375, 0.1, 0.2], **others}), missing="NA", decimal_mark="comma")
    assert (numbers["errors"], numbers["variables"]["total"]) == ([], 2.675)


def ledger(folder, last_line=""):
    """Only the first line shows the notation. A sum of these as floats would lose the cents."""
    amounts = ["0,10", "7.000", "1000000000000000", "7.000", "-1000000000000000"] + ["2.375", "1.001"] * 3000
    lines = [f"{'ab'[n % 2]};{amount};{11 if n else 13}/03/2026\n" for n, amount in enumerate(amounts)]
    (folder / "ledger.csv").write_text("town;amount;day\n" + "".join(lines) + last_line)
    (folder / "totals.csvpath").write_text(TOTALS)
    return sum(Decimal(amount.replace(".", "").replace(",", ".")) for amount in amounts)


def in_ranges(client):  # noqa: F811
    with get_task_stream(client) as stream:
        report = shardpath.dask.validate("totals.csvpath", "ledger.csv", client=client, blocksize=9_000)
    assert ranges_run(stream) > 5
    assert document(report) == document(shardpath.validate("totals.csvpath", "ledger.csv"))
    return result_of(report)


def test_sums_split_on_a_cluster_and_merge_exactly(client, folder):  # noqa: F811
    total = ledger(folder)
    result = in_ranges(client)
    assert (result["errors"], result["variables"]["total"]) == ([], float(total))
    assert result["variables"]["months_month"] == {"03": 6005}


def test_a_contradiction_in_the_last_range_is_found(client, folder):  # noqa: F811
    ledger(folder, "a;1.5;11/03/2026\n")
    [error] = in_ranges(client)["errors"]
    assert all(part in error["message"] for part in ["line 3 ", "line 6007", "--decimal-mark"])
