"""A csvpath's variables, wherever they are at the moment."""

from collections.abc import Iterator, MutableMapping
from typing import Any

from ._native import Walk


class Variables(MutableMapping[str, Any]):
    """The variables of one run, as a live mapping. While lines are being given, they are the engine's.

    A value is copied out of the engine when it is asked for, so reading one variable does not cost the size of all.
    """

    def __init__(self, values: dict[str, Any]) -> None:
        self.settled = values
        self.walk: Walk | None = None
        # Lists and dicts that the caller holds, and may have changed in place since the last line.
        self.lent: dict[str, Any] = {}

    def give_back(self) -> None:
        """Hands the engine what the caller has changed in place."""
        for name, value in self.lent.items():
            if self.walk and value != self.walk.get(name):
                self.walk.set(name, value)
        self.lent.clear()

    def settle(self, values: dict[str, Any]) -> None:
        """Ends the run with these values. The dict that it started with stays the same object."""
        self.walk = None
        self.lent.clear()
        self.settled.clear()
        self.settled.update(values)

    def get_tracked(self, name: str, key: object) -> Any:
        """One value of a dict, or None."""
        if self.walk and name not in self.lent:
            return self.walk.get_tracked(name, key)
        table = self.get(name)
        return table.get(key) if isinstance(table, dict) else None

    def set_tracked(self, name: str, key: object, value: object) -> None:
        """Sets one value of a dict, which is made if there is none."""
        if self.walk and name not in self.lent:
            return self.walk.set_tracked(name, key, value)
        if self.get(name) is None:
            self[name] = {}
        self[name][key] = value

    def __getitem__(self, name: str) -> Any:
        if not self.walk:
            return self.settled[name]
        return self.lent[name] if name in self.lent else self._lend(name, self.walk.get(name))

    def __setitem__(self, name: str, value: Any) -> None:
        if self.walk:
            self.walk.set(name, value)
            self._lend(name, value)
        else:
            self.settled[name] = value

    def __delitem__(self, name: str) -> None:
        if self.walk:
            self.walk.delete(name)
            self.lent.pop(name, None)
        else:
            del self.settled[name]

    def __contains__(self, name: object) -> bool:
        return name in (self.walk.names() if self.walk else self.settled)

    def __iter__(self) -> Iterator[str]:
        return iter(self.walk.names() if self.walk else self.settled)

    def __len__(self) -> int:
        return len(self.walk.names() if self.walk else self.settled)

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> dict[str, Any]:
        """The variables as they are now, in a dict."""
        return dict(self)

    def _lend(self, name: str, value: Any) -> Any:
        if isinstance(value, list | dict):
            self.lent[name] = value
        else:
            self.lent.pop(name, None)
        return value
