"""`validate` and `collect`."""

import os
from collections.abc import Mapping, Sequence
from typing import Protocol, Unpack

from . import _native
from ._options import Options, StrPath, option_words
from ._report import Report
from .exceptions import UsageError


class Readable(Protocol):
    """A binary file object, such as `open(path, "rb")` or one of fsspec's."""

    def read(self, size: int, /) -> bytes: ...


class RulesFile(Protocol):
    """A file object that holds rules, such as an `io.StringIO`."""

    def read(self) -> str | bytes: ...


Data = StrPath | Readable


def validate(rules: StrPath | RulesFile, data: Data | Sequence[Data] | None = None, **options: Unpack[Options]) -> Report:
    """Checks data against rules, as `shardpath validate` does, and prints nothing.

    `rules` is a path or a file object. Its extension gives the language: `.csvs` is CSV Schema, `.json` a csv-sanity
    ruleset, and anything else CsvPath. `data` is a path, a binary file object, or a list of these. Without it, the
    file that the rules name is read. `options` are those of the command.

    Invalid data gives a report that says so. A `ShardpathError` is raised only where there is no verdict.
    """
    return Report(_native.run(compile_rules(rules, options), named_data(data)))


def compile_rules(rules: StrPath | RulesFile, options: Mapping[str, object], *, collect: bool = False, unmatched: bool = False) -> _native.Rules:
    """Compiles rules, together with the options to run them with."""
    name, text = (rules, None) if isinstance(rules, str | os.PathLike) else (name_of(rules, "rules"), rules.read())
    text = text.decode() if isinstance(text, bytes) else text
    return _native.Rules(name, text, option_words(options), collect=collect, unmatched=unmatched)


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
    return next((os.fspath(name) for name in names if name and isinstance(name, str | os.PathLike)), otherwise)
