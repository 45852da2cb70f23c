"""Decides which calls of a definition can become one call for their arch."""

from collections import Counter
from collections.abc import Mapping, Sequence

from opscan.cpp.opdef import sdk
from opscan.definitions.operator import Operator
from opscan.editing.cpp_calls import Site
from opscan.editing.edits import Remark, Unsafe, as_read, is_linked
from opscan.facts import Definition, Registration
from opscan.migrate.config_flow import why_configs_may_differ
from opscan.migrate.name_clashes import check_names
from opscan.migrate.outcome import Merge, Move, Options
from opscan.migrate.source_file import SourceFile
from opscan.socs import SocTable
from opscan.tree import Unreadable


def find_merges(
    operator: Operator,
    sources: Mapping[str, SourceFile],
    table: SocTable,
    options: Options,
) -> tuple[list[Merge], list[Remark]]:
    """Return what can move, and why the other calls cannot."""
    merges = []
    left = []
    for definition in operator.definitions:
        by_arch: dict[str, list[Registration]] = {}
        for registration in definition.registrations:
            if arch := table.arch_of(registration.soc):
                by_arch.setdefault(arch, []).append(registration)
            elif not options.archs:
                message = f"{registration.soc} stays: the SoC table gives it no arch"
                left.append(Remark(registration.file, registration.line, message))
        for arch, registrations in by_arch.items():
            move = _as_move(arch, registrations, table)
            if move is None or not options.wants(arch):
                continue
            try:
                sites = _sites(sources[definition.file], definition, registrations)
                _check_gains(move, operator, options)
                check_names(sources[definition.file], arch, move.line)
                merges.append(Merge(definition.type, move, sites))
            except Unsafe as unsafe:
                left.append(move.refused(unsafe.remark))
            except Unreadable as error:
                reason = Remark(definition.file, 1, f"the file or a header {error}")
                left.append(move.refused(reason))
    return merges, left


def _as_move(arch: str, registrations: Sequence[Registration], table: SocTable) -> Move | None:
    """Return None if these registrations of one arch have nothing to move."""
    by_name = [registration for registration in registrations if not registration.arch]
    # A call by name beside a call for its arch is how one SoC gets its own config.
    has_moved = any(
        registration.arch and not registration.condition for registration in registrations
    )
    if has_moved or not by_name:
        return None
    socs = tuple(dict.fromkeys(registration.soc for registration in by_name))
    gains = tuple(soc for soc in table.socs_of(arch) if soc not in socs)
    return Move(arch, socs, gains, by_name[0].file, by_name[0].line)


def _check_gains(move: Move, operator: Operator, options: Options) -> None:
    if not move.gains:
        return
    for registration in operator.registrations:
        if registration.soc in move.gains:
            place = f"{registration.file}:{registration.line}"
            raise Unsafe(
                move.file,
                move.line,
                f"{registration.soc} has its own config, from {place}",
            )
    would_add = f"{move.arch} would add {', '.join(move.gains)}"
    if not options.widen:
        raise Unsafe(move.file, move.line, f"{would_add} (--widen allows that)")
    if move.file in options.shared_files:
        raise Unsafe(
            move.file,
            move.line,
            f"{would_add} to another operator too, which reads this file",
        )


def _sites(
    source: SourceFile,
    definition: Definition,
    registrations: Sequence[Registration],
) -> tuple[Site, ...]:
    """Return the written calls that make these registrations.

    Raises Unsafe if they cannot merge.
    """
    for registration in registrations:
        if reason := _why_not_editable(source, definition, registration):
            raise Unsafe(registration.file, registration.line, reason)
    sites = []
    runs = Counter((registration.soc, registration.line) for registration in registrations)
    for (soc, line), run_count in runs.items():
        sites += _sites_on_line(source, soc, line, run_count)
    sites.sort(key=lambda site: site.link.start)
    if len(sites) > 1 and (reason := why_configs_may_differ(source.outline, sites, source.macros)):
        if len({site.soc for site in sites}) < len(sites):
            reason = f"a SoC is registered twice, and {reason}"
        raise Unsafe(definition.file, sites[0].line, reason)
    return tuple(sites)


def _why_not_editable(
    source: SourceFile,
    definition: Definition,
    registration: Registration,
) -> str | None:
    if registration.condition:
        return f"the call depends on an open condition, {registration.condition}"
    if registration.via:
        return f"the call comes through the helper or macro {registration.via[0].name}"
    if registration.file != definition.file:
        return "the call is in a header, which other definitions may include"
    if is_linked(source.repository.tree, definition.file):
        return "the file is reached through a symbolic link"
    for other in source.scan.definitions:
        other_calls = map(_call_of, other.registrations)
        if other.type != definition.type and _call_of(registration) in other_calls:
            return f"the same line registers for {other.type} too"
    return None


def _call_of(registration: Registration) -> tuple[str, str | None, str, int]:
    """Return what identifies the written call, whatever its condition is."""
    return registration.soc, registration.arch, registration.file, registration.line


def _sites_on_line(source: SourceFile, soc: str, line: int, run_count: int) -> list[Site]:
    sites = [site for site in source.sites if site.line == line and site.soc == soc]
    if _is_hinted(source, line, sites):
        reason = "an `opscan: socs=` comment gives its SoCs"
    elif len(sites) == run_count:
        return sites
    elif sites:
        reason = "the calls on this line do not each run exactly once"
    elif sdk.AT_FILE_SCOPE in "".join(as_read(source.outline.text).split("\n")[line - 1 : line]):
        reason = f"it is registered by the macro {sdk.AT_FILE_SCOPE}, which takes no arch"
    else:
        reason = f'the call is not a separate statement of the form `{sdk.BY_NAME}("{soc}", ...)`'
    raise Unsafe(source.file, line, reason)


def _is_hinted(source: SourceFile, line: int, sites: Sequence[Site]) -> bool:
    """Whether an `opscan: socs=` comment applies to the line, or to a statement of its calls."""
    lines = {line}
    for site in sites:
        first = source.outline.line(site.chain.statement.start)
        last = source.outline.line(site.chain.statement.end - 1)
        lines.update(range(first, last + 1))
    return not lines.isdisjoint(source.hinted_lines)
