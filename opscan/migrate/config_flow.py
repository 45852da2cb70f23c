"""Tells whether several calls of AddConfig surely register the same config. Any doubt means no.

Comparing signatures cannot replace this. A config also holds what no signature shows, such as
`AutoContiguous` and `UnknownShapeFormat`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.editing.cpp_calls import Site, chain_of
from opscan.editing.cpp_outline import Outline

_VARIABLE = re.compile(r"(?:this->)?[\w:]+")
_WORD = re.compile(r"\w+")
_JUMP = re.compile(r"\b(?:return|break|continue|goto|throw|case|default)\b")
_STARTS_LIKE_A_MACRO = re.compile(r"[A-Z][A-Z\d_]+\s*[(;]")
_CONFIG_TYPE = rf"(?:\w*::)*{sdk.CONFIG_CLASS}"
_HARMLESS_DIRECTIVES = ("if", "el", "endif", "pragma")

# These two match code without white space. Names and literals cannot change a config.
_NAMES_AND_LITERALS = re.compile(r'(?:[\w:,"]|this->)*')
_SIMPLE_ARCH_CALL = re.compile(
    rf"""
    [\w:]* \b {sdk.BY_ARCH} \(
        (?: [\w.:*>-] | \(\*\w+\) | (?<={sdk.CORE_ACCESSOR}) \(\) )+    # such as `this->AICore()`
        , {_NAMES_AND_LITERALS.pattern}
    \);
    """,
    re.VERBOSE,
)


class _Step(NamedTuple):
    """A statement, or one call of a chain on AICore()."""

    start: int
    code: str
    is_harmless: bool  # it only registers or sets a function, so it changes no config
    receiver: str | None = None  # if it is a chain on something other than AICore()


def why_configs_may_differ(
    outline: Outline,
    sites: Sequence[Site],
    macros: frozenset[str],
) -> str | None:
    """Return the reason for doubt, or None if there is none.

    The sites are in source order. `macros` are the names of all macros that the file may see.
    """
    places = {(site.chain.statement.block, outline.branches_at(site.link.start)) for site in sites}
    if len(places) > 1:
        return "the calls are in different blocks or #if branches"
    configs = {_config_of(outline, site) for site in sites}
    if len(configs) > 1:
        return "the calls pass different configs"
    variable = configs.pop()
    if not variable:
        return None
    if not _VARIABLE.fullmatch(variable) or variable in macros:
        return "each call computes its config anew"
    return _why_variable_may_change(outline, variable, sites[0], sites[-1], macros)


def _config_of(outline: Outline, site: Site) -> str:
    if site.config is None:
        return ""
    return outline.compact(*site.config)


def _why_variable_may_change(
    outline: Outline,
    variable: str,
    first: Site,
    last: Site,
    macros: frozenset[str],
) -> str | None:
    for directive in outline.directives_in(first.link.start, last.link.start):
        if not directive.name.startswith(_HARMLESS_DIRECTIVES):
            line = outline.line(directive.start)
            return f"the #{directive.name} on line {line} is between the calls"
    steps_of_block = _steps(outline, first.chain.statement.block)
    steps = [step for step in steps_of_block if step.start < last.link.start]
    is_unshared = _is_unshared(variable, steps, macros)
    for step in steps:
        if step.start <= first.link.start:
            continue
        if step.is_harmless and not _uses_macro(step, macros):
            continue
        may_write = _mentions(step, variable) and not _only_copies(step, variable)
        if may_write or not is_unshared or _JUMP.search(step.code):
            return f"line {outline.line(step.start)} may change `{variable}` between the calls"
    return None


def _steps(outline: Outline, block: int) -> Iterator[_Step]:
    for statement in outline.statements:
        if statement.block != block:
            continue
        code = outline.code[statement.start : statement.end]
        chain = chain_of(outline, statement)
        if chain is None:
            is_arch_call = _SIMPLE_ARCH_CALL.fullmatch("".join(code.split()))
            yield _Step(statement.start, code, is_harmless=bool(is_arch_call))
        elif chain.is_on_core:
            for link in chain.links:
                is_simple = _NAMES_AND_LITERALS.fullmatch(outline.compact(*link.arguments))
                yield _Step(
                    link.start,
                    outline.code[link.start : link.end],
                    is_harmless=bool(is_simple),
                )
        else:
            yield _Step(
                statement.start,
                code,
                is_harmless=False,
                receiver=outline.compact(*chain.receiver),
            )


def _is_unshared(variable: str, steps: Sequence[_Step], macros: frozenset[str]) -> bool:
    """Whether the block declares the variable, and keeps no reference or pointer to it."""
    declaration = re.compile(
        rf"""
        (?: {_CONFIG_TYPE} \s+ | auto \s+ (?= \w+ \s* = ) )
        {re.escape(variable)} \s* [;=({{]
        """,
        re.VERBOSE,
    )
    is_declared = False
    for step in steps:
        if not is_declared:
            is_declared = bool(declaration.match(step.code))
        elif _uses_macro(step, macros) or _may_keep_reference(step, variable):
            return False
    return is_declared


def _may_keep_reference(step: _Step, variable: str) -> bool:
    if step.is_harmless or not _mentions(step, variable):
        return False
    return not (_only_copies(step, variable) or _only_calls_methods(step, variable))


def _mentions(step: _Step, variable: str) -> bool:
    return variable in _WORD.findall(step.code)


def _only_calls_methods(step: _Step, variable: str) -> bool:
    """Whether the step has the form `variable.A(...).B(...);`."""
    return step.receiver == variable and _WORD.findall(step.code).count(variable) == 1


def _only_copies(step: _Step, variable: str) -> bool:
    """Whether the step declares another config as a copy of the variable."""
    source = rf"\s* {re.escape(variable)} \s*"
    copy = rf"""
        (?: {_CONFIG_TYPE} | auto ) \s+ \w+ \s*
        (?: = {source} ; | \( {source} \) \s* ; | \{{ {source} \}} )
    """
    return bool(re.fullmatch(copy, step.code, re.VERBOSE))


def _uses_macro(step: _Step, macros: frozenset[str]) -> bool:
    if _STARTS_LIKE_A_MACRO.match(step.code):
        return True
    return not macros.isdisjoint(_WORD.findall(step.code))
