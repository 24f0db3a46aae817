"""Times every function, mode, format, report and command beside DuckDB doing a simple check on the same file.

The rows are in functions.toml and features.toml. A row is the components of a csvpath, a whole csvpath, or a table:

  rules    as above                     file     a rules file in files/ instead
  data     a table of inputs.py         format   the form in which that is read
  collect  whether lines are written    options  further options of the command
  report   false for no --report        command  another command, with RULES and DATA in it
  project  whether the rules and the data are first added to a project, as `group` and `feed`
  python   an expression to time in the interpreter that --python names
  keeps    whether the rules' own state grows with the data
  library  a library that does inherently heavy work; libraries.rs does the row's work with it alone

Speed counts the uncompressed bytes that are read and written. The floor is half of DuckDB's speed. A row that is
under it and has a library must instead reach 80% of that library's speed on one thread, at the last of --megabytes.
Ten times the data may take twelve times as long and, unless the rules keep it, twice the memory.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from inputs import YARDSTICKS, converted
from race import run_duckdb

HERE = Path(__file__).resolve().parent
FLOOR, LIBRARY_FLOOR, MOST_GROWTH, MOST_SECONDS = 0.5, 0.8, 12, 20
# These are slow to make and to read.
MOST_MEGABYTES = {"csv.bz2": 10, "xlsx": 10}
PACKED = {"csv.gz", "csv.zst", "csv.bz2", "parquet", "xlsx"}
TIMED_PYTHON = """import sys, time, shardpath
rules, data = sys.argv[1:]
csvpath = open(rules).read().replace("$[", f"${{data}}[", 1)
start = time.perf_counter()
{}
open("seconds", "w").write(str(time.perf_counter() - start))
"""


@dataclass(frozen=True)
class Row:
    family: str
    name: str
    is_first: bool
    rules: str = ""
    file: str = "rules.csvpath"
    data: str = "orders"
    format: str = "csv"
    collect: bool = False
    options: str = ""
    report: bool = True
    command: str = ""
    project: bool = False
    python: str = ""
    keeps: bool = False
    library: str = ""


@dataclass(frozen=True, order=True)
class Reading:
    seconds: float
    megabytes: float
    memory: float


def rows() -> Iterator[Row]:
    for table in ("functions.toml", "features.toml"):
        for family, members in tomllib.loads((HERE / table).read_text()).items():
            for place, (name, row) in enumerate(members.items()):
                yield Row(family, name, place == 0, **({"rules": row} if isinstance(row, str) else row))


@cache
def yardstick(data: str, megabytes: float, threads: int) -> float:
    """DuckDB's speed."""
    work = YARDSTICKS[data]
    path, times = work.data.file(megabytes), []
    for _ in range(3):
        start = time.perf_counter()
        run_duckdb(work, path, Path(), threads)
        times.append(time.perf_counter() - start)
    return path.stat().st_size / 1e6 / min(times)


def prepare(row: Row, data: Path, folder: Path, args: argparse.Namespace) -> list[str]:
    """Fills the folder with what the row needs, and gives its command."""
    shutil.copytree(HERE / "files", folder, dirs_exist_ok=True)
    if row.rules:
        (folder / row.file).write_text(row.rules if row.rules[0] in "$~" else f"$[1*][ {row.rules} ]")
    if "zips.db" in row.rules:
        with closing(sqlite3.connect(folder / "zips.db")) as db, db:
            db.execute("CREATE TABLE zips (zip TEXT PRIMARY KEY, n INTEGER)")
            db.executemany("INSERT INTO zips VALUES (?, ?)", ((f"{n:05}", n) for n in range(0, 100_000, 2)))
    for words in (["files", "add", "feed", str(data)], ["paths", "add", "group", row.file]) if row.project else ():
        subprocess.run([args.binary, *words], cwd=folder, check=True, capture_output=True)
    if row.python:
        return [args.python, "-c", TIMED_PYTHON.format(row.python), row.file, str(data)]
    verb = "collect -o out.csv" if row.collect else "validate"
    command = row.command or f"{verb} RULES DATA --threads {args.threads} {'--report report.json' * row.report}"
    names = {"RULES": row.file, "DATA": "-" if row.format == "pipe" else str(data)}
    return [args.binary, *(names.get(word, word) for word in f"{command} {row.options}".split())]


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def measure(row: Row, megabytes: float, args: argparse.Namespace) -> Reading:
    plain = YARDSTICKS[row.data].data.file(megabytes)
    data = converted(plain, row.format)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command, before = prepare(row, data, folder, args), size(folder)
        feeder = subprocess.Popen(["cat", data], stdout=subprocess.PIPE) if row.format == "pipe" else None
        with (folder / "stdout").open("w") as out:
            start = time.perf_counter()
            timed = ["/usr/bin/time", "-qf", "%M", "-o", "memory", "timeout", str(MOST_SECONDS), *command]
            fed = feeder.stdout if feeder else None
            done = subprocess.run(timed, cwd=folder, stdin=fed, stdout=out, stderr=subprocess.PIPE)
            seconds = time.perf_counter() - start
        if done.returncode not in ((0,) if row.python else (0, 1)):
            raise RuntimeError(done.stderr.decode(errors="replace").strip()[-300:] or f"over {MOST_SECONDS} s")
        moved = (plain if row.format in PACKED else data).stat().st_size + size(folder) - before
        seconds = float((folder / "seconds").read_text()) if row.python else seconds
        return Reading(seconds, moved / 1e6, int((folder / "memory").read_text()) / 1024)


@cache
def libraries() -> Path:
    """Builds the program that times a library alone."""
    build = ["cargo", "build", "--quiet", "--release", "--example", "libraries", "--message-format", "json"]
    messages = subprocess.run(build, cwd=HERE, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return Path(next(path for line in messages if (path := json.loads(line).get("executable"))))


def library_seconds(row: Row, megabytes: float, args: argparse.Namespace) -> float:
    data = converted(YARDSTICKS[row.data].data.file(megabytes), row.format)
    with tempfile.TemporaryDirectory() as folder:
        prepare(row, data, Path(folder), args)
        done = subprocess.run([args.libraries or libraries(), row.name, data], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return float(done.stdout)


def sweep(row: Row, args: argparse.Namespace) -> tuple[str, bool]:
    """The row of the table, and whether it meets its limits."""
    usual = sorted({min(megabytes, MOST_MEGABYTES.get(row.format, megabytes)) for megabytes in args.megabytes})
    sizes = usual + [args.largest] * (row.is_first and args.largest > 0 and row.format not in PACKED)
    try:
        readings = {megabytes: min(measure(row, megabytes, args) for _ in range(args.runs)) for megabytes in sizes}
        ratios = {mb: at.megabytes / at.seconds / yardstick(row.data, mb, args.threads) for mb, at in readings.items()}
        main, is_slow, share = readings[usual[-1]], min(ratios.values()) < FLOOR, ""
        if is_slow and row.library:
            part = min(library_seconds(row, usual[-1], args) for _ in range(args.runs)) / main.seconds
            is_slow, share = part < LIBRARY_FLOOR, f"{part:.0%} of {row.library}"
    except RuntimeError as why:
        return f"| {row.family} | {row.name} | failed: {why} |", False
    steps = [(at, readings[mb * 10]) for mb, at in readings.items() if mb * 10 in readings]
    growth = max((large.seconds / small.seconds for small, large in steps), default=0)
    swells = any(large.memory > 2 * max(small.memory, 32) for small, large in steps) and not row.keeps
    faults = ["slow"] * is_slow + ["not linear"] * (growth > MOST_GROWTH) + ["memory"] * swells
    cells = [row.family, row.name + f" (up to {usual[-1]:g} MB)" * (usual[-1] < max(args.megabytes)), f"{main.megabytes / main.seconds:,.0f}"]
    cells += [f"{ratios[mb]:.2f}" if mb in ratios else "" for mb in [*args.megabytes, args.largest]]
    cells += [f"{growth:.1f}", f"{main.memory:.0f}", share, ", ".join(faults)]
    return f"| {' | '.join(cells)} |", not faults


def main() -> None:
    parser = argparse.ArgumentParser(prog="sweep", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("--python", type=os.path.abspath, help="an interpreter that has the package; else its rows are left out")
    parser.add_argument("--libraries", type=os.path.abspath, help="libraries.rs, built; else cargo builds it when it is needed")
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="of `family: name`")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[1, 10, 100])
    parser.add_argument("--largest", type=float, default=1000, help="for the first row of each family; 0 for none")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3, help="the best counts")
    args = parser.parse_args()
    titles = ["MB/s", *(f"{mb:g} MB" for mb in [*args.megabytes, args.largest]), "tenfold", "MB held", "library alone"]
    print(f"| family | row | {' | '.join(titles)} | misses |\n| --- | --- |{' ---: |' * len(titles)} --- |")
    all_met = True
    for row in rows():
        if args.only.search(f"{row.family}: {row.name}") and (args.python or not row.python):
            line, met = sweep(row, args)
            print(line, flush=True)
            all_met &= met
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
