"""foreach(), while(), break() and continue()."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from opscan.cmake.blocks import Block, Branch
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.builtin_commands.lists import as_list
from opscan.cmake.conditions import holds
from opscan.cmake.expansion import with_doubt
from opscan.cmake.machine import Machine
from opscan.cmake.scope import Scope
from opscan.cmake.values import Opaque, Value, detached, joined

_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_ROUNDS_BEFORE_GIVING_UP = 2


def _foreach(machine: Machine, block: Block) -> None:
    loop = block.branches[0]
    call = Call(machine, loop.head, machine.operands(loop.head))
    name = call.text(0)
    if name is None or any(operand.text == "ZIP_LISTS" for operand in call.operands):
        _run_with_unknown_variables(call, loop)
        return
    machine.mention(loop.head, call.values)
    items = _items(call)
    before = machine.scope.normal(name)
    if not before:
        # Policy CMP0124 decides whether it is empty or undefined after the loop.
        before = with_doubt(call.read(name), machine.unknown(call.line, f"{name} is set by this foreach()"))

    def restore(scope: Scope) -> Scope:
        scope.set(name, before)
        return scope

    with machine.finishing(restore), machine.catching(loop.head, "break"):
        if isinstance(items, Opaque):
            _run_any_number_of_times(machine, loop, {name: items})
            return
        for item in items:
            if machine.is_live:
                _run_once(machine, loop, {name: detached(item)})


def _items(call: Call) -> Sequence[Value] | Opaque:
    """The values of the loop variable in their order, or one opaque value that covers them all."""
    keyword = call.text(1)
    if keyword == "RANGE":
        return _range(call)
    items = []
    is_counted = True
    mode = "LISTS" if keyword == "IN" else "ITEMS"
    for operand in call.operands[2 if keyword == "IN" else 1 :]:
        if keyword == "IN" and operand.text in ("LISTS", "ITEMS"):
            mode = operand.text
        elif mode == "ITEMS":
            items.append(operand.value)
            is_counted &= operand.is_one_argument
        elif operand.text is None:
            return call.computed()
        elif isinstance(elements := as_list(call.read(operand.text)), Opaque):
            items.append(elements)
            is_counted = False
        else:
            items += [(word,) for word in elements]
    everything = joined(items)
    if is_counted or not isinstance(everything, Opaque):
        return items
    has_quoted_list = any(operand.is_quoted for operand in call.operands)
    return everything._replace(assumed=None, is_list=has_quoted_list)


def _range(call: Call) -> Sequence[Value] | Opaque:
    texts = call.texts(2)
    if not texts or len(texts) > 3 or not all(map(_SMALL_NUMBER.fullmatch, texts)):
        return call.computed()
    numbers = [int(text) for text in texts]
    first, last, step = [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]
    if last < first or step == 0:
        return call.computed()
    return [call.value(str(number)) for number in range(first, last + 1, step)]


def _run_with_unknown_variables(call: Call, loop: Branch) -> None:
    machine = call.machine
    cause = machine.unknown(call.line, "opscan does not follow the variables of this foreach()")
    texts = [operand.text for operand in call.operands]
    for name in texts[: texts.index("IN") if "IN" in texts else 1]:
        machine.scope.invalidate(f"{name or ''}*", cause)
    with machine.catching(loop.head, "break"):
        _run_any_number_of_times(machine, loop, {})


def _while(machine: Machine, block: Block) -> None:
    loop = block.branches[0]
    with machine.catching(loop.head, "break"):
        exits_before = machine.pending_exits
        while machine.is_live and (truth := holds(machine, loop.head)) is not False:
            # Once a path may have left, the rounds that are still certain could go on forever.
            if truth is None or machine.pending_exits > exits_before:
                _run_any_number_of_times(machine, loop, {})
                break
            _run_once(machine, loop, {})


def _run_once(machine: Machine, loop: Branch, variables: Mapping[str, Value]) -> None:
    for name, value in variables.items():
        machine.scope.set(name, value)
    frame = machine.frame
    with machine.catching(loop.head, "continue"):
        machine.run(loop.body, frame._replace(guards=(*frame.guards, loop.head), is_in_loop=True))


def _run_any_number_of_times(machine: Machine, loop: Branch, variables: Mapping[str, Value]) -> None:
    """Runs the body until the variables cover all that any number of rounds can give."""
    for name, value in variables.items():
        machine.scope.set(name, value)
    paths: list[Callable[[], None]] = [lambda: _run_once(machine, loop, variables), lambda: None]
    for rounds in count(1):
        before = machine.scope
        mark = machine.trace.mark()
        machine.fork(paths, loop.head)
        if not machine.scope.differs_from(before):
            return
        if rounds >= _ROUNDS_BEFORE_GIVING_UP:
            machine.scope.give_up_changes(before)
        machine.trace.rewind(mark)


def _continue(call: Call) -> None:
    if call.machine.frame.is_in_loop:  # CMake ignores it in a macro that a loop calls
        call.machine.leave("continue")


BLOCKS = {"foreach": _foreach, "while": _while}
COMMANDS: Handlers = {"break": lambda call: call.machine.leave("break"), "continue": _continue}
