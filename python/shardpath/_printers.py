"""Where printouts and the text of errors go."""

import sys
from typing import Protocol

from ._native import printable


class Printer(Protocol):
    """Takes printouts and the text of errors, in line order."""

    def print(self, string: str, /) -> None:
        """Takes a text of the default stream."""

    def print_to(self, name: str, string: str, /) -> None:
        """Takes a text of a named stream."""


class StdOutPrinter:
    """Prints to standard output. On a terminal, control characters are shown and do not act."""

    def print(self, string: str, /) -> None:
        """Prints a text of the default stream."""
        print(printable(string) if sys.stdout and sys.stdout.isatty() else string)

    def print_to(self, name: str, string: str, /) -> None:
        """Prints a text after the name of its stream."""
        self.print(f"[{name}] {string}")


def print_all(printers: list[Printer], stream: str, text: str) -> None:
    """Hands a text to each printer."""
    for printer in printers:
        if stream == "default":
            printer.print(text)
        else:
            printer.print_to(stream, text)
