"""function(), macro(), their calls, and cmake_parse_arguments()."""

from collections.abc import Sequence
from functools import partial

from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.commands import outside
from opscan.cmake.evaluator.machine import Action, Jump, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.trace import Definition
from opscan.cmake.evaluator.unknowns import Value, mark_in
from opscan.cmake.evaluator.values import elements, joined
from opscan.tree.paths import parent

# With these before its name, a definition comes before that of the tree, or after it.
OVERRIDE = "override "
FALLBACK = "fallback "


def _define(machine: Machine, step: Step) -> None:
    if arguments := machine.arguments(step):
        name = arguments[0].lower()
        definition = Definition(step, arguments[1:], machine.substitutions)
        # An earlier definition still counts if this one is in a branch that may not run.
        is_certain = len(machine.variables.doubts) == len(machine.visit.doubts)
        earlier = [] if is_certain else machine.definitions.get(name, [])
        others = [each for each in earlier if each.head is not step]
        machine.definitions[name] = [*others, definition]


def call(machine: Machine, step: Step) -> Jump | None:
    """Runs any command that is not one of CMake's own."""
    name = step.name
    arguments = machine.arguments(step)
    event = machine.record(name, arguments)
    defined = machine.definitions
    definitions = defined.get(OVERRIDE + name) or defined.get(name) or defined.get(FALLBACK + name)
    if not definitions:
        outside.step_over(machine, name, arguments)
        # The SDK's commands take a target first, which they make if it is new.
        machine.targets.update(dict.fromkeys(arguments[:1]))
        return None
    event.definition = definitions[-1].head
    if (may_be_set := machine.settings.stand_in(machine, event)) is not None:
        mark = machine.unknown(f"{name}() may set it")
        for variable in may_be_set:
            machine.variables.set(variable, mark)
        return None
    outer = machine.caller, machine.substitutions
    machine.caller = event
    if len(definitions) == 1:
        jump = _run(machine, definitions[0], arguments)
    else:
        mark = machine.unknown(f"a condition that is not decided chooses the definition of {name}")
        jump = machine.fork([partial(_run, machine, each, arguments) for each in definitions], mark)
    machine.caller, machine.substitutions = outer
    return jump


def _run(machine: Machine, definition: Definition, arguments: Sequence[str]) -> Jump | None:
    head, parameters, substitutions = definition
    given = {f"ARGV{number}": argument for number, argument in enumerate(arguments)}
    given.update(zip(parameters, arguments, strict=False))
    given["ARGC"] = str(len(arguments))
    given["ARGV"] = joined(arguments)
    given["ARGN"] = joined(arguments[len(parameters) :])
    if head.name == "macro":
        machine.substitutions = {**given, **substitutions}
        return machine.run(head.body)
    variables = machine.variables
    given["CMAKE_CURRENT_FUNCTION_LIST_DIR"] = paths.absolute(parent(head.file))
    machine.substitutions = substitutions
    depth = len(variables.doubts)
    variables.push(variables.current | given)
    machine.run(head.body)
    variables.pop()
    machine.land(depth, Jump.RETURN)
    return None


def _parse_arguments(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if len(arguments) < 4:
        return
    if arguments[0] == "PARSE_ARGV" and len(arguments) == 6 and arguments[1].isdecimal():
        count = int(machine.variables.own("ARGC") or 0)
        given = [machine.get(f"ARGV{n}") or "" for n in range(int(arguments[1]), count)]
        prefix, *kinds = arguments[2:]
    else:
        given = [element for text in arguments[4:] for element in elements(text) if element]
        prefix, *kinds = arguments[:4]
    flags, singles, lists = map(elements, kinds)
    keywords = [*flags, *singles, *lists]
    if machine.caller:
        machine.caller.keywords = keywords

    # An unknown argument stays as it is, unless it may hold a keyword.
    unknowns = machine.unknowns
    hiding = [
        text
        for text in given
        if mark_in(text) and any(word in keywords for word, _ in unknowns.possible(text))
    ]
    outcomes = []
    for reading in unknowns.readings(hiding) if hiding else [[]]:
        replaced = dict(zip(hiding, map(elements, reading), strict=True))
        words = [word for text in given for word in replaced.get(text, [text])]
        outcomes.append(_parsed(words, flags, singles, lists))
    for name, value in outcomes[0].items():
        if hiding:
            value = unknowns.either([each[name] for each in outcomes], mark_in(hiding[0]) or "")
        machine.variables.set(f"{prefix}_{name}", value)


def _parsed(
    words: Sequence[str], flags: Sequence[str], singles: Sequence[str], lists: Sequence[str]
) -> dict[str, Value]:
    """The value of each variable that cmake_parse_arguments() sets, without its prefix."""
    found: dict[str, list[str]] = {}
    unparsed: list[str] = []
    missing: dict[str, None] = {}
    keyword = None
    for word in words:
        if word in flags or word in singles or word in lists:
            keyword = None if word in flags else word
            found.setdefault(word, [])
            if keyword:
                missing[keyword] = None
        elif keyword is None:
            unparsed.append(word)
        else:
            missing.pop(keyword, None)
            if keyword in singles:
                found[keyword], keyword = [word], None
            else:
                found[keyword].append(word)
    # Text that may be anything, and that follows no keyword, may hold any of them.
    anything = next((word for word in unparsed if word == mark_in(word)), None)
    values: dict[str, Value] = {
        name: joined(found[name]) if found.get(name) else anything for name in (*singles, *lists)
    }
    values |= {name: "TRUE" if name in found else anything or "FALSE" for name in flags}
    values["UNPARSED_ARGUMENTS"] = joined(unparsed) or None
    values["KEYWORDS_MISSING_VALUES"] = joined(sorted(missing)) or None
    return values


ACTIONS: dict[str, Action] = {
    "function": _define,
    "macro": _define,
    "cmake_parse_arguments": _parse_arguments,
}
