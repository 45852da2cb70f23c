"""Decides which calls of a definition can become one call for their arch."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.cpp.text.lexer import lex
from opscan.facts import Definition, FileScan, Registration
from opscan.migrate.config_flow import why_configs_may_differ
from opscan.migrate.edits import as_read, is_linked, read_exact
from opscan.migrate.outcome import Move, Options, Remark, Unsafe
from opscan.migrate.outline import Outline
from opscan.migrate.written_calls import Site, find_sites
from opscan.repo.operator import Operator
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable

_DEFINE = re.compile(r"#\s*define\s+(\w+)")


class Merge(NamedTuple):
    type: str
    move: Move
    sites: tuple[Site, ...]


class SourceFile:
    """A file with definitions. It is read only if one of its calls may move."""

    def __init__(self, tree: Tree, scan: FileScan) -> None:
        self.tree, self.scan = tree, scan

    @cached_property
    def outline(self) -> Outline:
        return Outline(read_exact(self.tree, self.scan.file))

    @cached_property
    def sites(self) -> list[Site]:
        return find_sites(self.outline)

    @cached_property
    def macros(self) -> frozenset[str]:
        texts = [self.outline.text, *(read_exact(self.tree, each) for each in self.scan.headers)]
        return frozenset(name for text in texts for name in _DEFINE.findall(text))

    @cached_property
    def hinted_lines(self) -> frozenset[int]:
        return frozenset(lex(as_read(self.outline.text)).hints)


def find_merges(
    operator: Operator, sources: dict[str, SourceFile], table: SocTable, options: Options
) -> tuple[list[Merge], list[Remark]]:
    """What can move, and why the rest cannot."""
    merges, left = [], []
    for definition in operator.definitions:
        by_arch: dict[str, list[Registration]] = {}
        for each in definition.registrations:
            if arch := table.arch_of(each.soc):
                by_arch.setdefault(arch, []).append(each)
            elif not options.archs:
                left.append(Remark(each.file, each.line, f"{each.soc} stays: the SoC table gives it no arch"))
        for arch, registrations in by_arch.items():
            # A call by name beside one for its arch is how one SoC gets its own config.
            if not options.wants(arch) or any(each.arch and not each.condition for each in registrations):
                continue
            if not (named := [each for each in registrations if not each.arch]):
                continue
            socs = tuple(dict.fromkeys(each.soc for each in named))
            gains = tuple(soc for soc in table.socs_of(arch) if soc not in socs)
            move = Move(arch, socs, gains, named[0].file, named[0].line)
            try:
                sites = _sites(sources[definition.file], definition, registrations)
                _check_gains(move, operator, options)
                merges.append(Merge(definition.type, move, sites))
            except Unsafe as unsafe:
                left.append(stays(move, unsafe.remark))
            except Unreadable as error:
                left.append(stays(move, Remark(definition.file, 1, f"the file or a header {error}")))
    return merges, left


def stays(move: Move, reason: Remark) -> Remark:
    return reason.within(f"{', '.join(move.socs)} {'stays' if len(move.socs) == 1 else 'stay'}")


def _check_gains(move: Move, operator: Operator, options: Options) -> None:
    if not move.gains:
        return
    for each in operator.registrations:
        if each.soc in move.gains:
            raise Unsafe(move.file, move.line, f"{each.soc} has its own config, from {each.file}:{each.line}")
    would_add = f"{move.arch} would add {', '.join(move.gains)}"
    if not options.widen:
        raise Unsafe(move.file, move.line, f"{would_add} (--widen allows that)")
    if move.file in options.shared_files:
        raise Unsafe(move.file, move.line, f"{would_add} to another operator too, which reads this file")


def _sites(source: SourceFile, definition: Definition, registrations: Sequence[Registration]) -> tuple[Site, ...]:
    for each in registrations:
        if reason := _why_out_of_reach(source, definition, each):
            raise Unsafe(each.file, each.line, reason)
    runs = Counter((each.soc, each.line) for each in registrations)
    found = (site for (soc, line), count in runs.items() for site in _sites_on_line(source, soc, line, count))
    sites = sorted(found, key=lambda site: site.link.start)
    if len(sites) > 1 and (reason := why_configs_may_differ(source.outline, sites, source.macros)):
        if len({each.soc for each in sites}) < len(sites):
            reason = f"a SoC is registered twice, and {reason}"
        raise Unsafe(definition.file, sites[0].line, reason)
    return tuple(sites)


def _why_out_of_reach(source: SourceFile, definition: Definition, registration: Registration) -> str | None:
    if registration.condition:
        return f"the call depends on an open condition, {registration.condition}"
    if registration.via:
        return f"the call comes through the helper or macro {registration.via[0].name}"
    if registration.file != definition.file:
        return "the call is in a header, which other definitions may include"
    if is_linked(source.tree, definition.file):
        return "the file is reached through a symbolic link"
    for other in source.scan.definitions:
        if other.type != definition.type and any(_is_same_call(each, registration) for each in other.registrations):
            return f"the same line registers for {other.type} too"
    return None


def _is_same_call(one: Registration, other: Registration) -> bool:
    return (one.soc, one.arch, one.file, one.line) == (other.soc, other.arch, other.file, other.line)


def _sites_on_line(source: SourceFile, soc: str, line: int, runs: int) -> list[Site]:
    outline = source.outline
    found = [each for each in source.sites if (each.line, each.soc) == (line, soc)]
    spans = [(outline.line(each.chain.statement.start), outline.line(each.chain.statement.end - 1)) for each in found]
    if any(first <= each <= last for first, last in spans or [(line, line)] for each in source.hinted_lines):
        reason = "an `opscan: socs=` comment gives its SoCs"
    elif len(found) == runs:
        return found
    elif found:
        reason = "the calls on this line do not each run exactly once"
    elif sdk.AT_FILE_SCOPE in "".join(as_read(outline.text).split("\n")[line - 1 : line]):
        reason = f"it is registered by the macro {sdk.AT_FILE_SCOPE}, which takes no arch"
    else:
        reason = f'the call is not a statement of its own of the form `{sdk.BY_NAME}("{soc}", ...)`'
    raise Unsafe(source.scan.file, line, reason)
