"""Times what a project adds to a run, and prints two ratios.

fingerprint: a fast-forward run of the race's group on two threads, against the slower of `validate --threads 1` and
one SHA-256 of the file. It should be at most 1.3.
archive: adding a run to an archive of 10,000, against the Python CsvPath library. It should be under 0.1. shardpath
is timed as a whole process, and the library inside a running interpreter, without its imports.

The first needs the race's data, so start it with the interpreter that benches/race/run installs. The best of --runs counts.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from workloads import WORKLOADS

LIBRARY_RUN = """
import time
from csvpath import CsvPaths
project = CsvPaths()
start = time.perf_counter()
project.collect_paths(pathsname="checks", filename="data")
print(time.perf_counter() - start)
"""


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(runs: int, *jobs: Callable[[], float]) -> list[float]:
    """The jobs take turns, so that a noisy moment does not fall on one alone."""
    return [min(times) for times in zip(*([job() for job in jobs] for _ in range(runs)))]


def call(folder: Path, *words: str | Path) -> str:
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout


def set_up(binary: Path, folder: Path, rules: str, data: Path) -> None:
    (folder / "checks.csvpaths").write_text(rules)
    call(folder, binary, "paths", "add", "checks", "checks.csvpaths")
    call(folder, binary, "files", "add", "data", data)


def sha256(path: Path) -> None:
    with path.open("rb") as file:
        hashlib.file_digest(file, "sha256")


def fingerprint(binary: Path, folder: Path, megabytes: float, runs: int) -> bool:
    work = next(work for work in WORKLOADS if work.name == "group")
    set_up(binary, folder, work.rules, work.data.file(megabytes))
    stored = folder / call(folder, binary, "resolve", "$data.files.:last").strip()
    run, validate, hashing = best(
        runs,
        lambda: seconds(lambda: call(folder, binary, "run", "checks", "data", "--fast-forward", "--threads", "2")),
        lambda: seconds(lambda: call(folder, binary, "validate", "checks.csvpaths", stored, "--threads", "1")),
        lambda: seconds(lambda: sha256(stored)),
    )
    ratio = run / max(validate, hashing)
    print(f"fingerprint: run {run:.3f} s, validate {validate:.3f} s, SHA-256 {hashing:.3f} s; ratio {ratio:.2f}")
    return ratio <= 1.3


def fill_archive(folder: Path, count: int) -> None:
    """Gives the archive so many hourly runs like its only one, each with a folder and an entry."""
    listing = folder / "archive" / "manifest.json"
    (entry,) = json.loads(listing.read_text())
    manifest = (folder / entry["run_home"] / "manifest.json").read_bytes()
    homes = [f"archive/checks/{datetime(2020, 1, 1) + timedelta(hours=hour):%Y-%m-%d_%H-%M-%S}" for hour in range(count - 1)]
    for home in homes:
        (folder / home).mkdir()
        (folder / home / "manifest.json").write_bytes(manifest)
    listing.write_text(json.dumps([*(entry | {"run_home": home} for home in homes), entry], indent=2))


def archive(binary: Path, folder: Path, python: Path, runs: int) -> bool:
    (folder / "data.csv").write_text("id,qty\n1,5\n2,7\n")
    set_up(binary, folder, "~ id: rows ~ $[1*][ integer(#qty) ]", folder / "data.csv")
    call(folder, binary, "run", "checks", "data")
    fill_archive(folder, 10_000)
    call(folder, "sync")
    (ours,) = best(runs, lambda: seconds(lambda: call(folder, binary, "run", "checks", "data")))
    (theirs,) = best(runs, lambda: float(call(folder, python, "-c", LIBRARY_RUN).splitlines()[-1]))
    print(f"archive: shardpath {ours:.3f} s, the library {theirs:.3f} s; ratio {ours / theirs:.3f}")
    return ours / theirs < 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--library", type=Path, metavar="PYTHON", help="an interpreter that has csvpath; without it, archive is left out")
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        met = [fingerprint(args.binary.resolve(), Path(first), args.megabytes, args.runs)]
        if args.library:
            met.append(archive(args.binary.resolve(), Path(second), args.library.absolute(), args.runs))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
