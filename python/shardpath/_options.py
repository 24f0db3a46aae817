"""The command's options as keyword arguments. The engine parses them, so that both mean the same."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, TypedDict

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The options of `shardpath validate` for compiling rules and reading data, with `_` for `-`.

    None and False leave an option out. A size is a number of bytes, or text such as "512K".
    """

    language: Literal["csvpath", "csv-schema", "csv-sanity"] | None
    require_match: bool
    decimal_mark: Literal["point", "comma"] | None
    date_order: Literal["dmy", "mdy"] | None
    missing: str | None
    now: datetime | str | None
    seed: int | None
    max_nesting: int | None
    max_regex_size: int | str | None
    max_backtracking: int | None
    any_order: bool
    path: Mapping[str, StrPath] | None
    file_threads: int | None
    delimiter: str | None
    quotechar: str | None
    encoding: str | None
    skip_lines: int | None
    skip_footer: int | None
    sheet: str | None
    input_format: Literal["csv", "jsonl", "json", "xml"] | None
    allow_missing_headers: bool
    max_record_size: int | str | None
    max_columns: int | None
    max_unpacked_size: int | str | None
    memory_limit: int | str | None
    threads: int | None
    shard_size: int | str | None


def option_words(options: Mapping[str, object]) -> list[str]:
    """The options as they are written on a command line."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={key}={item}" for key, item in value.items()]
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return words
