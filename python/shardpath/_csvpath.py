"""`CsvPath`, with the surface of the Python library's class of that name."""

import copy
import logging
from collections.abc import Generator, MutableMapping
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self, Unpack

from . import _native
from ._error import Error
from ._options import Options, encode
from ._printers import Printer, StdOutPrinter, print_all
from ._variables import Variables
from .exceptions import MatchException, UsageError

if TYPE_CHECKING:
    from ._native import _Notice, _Summary

_LOG = logging.getLogger("shardpath")


class _Status(NamedTuple):
    valid: bool = True
    scan_count: int = 0
    match_count: int = 0
    stopped: bool = False


class _Parsed(NamedTuple):
    text: str
    rules: _native.Rules
    collects: bool


class CsvPath:
    """Runs one csvpath on the file that it names.

    `fast_forward()` and `collect()` use all cores. `next()` gives the lines one at a time, and between two of them
    every attribute is as of the last line given. Each run starts at the first line, with the variables that the caller
    has set outside of runs.

    `options` are those of the command, such as `delimiter`, `quotechar` and `encoding`. Unless it is given, the
    delimiter is detected. `print_default=False` keeps printouts and errors off standard output.
    """

    def __init__(self, *, skip_blank_lines: bool = True, print_default: bool = True, **options: Unpack[Options]) -> None:
        self._settings = encode(options)
        self._skips_blank_lines = skip_blank_lines
        self._parsed: _Parsed | None = None
        self._identity: str | None = ""
        self._metadata: dict[str, Any] = {}
        self._variables = Variables({})
        # What the caller has set outside of runs, once a run has put its own variables in that place.
        self._presets: Variables | None = None
        self._default_printer = StdOutPrinter()
        self.printers: list[Printer] = [self._default_printer] if print_default else []
        """Where printouts and the text of errors go."""
        self._clear()

    def _clear(self) -> None:
        self._status = _Status()
        self._headers: list[str] | None = None
        self._is_stopping = False
        self._last_error: Error | None = None
        self.errors: list[Error] = []
        """The errors so far."""
        self.unmatched: list[list[str]] | None = None
        """After `collect()` under `unmatched-mode: keep`, the lines that were not returned, if there are any."""

    def parse(self, csvpath: str) -> Self:
        """Compiles a csvpath, and raises a `RulesError` that shows its mistakes."""
        self._begin(csvpath, collect=False)
        return self

    def fast_forward(self, csvpath: str | None = None) -> Self:
        """Runs to the end, and keeps no lines."""
        self._run(self._begin(csvpath, collect=False))
        return self

    def collect(self, csvpath: str | None = None, *, nexts: int = -1) -> list[list[str]]:
        """Runs to the end, or until there are `nexts` lines, and gives the lines that the csvpath returns."""
        if nexts < -1:
            raise UsageError("nexts is a number of lines, or -1 for all")
        rules = self._begin(csvpath, collect=True)
        if nexts == -1:
            return self._run(rules)
        unmatched: list[list[str]] = []
        try:
            with closing(self._walk(rules, unmatched)) as lines:
                return list(islice(lines, max(nexts, 1)))
        finally:
            self.unmatched = unmatched or None

    def next(self, csvpath: str | None = None) -> Generator[list[str], None, None]:
        """Gives the lines that the csvpath returns, one at a time and in bounded memory."""
        return self._walk(self._begin(csvpath, collect=True), None)

    def stop(self) -> None:
        """Ends `next()` after the line that it gave last."""
        self._is_stopping = True

    @property
    def is_valid(self) -> bool:
        """Whether the data is valid so far. It is false after a run that could not read it."""
        return self._now().valid

    @property
    def scan_count(self) -> int:
        """How many lines were scanned."""
        return self._now().scan_count

    @property
    def match_count(self) -> int:
        """How many lines matched."""
        return self._now().match_count

    @property
    def stopped(self) -> bool:
        """Whether the run was stopped, or has reached the end of a scan that ends before the file."""
        return self._is_stopping or self._now().stopped

    @property
    def headers(self) -> list[str] | None:
        """The current headers, or None before a csvpath is parsed."""
        if walk := self._variables.walk:
            return walk.headers()
        if self._headers is None and self._parsed:
            self._headers = _native.headers(self._parsed.rules)
        return self._headers

    @property
    def metadata(self) -> dict[str, Any]:
        """The fields of the csvpath's comments, and those that its run has added."""
        if walk := self._variables.walk:
            self._metadata.update(walk.metadata())
        return self._metadata

    @property
    def identity(self) -> str | None:
        """The `id` of the csvpath's comment, or else its `name`."""
        return self._identity

    @property
    def variables(self) -> MutableMapping[str, Any]:
        """The variables: a dict once a run has ended, and until then a mapping that follows the run."""
        return self._variables.settled if self._presets is not None and not self._variables.walk else self._variables

    @property
    def errors_count(self) -> int:
        """How many errors there are so far."""
        return len(self.errors)

    def has_errors(self) -> bool:
        """Whether there is any error so far."""
        return bool(self.errors)

    def get_variable(self, name: str, *, tracking: object = None, set_if_none: object = None) -> Any:
        """A variable, or the value that it tracks under a key, or None. `set_if_none` is stored in place of None."""
        value = self._variables.get(_named(name)) if tracking is None else self._variables.get_tracked(_named(name), tracking)
        if value is None and set_if_none is not None:
            self.set_variable(name, value=set_if_none, tracking=tracking)
            return set_if_none
        return value

    def set_variable(self, name: str, *, value: object, tracking: object = None) -> None:
        """Sets a variable, or the value that it tracks under a key. The rules see it from the next line on."""
        is_after_run = self._presets is not None and not self._variables.walk
        for variables in (self._variables, self._presets if is_after_run else None):
            if variables is not None and tracking is None:
                variables[_named(name)] = value
            elif variables is not None:
                variables.set_tracked(_named(name), tracking, value)

    def add_printer(self, printer: Printer) -> None:
        """Adds an object with the methods `print(text)` and `print_to(stream, text)`."""
        if printer not in self.printers:
            self.printers.append(printer)

    def _compile(self, csvpath: str, *, collect: bool) -> _native.Rules:
        return _native.Rules.of_csvpath(csvpath, self._settings, collect=collect, skip_blank_lines=self._skips_blank_lines)

    def _begin(self, csvpath: str | None, *, collect: bool) -> _native.Rules:
        """The rules of a new csvpath, or else of the one that was parsed, compiled to give lines or not."""
        if csvpath is not None:
            rules = self._compile(csvpath, collect=collect)
            if len(rules.ids) != 1:
                raise UsageError("a CsvPath takes one csvpath; shardpath.validate() and CsvPaths run several")
            self._parsed, self._headers = _Parsed(csvpath, rules, collect), None
            self._metadata = {"print-mode": "default"} | dict(rules.metadata)
            is_named = any(key.lower() in ("id", "name") and value == rules.ids[0] for key, value in rules.metadata)
            self._identity = rules.ids[0] if is_named else None
        if self._parsed is None:
            raise UsageError("there is no csvpath to run: give one, or call parse() first")
        return self._parsed.rules if self._parsed.collects == collect else self._compile(self._parsed.text, collect=collect)

    def _start(self) -> Variables:
        """Forgets the last run, and gives the variables that the next starts with."""
        self._clear()
        if self._presets is None:
            self._presets = Variables(copy.deepcopy(self._variables.settled))
        else:
            self._variables = Variables(copy.deepcopy(self._presets.settled))
        return self._variables

    def _run(self, rules: _native.Rules) -> list[list[str]]:
        variables = self._start()
        lines: list[list[str]] = []
        unmatched: list[list[str]] = []
        self._status = _Status(valid=False)
        summary = _native.run_csvpath(rules, variables.settled, partial(self._tell, rules.root), (lines, unmatched))
        self.unmatched = unmatched or None
        self._conclude(rules, summary)
        return lines

    def _walk(self, rules: _native.Rules, unmatched: list[list[str]] | None) -> Generator[list[str], None, None]:
        variables = self._start()
        walk, lent = _native.Walk(rules, variables.settled, unmatched), variables.lent
        variables.walk = walk
        try:
            for event in walk:
                if isinstance(event, list):
                    yield event
                else:
                    self._tell(rules.root, event)
                if lent:
                    variables.give_back()
                if self._is_stopping or self._variables is not variables:
                    break
        finally:
            if self._variables is variables:
                variables.give_back()
                self._conclude(rules, walk.close())

    def _now(self) -> _Status:
        walk = self._variables.walk
        return _Status(*walk.status()) if walk else self._status

    def _tell(self, file: str | None, notice: "_Notice") -> None:
        kind, line, text_line, code, source, header, text, is_reported, is_shown = notice
        if kind == "printout":
            return self._print(source, text)
        if kind == "warning":
            return _LOG.warning("%s:%d: [%s] %s", file, text_line, source, _native.printable(text))
        self._last_error = Error(line, text, source, self.identity, file, text_line=text_line, code=code, header=header)
        if is_reported:
            self.errors.append(self._last_error)
        if is_shown and self.printers:
            self._print("default", self._last_error.expanded_message)

    def _print(self, stream: str, text: str) -> None:
        is_quiet = "no-default" in self._metadata.get("print-mode", "")
        print_all([printer for printer in self.printers if not (is_quiet and printer is self._default_printer)], stream, text)

    def _conclude(self, rules: _native.Rules, summary: "_Summary") -> None:
        status, is_raised, self._headers, metadata, variables = summary
        self._status = _Status(*status)
        self._metadata.update(metadata)
        self._variables.settle(variables)
        if is_raised:
            error = self._last_error
            message = error.message if error else "an error ended the run"
            raise MatchException(message, error, rules.snippet(error.source, message) if error else None)


def _named(name: str) -> str:
    if not name:
        raise UsageError("a variable needs a name")
    return name
