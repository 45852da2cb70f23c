"""The output of `opscan scan`."""

from collections.abc import Sequence

from opscan.facts import Definition, Problem, Registration
from opscan.report import plain


def _in_order(definition: Definition) -> list[Registration]:
    return sorted(definition.registrations, key=lambda each: (each.soc, each.file, each.line))


def as_json(definitions: Sequence[Definition], problems: Sequence[Problem]) -> str:
    def registration(each: Registration) -> dict[str, object]:
        return each._asdict() | {"via": [step._asdict() for step in each.via]}

    return plain.as_json(
        definitions=[
            {"file": each.file, "type": each.type, "registrations": [*map(registration, _in_order(each))]}
            for each in definitions
        ],
        problems=[each._asdict() for each in problems],
    )


def as_text(definitions: Sequence[Definition]) -> str:
    lines = []
    for definition in definitions:
        lines.append(f"{definition.type}  {definition.file}")
        width = max((len(each.soc) for each in definition.registrations), default=0)
        lines += [f"  {each.soc:{width}}  {_explain(each)}" for each in _in_order(definition)] or ["  registers no SoC"]
    return "".join(plain.printable(line) + "\n" for line in lines)


def _explain(registration: Registration) -> str:
    parts = [f"{registration.file}:{registration.line}"]
    if registration.arch:
        parts.append(f"by arch {registration.arch}")
    if registration.via:
        places = [
            f"line {step.line}" if step.file == registration.file else f"{step.file}:{step.line}"
            for step in registration.via
        ]
        parts.append(
            "via " + " > ".join(f"{step.name} ({place})" for step, place in zip(registration.via, places, strict=True))
        )
    if registration.condition:
        parts.append(f"if {registration.condition}")
    return "  ".join(parts)
