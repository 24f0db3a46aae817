"""The command's options as keyword arguments. The engine reads them, so that both mean the same."""

import json
import os
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, TypedDict

StrPath = str | os.PathLike[str]
OutputFormat = Literal["csv", "tsv", "jsonl", "parquet", "xlsx"]


class Options(TypedDict, total=False):
    """The options of `shardpath validate` for compiling rules and reading data, with `_` for `-`.

    None and False leave an option out. A size is a number of bytes, or text such as "512K".
    """

    language: Literal["csvpath", "csv-schema", "csv-sanity", "table-schema", "json-schema"] | None
    require_match: bool
    tolerate: int | str | None
    previous: StrPath | None
    show_columns: list[str] | None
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


def encode(options: Mapping[str, object]) -> str:
    """The options as the engine's settings, in JSON."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return json.dumps({name: list(value.items()) if isinstance(value, Mapping) else value for name, value in given.items()}, default=str)
