"""Validates and cleans tabular files of many gigabytes with CsvPath, CSV Schema or csv-sanity rules."""

from ._native import __version__
from ._options import Options
from ._report import Report
from ._run import validate
from .exceptions import InputError, InputNotFoundError, InternalError, OutputError, RulesError, ShardpathError, UsageError

__all__ = [
    "InputError",
    "InputNotFoundError",
    "InternalError",
    "Options",
    "OutputError",
    "Report",
    "RulesError",
    "ShardpathError",
    "UsageError",
    "__version__",
    "validate",
]
