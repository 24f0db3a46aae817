"""`validate`, `collect` and `run_tests`."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Protocol, TypedDict, Unpack

from . import _native
from ._collection import Collection, Stretch
from ._managers import notify
from ._options import Options, OutputFormat, StrPath, encode
from ._report import Report
from .exceptions import UsageError


class Readable(Protocol):
    """A binary file object, such as `open(path, "rb")` or one of fsspec's."""

    def read(self, size: int, /) -> bytes: ...


class RulesFile(Protocol):
    """A file object that holds rules, such as an `io.StringIO`."""

    def read(self) -> str | bytes: ...


class Writable(Protocol):
    """A binary file object to write to. It is left open."""

    def write(self, lines: bytes, /) -> int | None: ...


class Frame(Protocol):
    """A table of pandas, Polars, PyArrow or any other library that exports Arrow."""

    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


Data = StrPath | Readable | Frame
Sink = StrPath | Writable


def validate(
    rules: StrPath | RulesFile,
    data: Data | Sequence[Data] | None = None,
    *,
    accepted: Sink | None = None,
    rejects: Sink | None = None,
    output_format: OutputFormat | None = None,
    fail_fast: bool = False,
    max_errors: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Checks data against rules, as `shardpath validate` does, and prints nothing.

    `rules` is a path or a file object. Its extension gives the language: `.csvs` is CSV Schema, and anything else CsvPath
    but JSON and YAML, whose keys tell a Table Schema, a data package, a JSON Schema or a csv-sanity ruleset.
    `data` is a path, a binary file object, a data frame, or a list of these. Without it,
    the file that the rules name is read. The other arguments are the command's options of the same names.

    Invalid data gives a report that says so. A `ShardpathError` is raised only where there is no verdict.
    """
    document, page, _, _ = _run(rules, data, (None, None, accepted, rejects), output_format, False, fail_fast, max_errors, options)
    return Report(document, page)


def collect(
    rules: StrPath | RulesFile,
    data: Data | Sequence[Data] | None = None,
    output: Sink | None = None,
    *,
    unmatched: Sink | bool | None = None,
    header: bool = False,
    accepted: Sink | None = None,
    rejects: Sink | None = None,
    output_format: OutputFormat | None = None,
    fail_fast: bool = False,
    max_errors: int | None = None,
    **options: Unpack[Options],
) -> Collection:
    """As `validate`, and gives the lines that the rules return, as `shardpath collect` does.

    They go to `output`, which is a path or a binary file object, or a folder for several files or csvpaths. Without
    one, the result's `lines()` has them. `unmatched` takes the other lines, or is True to keep them in the result.
    `header=True` starts the lines with the header row, even if the scan skips it. Lines are in the format that the
    extension of their path says, or in `output_format`, which also serves folders and file objects.
    """
    sinks = (True if output is None else output, unmatched, accepted, rejects)
    document, page, kept, _ = _run(rules, data, sinks, output_format, header, fail_fast, max_errors, options)
    stretches = [Stretch(*fields) for fields in kept]
    wanted = [is_unmatched for is_unmatched in (False, True) if sinks[is_unmatched] is True]
    return Collection(document, page, {kind: [each for each in stretches if each.is_unmatched == kind] for kind in wanted})


class RuleTest(TypedDict):
    """What came of the test of one csvpath. It has passed if it has no `failures`. `valid` is None without a verdict."""

    rules: str
    id: str
    data: str
    valid: bool | None
    errors: int
    failures: list[str]


def run_tests(*rules: StrPath, **options: Unpack[Options]) -> list[RuleTest]:
    """Runs each csvpath of these files and folders on the file in its `test-data` field, as `shardpath test` does."""
    outcomes: list[RuleTest] = json.loads(_native.run_tests(rules, encode(options)))
    return outcomes


def _run(
    rules: StrPath | RulesFile,
    data: object,
    sinks: Sequence[Sink | bool | None],
    output_format: OutputFormat | None,
    header: bool,
    fail_fast: bool,
    max_errors: int | None,
    options: Mapping[str, object],
) -> "_native._Ran":
    """`sinks` take the collected, the unmatched, the accepted and the rejected lines."""
    for sink in sinks:
        if not (isinstance(sink, str | os.PathLike | bool | None) or hasattr(sink, "write")):
            raise TypeError(f"lines go to a path or a binary file object, not to {type(sink).__name__}")
    if max_errors is not None and max_errors < 1:
        raise UsageError("max_errors must be 1 or more")
    targets = [False if sink is None else sink for sink in sinks]
    ran = _native.run(rules_text(rules), encode(options), named_data(data), targets, (header, fail_fast, max_errors, output_format))
    notify(ran[-1])
    return ran


def rules_text(rules: StrPath | RulesFile) -> tuple[StrPath, bytes | None]:
    """The name of the rules and, unless that is their path, their contents."""
    if isinstance(rules, str | os.PathLike):
        return rules, None
    text = rules.read()
    return name_of(rules, "rules"), text.encode() if isinstance(text, str) else text


def named_data(data: object) -> list[tuple[object, str]]:
    """Each of the data, with what to call it unless it is a path."""
    if data is None:
        return []
    if not isinstance(data, list | tuple):
        return [(data, name_of(data, "data"))]
    if not data:
        raise UsageError("the list of data is empty")
    return [(each, name_of(each, f"data[{place}]")) for place, each in enumerate(data)]


def name_of(file: object, otherwise: str) -> str:
    """The path that a file object was opened with, if it knows it."""
    names = (getattr(file, attribute, None) for attribute in ("name", "path") if hasattr(file, "read"))
    return next((os.fspath(name) for name in names if isinstance(name, str | os.PathLike) and name), otherwise)
