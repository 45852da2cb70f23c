from collections.abc import Iterator, Sequence

from opscan.checks.finding import ERROR, WARNING, Finding, Rule, place
from opscan.checks.inspection import Inspection
from opscan.facts import Registration

RULE = Rule(
    "duplicate-registration",
    ERROR,
    "One SoC is registered twice.",
    why="""The later config replaces the earlier one, so the data types and formats of the first are lost. A SoC that
    is named after its arch was registered gives only a warning: that is how one SoC gets a config of its own.""",
    example="""this->AICore().AddConfig("ascend950", special);
ArchConfigHelper::AddConfigByArch(this->AICore(), DAV_3510);  // replaces `special`""",
    remedy="""Remove the call whose config is not wanted. To give one SoC its own config, register the arch first, and
    mark the second call with `// opscan: ignore=duplicate-registration`.""",
)


def check(unit: Inspection) -> Iterator[Finding]:
    for operator in unit.operators:
        added = [each for other in operator.definitions if not other.has_op_add for each in other.registrations]
        for definition in operator.definitions:  # several of them are alternatives, and never run together
            if definition.has_op_add:
                for first, second in _repeats([*definition.registrations, *added]):
                    # Both may stand in the branches of an `if` that opscan could not decide.
                    if not (unit.is_answered_by_hand(first) and unit.is_answered_by_hand(second)):
                        yield _finding(unit, first, second, operator.path)


def _repeats(registrations: Sequence[Registration]) -> Iterator[tuple[Registration, Registration]]:
    """Pairs that are sure to run in one build. Calls under different conditions may exclude each other."""
    latest: dict[str, dict[str | None, Registration]] = {}  # by SoC and condition, the most recent last
    for second in registrations:
        earlier = latest.setdefault(second.soc, {})
        for condition, first in reversed(earlier.items()):
            if condition == second.condition or None in (condition, second.condition):
                yield first, second
                break
        earlier.pop(second.condition, None)
        earlier[second.condition] = second


def _finding(unit: Inspection, first: Registration, second: Registration, operator: str) -> Finding:
    (file, line), before = (next(unit.places_naming(each), (each.file, each.line)) for each in (second, first))
    earlier = place(*before, file)
    when = f" if {condition}" if (condition := first.condition or second.condition) else ""
    if first.arch and not second.arch:
        message = f"{second.soc} is already registered through {first.arch.upper()} at {earlier}{when}"
        advice = "this config replaces that one; if that is meant, add `// opscan: ignore=duplicate-registration`"
        found = RULE.at(file, line, f"{message}, and {advice}", f"{second.soc} after {first.arch}", operator)
        return found._replace(severity=WARNING)
    # A repeated arch gives the same finding for each of its SoCs, and so is reported once.
    name = second.arch.upper() if first.arch and second.arch else second.soc
    how = f" through {second.arch.upper()}" if second.arch and not first.arch else ""
    advice = "register the arch first, or remove one call" if how else "remove one of the two calls"
    message = f"{name} is registered again{how}{when}, which discards the config given at {earlier}; {advice}"
    return RULE.at(file, line, message, name, operator)
