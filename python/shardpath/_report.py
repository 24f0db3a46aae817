"""The report of a run."""

import html
import io
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ._native import ArrowTable
from ._spool import Document, open_spool, spool_of

# The engine writes each error and each printout on a line of its own, and indents no other line so far.
_ITEM = " " * 6
_FRAME = "width: 100%; height: 32rem; border: 0; resize: vertical"
_DECODER = json.JSONDecoder()


class Report:
    """What a run found. It is true if the data is valid.

    Errors and printouts wait in a temporary file once they are many. Only `to_dict()` loads them all.
    """

    def __init__(self, document: bytes | Document, page: bytes | None = None) -> None:
        """Takes the JSON that a run wrote, such as the contents of the file of `--report`, and its HTML report."""
        self._page = page
        self._document = spool_of(document) if isinstance(document, bytes) else document

    @cached_property
    def valid(self) -> bool:
        """Whether all data was read and is valid, as the command's exit status 0 says."""
        return self._document.read_at(max(len(self._document) - 16, 0), 16).split()[-2:] == [b"true", b"}"]

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        """The report's results, one for each csvpath and file, without their `errors` and `printouts`."""
        rest = (line if not line.startswith(_ITEM) else _after_item(line) for line in self._lines())
        results: list[dict[str, Any]] = json.loads("".join(rest))["results"]
        for result in results:
            del result["errors"], result["printouts"]
        return results

    def errors(self) -> Iterator[dict[str, Any]]:
        """The errors and warnings, one at a time. Each also has the `id` and the `file` of its result."""
        result: dict[str, Any] = {}
        for line in self._lines():
            if line.startswith(_ITEM + "{"):
                yield result | _DECODER.raw_decode(line, len(_ITEM))[0]
            elif line.startswith(('    "id": ', '    "file": ')):
                result |= json.loads("{" + line.rstrip(",\n") + "}")

    def errors_table(self) -> ArrowTable:
        """The same as `errors()`, as a table for `polars.DataFrame()`, `pyarrow.table()` and the like."""
        with self.open() as document:
            return ArrowTable.of_errors(document)

    def to_dict(self) -> dict[str, Any]:
        """The whole report, as `--report` writes it."""
        with self.open() as document:
            whole: dict[str, Any] = json.load(document)
        return whole

    def open(self) -> io.BufferedReader:
        """The JSON as a binary file, to copy somewhere without loading it."""
        return open_spool(self._document)

    def to_html(self) -> str | None:
        """The report for people, as one page that loads nothing. A report that was made from JSON alone has none."""
        return None if self._page is None else self._page.decode()

    def _repr_html_(self) -> str | None:
        # A frame keeps the page's styles and the notebook's apart.
        page = self.to_html()
        return page and f'<iframe sandbox srcdoc="{html.escape(page)}" title="shardpath report" style="{_FRAME}"></iframe>'

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(self.open(), encoding="utf-8", newline="\n")

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        return f"<shardpath.{type(self).__name__}: {'valid' if self.valid else 'INVALID'}>"


def _after_item(line: str) -> str:
    """What follows the item on its line, if that is more than a comma: the end of its list."""
    if line.startswith(_ITEM + "{") and line.endswith("},\n"):
        return ""
    return line[_DECODER.raw_decode(line, len(_ITEM))[1] :].removeprefix(",")
