"""`shardpath validate --scheduler ADDRESS`."""

import json
import os
import shutil
import sys
from functools import partial

from distributed import Client, KilledWorker

from .. import _native
from ..exceptions import RulesError, ShardpathError
from ._schedule import Request, run
from ._storage import read_draft
from ._tasks import Conclusion, Screen, SharedOutputs

NO_VERDICT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141


def main(words: list[str]) -> int:
    """Takes the words after `validate`, and gives the exit status."""
    try:
        command = _native.ClusterCommand(words)
        shared = SharedOutputs(*command.shared)
        screen = Screen(command.show_errors, sys.stdout.isatty(), os.fspath(shared.errors) if shared.errors else command.report)
        rules, *data = command.paths
        options = json.loads(command.settings)
        request = Request(
            rules, data, options, command.blocksize, command.report, {}, screen=screen, output_format=command.output_format, shared=shared
        )
        with Client(command.scheduler, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            conclusion = run(request, client, partial(show, quiet=command.quiet), None if command.quiet else sys.stderr.write).conclusion
    except BrokenPipeError:
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except (ShardpathError, OSError, ValueError, ImportError, KilledWorker) as error:
        print(_native.printable(str(error) if isinstance(error, RulesError) else f"error: {error}"), file=sys.stderr)
        return NO_VERDICT
    return NO_VERDICT if conclusion.refused else int(not conclusion.passed)


def show(conclusion: Conclusion, quiet: bool) -> None:
    for draft, stream in [(conclusion.printouts, sys.stdout), (b"" if quiet else conclusion.messages, sys.stderr)]:
        with read_draft(draft) as text:
            shutil.copyfileobj(text, stream.buffer)
        stream.buffer.flush()
