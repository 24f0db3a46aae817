"""Times rules on the race's orders as a file, and as a frame of PyArrow, Polars and pandas.

It fails if the results differ, or if a frame is not faster than the file. Install the package first:

    benches/with-peers -m pip install ./python pandas pyarrow
    benches/with-peers benches/race/frames.py
"""

import argparse
import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
from datasets import ORDERS
from workloads import WORKLOADS

import shardpath

LANGUAGES = {".csvpath": "csvpath", ".csvs": "csv-schema", ".json": "csv-sanity"}
SCHEMAS = {"table": "table-schema", "jsonschema": "json-schema"}


def frames_of(file: Path) -> dict[str, Any]:
    """Codes with leading zeros and prices with mistakes stay text, as they must to be the same data."""
    frame = pl.read_csv(file, infer_schema=False, schema_overrides={"quantity": pl.Int64})
    return {"PyArrow": frame.to_arrow(), "Polars": frame, "pandas": frame.to_pandas()}


def main() -> int:
    on_orders = {work.name: work for work in WORKLOADS if work.data is ORDERS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=on_orders, default=["rules", "schema", "unique", "group", "csvs", "sanity"])
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a machine that is busy")
    args = parser.parse_args()
    clock: Callable[[], float] = time.process_time if args.cpu else time.perf_counter
    file = ORDERS.file(args.megabytes)
    inputs = {"file": file, **frames_of(file)}
    print(f"{'workload':10}{'file, s':>9}" + "".join(f"{name:>10}" for name in list(inputs)[1:]) + "  (times faster than the file)")
    least = float("inf")
    for name in args.only:
        work = on_orders[name]
        options: Any = {"language": SCHEMAS.get(name) or LANGUAGES[Path(work.rules_file).suffix]}
        best, counts = dict.fromkeys(inputs, float("inf")), set()
        for _ in range(args.runs):
            for kind, data in inputs.items():
                start = clock()
                report = shardpath.validate(io.StringIO(work.rules), data, **options)
                best[kind] = min(best[kind], clock() - start)
                counts.add((report.valid, *(result["match_count"] for result in report.results)))
        if len(counts) > 1:
            sys.exit(f"{name}: the results differ: {counts}")
        of_file = best.pop("file")
        print(f"{name:10}{of_file:9.3f}" + "".join(f"{of_file / seconds:9.2f}x" for seconds in best.values()), flush=True)
        least = min(least, of_file / max(best.values()))
    return int(least <= 1)


if __name__ == "__main__":
    sys.exit(main())
