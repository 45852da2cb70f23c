"""As much of C++ types as the evaluator needs: what a declaration copies, shares, converts or fixes."""

import re
from functools import lru_cache
from typing import NamedTuple

_PART = re.compile(r"[\w:]+|\S")
_IGNORED = frozenset({"static", "inline", "extern", "mutable", "struct", "class", "enum", "typename", "thread_local"})


class Type(NamedTuple):
    path: tuple[str, ...]  # the name, after its qualifiers
    arguments: tuple["Type", ...] = ()
    const: bool = False  # the thing itself, not what it points to
    pointer: bool = False
    reference: bool = False
    to_const: bool = False  # what it points to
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

# What every platform's type of that name can hold; the evaluator gives up on a number outside it.
INTEGER_RANGES = {
    **dict.fromkeys(("int", "long", "signed", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"), range(-(2**31), 2**31)),
    **dict.fromkeys(("unsigned", "size_t", "uint32_t", "uint64_t"), range(2**31)),
    **dict.fromkeys(("short", "int16_t", "uint16_t"), range(2**15)),
    **dict.fromkeys(("char", "int8_t", "uint8_t"), range(2**7)),
}
BUILT_IN = STRINGS | CONTAINERS | FLOATS | {"bool", *INTEGER_RANGES}


@lru_cache(maxsize=4096)
def parse_type(spelling: str) -> Type:
    """From its spelling, such as `const std::vector<const char*>&`."""
    parsed = _parse(_PART.findall(re.sub(r"\s*::\s*", "::", spelling.replace("const ::", "const ")))[::-1])
    return parsed._replace(
        spelled_arguments=spelling[spelling.find("<") : spelling.rfind(">") + 1] if parsed.arguments else ""
    )


def _parse(parts: list[str]) -> Type:
    path: tuple[str, ...] = ()
    arguments: list[Type] = []
    const = fixed = pointer = reference = to_const = False
    while parts and parts[-1] not in ",>":
        part = parts.pop()
        if part == "<":
            while parts and part != ">":
                arguments.append(_parse(parts))
                part = parts.pop() if parts else ">"
        elif part == "*":
            pointer, to_const, const = True, const, False
        elif part in ("const", "constexpr", "&"):
            const |= part == "const"
            fixed |= part == "constexpr"
            reference |= part == "&"
        elif part.startswith("::") and arguments:  # a member type, such as an iterator
            path, arguments = AUTO.path, []
        elif part not in _IGNORED and (not path or part in ("char", "short", "unsigned", "double")):
            path = tuple(filter(None, part.split("::")))
    return Type(path or AUTO.path, tuple(arguments), const or fixed, pointer, reference, to_const)


def array_of(element: Type) -> Type:
    return Type((C_ARRAY,), (element._replace(reference=False),), element.const, reference=element.reference)
