"""Hands a run's tasks to the scheduler. Only positions and verdicts come back to the client."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from dask.utils import parse_bytes
from distributed import Client, Future, as_completed, get_client

from .. import _native
from .._managers import notify
from .._options import OutputFormat, StrPath, encode
from .._report import Report
from .._run import RulesFile, rules_text
from ..exceptions import UsageError
from . import _tasks
from ._storage import Location, StoredReport, drafts_in, is_url
from ._tasks import Conclusion, File, Job, Screen, SharedOutputs, Source

DEFAULT_BLOCKSIZE = 256 << 20


@dataclass(frozen=True)
class Request:
    rules: StrPath | RulesFile
    data: StrPath | Sequence[StrPath]
    options: Mapping[str, object]
    blocksize: int | str | None
    report: StrPath | None
    storage_options: Mapping[str, Any]
    # The folders of the matched and the unmatched lines.
    lines: tuple[StrPath | None, StrPath | None] = (None, None)
    screen: Screen | None = None
    output_format: OutputFormat | None = None
    shared: SharedOutputs = field(default_factory=SharedOutputs)

    def locate(self, name: StrPath | None) -> Location | None:
        return None if name is None else Location.of(name, self.storage_options)


@dataclass(frozen=True)
class Result:
    conclusion: Conclusion
    report_location: Location | None

    def report(self) -> Report:
        if isinstance(self.conclusion.report, bytes):
            return Report(self.conclusion.report)
        location = self.report_location or self.conclusion.report
        return Report(StoredReport(location, _native.version_of(location)[0]))


def run(
    request: Request, client: Client | None, show: Callable[[Conclusion], None] = lambda _: None, warn: Callable[[str], object] | None = None
) -> Result:
    """`show` may read the conclusion's drafts. `warn` gets the warnings about the rules, before any task runs."""
    source, blocksize = source_of(request), size_of(request.blocksize)
    files, has_many_files = find_files(request, source.name)
    rules = _tasks.compiled(source)
    report, lines = request.locate(request.report), [request.locate(folder) for folder in request.lines]
    shared = SharedOutputs(*map(shared_path, request.shared))
    checked = _native.check_outputs(rules, (files, has_many_files), report, lines, request.output_format, shared)
    formats = tuple(_native.format_of_lines(folder.path, request.output_format) if folder else None for folder in lines)
    folders = [[replace(folder, path=path) if folder and path else None for folder, path in zip(lines, paths, strict=True)] for paths in checked]
    if warn:
        warn(rules.warnings([file.name for file in files]) + "".join(f"notice: {notice}\n" for notice in rules.notices))
    elif not request.screen:
        notify(rules.notices)
    # Each worker reads these for itself, and all must find the same.
    looked_up = [File(path, Location.of(path, {})) for path in _native.looked_up(rules) if os.path.isfile(path)]
    versions = [_native.version_of(file.location)[1] for file in looked_up]

    with ExitStack() as cleanup:
        tasks = Tasks(client or current_client())
        report_drafts, matched, unmatched = (cleanup.enter_context(drafts_in(folder)) for folder in (report and report.parent, *lines))
        cleanup.callback(tasks.cancel)
        job = Job(source, has_many_files, report_drafts or matched, (matched, unmatched), formats, request.output_format, shared)
        outcomes = tasks.run_files(files, job, blocksize)
        if looked_up:
            tasks.wait(outcomes)
        for file, version in zip(looked_up, versions, strict=True):
            _tasks.check_unchanged(file, version)
        conclusion: Conclusion = tasks.submit(_tasks.conclude, outcomes, job, report_drafts, request.screen).result()
        if matched:
            tasks.gather(tasks.map(_tasks.move_lines, outcomes, range(len(outcomes)), folders=folders, formats=formats))
        if report and isinstance(conclusion.report, Location):
            tasks.submit(_tasks.move_report, conclusion.report, report).result()
        show(conclusion)
    return Result(conclusion, report)


class Tasks:
    """The tasks of one run."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._futures: list[Future[Any]] = []

    def submit(self, task: Callable[..., object], *arguments: object) -> "Future[Any]":
        self._futures.append(self._client.submit(task, *arguments, pure=False))
        return self._futures[-1]

    def map(self, task: Callable[..., object], *columns: Sequence[object], **shared: object) -> "list[Future[Any]]":
        futures: list[Future[Any]] = self._client.map(task, *columns, pure=False, **shared)
        self._futures += futures
        return futures

    def gather(self, futures: "list[Future[Any]]") -> list[Any]:
        return list(self._client.gather(futures))

    def wait(self, futures: "list[Future[Any]]") -> None:
        for _ in as_completed(futures, loop=self._client.loop):  # type: ignore[no-untyped-call]
            pass

    def cancel(self) -> None:
        self._client.cancel(self._futures)

    def run_files(self, files: list[File], job: Job, blocksize: int | None) -> "list[Future[Any]]":
        """Gives the outcome of each file."""
        plans = self.gather(self.map(_tasks.cut, files, job=job, blocksize=blocksize))
        threads = self._threads_for_each(len(files))
        whole = [number for number, plan in enumerate(plans) if not plan]
        outcomes = dict(zip(whole, self.map(_tasks.run_file, [files[number] for number in whole], job=job, threads=threads), strict=True))
        placing = {}
        for number, plan in enumerate(plans):
            if plan:
                split, cuts = plan
                placing[self.submit(_tasks.place, self.map(_tasks.survey, cuts, job=job, split=split), job, split)] = number, split
        for placed in as_completed(placing, loop=self._client.loop):  # type: ignore[no-untyped-call]
            number, split = placing[placed]
            if blocks := placed.result():
                outcomes[number] = self.submit(_tasks.merge, self.map(_tasks.run_range, blocks, job=job, split=split), job, split)
            else:
                outcomes[number] = self.submit(_tasks.run_file, files[number], job, threads)
        return [outcomes[number] for number in range(len(files))]

    def _threads_for_each(self, files: int) -> int:
        """Dask runs a task on each thread of a worker. Fewer files than that share the threads out."""
        threads = list(self._client.nthreads().values()) or [1]
        return max(1, min(min(threads), sum(threads) // files))


def current_client() -> Client:
    try:
        return get_client()
    except ValueError:
        raise UsageError("there is no cluster: make a distributed.Client first, or pass one as `client`") from None


def source_of(request: Request) -> Source:
    """Compiles the rules, so that their mistakes are told before any task runs."""
    fixed = {"seed": secrets.randbits(64), "now": datetime.now(UTC)}
    settings = encode({**request.options} | {name: value for name, value in fixed.items() if request.options.get(name) is None})
    collect, unmatched = (folder is not None for folder in request.lines)
    name, text = _native.describe(_native.Rules(*rules_text(request.rules), settings))
    quarantine = request.shared.accepted is not None or request.shared.rejects is not None
    return Source(name, text, settings, collect, unmatched, quarantine, os.getcwd(), secrets.token_hex())


def shared_path(path: StrPath | None) -> str | None:
    """The path as every worker can use it."""
    name = None if path is None else os.fspath(path)
    if name and is_url(name):
        raise UsageError(f"{name}: only the JSON report and collected lines can go to a URL; give a path that every worker can reach")
    return name if name in (None, "-") else os.path.abspath(name or "")


def size_of(blocksize: int | str | None) -> int | None:
    try:
        size = None if blocksize is None else parse_bytes(blocksize)
    except ValueError:
        size = 0
    if size is not None and size < 1:
        raise UsageError(f"blocksize {blocksize!r} is not a number of bytes above 0, such as 1000000 or '256MiB'")
    return size


def find_files(request: Request, rules_name: str) -> tuple[list[File], bool]:
    """The files, and whether there are several or could have been."""
    given = request.data if isinstance(request.data, list | tuple) else [request.data]
    names: list[str] = [os.fspath(each) for each in given if isinstance(each, str | os.PathLike)]
    if not names or len(names) < len(given) or "-" in names:
        raise UsageError("on a cluster, data is one or more paths or URLs that every worker can read")
    found = [files_at_url(name, request, rules_name) if is_url(name) else files_at_path(name, rules_name) for name in names]
    return [file for files, _ in found for file in files], len(found) > 1 or found[0][1]


def files_at_path(path: str, rules_name: str) -> tuple[list[File], bool]:
    found, is_many = _native.find_files(replace(Location.of(path, {}), path=path), rules_name)
    return [File(name, Location.of(name, {}), refusal, relative) for (name, refusal), relative in found], is_many


def files_at_url(url: str, request: Request, rules_name: str) -> tuple[list[File], bool]:
    place = Location.of(url, request.storage_options)
    found, is_many = _native.find_files(place, rules_name)
    files = [(replace(place, path=place.system._strip_protocol(name)), refusal, relative) for (name, refusal), relative in found]
    return [File(url if file == place else place.system.unstrip_protocol(file.path), file, why, own) for file, why, own in files], is_many
