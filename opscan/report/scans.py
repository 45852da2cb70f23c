"""The output of `opscan scan`."""

from collections.abc import Sequence
from operator import attrgetter

from opscan.facts import Definition, Problem, Registration, Step
from opscan.report import plain


def _in_order(definition: Definition) -> list[Registration]:
    return sorted(definition.registrations, key=attrgetter("soc", "file", "line"))


def as_json(definitions: Sequence[Definition], problems: Sequence[Problem]) -> str:
    return plain.as_json(
        definitions=[_definition_entry(definition) for definition in definitions],
        problems=[problem._asdict() for problem in problems],
    )


def _definition_entry(definition: Definition) -> dict[str, object]:
    registrations = [_registration_entry(registration) for registration in _in_order(definition)]
    return {"file": definition.file, "type": definition.type, "registrations": registrations}


def _registration_entry(registration: Registration) -> dict[str, object]:
    return registration._asdict() | {"via": [step._asdict() for step in registration.via]}


def as_text(definitions: Sequence[Definition]) -> str:
    lines = []
    for definition in definitions:
        lines.append(f"{definition.type}  {definition.file}")
        if not definition.registrations:
            lines.append("  registers no SoC")
        width = max(map(len, definition.socs), default=0)
        for registration in _in_order(definition):
            lines.append(f"  {registration.soc:{width}}  {_explain(registration)}")
    return "".join(plain.printable(line) + "\n" for line in lines)


def _explain(registration: Registration) -> str:
    parts = [f"{registration.file}:{registration.line}"]
    if registration.arch:
        parts.append(f"by arch {registration.arch}")
    if registration.via:
        parts.append(
            "via " + " > ".join(_step(step, registration.file) for step in registration.via)
        )
    if registration.condition:
        parts.append(f"if {registration.condition}")
    return "  ".join(parts)


def _step(step: Step, seen_from: str) -> str:
    if step.file == seen_from:
        return f"{step.name} (line {step.line})"
    return f"{step.name} ({step.file}:{step.line})"
