"""The managers of `CsvPaths`: of the named files, of the groups of csvpaths, and of the results."""

import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from . import _native
from ._error import Error
from ._options import StrPath
from ._result import Result
from .exceptions import UsageError

Runs = str | Sequence[str]
"""A group's name, a reference to results, or the references that a run on several files has returned."""

_LOG = logging.getLogger("shardpath")


def notify(notices: Iterable[str]) -> None:
    """Logs what a person should know about a run or a project."""
    for notice in notices:
        _LOG.warning("%s", _native.printable(notice))


def one_or_all(found: list[str]) -> str | list[str]:
    """The only item, or else the list."""
    return found[0] if len(found) == 1 else found


class FileManager:
    """Keeps every version of each named file, under its SHA-256."""

    def __init__(self, project: _native.Project) -> None:
        self._project = project

    def add_named_file(self, *, name: str, path: StrPath, template: str | None = None) -> str | list[str]:
        """Stores a copy of a file as the name's current version, and gives its reference. A folder gives a list."""
        references = self._add(path, name, template)
        return references if os.path.isdir(path) else references[0]

    def set_named_files(self, files: Mapping[str, StrPath]) -> None:
        """Registers each path under its name."""
        for name, path in files.items():
            self._add(path, name, None)

    def add_named_files_from_dir(
        self, dirname: StrPath, *, name: str | None = None, template: str | None = None, recurse: bool = True, regex: str | None = None
    ) -> list[str]:
        """Registers the data files of a folder, in the order of their paths, and gives their references.

        Without a `name`, each file has its own, less the extension. `regex` chooses among their paths.
        """
        return self._add(dirname, name, template, recurse, regex)

    def get_named_file(self, name: str) -> str | list[str] | None:
        """The path of a name's current version, or those of the versions that a reference picks, or None."""
        return one_or_all(self._project.find_files(name)) or None

    def has_named_file(self, name: str) -> bool:
        """Whether a name or a reference finds a file."""
        return bool(self._project.find_files(name))

    def remove_named_file(self, name: str) -> bool:
        """Deletes a name with all its versions, and tells whether there was one."""
        return self._project.remove_file(name)

    @property
    def named_file_names(self) -> list[str]:
        """The names, sorted."""
        return self._project.file_names()

    def _add(self, path: StrPath, name: str | None, template: str | None, recurse: bool = True, regex: str | None = None) -> list[str]:
        references, notices = self._project.add_files(os.fspath(path), name, template, recurse, regex)
        notify(notices)
        return references


class PathsManager:
    """Keeps named groups of csvpaths. A mistake of syntax is refused when it is loaded."""

    def __init__(self, project: _native.Project) -> None:
        self._project = project

    def add_named_paths(
        self,
        *,
        name: str,
        paths: Sequence[str] | None = None,
        from_file: StrPath | None = None,
        from_dir: StrPath | None = None,
        from_json: StrPath | None = None,
        template: str | None = None,
        append: bool = False,
    ) -> str | list[str]:
        """Loads a group from texts, a file, a folder or a JSON file, and gives its reference: the last two in a list.

        It replaces the group, or with `append` follows it. `template` places the folders of its runs.
        """
        if sum(source is not None for source in (paths, from_file, from_dir, from_json)) != 1:
            raise UsageError("give exactly one of paths, from_file, from_dir and from_json")
        if from_file is not None:
            return self.add_named_paths_from_file(name=name, file_path=from_file, template=template, append=append)
        if from_dir is not None:
            return self._load("folder", from_dir, name, template, append)
        if from_json is not None:
            return self._load("json", from_json, name, template, append)
        texts = [paths] if isinstance(paths, str) else list(paths or ())
        return self._project.add_paths("texts", texts, name, template, append)[0]

    def add_named_paths_from_file(self, *, name: str, file_path: StrPath, template: str | None = None, append: bool = False) -> str:
        """Loads the csvpaths of a file as a group, and gives its reference."""
        return self._load("file", file_path, name, template, append)[0]

    def add_named_paths_from_dir(self, *, directory: StrPath, name: str | None = None, template: str | None = None) -> list[str]:
        """Loads the rules files of a folder in the order of their names: as one group or, without a name, as a group each."""
        return self._load("folder", directory, name, template)

    def add_named_paths_from_json(self, file_path: StrPath) -> list[str]:
        """Loads the groups of a JSON file, which maps each name to a list of rules files."""
        return self._load("json", file_path)

    def set_named_paths(self, groups: Mapping[str, Sequence[str]]) -> None:
        """Loads each list of csvpaths under its name."""
        for name, paths in groups.items():
            self.add_named_paths(name=name, paths=paths)

    def get_named_paths(self, name: str) -> list[str] | None:
        """The csvpaths of a group, or those that `GROUP#ID` or a reference picks. None if there is no such group."""
        return self._project.find_paths(name)

    def has_named_paths(self, name: str) -> bool:
        """Whether there is such a group."""
        return self.get_named_paths(name) is not None

    def remove_named_paths(self, name: str) -> bool:
        """Deletes a group, and tells whether there was one. Its runs stay."""
        return self._project.remove_paths(name)

    @property
    def named_paths_names(self) -> list[str]:
        """The names, sorted."""
        return self._project.paths_names()

    def store_template_for_paths(self, name: str, template: str) -> None:
        """Sets the template for the folders of a group's runs."""
        self._project.set_template(name, template)

    def _load(
        self, kind: Literal["file", "folder", "json"], path: StrPath, name: str | None = None, template: str | None = None, append: bool = False
    ) -> list[str]:
        return self._project.add_paths(kind, [os.fspath(path)], name, template, append)


class ResultsManager:
    """Reads the archive.

    A group's name means the runs of this `CsvPaths`' last call on it, or else its latest run. A question about a group
    that has not run raises a `UsageError`, so that it is never taken for valid.
    """

    def __init__(self, project: _native.Project, own_runs: Mapping[str, Sequence[str]]) -> None:
        self._project, self._own_runs = project, own_runs

    def get_named_results(self, name: Runs) -> list[Result] | Result | None:
        """The results of a run, or the one result that a reference with `.ID` names, or None if there is no such run.

        Of several runs that one reference picks, it takes the first.
        """
        found = [self._project.find_results(reference) for reference in self._references(name)]
        results = [Result(record) for runs, _ in found for first in runs[:1] for record in first]
        return results[0] if len(results) == 1 and found[0][1] else results or None

    def get_specific_named_result(self, name: Runs, name_or_id: str) -> Result | None:
        """The result of the csvpath with this identity, or None."""
        return next((result for result in self._all(name) if result.identity_or_index == name_or_id), None)

    def is_valid(self, name: Runs) -> bool:
        """Whether the data is valid for every csvpath, in every run that `name` picks."""
        return all(result.is_valid for result in self._all(name))

    def get_variables(self, name: Runs) -> dict[str, Any]:
        """The variables of all csvpaths. Of several with one name, the earliest counts."""
        return _merged(result.variables for result in self._all(name))

    def get_metadata(self, name: Runs) -> dict[str, Any]:
        """The metadata of all csvpaths. Of several fields with one key, the earliest counts."""
        return _merged(result.metadata for result in self._all(name))

    def get_errors(self, name: Runs) -> list[Error]:
        """The errors of one csvpath after another."""
        return [error for result in self._all(name) for error in result.errors]

    def get_number_of_errors(self, name: Runs) -> int:
        """How many errors there are."""
        return sum(result.errors_count for result in self._all(name))

    def has_errors(self, name: Runs) -> bool:
        """Whether any csvpath had an error."""
        return self.get_number_of_errors(name) > 0

    def get_printouts(self, name: Runs, printstream: str = "default") -> list[str]:
        """What one csvpath after another printed to a stream."""
        return [text for result in self._all(name) for text in result.get_printouts(printstream)]

    def get_runs(self, name: str) -> list[str]:
        """The references of a group's runs, oldest first."""
        return self._project.runs(name)

    def get_summary(self, name: str, since: str | None = None) -> dict[str, Any]:
        """The `runs` of a group and its `rules` across them, as `shardpath runs summary` has them. `since` is an age, such as "7d"."""
        summary: dict[str, Any] = json.loads(self._project.summary(name, since))
        return summary

    def list_named_results(self) -> list[str]:
        """The groups that have run, sorted."""
        return self._project.groups_run()

    def _references(self, name: Runs) -> Sequence[str]:
        return self._own_runs.get(name, [name]) if isinstance(name, str) else name

    def _all(self, name: Runs) -> list[Result]:
        found = [self._project.find_results(reference)[0] for reference in self._references(name)]
        if not found or not all(found):
            raise UsageError(f"the archive holds no complete run for {name}")
        return [Result(record) for runs in found for run in runs for record in run]


def _merged(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for part in parts:
        merged |= {key: value for key, value in part.items() if key not in merged}
    return merged
