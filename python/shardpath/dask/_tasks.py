"""What the workers do. A task may run any number of times: it writes only drafts, and its result names them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import BinaryIO

from .. import _native
from ..exceptions import InputError, InputNotFoundError, ShardpathError
from ._storage import SMALL_JOURNAL, Draft, Location, is_url, read_draft


@dataclass(frozen=True)
class Source:
    """Rules, with options that fix the seed and the clock."""

    name: str
    text: str
    settings: str
    collect: bool
    unmatched: bool


@lru_cache(maxsize=4)
def compiled(source: Source) -> _native.Rules:
    return _native.Rules(source.name, source.text.encode(), source.settings, collect=source.collect, unmatched=source.unmatched)


@dataclass(frozen=True)
class Job:
    """What all tasks of a run share."""

    source: Source
    # The client's working folder.
    folder: str
    # Whether a file that cannot be read is a result, and not the end of the run.
    has_many_files: bool
    # The folders for drafts.
    journals: Location | None
    lines: tuple[Location | None, Location | None]


@dataclass(frozen=True)
class File:
    name: str
    location: Location
    # What was wrong with looking for it.
    refusal: str | None = None


@dataclass(frozen=True)
class Split:
    """A file that runs in ranges."""

    file: File
    size: int
    changed_at: object


@dataclass(frozen=True)
class Written:
    """The drafts of one range, and the programs for which they count."""

    journal: Location | bytes
    lines: list[list[Location | bytes | None]]
    counts: list[bool]


@dataclass(frozen=True)
class Outcome:
    name: str
    # Or why the file cannot be read.
    verdicts: bytes | str
    ranges: list[Written] = field(default_factory=list)

    @property
    def journals(self) -> list[tuple[partial[BinaryIO], list[bool]]]:
        return [(partial(read_draft, written.journal), written.counts) for written in self.ranges if written.journal]


class Sinks:
    """The drafts that the engine writes to."""

    def __init__(self, job: Job) -> None:
        self.journal = Draft(job.journals, SMALL_JOURNAL)
        self.lines = [[Draft(folder) if folder else None for folder in job.lines] for _ in compiled(job.source).ids]

    def close(self) -> Written:
        lines = [[draft.close() if draft else None for draft in pair] for pair in self.lines]
        return Written(self.journal.close(), lines, [True] * len(lines))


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
    file = split.file
    yield _native.Ranges(compiled(job.source), file.name, file.location.path if file.location.is_local else (split.size, file.location.fetch))
    check_unchanged(file, split.size, split.changed_at)


def check_unchanged(file: File, size: int, changed_at: object) -> None:
    with reading(file):
        if not file.location.still_has(size, changed_at):
            raise InputError(f"{file.name}: the file changed while it was being read")


def cut(file: File, job: Job, blocksize: int | None) -> tuple[Split, list[tuple[int, int]]] | None:
    """None if the file is to run in one piece. If it cannot be read, that run says why."""
    try:
        if file.refusal or not blocksize:
            return None
        split = Split(file, *file.location.version())
        if (split.size or 0) <= blocksize:
            return None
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
    sinks = Sinks(job)
    with ranges_of(job, split) as ranges:
        return block, ranges.run_ahead(block, sinks), sinks.close()


def merge(parts: list[tuple[bytes, bytes, Written]], job: Job, split: Split) -> Outcome:
    written = [drafts for _, _, drafts in parts]
    running: dict[int, Sinks] = {}

    def close_sinks() -> None:
        while running:
            number, sinks = running.popitem()
            written[number] = sinks.close()

    def open_sinks(number: int) -> Sinks:
        close_sinks()
        return running.setdefault(number, Sinks(job))

    with ranges_of(job, split) as ranges:
        verdicts, counted, journal = ranges.merge([(block, part) for block, part, _ in parts], open_sinks)
    close_sinks()
    kept = [replace(own, counts=counts or own.counts) for own, counts in zip(written, counted, strict=True)]
    programs = len(compiled(job.source).ids)
    last = Written(journal, [[None, None]] * programs, [True] * programs)
    return Outcome(split.file.name, verdicts, [*kept, last] if journal else kept)


def run_file(file: File, job: Job, threads: int) -> Outcome:
    sinks = Sinks(job)
    run = partial(_native.run_whole, compiled(job.source), name=file.name, sinks=sinks, folder=job.folder, threads=threads)
    verdicts: bytes | str
    try:
        if file.refusal:
            raise InputError(f"{file.name}: {file.refusal}")
        if not is_url(file.name):
            verdicts = run(file.name)
        else:
            with reading(file):
                version, opened = file.location.version(), file.location.open()
            with opened:
                verdicts = run(opened)
            check_unchanged(file, *version)
    except InputError as error:
        if not job.has_many_files:
            raise
        verdicts = str(error).removeprefix(f"{file.name}: ")
    return Outcome(file.name, verdicts, [sinks.close()])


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
    """Joins the journals of all files. The command has a report only if it has a place for it."""
    report, printouts, messages = Draft(report_folder), Draft(job.journals, SMALL_JOURNAL), Draft(None)
    shown = screen and SimpleNamespace(printouts=printouts, messages=messages, **asdict(screen))
    passed = _native.publish(compiled(job.source), outcomes, report if report_folder or not screen else None, shown)
    refused = any(isinstance(outcome.verdicts, str) for outcome in outcomes)
    return Conclusion(passed, refused, report.close(), printouts.close(), messages.close())


def move_lines(outcome: Outcome, number: int, folders: list[list[Location | None]]) -> None:
    """Puts the lines of the file with this number under their names. `folders` has a pair for each program."""
    if isinstance(outcome.verdicts, str):
        return
    ran = _native.programs_run(outcome.verdicts)
    for part, written in enumerate(outcome.ranges):
        for drafts, pair, counts, has_run in zip(written.lines, folders, written.counts, ran, strict=True):
            for draft, folder in zip(drafts, pair, strict=True):
                if isinstance(draft, Location) and folder and counts and has_run:
                    draft.move_to(folder / f"part-{number:06}-{part:06}.csv")
