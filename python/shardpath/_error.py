"""An error that a csvpath found in its data."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any


@dataclass(slots=True)
class Error:
    """An error that a csvpath found. It is a record, and no exception.

    `line_count` is the index of the record, from 0, and `text_line` the line on which an editor shows it, from 1.
    `source` names the rule, `code` the kind of error, and `header` the column, if the error is about one.
    """

    line_count: int
    message: str
    source: str
    identity: str | None = None
    filename: str | None = None
    named_paths_name: str | None = None
    named_file_name: str | None = None
    text_line: int | None = None
    code: str | None = None
    header: str | None = None
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def expanded_message(self) -> str:
        """The error as it is printed."""
        place = (self.filename, self.line_count, self.named_paths_name, self.identity, self.source)
        fields = ":".join("" if part is None else str(part) for part in place)
        return f"{self.time:%Y-%m-%d %Hh%Mm%Ss-%f}:{fields}:  {self.message}"

    def to_json(self) -> dict[str, Any]:
        """The error as a dict that `json.dumps` takes."""
        return asdict(self) | {"time": str(self.time), "expanded_message": self.expanded_message}

    def __str__(self) -> str:
        return self.expanded_message
