"""Races `shardpath sample --random` against DuckDB's reservoir sample, and `shardpath infer` against its full-file sniff_csv.

shardpath is timed as a whole process. DuckDB is timed inside a running interpreter, and for the sample it is told the
dialect and the columns. The best of --runs counts for each. The exit status is 1 if shardpath is ever the slower.
Run it with the interpreter that benches/race/run installs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import datasets
import duckdb
from race import Dataset

LINES = 1000
DATASETS = {data.name: data for data in vars(datasets).values() if isinstance(data, Dataset)}


def best_time(runs: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_duckdb(query: str, threads: int) -> None:
    with duckdb.connect(config={"threads": threads}) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(query).fetchall()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--data", nargs="+", choices=DATASETS, default=["orders"])
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    ratios = []
    print(f"{'data':14}{'job':8}{'shardpath':>11}{'DuckDB':>11}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        for name in args.data:
            file, columns = DATASETS[name].file(args.megabytes), dict.fromkeys(DATASETS[name].columns, "VARCHAR")
            table = f"read_csv('{file}', header=true, auto_detect=false, delim=',', quote='\"', escape='\"', columns={columns})"
            jobs = [
                (["sample", "--random", "-n", str(LINES)], f"COPY (FROM {table} USING SAMPLE reservoir({LINES} ROWS)) TO '{out}' (FORMAT csv)"),
                (["infer"], f"FROM sniff_csv('{file}', sample_size=-1)"),
            ]
            for words, query in jobs:
                command = [args.binary.resolve(), *words, file, "-o", out, "--threads", str(args.threads)]
                ours = best_time(args.runs, partial(subprocess.run, command, check=True, capture_output=True))
                theirs = best_time(args.runs, partial(run_duckdb, query, args.threads))
                ratios.append(theirs / ours)
                print(f"{name:14}{words[0]:8}{ours:10.2f}s{theirs:10.2f}s{theirs / ours:7.1f}x", flush=True)
    return int(min(ratios) < 1)


if __name__ == "__main__":
    sys.exit(main())
