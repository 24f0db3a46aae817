"""Times the checks of a nightly feed, and fails if one misses its mark.

lookup: orders against customer keys, of which one in a thousand is unknown, against the anti-join of DuckDB and of
Polars. shardpath should be twice as fast as the faster, in no more memory than the leaner. It is timed as a whole
process that words each error. The peers are timed inside a running interpreter, are told the columns, and only count.
Their memory is the peak of the process, less what it had before the query.
summary: `runs summary` against `runs list`, over an archive of runs with errors. It should take at most three times as long.

Start it as `RACE=nightly.py benches/race/run BINARY`. The best of --runs counts.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from datasets import pick, rarely
from projects import best, call, fill_archive, seconds, set_up
from race import Dataset

RULES = '$[1*][ not.nocontrib(in(#customer, lookup("{}", "id"))) -> error("There is no customer $.headers.customer") ]'
PEERS = ["duckdb", "polars", "polars-streaming"]


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    unknown: int


def make_files(orders: int, customers: int, keys: str) -> tuple[Path, Path]:
    key = {"text": "printf('C%08d', {})", "integer": "{}", "uuid": "md5(({})::TEXT)::UUID"}[keys]
    known = Dataset(f"customers-{keys}", 1, {
        # A step that shares no factor with the count visits every number once, and out of order.
        "id": key.format(f"i * 1000003 % {customers}"),
        "name": pick(1, "Ana Silva", "Jo Baker", "Mei Chen", "Olu Ade"),
        "country": pick(2, "PT", "GB", "CN", "NG"),
    })
    ordered = Dataset(f"orders-of-{customers}-{keys}", 1, {
        "id": "i",
        "customer": key.format(rarely(1, f"{customers} + r(2, 1000)", f"r(3, {customers})")),
        "date": "DATE '2024-01-01' + r(4, 366)::INT",
        "total": "printf('%d.%02d', r(5, 300), r(6, 100))",
    })
    # At one byte a line, megabytes are millions of lines.
    return ordered.file(orders / 1e6), known.file(customers / 1e6)


def anti_join(peer: str, orders: str, customers: str, keys: str, threads: int) -> Measure:
    """Runs in a process of its own."""
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    if peer == "duckdb":
        import duckdb

        db, kind = duckdb.connect(config={"threads": threads}), "BIGINT" if keys == "integer" else "VARCHAR"
        db.execute("SET enable_progress_bar = false")
        read = "read_csv('{}', header=true, auto_detect=false, delim=',', columns={})".format
        left = read(orders, {"id": "VARCHAR", "customer": kind, "date": "VARCHAR", "total": "VARCHAR"})
        right = read(customers, {"id": kind, "name": "VARCHAR", "country": "VARCHAR"})

        def count() -> int:
            return int(db.execute(f"SELECT count(*) FROM {left} o ANTI JOIN {right} c ON o.customer = c.id").fetchall()[0][0])
    else:
        import polars as pl

        dtype = pl.Int64 if keys == "integer" else pl.String
        ordered = pl.scan_csv(orders, infer_schema=False, schema_overrides={"customer": dtype})
        known = pl.scan_csv(customers, infer_schema=False, schema_overrides={"id": dtype})

        def count() -> int:
            query = ordered.join(known, left_on="customer", right_on="id", how="anti").select(pl.len())
            return int(query.collect(engine="streaming" if peer.endswith("streaming") else "in-memory").item())

    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    unknown = count()
    return Measure(time.perf_counter() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024, unknown)


def run_peer(*arguments: str | int) -> Measure:
    script = f"import json, nightly; print(json.dumps(nightly.anti_join(*{arguments!r})))"
    return Measure(*json.loads(call(Path(__file__).parent, sys.executable, "-c", script)))


def run_shardpath(binary: Path, folder: Path, orders: Path, threads: int) -> Measure:
    start = time.perf_counter()
    command: list[str | Path] = [binary, "validate", "rules.csvpath", orders, "--report", "report.json", "--quiet", "--threads", str(threads)]
    _, _, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    taken = time.perf_counter() - start
    return Measure(taken, usage.ru_maxrss / 1024, len(json.loads((folder / "report.json").read_text())["results"][0]["errors"]))


def lookup(binary: Path, folder: Path, args: argparse.Namespace) -> bool:
    # A child starts with its parent's peak of memory, so another process makes the data.
    script = f"import nightly; print(*nightly.make_files({args.orders}, {args.customers}, {args.keys!r}), sep='\\n')"
    orders, customers = call(Path(__file__).parent, sys.executable, "-c", script).splitlines()
    (folder / "rules.csvpath").write_text(RULES.format(customers))
    rounds = [
        [run_shardpath(binary, folder, Path(orders), args.threads), *(run_peer(peer, orders, customers, args.keys, args.threads) for peer in PEERS)]
        for _ in range(args.runs)
    ]
    ours, *theirs = measures = [min(column) for column in zip(*rounds)]
    for name, measure in zip(["shardpath", *PEERS], measures):
        print(f"lookup: {name:17} {measure.seconds:6.3f} s {measure.megabytes:6.0f} MiB {measure.unknown:8} unknown")
    speed, memory = min(peer.seconds for peer in theirs) / ours.seconds, ours.megabytes / min(peer.megabytes for peer in theirs)
    print(f"lookup: {speed:.2f} times as fast as the fastest peer, in {memory:.2f} of the memory of the leanest")
    return speed >= 2 and memory <= 1 and all(peer.unknown == ours.unknown for peer in theirs)


def summary(binary: Path, folder: Path, args: argparse.Namespace) -> bool:
    (folder / "data.csv").write_text("id,qty,due\n" + "x,many,soon\n" * 1000)
    set_up(binary, folder, "~ use-tolerance: 100% ~ $[1*][ integer(#id) integer(#qty) date(#due) ]", folder / "data.csv")
    call(folder, binary, "run", "checks", "data")
    fill_archive(folder, args.archive)
    listing, summing = best(
        max(args.runs, 10),
        lambda: seconds(lambda: call(folder, binary, "runs", "list", "checks")),
        lambda: seconds(lambda: call(folder, binary, "runs", "summary", "checks")),
    )
    print(f"summary: runs summary {summing:.3f} s, runs list {listing:.3f} s; ratio {summing / listing:.2f}")
    return summing <= 3 * listing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--orders", type=int, default=20_000_000)
    parser.add_argument("--customers", type=int, default=2_000_000)
    parser.add_argument("--keys", choices=["text", "integer", "uuid"], default="text", help="the peers read integers as such")
    parser.add_argument("--archive", type=int, default=1000, metavar="RUNS")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        met = [lookup(args.binary.resolve(), Path(first), args), summary(args.binary.resolve(), Path(second), args)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
