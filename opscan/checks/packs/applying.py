"""Applies the rules of packs: banned calls, paired calls and unique arguments."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from opscan import limits
from opscan.checks import suppressions
from opscan.checks.finding import Finding, place
from opscan.checks.packs.reading import BANNED, UNIQUE, PackRule
from opscan.checks.rules import malformed_file
from opscan.checks.scope import Scope
from opscan.checks.suppressions import Suppression
from opscan.cpp.call_sites import CallSite, find_calls, last_word
from opscan.cpp.text.lexer import BrokenSource
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree import Unreadable, source_text, suffixes
from opscan.tree.base import UTF_16_MARKS
from opscan.tree.paths import is_within

_SUFFIXES = (*suffixes.CODE, ".ipp", ".tpp")
# Generated sources can be huge, and need only be searched for the names.
_SEARCHED_BYTES = 64 * 1024 * 1024
_QUALIFIER = re.compile(r"^(?:\w*::)+")
_LONGEST_SUBJECT = 120


class Applied(NamedTuple):
    findings: list[Finding]
    comments: list[Suppression]
    sources: int  # the number of files in scope


class _File(NamedTuple):
    path: str
    calls: Sequence[CallSite] = ()
    comments: Sequence[Suppression] = ()
    problem: Problem | None = None


class _Side(NamedTuple):
    """One half of a pair of calls."""

    names: tuple[str, ...]
    argument: int


def apply(repository: Repository, scope: Scope, rules: Sequence[PackRule]) -> Applied:
    files = _read_all(repository, _sources(repository, scope, scope.paths), rules)
    in_scope = {file.path for file in files}

    # A value must be unique in the whole repository. So if a file in scope has such a call, the
    # other files are searched too.
    called = {call.name for file in files for call in file.calls}
    unique = [rule for rule in rules if rule.kind == UNIQUE and called.intersection(rule.calls)]
    others = []
    if unique and not scope.is_whole:
        paths = [path for path in _sources(repository, scope, ["."]) if path not in in_scope]
        others = _read_all(repository, paths, unique)

    findings = [malformed_file.finding(file.problem) for file in (*files, *others) if file.problem]
    for rule in rules:
        if rule.kind == UNIQUE:
            findings += _duplicates(rule, sorted(_with_calls(rule, [*files, *others])), in_scope)
            continue
        judge = _banned if rule.kind == BANNED else _unpaired
        for file in _with_calls(rule, files):
            findings += judge(rule, file)
    comments = [comment for file in files for comment in file.comments]
    return Applied(findings, comments, len(files))


def _with_calls(rule: PackRule, files: Sequence[_File]) -> list[_File]:
    return [file for file in files if file.calls and rule.applies_to(file.path)]


def _sources(repository: Repository, scope: Scope, paths: Sequence[str]) -> list[str]:
    """The sources at these paths.

    A file that is reached through a link has its real path, so that it counts only once.
    """
    tree = repository.tree
    layout = repository.layout

    def without_links(path: str) -> str:
        real = tree.resolve(path)
        return path if is_within(real, "..") else real

    found: set[str] = set()
    for path in paths:
        if tree.is_directory(path):
            found.update(
                file for file in layout.files(without_links(path)) if file.endswith(_SUFFIXES)
            )
        elif path.endswith(_SUFFIXES):
            found.add(without_links(path))
    # Resolving a path is slow, so it is done only for the links that the listings have met.
    links = tuple(f"{link}/" for link in layout.links)
    linked = {file for file in found if f"{file}/".startswith(links)}
    found = (found - linked) | set(map(without_links, linked))

    def is_searched(file: str) -> bool:
        directory = os.path.dirname(file)
        is_hidden = "/." in f"/{directory}"
        return not (is_hidden or scope.excludes(file) or layout.is_configured_out(directory))

    return sorted(filter(is_searched, found))


def _read_all(
    repository: Repository, paths: Sequence[str], rules: Sequence[PackRule]
) -> list[_File]:
    words = {rule: [last_word(name).encode() for name in rule.names] for rule in rules}

    def read(path: str) -> _File:
        try:
            return _read(repository, path, words)
        except (BrokenSource, Unreadable, limits.LimitExceeded) as error:
            is_broken_link = not repository.tree.exists(path)
            if is_broken_link or not any(rule.applies_to(path) for rule in rules):
                return _File(path)
            line = error.line if isinstance(error, BrokenSource) else 1
            return _File(path, problem=Problem(path, line, str(error)))

    return repository.runner.map(read, paths, "Searching")


def _read(repository: Repository, path: str, words: dict[PackRule, list[bytes]]) -> _File:
    """Parses the file only if it has one of the words of a rule."""
    data = repository.tree.read(path, _SEARCHED_BYTES)
    if data.startswith(UTF_16_MARKS):
        source_text(data)  # refuses UTF-16, in which the search below would find nothing
    names: set[str] = set()
    for rule, its_words in words.items():
        if any(word in data for word in its_words) and rule.applies_to(path):
            names.update(rule.names)
    if not names and suppressions.MARK.encode() not in data:
        return _File(path)
    text = source_text(data)
    calls = find_calls(text, names, repository.macros) if names else ()
    return _File(path, calls, suppressions.find(path, text))


def _finding(rule: PackRule, file: str, call: CallSite, fault: str, subject: str) -> Finding:
    remedy = " ".join(rule.remedy.split())
    return rule.description().at(file, call.line, f"{fault}. {remedy}", subject)


def _value(rule: PackRule, call: CallSite, position: int) -> str | None:
    """The argument that is compared.

    It is "" if the rule compares none, and None if the call has no such argument.
    """
    if not position:
        return ""
    if position > len(call.arguments):
        return None
    argument = call.arguments[position - 1]
    if rule.ignore_qualifier:
        return _QUALIFIER.sub("", argument)
    return argument


def _banned(rule: PackRule, file: _File) -> Iterator[Finding]:
    for call in file.calls:
        if call.name in rule.calls:
            subject = f"{call.name}({','.join(call.arguments)})"[:_LONGEST_SUBJECT]
            yield _finding(rule, file.path, call, f"{call.name} must not be called here", subject)


def _unpaired(rule: PackRule, file: _File) -> Iterator[Finding]:
    calls = _Side(rule.calls, rule.argument)
    partners = _Side(rule.partners, rule.partner_argument)
    yield from _without_partner(rule, file, calls, partners)
    if rule.both_ways:
        yield from _without_partner(rule, file, partners, calls)


def _without_partner(
    rule: PackRule, file: _File, side: _Side, partners: _Side
) -> Iterator[Finding]:
    """The first call for each value that no partner has."""
    settled = {
        _value(rule, call, partners.argument) for call in file.calls if call.name in partners.names
    }
    for call in file.calls:
        value = _value(rule, call, side.argument)
        if call.name not in side.names or value is None or value in settled:
            continue
        settled.add(value)
        called = f"{call.name} for {value}" if value else call.name
        fault = f"{called} has no {' or '.join(partners.names)} in this file"
        yield _finding(rule, file.path, call, fault, f"{call.name} {value}".strip())


def _duplicates(rule: PackRule, files: Sequence[_File], in_scope: set[str]) -> Iterator[Finding]:
    """Reports each use of a value after the first.

    It is enough that one of the uses is in scope, because any of them may be the new one.
    """
    uses: dict[tuple[str, str], list[tuple[str, CallSite]]] = {}
    for file in files:
        for call in file.calls:
            if call.name in rule.calls and (value := _value(rule, call, rule.argument)):
                uses.setdefault((call.name, value), []).append((file.path, call))
    for (name, value), group in uses.items():
        if not any(path in in_scope for path, _ in group):
            continue
        for index, (path, call) in enumerate(group):
            for earlier_path, earlier in islice(group, index):
                if not call.excludes(earlier):
                    fault = (
                        f"{value} is already given "
                        f"to {name} at {place(earlier_path, earlier.line, path)}"
                    )
                    yield _finding(rule, path, call, fault, f"{name} {value}")
                    break
