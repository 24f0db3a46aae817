"""What a run of `CsvPaths` prints."""

import json
from tempfile import SpooledTemporaryFile

from ._error import Error
from ._printers import Printer, StdOutPrinter, print_all

_IN_MEMORY = 1 << 20


class Console:
    """Prints what the first csvpath says as it comes, and what each later one has said when the run is over."""

    def __init__(self, group: str, file: str) -> None:
        self._group, self._file = group, file
        self._printers: list[Printer] = [StdOutPrinter()]
        self._held: dict[int, SpooledTemporaryFile[str]] = {}

    def show(self, unit: int, identity: str, findings: list[tuple[bool, int, str, str]]) -> None:
        """Takes printouts, whose source is their stream, and errors."""
        texts = [
            (source, text) if is_printout else ("default", str(Error(line, text, source, identity, self._file, self._group)))
            for is_printout, line, source, text in findings
        ]
        if unit == 0:
            return self._print(texts)
        if unit not in self._held:
            self._held[unit] = SpooledTemporaryFile(_IN_MEMORY, "w+")  # noqa: SIM115 - conclude() closes it
        self._held[unit].write(json.dumps(texts) + "\n")

    def conclude(self, unit: int, ran: bool) -> None:
        """Prints what is held of a csvpath, unless an earlier one kept it from running."""
        if unit in self._held:
            with self._held.pop(unit) as held:
                held.seek(0)
                for texts in held if ran else ():
                    self._print(json.loads(texts))

    def close(self) -> None:
        """Drops what is held of a run that has failed."""
        for unit in list(self._held):
            self.conclude(unit, ran=False)

    def _print(self, texts: list[tuple[str, str]]) -> None:
        for stream, text in texts:
            print_all(self._printers, stream, text)
