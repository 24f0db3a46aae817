"""Files that the client and all workers can reach. The engine lists, checks and writes them."""

import io
import os
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from .. import _native
from .._options import StrPath


def is_url(name: str) -> bool:
    return "://" in name


@dataclass(frozen=True)
class Location:
    """A file or a folder. Its path does not depend on a working folder."""

    system: AbstractFileSystem
    path: str

    @classmethod
    def of(cls, name: StrPath, storage_options: Mapping[str, Any]) -> Self:
        name = os.fspath(name)
        system, path = url_to_fs(name, **storage_options) if is_url(name) else (LocalFileSystem(), name)
        return cls(system, os.path.realpath(path) if isinstance(system, LocalFileSystem) else path)

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    @property
    def parent(self) -> "Location":
        return Location(self.system, posixpath.dirname(self.path))

    def __truediv__(self, name: str) -> "Location":
        return Location(self.system, posixpath.join(self.path, name))

    def open(self) -> BinaryIO:
        file: BinaryIO = self.system.open(self.path, "rb")
        return file


@dataclass(frozen=True)
class StoredReport:
    """A report that is read where it is."""

    location: Location
    size: int

    def __len__(self) -> int:
        return self.size

    def read_at(self, offset: int, size: int) -> bytes:
        end = min(offset + size, self.size)
        return self.location.system.cat_file(self.location.path, start=offset, end=end) if offset < end else b""


@contextmanager
def drafts_in(folder: Location | None) -> Iterator[Location | None]:
    """A hidden folder for drafts, which is removed afterwards."""
    drafts = folder and folder / _native.create_draft_folder(folder)
    try:
        yield drafts
    finally:
        if drafts:
            _native.remove_draft_folder(drafts)


def draft_in(folder: Location | None, draft: bytes | str) -> Location | bytes:
    """The engine gives the bytes of a draft, or the name of its file."""
    if isinstance(draft, bytes):
        return draft
    assert folder
    return folder / draft


def read_draft(draft: Location | bytes) -> BinaryIO:
    return io.BytesIO(draft) if isinstance(draft, bytes) else draft.open()
