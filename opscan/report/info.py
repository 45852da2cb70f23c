"""The output of `opscan info`."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from opscan.builds.build import Build
from opscan.builds.files import Fact
from opscan.builds.key_macros import KeyMacro
from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator, problems_of
from opscan.definitions.uncounted import Uncounted
from opscan.readiness import NOT_READY, READY, UNKNOWN, Need
from opscan.report import plain
from opscan.report.overview import BuildOverview, Overview
from opscan.report.plain import counted
from opscan.report.wrapping import wrapped
from opscan.tree.paths import is_within, join
from opscan.version import __version__

PIPED_WIDTH = 100
_LABEL_WIDTH = 17
_MOST_NAMED = 4  # Longer lists are cut, so that the text fits one screen. The JSON has them whole.
_MOST_WITHOUT_DEFINITION = 30
_MOST_BUILDS = 3  # Of more builds, those that are alike are described once.
_STATES = {READY: "ready", NOT_READY: "not ready", UNKNOWN: "cannot tell"}


class _Line(NamedTuple):
    """A text that wraps below itself."""

    text: str = ""
    start: str = ""  # its label, or its indent


class _Question(NamedTuple):
    """One fact of a build.

    `answers` puts each of its values into words; a value without words is not shown.
    """

    attribute: str  # of Build, and the key in JSON
    label: str
    answers: Mapping[object, str]


_QUESTIONS = (
    _Question(
        "tiling",
        "tiling",
        {
            "keys": "each operator pairs keys with directories",
            "table": "one table gives each SoC's directory",
            "none": "neither keys nor a table pick it",
            None: "cannot tell",
        },
    ),
    _Question(
        "names",
        "--ops= takes",
        {
            "directory": "the name of the operator's directory",
            "type": "the operator's type, in snake case",
        },
    ),
    _Question(
        "finds_definition_by_directory",
        "definition",
        {True: "must be named <directory>_def.cpp", False: "need not be named after its directory"},
    ),
    _Question(
        "builds_for_soc",
        "built for a SoC",
        {
            "registered": "the operators that register it",
            "registered-or-configured": (
                "the operators that register it or have a binary config for it"
            ),
            "listed": "the operators in a list kept by hand",
            "all": "every operator",
            None: "cannot tell",
        },
    ),
    _Question("reads_binary_configs", "binary configs", {True: "are read"}),
    _Question(
        "module_ext",
        "MODULE_EXT",
        {
            "replaces": "answers check_op_supported alone",
            "adds": "check_op_supported ignores it; it can only add definitions",
        },
    ),
    _Question(
        "has_category_modules",
        "shared code",
        {True: "<category>/common is built as <category>.common"},
    ),
)


def as_text(overview: Overview, width: int, with_needs: bool) -> str:
    """`with_needs` gives each need of AddConfigByArch a line, also where no arch is used."""
    lines = list(_repository_lines(overview))
    for first, *others in _alike(overview.builds):
        lines += [_Line(), *_build_lines(first, with_needs), *_lines_of_alike(others)]
    if overview.uncounted:
        lines += [_Line(), *_uncounted_lines(overview.uncounted)]
    return "".join(
        f"{line}\n"
        for text, start in lines
        for line in wrapped(plain.printable(text), width, start, " " * len(start))
    )


def _alike(builds: Sequence[BuildOverview]) -> list[list[BuildOverview]]:
    """Gathers the builds that work in the same way, as when each operator is its own project."""
    if len(builds) <= _MOST_BUILDS:
        return [[build] for build in builds]
    by_answers: dict[object, list[BuildOverview]] = {}
    for overview in builds:
        build = overview.build
        answers = (
            *(getattr(build, question.attribute).value for question in _QUESTIONS),
            *_tiling_lines(build),
            *overview.groups,
            *(need.state for need in overview.needs),
            bool(overview.operators),
        )
        by_answers.setdefault(answers, []).append(overview)
    return list(by_answers.values())


def _lines_of_alike(builds: Sequence[BuildOverview]) -> list[_Line]:
    if not builds:
        return []
    text = counted(len(builds), "more build")
    if operators := sum(len(overview.operators) for overview in builds):
        text += f" with {counted(operators, 'operator')}"
    directories = _some([f"{overview.build.directory}/" for overview in builds])
    return [_row("alike", f"{text}: {directories}")]


def _row(label: str, text: str, place: str = "", indent: int = 2) -> _Line:
    start = (" " * indent + label).ljust(_LABEL_WIDTH + 1) + " "
    return _Line(f"{text}  ({place})" if place else text, start)


def _some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"


def _repository_lines(overview: Overview) -> Iterator[_Line]:
    repository = overview.repository
    table = repository.table
    yield _Line(f"opscan {__version__}")
    yield _row("root", repository.root)
    yield _row("config", _config_file(overview) or "none")
    socs = f"{counted(len(table.socs), 'SoC')} of {counted(len(table.archs), 'arch')}"
    yield _row("SoC table", socs, ", ".join(_table_sources(overview)))
    yield _row("operators", _operator_counts(overview.operators))
    if without := _without_definition(overview.operators):
        names = list(dict.fromkeys(operator.name for operator in without))
        more = "; --format json lists them" if len(names) > _MOST_WITHOUT_DEFINITION else ""
        yield _row("no definition", _some(names, _MOST_WITHOUT_DEFINITION) + more)
    if hosts := _host_names(overview.operators):
        yield _row("host code", ", ".join(f"{host}/" for host in hosts))
    if overview.vendored:
        yield _row("vendored", _some(overview.vendored))
    if lists := overview.marked_lists.lists:
        files = _some(list(dict.fromkeys(marked.file for marked in lists)))
        yield _row("marked lists", f"for {', '.join(overview.marked_lists.socs)}", files)
    for doubt in (*overview.marked_lists.problems[:1], *overview.unread_markers):
        yield _row("warning", doubt.message, f"{doubt.file}:{doubt.line}")
    if problems := problems_of(overview.operators):
        yield _row("undecided", f"{counted(len(problems), 'place')}; `opscan scan` lists them")
    if overview.operators and overview.emptiness:
        yield _row("warning", overview.emptiness)
    for key, pattern in overview.unused_patterns:
        yield _row("warning", f"{pattern!r} under {key} matches no file", CONFIG_FILE)
    for pattern in overview.unused_declarations:
        yield _row(
            "warning",
            f"{pattern!r} in [declared-socs] matches no operator that lacks a registration",
        )


def _config_file(overview: Overview) -> str | None:
    if overview.repository.tree.has_entry(CONFIG_FILE):
        return CONFIG_FILE
    return None


def _table_sources(overview: Overview) -> list[str]:
    table = overview.repository.table
    return [source for source, _ in Counter(map(table.origin_of, table.socs)).most_common()]


def _host_names(operators: Sequence[Operator]) -> list[str]:
    return sorted({operator.host_name for operator in operators if operator.has_definition})


def _without_definition(operators: Sequence[Operator]) -> list[Operator]:
    """Those of the built-in tree come first."""
    without = [operator for operator in operators if not operator.has_definition]
    return sorted(without, key=lambda operator: (operator.is_experimental, operator.name))


def _counts(operators: Sequence[Operator]) -> dict[str, int]:
    return {
        "with_definition": sum(operator.has_definition for operator in operators),
        "without_definition": sum(not operator.has_definition for operator in operators),
        "declared": sum(bool(operator.declared_socs) for operator in operators),
        "experimental": sum(operator.is_experimental for operator in operators),
    }


def _operator_counts(operators: Sequence[Operator]) -> str:
    counts = _counts(operators)
    text = f"{counts['with_definition']} with a definition, {counts['without_definition']} without"
    if counts["declared"]:
        text += f"; {counts['declared']} with declared SoCs"
    if counts["experimental"]:
        text += f"; {counts['experimental']} of them in experimental/"
    return text


def _build_lines(overview: BuildOverview, with_needs: bool) -> Iterator[_Line]:
    build = overview.build
    title = "Build at the root"
    if build.directory != ".":
        title = f"Build in {build.directory}/"
    if overview.operators:
        title += f": {counted(len(overview.operators), 'operator')}"
    yield _Line(title)
    yield _row("build files", _some(_top_files(build)) or "none")
    if overview.borrowed:
        inner = counted(overview.borrowed, "operator")
        yield _row(
            "inner builds", f"a change to these files also selects {inner} of builds below it"
        )
    if not overview.operators:
        return
    if not build.is_recognised:
        text = (
            "this build is not recognised, so a change may select more operators than it needs; "
            f"[[build]] in {CONFIG_FILE} can describe it"
        )
        yield _row("warning", text)
    for question in _QUESTIONS:
        fact = getattr(build, question.attribute)
        if fact.value in question.answers and (build.is_recognised or fact.value):
            yield _row(question.label, question.answers[fact.value], fact.place)
        if question.attribute == "tiling":
            yield from _tiling_lines(build)
    for group in overview.groups:
        yield _row("group", f"{group.value} is built as one", group.place)
    if not overview.needs:
        return
    state = _STATES[_overall(overview.needs)]
    if not with_needs and not any(map(_uses_archs, overview.operators)):
        yield _row("AddConfigByArch", f"{state}; --readiness gives the details")
        return
    yield _row("AddConfigByArch", state)
    for need in overview.needs:
        yield _row(need.name, f"{_STATES[need.state]}: {need.summary}", indent=4)


def _uses_archs(operator: Operator) -> bool:
    return any(each.arch for each in operator.registrations) or bool(operator.unknown_archs)


def _overall(needs: Sequence[Need]) -> str:
    states = {need.state for need in needs}
    return next(state for state in (NOT_READY, UNKNOWN, READY) if state in states)


def _top_files(build: Build) -> list[str]:
    """The build's files from its own directory, with cmake/ for all that is in there."""
    if build.overrides.files is not None:
        return list(build.overrides.files)
    cmake_dir = join(build.directory, "cmake")
    names = []
    for file in (*build.files.cmake, *build.files.scripts):
        if is_within(file, cmake_dir):
            names.append("cmake/")
        else:
            names.append(os.path.relpath(file, build.directory))
    return list(dict.fromkeys(names))


def _tiling_lines(build: Build) -> Iterator[_Line]:
    if build.tiling_rows is not None:
        rows = [f"{soc}={'+'.join(row)}" for soc, row in build.tiling_rows.items()]
        yield _row("", ", ".join(rows) or "cannot tell its rows")
        return
    for macro in build.macros:
        yield _row("", f"{macro.name}: {_keys_in_words(macro)}", f"{macro.file}:{macro.line}")
    if build.tiling.value == "keys" and not build.macros and not build.overrides.tiling_keys:
        yield _row(
            "",
            "the macro is not in this tree; "
            "SoCs and archs are assumed to count under both keywords",
        )


def _keys_in_words(macro: KeyMacro) -> str:
    if macro.first_match_only is None:
        return "cannot tell how it reads its keys"
    readings = ["SoCs under COMPUTE_UNIT"]
    if macro.archs_under_compute_unit:
        readings = ["SoCs and archs under COMPUTE_UNIT"]
    if macro.takes_npu_arch and macro.socs_under_npu_arch:
        readings.append("SoCs and archs under NPU_ARCH")
    elif macro.takes_npu_arch:
        readings.append("archs under NPU_ARCH")
    if macro.first_match_only:
        return f"{', '.join(readings)}; the first match"
    return f"{', '.join(readings)}; every match"


def _uncounted_lines(uncounted: Sequence[Uncounted]) -> Iterator[_Line]:
    yield _Line(f"Not counted: {counted(len(uncounted), 'file')} with an OP_ADD or a registration")
    by_reason: dict[str, list[str]] = {}
    for definition in uncounted:
        if definition.is_suspect:
            place = f"{definition.file}:{definition.line}"
            yield _Line(f"{place}: {definition.reason}; {definition.remedy}", "  ")
        else:
            by_reason.setdefault(definition.reason, []).append(definition.file)
    for reason, files in by_reason.items():
        yield _Line(f"{reason}:", "  ")
        shown = files
        if len(files) > _MOST_NAMED:
            shown = [*files[:1], f"and {len(files) - 1} more; --format json lists them"]
        yield from (_Line(file, "    ") for file in shown)


def as_json(overview: Overview) -> str:
    repository = overview.repository
    table = repository.table
    in_builds = [problem for summary in overview.builds for problem in summary.build.files.problems]
    problems = sorted({*problems_of(overview.operators), *overview.hidden, *in_builds})
    return plain.as_json(
        version=__version__,
        root=repository.root,
        config=_config_file(overview),
        soc_table={
            "sources": _table_sources(overview),
            "socs": {soc: table.arch_of(soc) for soc in table.socs},
        },
        operators=_counts(overview.operators),
        without_definition=[each.path for each in _without_definition(overview.operators)],
        host_directories=_host_names(overview.operators),
        vendored=overview.vendored,
        builds=[_build_as_json(build) for build in overview.builds],
        uncounted=[_uncounted_as_json(definition) for definition in overview.uncounted],
        unused_declarations=overview.unused_declarations,
        unused_patterns=[{"key": key, "pattern": text} for key, text in overview.unused_patterns],
        marked_lists=[
            {"soc": marked.soc, "file": marked.file, "line": marked.line}
            for marked in overview.marked_lists.lists
        ],
        problems=[problem._asdict() for problem in problems],
    )


def _build_as_json(overview: BuildOverview) -> dict[str, object]:
    build = overview.build
    files = build.overrides.files
    if files is None:
        files = (*build.files.cmake, *build.files.scripts)
    return {
        "directory": build.directory,
        "recognised": build.is_recognised,
        "files": files,
        "operators": _counts(overview.operators),
        **{
            question.attribute: _fact_as_json(getattr(build, question.attribute))
            for question in _QUESTIONS
        },
        "tiling_table": build.tiling_rows,
        "tiling_macros": [_macro_as_json(macro) for macro in build.macros],
        "groups": [_fact_as_json(group) for group in overview.groups],
        "readiness": [_need_as_json(need) for need in overview.needs],
    }


def _need_as_json(need: Need) -> dict[str, object]:
    gaps = []
    for gap in need.gaps:
        gaps.append(
            {"file": gap.file, "line": gap.line, "message": gap.message, "add": gap.lines_to_add}
        )
    return {
        "name": need.name,
        "title": need.title,
        "state": need.state,
        "summary": need.summary,
        "gaps": gaps,
    }


def _fact_as_json(fact: Fact[Any]) -> dict[str, object]:
    return {"value": fact.value, "file": fact.file or None, "line": fact.line or None}


def _macro_as_json(macro: KeyMacro) -> dict[str, object]:
    return {
        "name": macro.name,
        "file": macro.file,
        "line": macro.line,
        "takes_npu_arch": macro.takes_npu_arch,
        "archs_under_compute_unit": macro.archs_under_compute_unit,
        "socs_under_npu_arch": macro.socs_under_npu_arch,
        "first_match_only": macro.first_match_only,
    }


def _uncounted_as_json(definition: Uncounted) -> dict[str, object]:
    return {
        "file": definition.file,
        "line": definition.line,
        "reason": definition.reason,
        "remedy": definition.remedy or None,
        "suspect": definition.is_suspect,
    }
