"""The kinds of value that opscan.toml and rule packs share. See `schema` for how they are read."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated

from opscan.config.patterns import patterns_of_each


def version_up_to(newest: int) -> Callable[[int], int]:
    def check(version: int) -> int:
        if not 1 <= version <= newest:
            raise ValueError(f"is {version}, but this opscan reads up to {newest}; upgrade opscan")
        return version

    return check


def clean_directory(written: str) -> str:
    return os.path.normpath(written.strip().replace("\\", "/"))


def _none_empty(written: tuple[str, ...]) -> tuple[str, ...]:
    if not all(written):
        raise ValueError("must be a list of strings, none of them empty")
    return written


def _patterns(written: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(pattern for patterns in patterns_of_each(written) for pattern in patterns)


def _directories(written: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(clean_directory, written))


def keyed_by_pattern(table: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    values: dict[str, tuple[str, ...]] = {}
    for patterns, strings in zip(patterns_of_each(table), table.values(), strict=True):
        for pattern in patterns:
            values[pattern] = values.get(pattern, ()) + strings
    return values


Strings = Annotated[tuple[str, ...], _none_empty]
Patterns = Annotated[Strings, _patterns]  # in the form that `tree.patterns.matches` takes
Directories = Annotated[Strings, _directories]  # which may be absolute, or lead out of the root
