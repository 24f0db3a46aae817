"""Times `shardpath validate --quiet` with the race's `rules` on many small files, against `cat` of them to /dev/null.

The files are cut from the race's orders. Run it with the Python of the race's peers, which can generate those.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workloads import WORKLOADS


def cut(source: Path, folder: Path, count: int, size: int) -> list[str]:
    """Writes files of about `size` bytes, each under the header of the source, and gives their paths."""
    paths = [folder / f"{number:06}.csv" for number in range(count)]
    with source.open("rb") as lines:
        header = lines.readline()
        for path in paths:
            path.write_bytes(header + lines.read(size - len(header)) + lines.readline())
    return [str(path) for path in paths]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        sys.exit(f"{command[0]} ended with status {status}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--bytes", type=int, default=10_000, help="the size of each file")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--most", type=float, default=3, help="fail if a ratio is above this")
    args = parser.parse_args()
    work = next(work for work in WORKLOADS if work.name == "rules")
    source = work.data.file(max(500, 1.2 * args.files * args.bytes / 1e6))
    with tempfile.TemporaryDirectory() as scratch:
        rules, folder = Path(scratch, work.rules_file), Path(scratch, "data")
        rules.write_text(work.rules)
        folder.mkdir()
        files = cut(source, folder, args.files, args.bytes)
        validate = [str(args.binary.resolve()), "validate", "--quiet", str(rules)]
        commands = {"cat": ["cat", *files], "by folder": [*validate, str(folder)], "by name": [*validate, *files]}
        rounds = [{name: seconds(command) for name, command in commands.items()} for _ in range(args.runs)]
    best = {name: min(times[name] for times in rounds) for name in commands}
    for name, taken in best.items():
        print(f"{name:10} {taken * 1000:7.1f} ms {taken / best['cat']:6.2f}x")
    sys.exit(max(best.values()) > args.most * best["cat"])


if __name__ == "__main__":
    main()
