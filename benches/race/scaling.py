"""Measures what a run costs on a cluster of local worker processes, and works out the cores for 10 TB a night.

All figures are CPU time, with the data in the page cache. It prints the table of docs/scaling-out.md, and fails if a
report differs from that of one machine. Install the package first:

    benches/with-peers -m pip install './python[dask]'
    benches/with-peers benches/race/scaling.py
"""

import argparse
import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster
from workloads import WORKLOADS

import shardpath
import shardpath.dask

NIGHT_BYTES = 10e12
NIGHT_SECONDS = 8 * 3600
BLOCKSIZE = 256 << 20
SMALL_BLOCKSIZE = 2 << 20
FIXED: Any = {"seed": 1, "now": "2025-03-01T12:00:00Z"}


def cpu_seconds(client: Any, work: Callable[[], object], runs: int) -> tuple[float, float]:
    """The least CPU time of all workers, and of this process, which is the client and the scheduler."""

    def used() -> tuple[float, float]:
        return sum(client.run(time.process_time).values()), time.process_time()

    spent = []
    for _ in range(runs):
        workers, own = used()
        work()
        workers_after, own_after = used()
        spent.append((workers_after - workers, own_after - own))
    return min(workers for workers, _ in spent), min(own for _, own in spent)


def measure(client: Any, rules: str, file: Path, report: Path, runs: int) -> tuple[float, float, float, float]:
    """CPU seconds on one machine, as one task, and in ranges; and those of scheduling one range."""

    def on_cluster(blocksize: int | None) -> tuple[float, float]:
        def work() -> object:
            return shardpath.dask.validate(io.StringIO(rules), file, client=client, blocksize=blocksize, report=report, threads=1, **FIXED)

        spent = cpu_seconds(client, work, runs)
        with shardpath.validate(io.StringIO(rules), file, **FIXED).open() as expected:
            if expected.read() != report.read_bytes():
                sys.exit(f"the report differs with a blocksize of {blocksize}")
        return spent

    _, alone = cpu_seconds(client, lambda: shardpath.validate(io.StringIO(rules), file, threads=1, **FIXED), runs)
    scheduling = on_cluster(SMALL_BLOCKSIZE)[1] / (file.stat().st_size / SMALL_BLOCKSIZE)
    return alone, on_cluster(None)[0], on_cluster(BLOCKSIZE)[0], scheduling


def main() -> None:
    workloads = {work.name: work for work in WORKLOADS if work.rules_file.endswith(".csvpath")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=workloads, default=["rules", "schema", "quoted", "errors"])
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    settings: Any = {"n_workers": args.workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    print("| workload | without Dask | a task for each file | in ranges | core-hours for 10 TB | cores for 8 hours |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    scheduling = []
    with LocalCluster(**settings) as cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:  # type: ignore[no-untyped-call]
        for name in args.only:
            work = workloads[name]
            file = work.data.file(args.megabytes)
            *seconds, per_range = measure(client, work.rules, file, Path(folder) / "report.json", args.runs)
            speeds = [file.stat().st_size / each for each in seconds]
            night = NIGHT_BYTES / speeds[-1]
            cells = [f"`{name}`", *(f"{speed / 1e6:,.0f}" for speed in speeds), f"{night / 3600:.1f}", f"{night / NIGHT_SECONDS:.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)
            scheduling.append(per_range)
    ranges = NIGHT_BYTES / BLOCKSIZE
    print(f"\nScheduling: {min(scheduling) * 1e3:.1f} ms a range, or {min(scheduling) * ranges:.0f} s for the {ranges:,.0f} ranges of 10 TB")


if __name__ == "__main__":
    main()
