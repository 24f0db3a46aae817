"""What one csvpath of a group left in the archive."""

import json
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ._csvpath import CsvPath, _Status
from ._error import Error
from ._native import Record


class Lines:
    """The lines of a file in the archive. They are read a few at a time, whenever they are asked for."""

    def __init__(self, record: Record, *, unmatched: bool, count: int | None = None) -> None:
        self._record, self._is_unmatched, self._count = record, unmatched, count

    def next(self) -> Iterator[list[str]]:
        """Gives the lines one at a time."""
        return self._record.lines(self._is_unmatched)

    def to_list(self) -> list[list[str]]:
        """All lines."""
        return list(self.next())

    def __iter__(self) -> Iterator[list[str]]:
        return self.next()

    def __len__(self) -> int:
        if self._count is None:
            self._count = sum(1 for _ in self)
        return self._count


class Result:
    """The result of one csvpath in one run. Each of its files is read when it is first needed."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.identity_or_index: str = record.id
        """The csvpath's identity, or else its position in the run."""
        self.run_dir: str = record.folders[0]
        """The folder of the run."""
        self.instance_dir: str = record.folders[1]
        """The folder of this result."""
        self.data_file_path: str = f"{self.instance_dir}/data.csv"
        """The file of the collected lines, which a fast-forward does not write."""

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Its manifest.json."""
        return dict(self._read("manifest.json"))

    @property
    def is_valid(self) -> bool:
        """Whether the csvpath found the data valid."""
        return self.manifest.get("valid") is True

    @cached_property
    def variables(self) -> dict[str, Any]:
        """The variables at the end, as JSON keeps them: dates and the keys of tables are text."""
        return self._record.variables()

    @property
    def metadata(self) -> dict[str, Any]:
        """The fields of the csvpath's comments, and those that its run has added."""
        return dict(self._meta["metadata"])

    @cached_property
    def errors(self) -> list[Error]:
        """The errors, in line order."""
        return [_error(entry) for entry in self._read("errors.json")]

    @property
    def errors_count(self) -> int:
        """How many errors there are."""
        count = self.manifest.get("error_count")
        return count if isinstance(count, int) else len(self.errors)

    def has_errors(self) -> bool:
        """Whether there is any error."""
        return self.errors_count > 0

    @cached_property
    def printouts(self) -> dict[str, list[str]]:
        """What was printed, by stream. The stream `default` has the text of the errors too."""
        return dict(self._record.printouts())

    def get_printouts(self, name: str = "default") -> list[str]:
        """What was printed to one stream."""
        return self.printouts.get(name, [])

    @cached_property
    def lines(self) -> Lines:
        """The collected lines. After a fast-forward there are none, but `len()` tells how many matched."""
        count = None if Path(self.data_file_path).exists() else self._meta["runtime_data"]["count_matches"]
        return Lines(self._record, unmatched=False, count=count)

    @cached_property
    def unmatched(self) -> Lines:
        """The lines that were kept under `unmatched-mode: keep`."""
        return Lines(self._record, unmatched=True)

    @cached_property
    def csvpath(self) -> CsvPath:
        """The csvpath as it stood at the end of its run."""
        return _Ended(self, self._meta["runtime_data"])

    @cached_property
    def _meta(self) -> Any:
        return self._read("meta.json")

    def _read(self, name: str) -> Any:
        return json.loads(Path(self.instance_dir, name).read_bytes())

    def __repr__(self) -> str:
        return f"<Result {self.instance_dir}: {'valid' if self.is_valid else 'invalid'}>"


class _Ended(CsvPath):
    def __init__(self, result: Result, runtime: dict[str, Any]) -> None:
        super().__init__()
        self._start().settle(result.variables)
        self._identity, self._metadata, self._headers = result.identity_or_index, result.metadata, runtime.get("headers")
        self._status = _Status(result.is_valid, runtime.get("count_scans", 0), runtime["count_matches"], runtime.get("stopped", False))
        self.errors = result.errors


def _error(entry: dict[str, Any]) -> Error:
    known = {field.name: entry.get(field.name) for field in fields(Error) if field.name != "time"}
    error = Error(**known)  # type: ignore[arg-type]
    if entry.get("time"):
        error.time = datetime.fromisoformat(entry["time"])
    return error
