"""The attributes of `REG_OP`, with which graphs know an operator."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.text.brackets import closing_bracket
from opscan.cpp.text.comments import blank_comments
from opscan.signature import AttributeValue

_REG_OP = re.compile(r"REG_OP(?<!\wREG_OP)\s*\(\s*(?P<type>\w+)\s*\)")
_NEXT_CALL = re.compile(r"\s*\.\s*(?P<name>\w+)\s*\(")
# Most calls are as simple as `.INPUT(x, TensorType({DT_FLOAT}))`.
_PLAIN_ARGUMENTS = re.compile(r"[\w\s,.:-]*(?:\(\{[\w\s,:]*\}\))?(?=\))")
_NUMBER = re.compile(r"(?P<value>-?(?:0|[1-9]\d{0,30})?(?:\.\d*)?(?:e[-+]?\d+)?)[ful]*", re.I)
_STRING = re.compile(r'"(?P<value>[^"\\]*)"')
_BOOLEANS = {"true": True, "false": False}
_ATTRIBUTE_CALLS = ("ATTR", "REQUIRED_ATTR")


class ProtoAttribute(NamedTuple):
    name: str
    default: AttributeValue | None  # None unless it is a literal
    line: int


def read_prototypes(text: str, type_name: str) -> Iterator[list[ProtoAttribute] | None]:
    """The attributes of each `REG_OP` of a type.

    None stands for one that is more than a plain chain of calls, as with an `#if` inside.
    """
    if type_name in text:
        code = blank_comments(text)
        for start in _REG_OP.finditer(code):
            if start["type"] == type_name:
                yield _attributes(code, start.end())


def _attributes(code: str, offset: int) -> list[ProtoAttribute] | None:
    attributes: list[ProtoAttribute] = []
    while call := _NEXT_CALL.match(code, offset):
        if call["name"] == "OP_END_FACTORY_REG":
            return attributes
        plain = _PLAIN_ARGUMENTS.match(code, call.end())
        closing = plain.end() if plain else closing_bracket(code, call.end() - 1)
        if closing is None:
            break
        if call["name"] in _ATTRIBUTE_CALLS:
            name, *others = code[call.end() : closing].split(",", 2)
            default = _literal(others[1]) if len(others) == 2 else None
            line = code.count("\n", 0, call.end()) + 1
            attributes.append(ProtoAttribute(name.strip(), default, line))
        offset = closing + 1
    return None


def _literal(source: str) -> AttributeValue | None:
    source = source.strip()
    if not (source.startswith("{") and source.endswith("}")):
        return _scalar(source)
    elements = [_scalar(each.strip()) for each in source[1:-1].split(",") if each.strip()]
    known = tuple(element for element in elements if element is not None)
    return known if len(known) == len(elements) else None


def _scalar(source: str) -> AttributeValue | None:
    if string := _STRING.fullmatch(source):
        return string["value"]
    if number := _NUMBER.fullmatch(source):
        for convert in (int, float):
            try:
                return convert(number["value"])
            except ValueError:
                continue
    return _BOOLEANS.get(source)
