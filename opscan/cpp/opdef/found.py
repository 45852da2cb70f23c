"""What the scan of a file found, and how the SoC table turns that into facts."""

from typing import NamedTuple

from opscan.cpp.opdef.recorder import Call
from opscan.cpp.preprocess.conditions import Condition, Open, describe, either
from opscan.facts import Definition, FileScan, Problem, Registration, UnknownArch
from opscan.socs import SocTable, is_arch_name


class Found(NamedTuple):
    """The calls and problems of one file, as written.

    Dictionaries with no values are ordered sets.
    """

    # The file and line of each type, by its name and by whether it is OP_ADD that names it there.
    types: dict[tuple[str, bool], tuple[str, int]]
    calls: dict[Call, Condition]
    problems: dict[Problem, None]
    headers: dict[str, None]
    compiles: bool = True
    ai_core_users: frozenset[str] = frozenset()  # the types whose constructors reach AICore()

    @classmethod
    def nothing(cls, headers: dict[str, None]) -> "Found":
        return cls({}, {}, {}, headers)

    @classmethod
    def failure(cls, file: str, line: int, cause: Exception) -> "Found":
        return cls({}, {}, {Problem(file, line, str(cause)): None}, {file: None})


def combine(atom: Open, if_true: Found, if_false: Found) -> Found:
    """Merge what was found with an atom taken as true, and with it taken as false."""
    # A build that reaches an #error is no build.
    if if_true.compiles and not if_false.compiles:
        if_false = Found.nothing(if_false.headers)
    elif if_false.compiles and not if_true.compiles:
        if_true = Found.nothing(if_true.headers)
    calls = {
        call: either(atom, if_true.calls.get(call), if_false.calls.get(call))
        for call in if_true.calls | if_false.calls
    }
    return Found(
        if_false.types | if_true.types,
        calls,
        if_true.problems | if_false.problems,
        if_true.headers | if_false.headers,
        if_true.compiles,
        if_true.ai_core_users | if_false.ai_core_users,
    )


def apply_table(found: Found, path: str, table: SocTable) -> FileScan:
    """Turn each call into the registrations of its SoCs, and group them by type."""
    calls_by_type: dict[str, list[Call]] = {name: [] for name, _ in found.types}
    for call in found.calls:
        calls_by_type.setdefault(call.type, []).append(call)

    definitions = []
    problems = list(found.problems)
    for name, calls in calls_by_type.items():
        registrations = []
        unknown_archs = []
        for call in calls:
            arch, socs = arch_and_socs(call, table)
            condition = describe(found.calls[call])
            registrations += [
                Registration(soc, arch, call.file, call.line, condition, call.via) for soc in socs
            ]
            if not socs and call.kind == "hint":
                message = f"the comment names {call.name}, which is not in the SoC table"
                problems.append(Problem(call.file, call.line, message))
            elif not socs and arch:
                unknown_archs.append(UnknownArch(arch, call.file, call.line))

        has_op_add = (name, True) in found.types
        file, line = found.types.get((name, has_op_add), (path, 1))
        if file != path:  # a header holds the OP_ADD
            line = 1
        uses_ai_core = bool(calls) or name in found.ai_core_users
        definitions.append(
            Definition(
                path,
                line,
                name,
                tuple(registrations),
                tuple(unknown_archs),
                has_op_add,
                uses_ai_core,
            )
        )

    headers = tuple(header for header in found.headers if header != path)
    return FileScan(path, tuple(definitions), tuple(sorted(problems)), headers)


def arch_and_socs(call: Call, table: SocTable) -> tuple[str | None, tuple[str, ...]]:
    """A name in source counts as written.

    A name in a comment is understood as a person would type it.
    """
    if call.kind == "soc":
        return None, (call.name,)
    if call.kind == "arch" or is_arch_name(call.name):
        arch = call.name.lower()
        return arch, tuple(table.socs_of(arch))
    soc = table.find_soc(call.name)
    return None, (soc,) if soc else ()
