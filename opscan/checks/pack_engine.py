"""Applies the rules of packs: banned calls, paired calls and unique arguments."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opscan import limits
from opscan.checks import suppressions
from opscan.checks.finding import Finding, place
from opscan.checks.packs import BANNED, UNIQUE, PackRule
from opscan.checks.rules import malformed_file
from opscan.checks.scope import Scope
from opscan.cpp.call_sites import CallSite, find_calls, last_word
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.text.lexer import BrokenSource
from opscan.facts import Problem
from opscan.repo.repository import Repository
from opscan.tree import Tree, Unreadable, source_text, suffixes
from opscan.tree.paths import is_within

_SUFFIXES = (*suffixes.CODE, ".ipp", ".tpp")
_SEARCHED_BYTES = 64 * 1024 * 1024  # generated sources can be huge, and need only be searched for the names
_QUALIFIER = re.compile(r"^(?:\w*::)+")


class _File(NamedTuple):
    path: str
    calls: Sequence[CallSite] = ()
    comments: Sequence[suppressions.Suppression] = ()
    problem: Problem | None = None


def check(
    repository: Repository, scope: Scope, rules: Sequence[PackRule]
) -> tuple[list[Finding], list[suppressions.Suppression], int]:
    """The findings, the suppression comments, and the number of files in scope."""

    def read(paths: Sequence[str], wanted: Sequence[PackRule]) -> list[_File]:
        words = [(each, [last_word(name).encode() for name in each.names]) for each in wanted]
        tree, macros = repository.tree, repository.macros
        return repository.runner.map(lambda path: _read(tree, path, words, macros), paths, "Searching")

    files = read(_sources(repository, scope, scope.paths), rules)
    findings = [malformed_file.finding(each.problem) for each in files if each.problem]
    # A value is unique in the whole repository, so the other files count once a file in scope has such a call.
    called = {call.name for each in files for call in each.calls}
    unique = [each for each in rules if each.kind == UNIQUE and called.intersection(each.calls)]
    in_scope = {each.path for each in files}
    others = []
    if unique and not scope.is_whole:
        others = read([each for each in _sources(repository, scope, ["."]) if each not in in_scope], unique)
        findings += [malformed_file.finding(each.problem) for each in others if each.problem]
    for rule in rules:
        relevant = [each for each in (*files, *others) if each.calls and rule.applies_to(each.path)]
        if rule.kind == UNIQUE:
            findings += _duplicates(rule, sorted(relevant), in_scope)
        else:
            judge = _banned if rule.kind == BANNED else _unpaired
            findings += (found for each in relevant if each.path in in_scope for found in judge(rule, each))
    return findings, [comment for each in files for comment in each.comments], len(files)


def _sources(repository: Repository, scope: Scope, paths: Sequence[str]) -> list[str]:
    """Each file once: one that a link leads to has its real path, if that is in the repository."""
    layout = repository.layout

    def without_links(file: str) -> str:
        real = repository.tree.resolve(file)
        return file if is_within(real, "..") else real

    found = (file for path in paths for file in (layout.files(path) if scope.is_directory(path) else [path]))
    return sorted(
        each
        for each in {without_links(file) for file in found if file.endswith(_SUFFIXES)}
        if not scope.excludes(each)
        and not layout.is_configured_out(os.path.dirname(each))
        and "/." not in "/" + os.path.dirname(each)
    )


def _read(
    tree: Tree, path: str, words: Sequence[tuple[PackRule, Sequence[bytes]]], macros: Mapping[str, Macro | None]
) -> _File:
    try:
        data = tree.read(path, _SEARCHED_BYTES)
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            source_text(data)  # refuses UTF-16, in which the search below would find nothing
        mentioned = (rule for rule, its_words in words if any(word in data for word in its_words))
        names = {name for rule in mentioned if rule.applies_to(path) for name in rule.names}
        if not names and suppressions.MARK.encode() not in data:
            return _File(path)
        text = source_text(data)
        return _File(path, find_calls(text, names, macros) if names else (), suppressions.find(path, text))
    except (BrokenSource, Unreadable, limits.LimitExceeded) as error:
        if not tree.exists(path) or not any(rule.applies_to(path) for rule, _ in words):
            return _File(path)  # a link to nothing holds no code
        return _File(path, problem=Problem(path, error.line if isinstance(error, BrokenSource) else 1, str(error)))


def _finding(rule: PackRule, file: str, call: CallSite, fault: str, subject: str) -> Finding:
    return rule.rule.at(file, call.line, f"{fault}. {' '.join(rule.rule.remedy.split())}", subject)


def _value(rule: PackRule, call: CallSite, position: int) -> str | None:
    """The argument that is compared; "" if the rule compares none, and None if the call lacks it."""
    if not position:
        return ""
    if position > len(call.arguments):
        return None
    argument = call.arguments[position - 1]
    return _QUALIFIER.sub("", argument) if rule.ignore_qualifier else argument


def _banned(rule: PackRule, file: _File) -> Iterator[Finding]:
    for call in file.calls:
        if call.name in rule.calls:
            subject = f"{call.name}({','.join(call.arguments)})"[:120]
            yield _finding(rule, file.path, call, f"{call.name} must not be called here", subject)


def _unpaired(rule: PackRule, file: _File) -> Iterator[Finding]:
    sides = [(rule.calls, rule.argument), (rule.partners, rule.partner_argument)]
    for (names, position), (partners, partner_position) in (sides, sides[::-1]) if rule.both_ways else (sides,):
        settled = {_value(rule, call, partner_position) for call in file.calls if call.name in partners}
        for call in file.calls:
            if call.name in names and (value := _value(rule, call, position)) is not None and value not in settled:
                settled.add(value)
                called = f"{call.name} for {value}" if value else call.name
                fault = f"{called} has no {' or '.join(partners)} in this file"
                yield _finding(rule, file.path, call, fault, f"{call.name} {value}".strip())


def _duplicates(rule: PackRule, files: Sequence[_File], in_scope: set[str]) -> Iterator[Finding]:
    """Each use after the first. It is reported also when only the first is in scope, which may be the new one."""
    uses: dict[tuple[str, str], list[tuple[str, CallSite]]] = {}
    for file in files:
        for call in file.calls:
            if call.name in rule.calls and (value := _value(rule, call, rule.argument)):
                uses.setdefault((call.name, value), []).append((file.path, call))
    for (name, value), group in uses.items():
        if len(group) == 1 or not any(path in in_scope for path, _ in group):
            continue
        for index, (path, call) in enumerate(group):
            if first := next((group[each] for each in range(index) if not call.excludes(group[each][1])), None):
                fault = f"{value} is already given to {name} at {place(first[0], first[1].line, path)}"
                yield _finding(rule, path, call, fault, f"{name} {value}")
