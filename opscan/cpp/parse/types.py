"""C++ types, as far as the evaluator needs them to convert and to tell copies from references."""

import re
from functools import lru_cache
from typing import NamedTuple

_PART = re.compile(r"[\w:]+|\S")
# In `unsigned char` or `long double`, these words say more than the others.
_TELLING_WORDS = ("char", "short", "unsigned", "double")
_IGNORED = frozenset(
    {"static", "inline", "extern", "mutable", "struct", "class", "enum", "typename", "thread_local"}
)


class Type(NamedTuple):
    path: tuple[str, ...]  # the qualifiers, and then the name
    arguments: tuple["Type", ...] = ()
    const: bool = False  # the variable itself is const
    pointer: bool = False
    reference: bool = False
    to_const: bool = False  # what it points to is const
    spelled_arguments: str = ""  # `<...>` as written, since they may be expressions

    @property
    def name(self) -> str:
        return self.path[-1]

    def argument(self, index: int) -> "Type":
        return self.arguments[index] if index < len(self.arguments) else AUTO


AUTO = Type(("auto",))
BRACES = Type(("{}",))  # a braced list that has not been given a type yet
PACK = Type(("...",))  # the arguments that a parameter pack stands for
UNKNOWN_CLASS = Type(("of this object",), (AUTO,))
VOID = Type(("void",))
C_ARRAY = "[]"

STRINGS = frozenset({"string", "string_view", "AscendString"})
SEQUENCES = frozenset({"vector", "list", "deque", "initializer_list", "array", C_ARRAY})
SETS = frozenset({"set", "unordered_set"})
UNORDERED = frozenset({"unordered_set", "unordered_map"})
MAPS = frozenset({"map", "unordered_map"})
TUPLES = frozenset({"pair", "tuple"})
CONTAINERS = SEQUENCES | SETS | MAPS | TUPLES
FLOATS = frozenset({"float", "double"})

# The numbers that a type can hold on every platform. The evaluator gives up on any other.
INTEGER_RANGES = {
    **dict.fromkeys(
        ("int", "long", "signed", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"),
        range(-(2**31), 2**31),
    ),
    **dict.fromkeys(("unsigned", "size_t", "uint32_t", "uint64_t"), range(2**31)),
    **dict.fromkeys(("short", "int16_t", "uint16_t"), range(2**15)),
    **dict.fromkeys(("char", "int8_t", "uint8_t"), range(2**7)),
}
BUILT_IN = STRINGS | CONTAINERS | FLOATS | {"bool", *INTEGER_RANGES}


@lru_cache(maxsize=4096)
def parse_type(spelling: str) -> Type:
    """Read a spelling such as `const std::vector<const char*>&`."""
    compact = re.sub(r"\s*::\s*", "::", spelling.replace("const ::", "const "))
    parsed = _parse(_PART.findall(compact)[::-1])
    if not parsed.arguments:
        return parsed
    return parsed._replace(spelled_arguments=spelling[spelling.find("<") : spelling.rfind(">") + 1])


def _parse(parts: list[str]) -> Type:
    """Take one type from the end of `parts`, which are in reverse order."""
    path: tuple[str, ...] = ()
    arguments: list[Type] = []
    const = constexpr = pointer = reference = to_const = False
    while parts and parts[-1] not in ",>":
        part = parts.pop()
        if part == "<":
            arguments += _parse_arguments(parts)
        elif part == "*":
            pointer = True
            to_const = const
            const = False
        elif part == "&":
            reference = True
        elif part == "const":
            const = True
        elif part == "constexpr":
            constexpr = True
        elif part.startswith("::") and arguments:  # a member type, such as an iterator
            path, arguments = AUTO.path, []
        elif part not in _IGNORED and (not path or part in _TELLING_WORDS):
            path = tuple(filter(None, part.split("::")))
    return Type(
        path or AUTO.path, tuple(arguments), const or constexpr, pointer, reference, to_const
    )


def _parse_arguments(parts: list[str]) -> list[Type]:
    """Take the types after a `<`, and the `>` that ends them."""
    arguments = []
    while parts:
        arguments.append(_parse(parts))
        if parts and parts.pop() == ">":
            break
    return arguments


def array_of(element: Type) -> Type:
    return Type(
        (C_ARRAY,), (element._replace(reference=False),), element.const, reference=element.reference
    )
