"""The report of a run, with the lines that it kept."""

from collections.abc import Iterator
from typing import NamedTuple

from ._native import ArrowTable, Spool, add_rows
from ._report import Report
from .exceptions import UsageError

_CHUNK = 1 << 16


class Stretch(NamedTuple):
    """Where the collected or the unmatched lines of one csvpath and one file are, as CSV."""

    id: str
    is_unmatched: bool
    spool: Spool
    start: int
    end: int
    delimiter: int
    quote: int
    names: list[str] | None
    has_header: bool = True

    def rows(self) -> Iterator[list[str]]:
        """The cells of each line."""
        offset, size = self.start, _CHUNK
        while offset < self.end:
            rows: list[list[str]] = []
            text = self.spool.read_at(offset, min(size, self.end - offset))
            offset += add_rows(rows, text, self.delimiter, self.quote, offset + size >= self.end)
            size = _CHUNK if rows else size * 2
            yield from rows


class Collection(Report):
    """A report, with the lines that went to no file. They wait in a temporary file once they are many."""

    def __init__(self, document: bytes | Spool, page: bytes | None, stretches: dict[bool, list[Stretch]]) -> None:
        super().__init__(document, page)
        self._stretches = stretches

    def lines(self, id: str | None = None) -> Iterator[list[str]]:
        """The collected lines, file after file. Of several csvpaths, `id` chooses one."""
        return (row for stretch in self._choose(False, id) for row in stretch.rows())

    def unmatched(self, id: str | None = None) -> Iterator[list[str]]:
        """The other lines, if `collect` had `unmatched=True`."""
        return (row for stretch in self._choose(True, id) for row in stretch.rows())

    def table(self, id: str | None = None, *, unmatched: bool = False) -> ArrowTable:
        """The lines as columns of text under their headers, for `polars.DataFrame()`, `pyarrow.table()` and the like."""
        return ArrowTable.of_lines(self._choose(unmatched, id))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table().__arrow_c_stream__(requested_schema)

    def _choose(self, is_unmatched: bool, id: str | None) -> list[Stretch]:
        if is_unmatched not in self._stretches:
            raise UsageError(f"these lines were not kept: {'give unmatched=True' if is_unmatched else 'they went to the output'}")
        stretches = self._stretches[is_unmatched]
        ids = list(dict.fromkeys(stretch.id for stretch in stretches))
        if len(ids) > 1 if id is None else id not in ids:
            raise UsageError(f"give the id of one of the csvpaths that ran: {', '.join(ids)}")
        return [stretch for stretch in stretches if id in (None, stretch.id)]
