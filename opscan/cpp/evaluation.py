"""Parses and evaluates one unit: first pruned, and whole if that leaves a doubt."""

from opscan import limits
from opscan.cpp import sdk, syntax
from opscan.cpp.conditions import Decisions
from opscan.cpp.evaluator import Evaluator
from opscan.cpp.found import Found
from opscan.cpp.indexing import index
from opscan.cpp.pieces import Unbalanced
from opscan.cpp.preprocess import Allowance
from opscan.cpp.unit import Unit


def evaluate(unit: Unit, pruned: str, decisions: Decisions, allowance: Allowance, is_extension: bool) -> Found:
    for is_pruned in (True, False) if pruned != unit.text else (False,):
        machine = None
        try:
            program = index(pruned if is_pruned else unit.text)
            if is_pruned and any(sdk.DESCRIBING_METHOD.fullmatch(name) for name in program.values):
                continue  # the file has its own method of a name that pruning takes for the SDK's
            machine = Evaluator(program, unit, decisions, allowance.steps)
            machine.recorder.configs_count = is_extension
            types = machine.run()
        except Unbalanced as error:
            return Found.failure(*unit.place(error.row), error)
        except (limits.LimitExceeded, RecursionError) as error:
            cause = (
                limits.LimitExceeded("nesting", limits.NESTING, "levels")
                if isinstance(error, RecursionError)
                else error
            )
            if decisions:
                raise cause from None
            return Found.failure(
                *unit.place(syntax.row(machine.statement) if machine and machine.statement else unit.last_row), cause
            )
        if not machine.recorder.problems:
            break
    assert machine is not None
    places = {(name, has_op_add): unit.place(row) for name, row, has_op_add in types}
    return Found(places, machine.recorder.calls, machine.recorder.problems, unit.headers)
