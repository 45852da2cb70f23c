"""foreach(), while(), break() and continue()."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count, zip_longest

from opscan.cmake.blocks import Block, Branch
from opscan.cmake.builtin_commands import unfollowed
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.builtin_commands.lists import as_list
from opscan.cmake.conditions import holds
from opscan.cmake.expansion import with_doubt
from opscan.cmake.machine import Machine
from opscan.cmake.scope import Scope
from opscan.cmake.values import Opaque, Value, detached, distinct, joined, patterns_of

_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_ROUNDS_BEFORE_GIVING_UP = 2

# The values of a loop variable in their order, or one opaque value that covers them all.
_Items = Sequence[Value] | Opaque


def _foreach(machine: Machine, block: Block) -> None:
    loop = block.branches[0]
    call = Call(machine, loop.head, machine.operands(loop.head))
    machine.mention(loop.head, call.values)
    texts = [operand.text for operand in call.operands]
    if "IN" in texts and call.text(texts.index("IN") + 1) == "ZIP_LISTS":
        columns = _zipped_columns(call, texts.index("IN"))
    else:
        columns = {texts[0]: _items(call)} if texts and texts[0] else None
    if columns is None:
        unfollowed.give_up(call, "the variables of this foreach() are computed")
        return
    values_before = {name: _value_after_loop(call, name) for name in columns}

    def restore(scope: Scope) -> Scope:
        for name, value in values_before.items():
            scope.set(name, value)
        return scope

    known = [items for items in columns.values() if not isinstance(items, Opaque)]
    with machine.finishing(restore), machine.catching(loop.head, "break"):
        if len(known) < len(columns):
            any_item = {
                name: _any_of(call, items, len(columns) > 1) for name, items in columns.items()
            }
            _run_any_number_of_times(machine, loop, any_item)
            return
        for row in zip_longest(*known, fillvalue=call.value("")):
            if machine.is_live:
                _run_once(machine, loop, dict(zip(columns, map(detached, row), strict=True)))


def _value_after_loop(call: Call, name: str) -> Value:
    if before := call.machine.scope.normal(name):
        return before
    # Policy CMP0124 decides whether it is empty or undefined then.
    return with_doubt(
        call.read(name), call.machine.unknown(call.line, f"{name} is set by this foreach()")
    )


def _any_of(call: Call, items: _Items, is_zipped: bool) -> Value:
    if isinstance(items, Opaque) and not is_zipped:
        return items
    patterns = patterns_of(items if isinstance(items, Opaque) else joined(items))
    return call.computed()._replace(patterns=distinct([*patterns, ""]), is_list=False)


def _zipped_columns(call: Call, position_of_in: int) -> dict[str, _Items] | None:
    names = call.texts(0, position_of_in)
    lists = call.texts(position_of_in + 2)
    if names is None or lists is None or len(names) not in (1, len(lists)):
        return None
    if len(names) == 1:
        names = [f"{names[0]}_{index}" for index in range(len(lists))]
    columns: dict[str, _Items] = {}
    for name, variable in zip(names, lists, strict=True):
        elements = as_list(call.read(variable))
        if isinstance(elements, Opaque):
            columns[name] = elements._replace(assumed=None, is_list=False)
        else:
            columns[name] = [(word,) for word in elements]
    return columns


def _items(call: Call) -> _Items:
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


def _range(call: Call) -> _Items:
    texts = call.texts(2)
    if not texts or len(texts) > 3 or not all(map(_SMALL_NUMBER.fullmatch, texts)):
        return call.computed()
    numbers = [int(text) for text in texts]
    first, last, step = [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]
    if last < first or step == 0:
        return call.computed()
    return [call.value(str(number)) for number in range(first, last + 1, step)]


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


def _run_any_number_of_times(
    machine: Machine, loop: Branch, variables: Mapping[str, Value]
) -> None:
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
