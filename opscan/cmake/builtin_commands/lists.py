"""list()."""

import re
from collections.abc import Callable

from opscan.cmake import regex
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.builtin_commands.variables import record_assignment
from opscan.cmake.expansion import concatenated
from opscan.cmake.paths import ROOT
from opscan.cmake.values import (
    Opaque,
    Value,
    Words,
    detached,
    distinct,
    joined,
    patterns_of,
    texts_of,
)

_INDEX = re.compile(r"-?[0-9]{1,9}")

# Each takes the elements and the further arguments, and gives None where it cannot tell.
_Selection = Callable[[Words, list[str]], Words | None]
_Query = Callable[[Words, list[str]], str | None]


def as_list(value: Value) -> Value:
    """The empty string is a list without elements."""
    if isinstance(value, Opaque):
        is_empty = value.assumed is not None and texts_of(value.assumed) == [""]
        return value._replace(assumed=()) if is_empty else value
    return () if texts_of(value) == [""] else value


def _list(call: Call) -> None:
    operation = call.text(0)
    name = call.text(1)
    if operation in ("APPEND", "PREPEND") and len(call.operands) > 1:
        record_assignment(call, 1, call.values[2:])
    old = call.computed() if name is None else call.read(name)

    if operation in ("APPEND", "PREPEND"):
        _extend(call, old, is_at_end=operation == "APPEND")
    elif operation in _REARRANGEMENTS:
        if old:  # a variable that is not defined stays so
            call.assign(1, _selected(call, old, _REARRANGEMENTS[operation], call.texts(2)))
    elif operation in _PARTS:
        part = _selected(call, old, _PARTS[operation], call.texts(2, -1)) if old else None
        call.assign(-1, part and detached(part))
    elif operation in _QUERIES:
        call.assign(-1, _answer(call, as_list(old), _QUERIES[operation]))
    elif operation == "TRANSFORM":
        _transform(call, old)
    else:
        is_popping = operation in ("POP_BACK", "POP_FRONT", None)
        for position in range(1, len(call.operands) if is_popping else 2):
            call.assign(position, None)


def _extend(call: Call, old: Value, is_at_end: bool) -> None:
    if len(call.operands) < 3:
        return
    parts = [as_list(old), joined(call.values[2:])]
    if not is_at_end:
        parts.reverse()
    extended = joined([part for part in parts if part])
    if isinstance(extended, Opaque) and extended.assumed == ():
        extended = extended._replace(assumed=old.assumed if isinstance(old, Opaque) else old)
    call.assign(1, extended)


def _selected(call: Call, old: Value, select: _Selection, arguments: list[str] | None) -> Value:
    """Some of the elements, in some order. The patterns of an opaque list still cover them."""
    old = as_list(old)
    words = old.assumed if isinstance(old, Opaque) else old
    chosen = None if words is None or arguments is None else select(words, arguments)
    if chosen is not None and not isinstance(old, Opaque):
        return chosen or call.value("")
    cause = old if isinstance(old, Opaque) else call.computed(call.text(1) or "a list")
    patterns = distinct(
        [
            *patterns_of(old),
            "",
            *(["NOTFOUND"] if select is _get and isinstance(old, Opaque) else []),
        ]
    )
    return cause._replace(patterns=patterns, assumed=chosen or None, is_list=True)


def _answer(call: Call, elements: Value, query: _Query) -> Value | None:
    arguments = call.texts(2, -1)
    if isinstance(elements, Opaque) or arguments is None:
        return None
    text = query(elements, arguments)
    return None if text is None else call.value(text)


def _transform(call: Call, old: Value) -> None:
    has_output = call.text(-2) == "OUTPUT_VARIABLE"
    count = len(call.operands) - (2 if has_output else 0)
    action = call.text(2)
    elements = as_list(old)
    result = None
    if action in ("APPEND", "PREPEND") and count == 4 and elements:
        if isinstance(elements, Opaque):
            items: list[Value] = [elements._replace(assumed=None, is_list=False)]
        else:
            items = [(word,) for word in elements]
        pairs = [
            [item, call.values[3]] if action == "APPEND" else [call.values[3], item]
            for item in items
        ]
        result = joined([concatenated(pair, call.machine.frame.file, call.line) for pair in pairs])
        if isinstance(elements, Opaque) and isinstance(result, Opaque):
            result = result._replace(is_list=True)
    call.assign(-1 if has_output else 1, result)


def _positions(words: Words, arguments: list[str]) -> list[int] | None:
    valid = range(-len(words), len(words))
    are_valid = all(_INDEX.fullmatch(text) and int(text) in valid for text in arguments)
    if not arguments or not are_valid:
        return None
    return [int(text) % len(words) for text in arguments]


def _get(words: Words, arguments: list[str]) -> Words | None:
    positions = _positions(words, arguments)
    return None if positions is None else tuple(words[position] for position in positions)


def _sublist(words: Words, arguments: list[str]) -> Words | None:
    if len(arguments) != 2 or not all(map(_INDEX.fullmatch, arguments)):
        return None
    start, length = map(int, arguments)
    return words[start:] if length == -1 else words[start : start + length]


def _remove_at(words: Words, arguments: list[str]) -> Words | None:
    positions = _positions(words, arguments)
    if positions is None:
        return None
    return tuple(word for position, word in enumerate(words) if position not in positions)


def _remove_items(words: Words, arguments: list[str]) -> Words | None:
    removed = {text for argument in arguments for text in argument.split(";")}
    if "" in removed or not all(texts_of(words)):
        return None  # versions of CMake treat empty elements differently
    return tuple(word for word in words if word.text not in removed)


def _remove_duplicates(words: Words, _: list[str]) -> Words:
    first = {word.text: word for word in reversed(words)}
    return tuple(first[text] for text in dict.fromkeys(texts_of(words)))


def _sort(words: Words, arguments: list[str]) -> Words | None:
    if arguments or any(ROOT in word.text for word in words):
        return None
    return tuple(sorted(words, key=lambda word: word.text))


def _filter(words: Words, arguments: list[str]) -> Words | None:
    if len(arguments) != 3 or len(words) > 64:
        return None
    found = [regex.search(arguments[2], word.text) for word in words]
    if None in found:
        return None
    keeps_matches = arguments[0] == "INCLUDE"
    return tuple(
        word for word, is_match in zip(words, found, strict=True) if is_match == keeps_matches
    )


def _find(words: Words, arguments: list[str]) -> str | None:
    if len(arguments) != 1:
        return None
    texts = texts_of(words)
    return str(texts.index(arguments[0])) if arguments[0] in texts else "-1"


def _join(words: Words, arguments: list[str]) -> str | None:
    return (
        arguments[0].join(texts_of(words))
        if len(arguments) == 1 and len(arguments[0]) < 256
        else None
    )


_REARRANGEMENTS: dict[str | None, _Selection] = {
    "REMOVE_ITEM": _remove_items,
    "REMOVE_AT": _remove_at,
    "REMOVE_DUPLICATES": _remove_duplicates,
    "REVERSE": lambda words, _: words[::-1],
    "SORT": _sort,
    "FILTER": _filter,
}
_PARTS: dict[str | None, _Selection] = {"GET": _get, "SUBLIST": _sublist}
_QUERIES: dict[str | None, _Query] = {
    "LENGTH": lambda words, _: str(len(words)),
    "FIND": _find,
    "JOIN": _join,
}

COMMANDS: Handlers = {"list": _list}
