"""What goes wrong when there is no verdict. Invalid data is a result, and raises nothing."""

from typing import NamedTuple

from ._error import Error


class ShardpathError(Exception):
    """The base of all exceptions of this package."""


class Mistake(NamedTuple):
    """One mistake in rules. `line` and `column` count from 1, and `snippet` shows the text with the place underlined."""

    code: str
    message: str
    line: int
    column: int
    help: str | None
    snippet: str


class RulesError(ShardpathError):
    """The rules do not compile. Its message shows each of the `mistakes` in the text."""

    def __init__(self, message: str, mistakes: list[tuple[str, str, int, int, str | None, str]] | None = None) -> None:
        super().__init__(message)
        self.mistakes = [Mistake(*fields) for fields in mistakes or []]


class InputError(ShardpathError, OSError):
    """The rules or the data cannot be read."""


class InputNotFoundError(InputError, FileNotFoundError):
    """The rules file or the data file does not exist."""


class OutputError(ShardpathError, OSError):
    """An output cannot be written."""


class UsageError(ShardpathError, ValueError):
    """What was asked for cannot be done, such as an option with a wrong value."""


class InternalError(ShardpathError):
    """A fault in this package."""


class MatchException(ShardpathError):
    """An error in the data ended a `CsvPath`'s run, under `validation-mode: raise`.

    `error` is that error, and `snippet` shows the rule that it comes from. A traceback shows the snippet too.
    """

    def __init__(self, message: str, error: Error | None = None, snippet: str | None = None) -> None:
        super().__init__(message)
        self.error = error
        self.snippet = snippet
        if snippet:
            self.add_note(snippet)
