"""`CsvPaths`, with the surface of the Python library's class of that name."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple, TypedDict, Unpack

from . import _native
from ._collection import Stretch
from ._console import Console
from ._csvpath import CsvPath
from ._error import Error
from ._managers import FileManager, PathsManager, ResultsManager, notify, one_or_all
from ._options import Options, OutputFormat, StrPath, encode
from .exceptions import OutputError, ShardpathError

# The archive's dialect, in which a group's lines are written whatever the input's.
_COMMA, _QUOTE = b',"'

_Extra = Mapping[str, Any] | None


class _Request(NamedTuple):
    group: str
    file: str
    template: str | None
    extra_data: str | None
    collect: bool = False
    by_line: bool = False
    if_all_agree: bool = False
    no_matches: bool = False
    gives_lines: bool = False
    accepted: StrPath | None = None
    rejects: StrPath | None = None
    output_format: OutputFormat | None = None


class _Quarantine(TypedDict, total=False):
    accepted: StrPath | None
    rejects: StrPath | None
    output_format: OutputFormat | None


class Config:
    """The project's config.ini, as it was when the `CsvPaths` was made."""

    def __init__(self, project: _native.Project) -> None:
        self._project = project
        self.configpath, self.inputs_files_path, self.inputs_csvpaths_path, self.archive_path, self.transfer_root = project.places()

    def get(self, *, section: str, name: str, default: Any = None) -> Any:
        """A value, or a list if it has commas."""
        value = self._project.setting(section, name)
        if not value:
            return default
        return [part.strip() for part in value.split(",")] if "," in value else value


class CsvPaths:
    """Runs named groups of csvpaths on named files, and keeps each run in the archive.

    The project is the working folder, where whatever is missing of config.ini and the stores is made. `options` are
    those of the command, such as `delimiter`, `quotechar` and `threads`. `print_default=False` keeps printouts and
    errors off standard output.

    In each method that runs, `pathsname` is a group, `GROUP#ID` or a reference to csvpaths, and `filename` a named
    file, or a reference to files or to results. `template` places the run's folder, and `extra_data` is kept with it.
    The answer is the run's reference, or a list of them if `filename` finds several files. Invalid data raises nothing.
    The methods that give no lines take the paths `accepted` and `rejects`, and `output_format`, as `shardpath run` does.
    """

    def __init__(self, *, skip_blank_lines: bool = True, print_default: bool = True, **options: Unpack[Options]) -> None:
        self._project = _native.Project(encode(options), skip_blank_lines)
        self._prints = print_default
        self._last_runs: list[str] = []
        self._own_runs: dict[str, list[str]] = {}
        self.config = Config(self._project)
        self.file_manager = FileManager(self._project)
        self.paths_manager = PathsManager(self._project)
        self.results_manager = ResultsManager(self._project, self._own_runs)
        self.last_run_dir: str | None = None
        """The folder of the last run that this object made."""

    @property
    def errors(self) -> list[Error]:
        """The errors of the last call that ran a group."""
        return self.results_manager.get_errors(self._last_runs) if self._last_runs else []

    def csvpath(self) -> CsvPath:
        """A `CsvPath` that can import the project's groups, refer to their results, and name its files, as in `$orders[*]`."""
        return _InProject(self._project, self._prints)

    def collect_paths(
        self, *, pathsname: str, filename: str, template: str | None = None, extra_data: _Extra = None, **lines: Unpack[_Quarantine]
    ) -> str | list[str]:
        """Runs one csvpath after the other, and keeps the lines of each."""
        return self._finish(_Request(pathsname, filename, template, _text(extra_data), collect=True), **lines)

    def fast_forward_paths(
        self, *, pathsname: str, filename: str, template: str | None = None, extra_data: _Extra = None, **lines: Unpack[_Quarantine]
    ) -> str | list[str]:
        """Runs one csvpath after the other, and keeps no lines."""
        return self._finish(_Request(pathsname, filename, template, _text(extra_data)), **lines)

    def collect_by_line(
        self,
        *,
        pathsname: str,
        filename: str,
        template: str | None = None,
        extra_data: _Extra = None,
        if_all_agree: bool = False,
        collect_when_not_matched: bool = False,
        **lines: Unpack[_Quarantine],
    ) -> str | list[str]:
        """Passes each line through all csvpaths, with its edits, and keeps the lines of each.

        With `collect_when_not_matched`, each keeps those that do not match. `if_all_agree` matters only to `next_by_line`.
        """
        request = _Request(pathsname, filename, template, _text(extra_data), True, True, if_all_agree, collect_when_not_matched)
        return self._finish(request, **lines)

    def fast_forward_by_line(
        self,
        *,
        pathsname: str,
        filename: str,
        template: str | None = None,
        extra_data: _Extra = None,
        if_all_agree: bool = False,
        collect_when_not_matched: bool = False,
        **lines: Unpack[_Quarantine],
    ) -> str | list[str]:
        """As `collect_by_line`, but it keeps no lines."""
        request = _Request(pathsname, filename, template, _text(extra_data), False, True, if_all_agree, collect_when_not_matched)
        return self._finish(request, **lines)

    def next_paths(
        self, *, pathsname: str, filename: str, collect: bool = False, template: str | None = None, extra_data: _Extra = None
    ) -> Iterator[list[str]]:
        """Gives the lines of one csvpath after the other. With `collect`, the archive keeps them too.

        The run is complete before the first line is given. The lines wait in a temporary file once they are many.
        """
        _, stretches = self._run(_Request(pathsname, filename, template, _text(extra_data), collect, gives_lines=True))
        for stretch in stretches:
            yield from stretch.rows()

    def next_by_line(
        self,
        *,
        pathsname: str,
        filename: str,
        collect: bool = False,
        template: str | None = None,
        extra_data: _Extra = None,
        if_all_agree: bool = False,
        collect_when_not_matched: bool = False,
    ) -> Iterator[list[str]]:
        """Gives each line that any csvpath returns, or with `if_all_agree` all that it reaches, with the edits of all.

        As with `next_paths`, the run is complete before the first line is given.
        """
        request = _Request(pathsname, filename, template, _text(extra_data), collect, True, if_all_agree, collect_when_not_matched, True)
        for stretch in self._run(request)[1]:
            yield from stretch.rows()

    def _finish(self, request: _Request, **lines: Unpack[_Quarantine]) -> str | list[str]:
        return one_or_all(self._run(request._replace(**lines))[0])

    def _run(self, request: _Request) -> tuple[list[str], list[Stretch]]:
        """Gives the references of the runs, and the lines for the caller."""
        references: list[str] = []
        failures: list[str] = []

        def note(reference: str, folder: str, notices: list[str], failed_transfers: list[str]) -> None:
            references.append(reference)
            failures.extend(failed_transfers)
            self._last_runs = self._own_runs[reference[1 : reference.index(".")]] = references
            self.last_run_dir = folder
            notify(notices)

        with closing(Console(request.group, request.file)) as console:
            try:
                kept, passed_on = _native.run_group(self._project, request, console if self._prints else None, note)
            except ShardpathError:
                # The group's name is not to stand for an earlier run of this object's, which may have passed.
                self._own_runs.pop(re.split("[.#]", request.group.removeprefix("$"))[0], None)
                raise
        if failures:
            raise OutputError("the run is in the archive, but: " + "; ".join(failures))
        stretches = [Stretch(*fields)._replace(delimiter=_COMMA, quote=_QUOTE) for fields in kept]
        return list(references), [*stretches, Stretch("", False, passed_on, 0, len(passed_on), _COMMA, _QUOTE, None)]


class _InProject(CsvPath):
    def __init__(self, project: _native.Project, print_default: bool) -> None:
        super().__init__(print_default=print_default)
        self._project = project

    def _compile(self, csvpath: str, *, collect: bool) -> _native.Rules:
        return self._project.compile(csvpath, collect)


def _text(extra_data: _Extra) -> str | None:
    return None if extra_data is None else json.dumps(dict(extra_data))
