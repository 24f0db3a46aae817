"""The client's care of a run's outputs: that they may be written, and that no draft is left behind."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from .. import _native
from ..exceptions import OutputError, UsageError
from ._storage import Location


def check_report(report: Location, inputs: Sequence[Location]) -> None:
    if report in inputs:
        raise OutputError(f"cannot write {report.path}: it is an input")
    _native.check_output_name(report.path, is_for_lines=False)
    if report.path.endswith((".gz", ".zst", ".bz2")):
        raise UsageError("a cluster does not compress its report; give a name that ends in .json")
    if report.is_local and os.path.exists(report.path) and not os.path.isfile(report.path):
        raise OutputError(f"cannot write {report.path}: on a cluster, the report must go to a regular file")
    if report.is_local and not os.path.isdir(report.parent.path):
        raise OutputError(f"cannot write {report.path}: its folder does not exist")


def check_folder(folder: Location) -> None:
    """Parts of an earlier run could not be told from the new ones."""
    _native.check_output_name(folder.path, is_for_lines=True)
    folder.system.invalidate_cache()
    if folder.system.exists(folder.path) and (not folder.system.isdir(folder.path) or folder.system.ls(folder.path)):
        raise OutputError(f"cannot write {folder.path}: the lines need a folder that is new or empty")


def folder_of_program(folder: Location | None, identity: str, programs: int) -> Location | None:
    if not folder or programs == 1:
        return folder
    if identity in (".", "..") or any(character in identity for character in "/\\\0"):
        raise UsageError(f"the identity {identity!r} cannot name a folder in {folder.path}")
    return folder / identity


@contextmanager
def drafts_in(folder: Location | None) -> Iterator[Location | None]:
    """A hidden folder for drafts. On the file system of their output, they can be moved to it."""
    if not folder:
        yield None
        return
    drafts = folder / f".shardpath-{uuid.uuid4().hex}"
    try:
        drafts.system.makedirs(drafts.path)
    except OSError as error:
        raise OutputError(f"cannot write in {folder.path}: {error}") from error
    try:
        yield drafts
    finally:
        drafts.system.invalidate_cache()
        # An object store has no empty folders, and a task that is being cancelled may still be writing.
        with suppress(OSError):
            drafts.system.rm(drafts.path, recursive=True)
