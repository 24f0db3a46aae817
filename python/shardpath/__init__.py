"""Validates and cleans tabular files of many gigabytes with CsvPath, CSV Schema, Table Schema, JSON Schema or csv-sanity rules."""

from ._collection import Collection
from ._csvpath import CsvPath
from ._csvpaths import Config, CsvPaths
from ._error import Error
from ._managers import FileManager, PathsManager, ResultsManager
from ._native import ArrowTable, __version__
from ._options import Options
from ._printers import Printer, StdOutPrinter
from ._report import Report
from ._result import Lines, Result
from ._run import RuleTest, collect, run_tests, validate
from .exceptions import InputError, InputNotFoundError, InternalError, MatchException, OutputError, RulesError, ShardpathError, UsageError

__all__ = [
    "ArrowTable",
    "Collection",
    "Config",
    "CsvPath",
    "CsvPaths",
    "Error",
    "FileManager",
    "InputError",
    "InputNotFoundError",
    "InternalError",
    "Lines",
    "MatchException",
    "Options",
    "OutputError",
    "PathsManager",
    "Printer",
    "Report",
    "Result",
    "ResultsManager",
    "RuleTest",
    "RulesError",
    "ShardpathError",
    "StdOutPrinter",
    "UsageError",
    "__version__",
    "collect",
    "run_tests",
    "validate",
]
