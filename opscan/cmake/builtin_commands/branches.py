"""if(), elseif() and else()."""

from collections.abc import Callable
from functools import partial

from opscan.cmake.blocks import Block
from opscan.cmake.conditions import holds
from opscan.cmake.machine import Machine


def _if(machine: Machine, block: Block) -> None:
    head = block.branches[0].head
    frame = machine.frame
    possible: list[Callable[[], None]] = []
    for guard, body in block.branches:
        truth = holds(machine, guard)
        if truth is False:
            continue
        if guard is not head:
            # A later branch depends on the first one's condition too.
            guard = guard._replace(arguments=(*head.arguments, *guard.arguments))
        possible.append(partial(machine.run, body, frame._replace(guards=(*frame.guards, guard))))
        if truth:
            break
    else:
        possible.append(lambda: None)
    machine.fork(possible, head)


BLOCKS = {"if": _if}
