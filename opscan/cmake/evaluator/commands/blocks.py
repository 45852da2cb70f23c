"""if(), the loops, block(), and the commands that leave them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest

from opscan.cmake.evaluator.commands.outside import level_of
from opscan.cmake.evaluator.conditions import evaluate
from opscan.cmake.evaluator.machine import Action, Jump, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Value, mark_in
from opscan.cmake.evaluator.values import elements
from opscan.cmake.evaluator.variables import PARENT

_LOOP_VARIABLES_ARE_UNSET = (3, 21)  # CMP0124
_MOST_UNSURE_ROUNDS = 1000
_WHILE_STEPS = 100  # for each round, so that a loop without an end is refused quickly

# The values of the loop's variables in one round, and a mark if that round may not happen.
_Round = tuple[Sequence[Value], str | None]


def _if(machine: Machine, step: Step) -> Jump | None:
    bodies = []
    mark = None
    branch: Step | None = step
    while branch:
        truth = branch.name == "else" or evaluate(machine, branch)
        if truth is not False:
            bodies.append(branch.body)
        if truth is True:
            break
        mark = mark or truth or None
        branch = branch.next_branch
    else:
        bodies.append([])
    if mark:
        # The answers are about a configure that succeeds.
        bodies = [body for body in bodies if not _stops(body)] or bodies
    if mark and len(bodies) > 1:
        return machine.fork([partial(machine.run, body) for body in bodies], mark)
    return machine.run(bodies[0]) if bodies[0] else None


def _stops(body: Sequence[Step]) -> bool:
    return any(step.name == "message" and level_of(step) == "FATAL_ERROR" for step in body)


def _foreach(machine: Machine, step: Step) -> Jump | None:
    arguments = machine.arguments(step)
    if not arguments:
        return None
    names, rounds = _rounds(machine, arguments)
    if not rounds:
        return None
    unset = None if machine.policy_version >= _LOOP_VARIABLES_ARE_UNSET else ""
    before = [machine.variables.own(name) for name in names]
    depth = len(machine.variables.doubts)
    jump = None
    for values, mark in rounds:
        for name, value in zip(names, values, strict=False):
            machine.variables.set(name, value)
        jump = _run_round(machine, step, mark)
        if jump in (Jump.BREAK, Jump.RETURN):
            break
    jump = _end_loop(machine, depth, jump)
    for name, value in zip(names, before, strict=True):
        machine.variables.set(name, unset if value is None else value)
    return jump


def _while(machine: Machine, step: Step) -> Jump | None:
    depth = len(machine.variables.doubts)
    jump = None
    while (truth := evaluate(machine, step)) is not False:
        machine.spend(_WHILE_STEPS)
        jump = _run_round(machine, step, None if truth is True else truth)
        if jump in (Jump.BREAK, Jump.RETURN):
            break
        if truth is not True or len(machine.variables.doubts) > depth:
            message = "opscan cannot tell how often this while() runs"
            machine.visit.unfollowed.append(machine.problem(message)._replace(line=step.line))
            break
    return _end_loop(machine, depth, jump)


def _run_round(machine: Machine, step: Step, mark: str | None) -> Jump | None:
    depth = len(machine.variables.doubts)
    if mark:
        jump = machine.fork([partial(machine.run, step.body), lambda: None], mark)
    else:
        jump = machine.run(step.body)
    if jump in (Jump.BREAK, Jump.RETURN) and len(machine.variables.doubts) > depth:
        # A continue() before it may have skipped this jump.
        taken = jump
        jump = machine.fork([lambda: taken, lambda: None], machine.variables.doubts[-1])
    machine.land(depth, Jump.CONTINUE)
    return jump


def _end_loop(machine: Machine, depth: int, jump: Jump | None) -> Jump | None:
    if jump is Jump.RETURN and len(machine.variables.doubts) > depth:
        # A break() before it may have skipped this jump.
        jump = machine.fork([lambda: Jump.RETURN, lambda: None], machine.variables.doubts[-1])
    machine.land(depth, Jump.BREAK)
    return jump if jump is Jump.RETURN else None


def _rounds(machine: Machine, arguments: Sequence[str]) -> tuple[Sequence[str], Iterable[_Round]]:
    """The names of the loop's variables, and its rounds."""
    names, items = arguments[:1], arguments[1:]
    if items[:1] == ["RANGE"]:
        return names, _range(machine, items[1:])
    if "IN" in items:
        position = arguments.index("IN", 1)
        names, items = arguments[:position], arguments[position + 1 :]
        if items[:1] == ["ZIP_LISTS"]:
            return _zipped(machine, names, items[1:])
        items = list(_listed(machine, items))
    rounds: list[_Round] = []
    for item in items:
        if mark_in(item):
            rounds += [([text], mark) for text, mark in machine.unknowns.possible(item)]
        else:
            rounds.append(([item], None))
    return names, rounds


def _listed(machine: Machine, arguments: Sequence[str]) -> Iterator[str]:
    keyword = ""
    for argument in arguments:
        if argument in ("LISTS", "ITEMS") and keyword != "ITEMS":
            keyword = argument
        elif keyword == "LISTS":
            yield from elements(machine.get(argument) or "")
        else:
            yield argument


def _range(machine: Machine, bounds: Sequence[str]) -> Iterable[_Round]:
    def counted(*texts: str) -> Value:
        return ";".join(map(str, _numbers(texts)[:_MOST_UNSURE_ROUNDS]))

    if mark_in("".join(bounds)):
        numbers = machine.unknowns.apply(counted, *bounds) or ""
        return [([number], mark) for number, mark in machine.unknowns.possible(numbers)]
    return (([str(number)], None) for number in _numbers(bounds))


def _numbers(bounds: Sequence[str]) -> range:
    try:
        numbers = [int(bound) for bound in bounds]
        start, stop, *rest = [0, *numbers] if len(numbers) == 1 else numbers
        stride = rest[0] if rest else (1 if stop >= start else -1)
        return range(start, stop + (1 if stride > 0 else -1), stride)
    except ValueError:  # CMake stops here.
        return range(0)


def _zipped(
    machine: Machine, names: Sequence[str], lists: Sequence[str]
) -> tuple[Sequence[str], Iterable[_Round]]:
    if len(names) == 1:
        names = [f"{names[0]}_{number}" for number in range(len(lists))]
    values = [machine.get(name) or "" for name in lists]
    if mark := mark_in("".join(values)):
        any_text = machine.unknowns.any_text(mark)
        any_round = ([any_text] * len(names), mark)
        return names, [any_round, any_round]  # The second sees what the first has set.
    return names, [(row, None) for row in zip_longest(*map(elements, values))]


def _block(machine: Machine, step: Step) -> Jump | None:
    arguments = machine.arguments(step)
    if "SCOPE_FOR" in arguments and "VARIABLES" not in arguments:
        return machine.run(step.body)
    variables = machine.variables
    depth = len(variables.doubts)
    variables.push(dict(variables.current))
    jump = machine.run(step.body)
    machine.land(depth, None)
    _propagate(machine, arguments)
    variables.pop()
    machine.land(depth, None)
    return jump


def _return(machine: Machine, step: Step) -> Jump:
    _propagate(machine, machine.arguments(step))
    return Jump.RETURN


def _propagate(machine: Machine, arguments: Sequence[str]) -> None:
    if "PROPAGATE" in arguments:
        for name in arguments[arguments.index("PROPAGATE") + 1 :]:
            machine.set(name, machine.variables.current.get(name), PARENT)


ACTIONS: dict[str, Action] = {
    "if": _if,
    "foreach": _foreach,
    "while": _while,
    "block": _block,
    "return": _return,
    "break": lambda machine, step: Jump.BREAK,
    "continue": lambda machine, step: Jump.CONTINUE,
}
