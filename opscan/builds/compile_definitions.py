"""The macros that a build defines for an operator's host code."""

import re
from collections.abc import Iterator

from opscan.builds.reading import Reading
from opscan.builds.runs import Runs
from opscan.tree.patterns import ANYTHING

_DEFINING = ("add_compile_definitions", "target_compile_definitions")
_FOR_ALL_TARGETS = ("add_compile_definitions", "add_definitions", "add_compile_options")


def values_of(name: str, runs: Runs, directory: str) -> list[str | None]:
    """Each value that some configure gives to a macro. None stands for one that gives it none."""
    readings = [*runs.above(directory), runs.open(directory)]
    found = [value for reading in readings for value in _definitions(name, reading)]
    values: list[str | None] = list(dict.fromkeys(value for value, _ in found))
    if not any(is_certain for _, is_certain in found):
        values.append(None)
    return values


def _definitions(name: str, reading: Reading) -> Iterator[tuple[str, bool]]:
    """Each value, and whether every configure gives it to all the sources."""
    bare = re.compile(rf"(?:^|[:,]|-D){re.escape(name)}(?:=([^>]*))?(?:$|>)")
    as_option = re.compile(rf"(?:^|[\s:,])-D{re.escape(name)}(?:=([^\s>]*))?(?:$|[\s>])")
    for call in reading.calls():
        is_bare = call.name in _DEFINING or "COMPILE_DEFINITIONS" in call.written
        for word in call.arguments:
            if name in word.text and (match := (bare if is_bare else as_option).search(word.text)):
                value = "1" if match[1] is None else match[1]
                is_plain = not (call.doubt or word.doubt or "$" in word.text or ANYTHING in value)
                yield value, is_plain and call.name in _FOR_ALL_TARGETS
