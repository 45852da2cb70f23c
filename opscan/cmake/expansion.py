"""The list elements that an argument of a CMake command stands for."""

import re

from opscan import limits
from opscan.cmake.syntax import Argument
from opscan.cmake.values import MOST_HINTS, Elements, Opaque, Value, Variables, Word, texts_of

_REFERENCE = re.compile(r"(?<!\\)\$(?P<outside>ENV|CACHE)?\{(?P<name>[^${}]*)\}")
_ESCAPE = re.compile(r"\\(\r?\n|[^;])")
_SEPARATOR = re.compile(r"(?<!\\);")
_LONGEST_VALUE = 64 * 1024
# These name directories, so they are left as written. NUL stands for their `$` until expansion is over.
_DIRECTORY_VARIABLES = frozenset({"CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"})
_ROOT_VARIABLES = frozenset({"CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"})


def expand(argument: Argument, file: str, variables: Variables, unset: Value, steps: limits.Budget) -> Elements:
    """`unset` is the value of every other variable. Only a quoted argument keeps empty elements."""
    if argument.kind == "bracket":
        return _split(argument.text, argument, file)
    whole = _REFERENCE.fullmatch(argument.text)
    if whole and not whole["outside"] and whole["name"] in variables:  # its words keep their own places
        value = variables[whole["name"]]
        if isinstance(value, Opaque):
            return [value]
        return [each for each in value if each.text or argument.kind == "quoted"]
    text = _substituted(argument, file, variables, unset, steps)
    return [text] if isinstance(text, Opaque) else _split(text, argument, file)


def _substituted(
    argument: Argument, file: str, variables: Variables, unset: Value, steps: limits.Budget
) -> str | Opaque:
    """The text with its references replaced, the innermost first, and then its escapes."""
    text = argument.text
    while reference := _REFERENCE.search(text):
        name = reference["name"]
        value = variables.get(name, unset)
        if reference["outside"]:
            value = Opaque(file, argument.line, f"{reference[0]} comes from outside")
        if name in _DIRECTORY_VARIABLES:
            replacement = f"\0<{name}>"
        elif isinstance(value, Opaque) and name not in _ROOT_VARIABLES:
            return value._replace(hints=(*value.hints, argument.text)[-MOST_HINTS:])
        else:
            replacement = "" if isinstance(value, Opaque) else ";".join(texts_of(value))
        text = text[: reference.start()] + replacement.replace("$", "\0") + text[reference.end() :]
        steps.spend(1 + len(text) // 256)
        if len(text) > _LONGEST_VALUE:
            raise limits.LimitExceeded("the length of a CMake value", _LONGEST_VALUE, "characters")
    if "\0" in text:
        text = re.sub(r"\0<(\w+)>", r"${\1}", text).replace("\0", "$")
    return _ESCAPE.sub(lambda escape: "" if "\n" in escape[1] else escape[1], text) if "\\" in text else text


def _split(text: str, argument: Argument, file: str) -> list[Word]:
    written = argument if text == argument.text else None
    words, offset = [], 0
    for element in _SEPARATOR.split(text):
        if element or argument.kind != "unquoted":
            line = argument.line + (text.count("\n", 0, offset) if written else 0)
            words.append(Word(element, file, line, written, argument.start + offset))
        offset += len(element) + 1
    return words
