"""Tells whether several calls of AddConfig surely register the same config. Any doubt is a no."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.migrate.outline import Outline
from opscan.migrate.written_calls import Site, chain_of

_NAME = re.compile(r"(?:this->)?[\w:]+")
_WORD = re.compile(r"\w+")
_JUMP = re.compile(r"\b(?:return|break|continue|goto|throw|case|default)\b")
_WITHOUT_EFFECT = r'(?:[\w:,"]|this->)*'
_PLAIN_ARGUMENTS = re.compile(_WITHOUT_EFFECT)
_PLAIN_ARCH_CALL = re.compile(
    rf"[\w:]*\b{sdk.BY_ARCH}\((?:[\w.:*>-]|\(\*\w+\)|(?<={sdk.CORE_ACCESSOR})\(\))+,{_WITHOUT_EFFECT}\);"
)
_BY_VALUE = rf"(?:(?:\w*::)*{sdk.CONFIG_CLASS})\s+"
_LIKE_A_MACRO = re.compile(r"[A-Z][A-Z\d_]+\s*[(;]")
_INERT_DIRECTIVES = ("if", "el", "endif", "pragma")


class _Step(NamedTuple):
    """A statement, or one call of a chain on AICore()."""

    start: int
    code: str
    is_inert: bool  # it registers, or sets a function, and can change no config
    receiver: str | None  # if it is a chain on something else


def why_configs_may_differ(outline: Outline, sites: Sequence[Site], macros: frozenset[str]) -> str | None:
    """The sites are in source order. `macros` are the names that the file and its headers define."""
    first, last = sites[0], sites[-1]
    if len({(each.chain.statement.block, outline.region(each.link.start)) for each in sites}) > 1:
        return "the calls stand in different blocks or #if branches"
    spellings = {outline.compact(*each.config) if each.config else "" for each in sites}
    if len(spellings) > 1:
        return "the calls pass different configs"
    name = spellings.pop()
    if not name:
        return None
    if not _NAME.fullmatch(name) or name in macros:
        return "each call computes its config anew"
    for directive in outline.directives_in(first.link.start, last.link.start):
        if not directive.name.startswith(_INERT_DIRECTIVES):
            return f"the #{directive.name} on line {outline.line(directive.start)} stands between the calls"
    steps = [each for each in _steps(outline, first.chain.statement.block) if each.start < last.link.start]
    is_private = _is_private(name, steps, macros)
    for step in steps:
        if step.start <= first.link.start or (step.is_inert and not _uses_macro(step, macros)):
            continue
        if not is_private or _JUMP.search(step.code) or (_mentions(step, name) and not _only_copies(step, name)):
            return f"line {outline.line(step.start)} may change `{name}` between the calls"
    return None


def _steps(outline: Outline, block: int) -> Iterator[_Step]:
    for statement in outline.statements:
        if statement.block != block:
            continue
        chain = chain_of(outline, statement)
        if chain and chain.is_on_core:
            for link in chain.links:
                is_inert = bool(_PLAIN_ARGUMENTS.fullmatch(outline.compact(*link.arguments)))
                yield _Step(link.start, outline.code[link.start : link.end], is_inert, None)
        else:
            code = outline.code[statement.start : statement.end]
            is_inert = bool(_PLAIN_ARCH_CALL.fullmatch("".join(code.split())))
            yield _Step(statement.start, code, is_inert, outline.compact(*chain.receiver) if chain else None)


def _is_private(name: str, steps: Sequence[_Step], macros: frozenset[str]) -> bool:
    """Whether the name is a variable of this block that only code which spells its name can reach."""
    declares = re.compile(rf"(?:{_BY_VALUE}|auto\s+(?=\w+\s*=)){re.escape(name)}\s*[;=({{]")
    declared = next((index for index, each in enumerate(steps) if declares.match(each.code)), None)
    if declared is None:
        return False
    return not any(
        _uses_macro(each, macros)
        or (_mentions(each, name) and not (each.is_inert or _only_copies(each, name) or _only_sets(each, name)))
        for each in steps[declared + 1 :]
    )


def _mentions(step: _Step, name: str) -> bool:
    return name in _WORD.findall(step.code)


def _only_sets(step: _Step, name: str) -> bool:
    """`name.A(...).B(...);` keeps no reference to it."""
    return step.receiver == name and _WORD.findall(step.code).count(name) == 1


def _only_copies(step: _Step, name: str) -> bool:
    source = rf"\s*{re.escape(name)}\s*"
    return bool(
        re.fullmatch(rf"(?:{_BY_VALUE}|auto\s+)\w+\s*(?:={source};|\({source}\)\s*;|\{{{source}\}})", step.code)
    )


def _uses_macro(step: _Step, macros: frozenset[str]) -> bool:
    return bool(_LIKE_A_MACRO.match(step.code)) or not macros.isdisjoint(_WORD.findall(step.code))
