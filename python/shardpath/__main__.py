"""The `shardpath` command, as pip installs it."""

import sys

from . import _native


def main() -> int:
    """Runs the command line, and gives its exit status."""
    arguments = sys.argv[1:]
    if arguments[:1] in (["validate"], ["fast-forward"]) and any(word.partition("=")[0] == "--scheduler" for word in arguments):
        try:
            from .dask import main as on_cluster
        except ModuleNotFoundError as missing:
            print(f"error: {missing}", file=sys.stderr)
            return 2
        return on_cluster(arguments[1:])
    return _native.main(["shardpath", *arguments])


if __name__ == "__main__":
    sys.exit(main())
