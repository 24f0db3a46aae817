"""What a run of `CsvPaths` prints."""

import json

from . import _native
from ._error import Error
from ._printers import Printer, StdOutPrinter, print_all
from ._spool import open_spool


class Console:
    """Prints what the first csvpath says as it comes, and what each later one has said when the run is over."""

    def __init__(self, group: str, file: str) -> None:
        self._group, self._file = group, file
        self._printers: list[Printer] = [StdOutPrinter()]
        self._held: dict[int, _native.Spool] = {}

    def show(self, unit: int, identity: str, findings: list[tuple[bool, int, str, str]]) -> None:
        """Takes printouts, whose source is their stream, and errors."""
        texts = [
            (source, text) if is_printout else ("default", str(Error(line, text, source, identity, self._file, self._group)))
            for is_printout, line, source, text in findings
        ]
        if unit == 0:
            return self._print(texts)
        if unit not in self._held:
            self._held[unit] = _native.Spool()
        self._held[unit].append(f"{json.dumps(texts)}\n".encode())

    def conclude(self, unit: int, ran: bool) -> None:
        """Prints what is held of a csvpath, unless an earlier one kept it from running."""
        held = self._held.pop(unit, None)
        for texts in open_spool(held) if held and ran else ():
            self._print(json.loads(texts))

    def close(self) -> None:
        """Drops what is held of a run that has failed."""
        self._held.clear()

    def _print(self, texts: list[tuple[str, str]]) -> None:
        for stream, text in texts:
            print_all(self._printers, stream, text)
