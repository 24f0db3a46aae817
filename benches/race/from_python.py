"""Times the Python package: `validate` against the command, and `CsvPath.next()` against `csv.reader`.

The command is timed as a whole process with --report, which is what a `Report` holds. The package is timed inside a
running interpreter. The best of --runs counts for each. The exit status is 1 if `validate` takes over 1.1 times as long
as the command, or `next()` longer than `csv.reader`. Install the package first:

    benches/with-peers -m pip install ./python
    benches/with-peers benches/race/from_python.py target/release/shardpath
"""

import argparse
import csv
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from datasets import ORDERS
from race import run_shardpath
from workloads import WORKLOADS

import shardpath


def best_times(runs: int, *works: Callable[[], object]) -> list[float]:
    """The works take turns, so that a change in the machine's load meets them alike."""

    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [min(times) for times in zip(*([timed(work) for work in works] for _ in range(runs)), strict=True)]


def consume(lines: Iterable[list[str]]) -> None:
    for _ in lines:
        pass


def read_with_csv(data: Path) -> None:
    with data.open(newline="", encoding="utf-8") as file:
        consume(csv.reader(file))


def show(name: str, theirs: float, ours: float) -> float:
    print(f"{name:28} {theirs:8.3f} {ours:8.3f} {ours / theirs:7.2f}")
    return ours / theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", nargs="+", default=["rules", "schema", "unique", "errors", "csvs"], metavar="WORKLOAD")
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    print(f"{'seconds':28} {'command':>8} {'Python':>8} {'ratio':>7}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for work in (work for work in WORKLOADS if work.answer and work.name in args.only):
            data, rules = work.data.file(args.megabytes), Path(folder, work.rules_file)
            rules.write_text(work.rules)
            command = partial(run_shardpath, args.binary, work, data, Path(folder, "out.csv"), args.threads)
            ratios.append(show(work.name, *best_times(args.runs, command, partial(shardpath.validate, rules, data, threads=args.threads))))

    print(f"\n{'seconds':28} {'csv':>8} {'next()':>8} {'ratio':>7}")
    data = ORDERS.file(args.megabytes)
    reader, walk = best_times(args.runs, partial(read_with_csv, data), lambda: consume(shardpath.CsvPath().next(f"${data}[*][yes()]")))
    sys.exit(show("$[*][yes()]", reader, walk) > 1 or max(ratios, default=0) > 1.1)


if __name__ == "__main__":
    main()
