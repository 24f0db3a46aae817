"""The `shardpath` command, as pip installs it."""

import sys
from importlib import import_module

from . import _native


def main() -> int:
    """Runs the command line, and gives its exit status."""
    arguments = sys.argv[1:]
    if arguments[:1] in (["validate"], ["fast-forward"]) and any(word.partition("=")[0] == "--scheduler" for word in arguments):
        return int(import_module("shardpath.dask").main(arguments[1:]))
    return _native.main(["shardpath", *arguments])


if __name__ == "__main__":
    sys.exit(main())
