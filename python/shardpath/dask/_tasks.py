"""What the workers do. A task may run any number of times: it writes drafts that its result names, or whole files in one step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import BinaryIO, NamedTuple, Self

from .. import _native
from .._options import StrPath
from ..exceptions import InputError, InputNotFoundError, ShardpathError
from ._storage import Location, draft_in, is_url, read_draft


@dataclass(frozen=True)
class Source:
    """Rules, with options that fix the seed and the clock."""

    name: str
    text: str
    settings: str
    collect: bool
    unmatched: bool
    quarantine: bool = False
    # The client's working folder.
    folder: str = ""
    # Tells this run from others, so that a worker reads the files of lookups once for each.
    token: str = ""


@lru_cache(maxsize=4)
def compiled(source: Source) -> _native.Rules:
    lines = source.collect, source.unmatched, source.quarantine
    return _native.Rules(source.name, source.text.encode(), source.settings, lines=lines, folder=source.folder)


class SharedOutputs(NamedTuple):
    """What a task writes under its own name, on a disk that all machines share."""

    accepted: StrPath | None = None
    rejects: StrPath | None = None
    errors: StrPath | None = None
    junit: StrPath | None = None
    html: StrPath | None = None


@dataclass(frozen=True)
class Job:
    """What all tasks of a run share."""

    source: Source
    # Whether a file that cannot be read is a result, and not the end of the run.
    has_many_files: bool
    # The folders for drafts.
    journals: Location | None
    lines: tuple[Location | None, Location | None]
    # The format of the lines for each of those folders, unless they are as the input has them.
    formats: tuple[str | None, ...] = (None, None)
    # The format that was asked for, whatever the names of the outputs say.
    output_format: str | None = None
    shared: SharedOutputs = field(default_factory=SharedOutputs)


@dataclass(frozen=True)
class File:
    name: str
    location: Location
    # What was wrong with looking for it.
    refusal: str | None = None
    # Its path below the folder that was searched, or else its file name.
    relative: StrPath = ""


@dataclass(frozen=True)
class Split:
    """A file that runs in ranges."""

    file: File
    version: bytes


@dataclass(frozen=True)
class Written:
    """The drafts of one range, and the programs for which they count."""

    journal: Location | bytes
    lines: list[list[Location | bytes | None]]
    counts: list[bool]

    @classmethod
    def of(cls, job: Job, journal: bytes | str, lines: list[list[bytes | str | None]]) -> Self:
        """From what the engine gives."""
        drafts = [[draft_in(folder, draft) if draft else None for folder, draft in zip(job.lines, pair, strict=True)] for pair in lines]
        return cls(draft_in(job.journals, journal), drafts, [True] * len(lines))


@dataclass(frozen=True)
class Outcome:
    name: str
    # Or why the file cannot be read.
    verdicts: bytes | str
    ranges: list[Written] = field(default_factory=list)

    @property
    def journals(self) -> list[tuple[partial[BinaryIO], list[bool]]]:
        return [(partial(read_draft, written.journal), written.counts) for written in self.ranges if written.journal]


@contextmanager
def reading(file: File) -> Iterator[None]:
    """Words a file system's errors as the engine words those of a path."""
    try:
        yield
    except ShardpathError:
        raise
    except FileNotFoundError as error:
        raise InputNotFoundError(f"{file.name}: there is no such file") from error
    except OSError as error:
        raise InputError(f"{file.name}: cannot open it: {error}") from error


@contextmanager
def ranges_of(job: Job, split: Split) -> Iterator[_native.Ranges]:
    yield _native.Ranges(compiled(job.source), split.file.name, split.file.location)
    check_unchanged(split.file, split.version)


def check_unchanged(file: File, version: bytes) -> None:
    with reading(file):
        if not _native.is_unchanged(file.location, version):
            raise InputError(f"{file.name}: the file changed while it was being read")


def cut(file: File, job: Job, blocksize: int | None) -> tuple[Split, list[tuple[int, int]]] | None:
    """None if the file is to run in one piece. If it cannot be read, that run says why."""
    try:
        if file.refusal or not blocksize:
            return None
        size, version = _native.version_of(file.location)
        if size <= blocksize:
            return None
        split = Split(file, version)
        with ranges_of(job, split) as ranges:
            cuts = ranges.cuts(blocksize)
    except OSError:
        return None
    return (split, cuts) if cuts else None


def survey(cut: tuple[int, int], job: Job, split: Split) -> bytes:
    with ranges_of(job, split) as ranges:
        return ranges.survey(*cut)


def place(surveys: list[bytes], job: Job, split: Split) -> list[bytes] | None:
    with ranges_of(job, split) as ranges:
        return ranges.place(surveys)


def run_range(block: bytes, job: Job, split: Split) -> tuple[bytes, bytes, Written]:
    with ranges_of(job, split) as ranges:
        part, written = ranges.run_ahead(block, job)
    return block, part, Written.of(job, *written)


def merge(parts: list[tuple[bytes, bytes, Written]], job: Job, split: Split) -> Outcome:
    with ranges_of(job, split) as ranges:
        verdicts, blocks, journal = ranges.merge([(block, part) for block, part, _ in parts], job)
    # A block has the programs for which its own drafts count, or else new drafts.
    pairs = zip((written for _, _, written in parts), blocks, strict=True)
    kept = [replace(own, counts=block) if isinstance(block, list) else Written.of(job, *block) for own, block in pairs]
    programs = len(compiled(job.source).ids)
    last = Written(journal, [[None, None]] * programs, [True] * programs)
    return Outcome(split.file.name, verdicts, [*kept, last] if journal else kept)


def run_file(file: File, job: Job, threads: int) -> Outcome:
    written: list[Written] = []

    def run(data: object) -> bytes:
        verdicts, drafts = _native.run_whole(compiled(job.source), data, file.name, file.relative, job, threads)
        written.append(Written.of(job, *drafts))
        if isinstance(verdicts, Exception):
            raise verdicts
        return verdicts

    # A lookup that fails ends the run, and is no fault of this file.
    _native.load_lookups(compiled(job.source), threads)
    verdicts: bytes | str
    try:
        if file.refusal:
            raise InputError(f"{file.name}: {file.refusal}")
        if not is_url(file.name):
            verdicts = run(file.name)
        else:
            with reading(file):
                (_, version), opened = _native.version_of(file.location), file.location.open()
            with opened:
                verdicts = run(opened)
            check_unchanged(file, version)
    except InputError as error:
        if not job.has_many_files:
            raise
        verdicts = str(error).removeprefix(f"{file.name}: ")
    return Outcome(file.name, verdicts, written)


@dataclass(frozen=True)
class Screen:
    """How the command shows a run."""

    most_shown: int
    guards_printouts: bool
    report_name: str | None


@dataclass(frozen=True)
class Conclusion:
    passed: bool
    refused: bool
    report: Location | bytes
    printouts: Location | bytes
    messages: Location | bytes


def conclude(outcomes: list[Outcome], job: Job, report_folder: Location | None, screen: Screen | None) -> Conclusion:
    """Joins the journals of all files."""
    passed, report, printouts, messages = _native.publish(compiled(job.source), outcomes, job, report_folder, screen)
    refused = any(isinstance(outcome.verdicts, str) for outcome in outcomes)
    return Conclusion(passed, refused, draft_in(report_folder, report), draft_in(job.journals, printouts), draft_in(None, messages))


def move_report(draft: Location, target: Location) -> None:
    _native.publish_draft(draft, target)


def move_lines(outcome: Outcome, number: int, folders: list[list[Location | None]], formats: tuple[str | None, ...]) -> None:
    """Puts the lines of the file with this number under their names. `folders` has a pair for each program."""
    if isinstance(outcome.verdicts, str):
        return
    ran = _native.programs_run(outcome.verdicts)
    for part, written in enumerate(outcome.ranges):
        for drafts, pair, counts, has_run in zip(written.lines, folders, written.counts, ran, strict=True):
            for draft, folder, extension in zip(drafts, pair, formats, strict=True):
                if isinstance(draft, Location) and folder and counts and has_run:
                    _native.publish_draft(draft, folder / f"part-{number:06}-{part:06}.{extension or 'csv'}")
