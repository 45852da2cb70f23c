from collections.abc import Iterator, Sequence

from opscan.checks.finding import ERROR, Finding, Rule, place
from opscan.checks.sources import Sources
from opscan.cpp.opdef.sdk import AT_FILE_SCOPE
from opscan.definitions.operator import Operator
from opscan.facts import Registration
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "duplicate-registration",
    ERROR,
    "One SoC is registered twice.",
    why="""The later config replaces the earlier one, so the data types and formats of the first are
    lost. `REGISTER_OP_AICORE_CONFIG` takes effect before the constructor, wherever it is written,
    so its config is the one that is lost. A SoC that is named after its arch was registered gives
    only a warning, because that is how one SoC gets a config of its own.""",
    example="""this->AICore().AddConfig("ascend950", special);
ArchConfigHelper::AddConfigByArch(this->AICore(), DAV_3510);  // replaces `special`""",
    remedy="""Remove the call whose config is not wanted. To give one SoC its own config, register
    the arch first, and mark the second call with `// opscan: ignore=duplicate-registration`.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    sources = Sources(repository.tree)
    for operator in repository.inventory.operators_in(directory):
        for registrations in _runs(operator):
            for first, second in _repeats(registrations):
                # Both may stand in the branches of an `if` that opscan could not decide.
                if not (sources.is_answered_by_hand(first) and sources.is_answered_by_hand(second)):
                    yield _finding(sources, first, second, operator)


def _runs(operator: Operator) -> Iterator[list[Registration]]:
    """The registrations that run together, in order.

    Several definitions of one type are alternatives, and never run together.
    """
    from_other_files: list[Registration] = []  # these take effect before the constructor's body
    for definition in operator.definitions:
        if not definition.has_op_add:
            from_other_files += definition.registrations
    for definition in operator.definitions:
        if definition.has_op_add:
            yield [*from_other_files, *definition.registrations]


def _repeats(registrations: Sequence[Registration]) -> Iterator[tuple[Registration, Registration]]:
    """The pairs of calls for one SoC that are sure to run in the same build.

    Calls under different conditions may exclude each other, so they are no pair.
    """
    # By SoC and condition. The most recent comes last.
    latest: dict[str, dict[str | None, Registration]] = {}
    for second in registrations:
        earlier = latest.setdefault(second.soc, {})
        for condition, first in reversed(earlier.items()):
            if condition == second.condition or None in (condition, second.condition):
                yield first, second
                break
        earlier.pop(second.condition, None)
        earlier[second.condition] = second


def _finding(
    sources: Sources, first: Registration, second: Registration, operator: Operator
) -> Finding:
    file, line = sources.place_of(second)
    earlier = place(*sources.place_of(first), seen_from=file)
    condition = first.condition or second.condition
    when = f" if {condition}" if condition else ""
    if _is_file_scope_macro(sources, first) and not _is_file_scope_macro(sources, second):
        return _lost_macro(sources, first, second, operator, when)
    if first.arch and not second.arch:
        message = (
            f"{second.soc} is already registered through "
            f"{first.arch.upper()} at {earlier}{when}, and this config "
            "replaces that one; if that is meant, add `// opscan: ignore=duplicate-registration`"
        )
        subject = f"{second.soc} after {first.arch}"
        return RULE.at(file, line, message, subject, operator.path).as_warning()

    name = second.soc
    how = ""
    advice = "remove one of the two calls"
    if first.arch and second.arch:
        # All SoCs of the arch then give the same finding, which is reported once.
        name = second.arch.upper()
    elif second.arch:
        how = f" through {second.arch.upper()}"
        advice = "register the arch first, or remove one call"
    message = (
        f"{name} is registered again{how}{when}, "
        f"which discards the config given at {earlier}; {advice}"
    )
    return RULE.at(file, line, message, name, operator.path)


def _is_file_scope_macro(sources: Sources, registration: Registration) -> bool:
    lines = sources.code_lines(registration.file)
    return AT_FILE_SCOPE in "".join(lines[registration.line - 1 : registration.line])


def _lost_macro(
    sources: Sources, macro: Registration, call: Registration, operator: Operator, when: str
) -> Finding:
    """The finding for a macro whose config the constructor replaces.

    It stands at the constructor's call. If the macro is in another file, it stands there, because
    that file has no effect.
    """
    macro_at = sources.place_of(macro)
    call_at = sources.place_of(call)
    file, line = call_at if macro_at[0] == call_at[0] else macro_at
    subject = call.soc
    how = ""
    if call.arch:
        subject = f"{call.soc} after {call.arch}"
        how = f" through {call.arch.upper()}"
    message = (
        f"{call.soc} is registered again{how}{when} at {place(*call_at, seen_from=file)}, "
        "which discards the config "
        f"given at {place(*macro_at, seen_from=file)}, "
        f"because {AT_FILE_SCOPE} takes effect before the "
        "constructor; give that config in the constructor, or remove one of the two"
    )
    return RULE.at(file, line, message, subject, operator.path)
