"""Reads the TOML tables that users write. Every key has a type, and none goes unread."""

import os
from collections.abc import Iterator
from typing import Any, TypeVar

from opscan.config.patterns import clean_patterns
from opscan.errors import OpscanError, nearest

T = TypeVar("T")
_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class Table:
    """One table of a file. Take each key that you know, then call `finish`."""

    def __init__(self, content: dict[str, Any], file: str, prefix: str = "") -> None:
        self._content, self._file, self._prefix = content, file, prefix
        self._known: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return iter(self._content)

    def error(self, key: str, complaint: str) -> OpscanError:
        return OpscanError(f"{self._file}: {self._prefix}{key} {complaint}")

    def get(self, key: str, default: T) -> T:
        """The key's value, which must have the type of the default."""
        self._known.append(key)
        value: T = self._content.get(key, default)
        if type(value) is not type(default):
            raise self.error(key, f"must be {_TYPE_NAMES[type(default)]}")
        return value

    def required(self, key: str) -> str:
        if not (value := self.get(key, "")):
            raise self.error(key, "is missing")
        return value

    def strings(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        values = self.get(key, list(default))
        if not all(isinstance(value, str) and value for value in values):
            raise self.error(key, "must be a list of strings, none of them empty")
        return tuple(values)

    def paths(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """A list of path patterns, in the form that `tree.patterns.matches` takes."""
        return tuple(
            pattern
            for written in self.strings(key, default)
            for pattern in self.patterns_in(key, written)
        )

    def directories(self, key: str) -> tuple[str, ...]:
        """A list of plain paths, which may also be absolute or lead out of the root."""
        return tuple(map(clean_directory, self.strings(key)))

    def patterns_in(self, key: str, written: str) -> list[str]:
        """The patterns that one string stands for. The key serves to name the place in an error."""
        try:
            return clean_patterns(written)
        except ValueError as error:
            raise self.error(key, f"has the pattern {written!r}, which {error}") from None

    def keyed_by_pattern(self) -> dict[str, tuple[str, ...]]:
        """A whole table whose keys are path patterns, and whose values are lists of strings."""
        values: dict[str, tuple[str, ...]] = {}
        for written in self:
            for pattern in self.patterns_in(f'"{written}"', written):
                values[pattern] = values.get(pattern, ()) + self.strings(written)
        return values

    def table(self, key: str) -> "Table":
        content: dict[str, Any] = self.get(key, {})
        return Table(content, self._file, f"{self._prefix}{key}.")

    def tables(self, key: str) -> list["Table"]:
        items: list[Any] = self.get(key, [])
        if not all(isinstance(item, dict) for item in items):
            raise self.error(key, f"must be a list of tables, each begun with [[{key}]]")
        return [
            Table(item, self._file, f"{self._prefix}{key}[{index}].")
            for index, item in enumerate(items, 1)
        ]

    def check_version(self, newest: int) -> None:
        version = self.get("version", 1)
        if not 1 <= version <= newest:
            raise self.error(
                "version", f"is {version}, but this opscan reads up to {newest}; upgrade opscan"
            )

    def finish(self) -> None:
        for key in self._content:
            if key not in self._known:
                known = nearest(key, self._known)
                advice = (
                    f"Did you mean {known[0]}?"
                    if known
                    else f"The keys here are {', '.join(self._known)}."
                )
                raise OpscanError(f"{self._file}: unknown key {self._prefix}{key}. {advice}")


def clean_directory(written: str) -> str:
    return os.path.normpath(written.strip().replace("\\", "/"))
