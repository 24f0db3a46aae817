"""Reading what a run has spooled."""

import io
from typing import Protocol

from ._native import Spool

CHUNK = 1 << 20


class Document(Protocol):
    """Bytes that can be read anywhere: a spool, or a file that a cluster wrote."""

    def __len__(self) -> int: ...
    def read_at(self, offset: int, size: int) -> bytes: ...


class _SpoolReader(io.RawIOBase):
    def __init__(self, spool: Document) -> None:
        self._spool = spool
        self._offset = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        chunk = self._spool.read_at(self._offset, len(buffer))
        buffer[: len(chunk)] = chunk
        self._offset += len(chunk)
        return len(chunk)


def open_spool(spool: Document) -> io.BufferedReader:
    """A binary file that reads the spool from its start. Any number may be open at once."""
    return io.BufferedReader(_SpoolReader(spool), CHUNK)


def spool_of(contents: bytes) -> Spool:
    """A spool that holds these bytes."""
    spool = Spool()
    spool.append(contents)
    return spool
