"""Runs rules on a Dask cluster, with the results of a run on one machine.

Each file is a task. A file larger than `blocksize` is split into byte ranges, if the rules allow it: `shardpath
explain` says whether they do. Every worker needs this package, and must reach the data and the outputs.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from .._options import Options, OutputFormat, StrPath
from .._report import Report
from .._run import RulesFile

try:
    from distributed import Client

    from ._command import main
    from ._schedule import DEFAULT_BLOCKSIZE, Request, run
    from ._tasks import SharedOutputs
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(f"{missing}; a cluster needs `pip install 'shardpath[dask]'`", name=missing.name) from missing

__all__ = ["collect", "main", "validate"]


def validate(
    rules: StrPath | RulesFile,
    data: StrPath | Sequence[StrPath],
    *,
    client: Client | None = None,
    blocksize: int | str | None = DEFAULT_BLOCKSIZE,
    report: StrPath | None = None,
    accepted: StrPath | None = None,
    rejects: StrPath | None = None,
    errors: StrPath | None = None,
    junit: StrPath | None = None,
    html: StrPath | None = None,
    output_format: OutputFormat | None = None,
    storage_options: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Report:
    """Checks data against rules, as `shardpath.validate` does.

    `data` are files, folders or glob patterns, as paths or fsspec URLs. `storage_options` go to the file system of each
    URL. `client` is the current one unless it is given. A `blocksize` of None splits no file.

    With `report`, a path or a URL, a worker writes the report there, and the result reads it on demand. Without, the
    whole report comes back to this process, so give it where there may be millions of errors.

    `accepted`, `rejects`, `errors`, `junit` and `html` are the command's options, as paths that every worker can reach.
    A file whose lines are accepted and rejected runs in one piece.
    """
    shared = SharedOutputs(accepted, rejects, errors, junit, html)
    request = Request(rules, data, options, blocksize, report, storage_options or {}, output_format=output_format, shared=shared)
    return run(request, client).report()


def collect(
    rules: StrPath | RulesFile,
    data: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    unmatched: StrPath | None = None,
    output_format: OutputFormat | None = None,
    client: Client | None = None,
    blocksize: int | str | None = DEFAULT_BLOCKSIZE,
    report: StrPath | None = None,
    accepted: StrPath | None = None,
    rejects: StrPath | None = None,
    errors: StrPath | None = None,
    junit: StrPath | None = None,
    html: StrPath | None = None,
    storage_options: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Report:
    """As `validate`, and the workers write the matched lines into the folder `output`, and the others into `unmatched`.

    A folder must be new or empty. It gets `part-FILE-RANGE.csv` for each range that has lines, and for several csvpaths
    a folder of such parts for each. Joined in the order of their names, the parts are what one machine writes. In a
    format that `output_format` or the folder's extension names, such as Parquet, each part is a whole file.
    """
    shared = SharedOutputs(accepted, rejects, errors, junit, html)
    request = Request(rules, data, options, blocksize, report, storage_options or {}, (output, unmatched), output_format=output_format, shared=shared)
    return run(request, client).report()
