"""Files that the client and all workers can reach."""

import io
import os
import posixpath
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from .. import _native
from .._options import StrPath

# A smaller journal travels with its task's result.
SMALL_JOURNAL = 64 << 10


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

    def open(self, mode: str = "rb") -> BinaryIO:
        file: BinaryIO = self.system.open(self.path, mode)
        return file

    def fetch(self, start: int, end: int) -> bytes:
        contents: bytes = self.system.cat_file(self.path, start=start, end=end)
        return contents

    def version(self) -> tuple[int, object]:
        """Its size and, if the file system keeps it, the time of its last change."""
        if self.is_local:
            return _native.stamp_of(self.path)
        self.system.invalidate_cache(self.path)
        size = self.system.size(self.path)
        with suppress(NotImplementedError):
            return size, self.system.modified(self.path)
        return size, None

    def still_has(self, size: int, changed_at: object) -> bool:
        """Whether its content is that of this version."""
        return _native.is_unchanged(self.path, changed_at) if isinstance(changed_at, bytes) else self.version() == (size, changed_at)

    def move_to(self, target: "Location") -> None:
        """Does nothing if an earlier attempt has moved it."""
        self.system.invalidate_cache()
        if self.system.exists(self.path) or not self.system.exists(target.path):
            self.system.makedirs(target.parent.path, exist_ok=True)
            (_native.move_into_place if self.is_local else self.system.mv)(self.path, target.path)


@dataclass(frozen=True)
class StoredReport:
    """A report that is read where it is."""

    location: Location
    size: int

    def __len__(self) -> int:
        return self.size

    def read_at(self, offset: int, size: int) -> bytes:
        return self.location.fetch(offset, min(offset + size, self.size)) if offset < self.size else b""


class Draft:
    """What one attempt at a task writes. It has a name of its own, so no other attempt can spoil it.

    It is held in memory up to `most_held` bytes, and always if there is no folder for it.
    """

    def __init__(self, folder: Location | None, most_held: int = 0) -> None:
        self._location = folder and folder / uuid.uuid4().hex
        self._most_held = most_held
        self._held = bytearray()
        self._is_stored = False
        self._file: BinaryIO | None = None

    def write(self, chunk: bytes) -> None:
        self._held += chunk
        if not self._location or (not self._is_stored and len(self._held) <= self._most_held):
            return
        if self._location.is_local:
            # A task may have more drafts than a process can keep open.
            with self._location.open("ab") as file:
                file.write(self._held)
        else:
            self._file = self._file or self._location.open("wb")
            self._file.write(bytes(self._held))
        self._is_stored = True
        self._held.clear()

    def close(self) -> Location | bytes:
        """Gives its file, or else all that it holds."""
        if self._file:
            self._file.close()
        if self._is_stored and self._location:
            return self._location
        return bytes(self._held)


def read_draft(draft: Location | bytes) -> BinaryIO:
    return io.BytesIO(draft) if isinstance(draft, bytes) else draft.open()
