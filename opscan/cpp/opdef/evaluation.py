"""Parses and evaluates one unit: first pruned, and whole if that leaves a doubt."""

from opscan import limits
from opscan.cpp.interpret.evaluator import Evaluator
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.prune import LOOK_UPS, dropped_names
from opscan.cpp.opdef.suspects import may_hold_unknown_macro
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import index
from opscan.cpp.parse.pieces import Unbalanced
from opscan.cpp.parse.program import Program
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.preprocessor import Allowance
from opscan.cpp.preprocess.unit import Unit

# Long computations are nearly always of data types. What is stepped over becomes unknown, so if it matters
# after all, it ends as a problem, and the second pass follows it.
_FIRST_PATIENCE = 50


def evaluate(unit: Unit, pruned: str, decisions: Decisions, allowance: Allowance, is_extension: bool) -> Found:
    for is_pruned in (True, False):
        machine = None
        try:
            program = index(pruned if is_pruned else unit.text, allowance.clock)
            if is_pruned and (unit.missing_headers or not _allows_pruning(program)):
                continue
            machine = Evaluator(program, unit, decisions, allowance.steps)
            machine.recorder.configs_count = is_extension
            machine.pruned_names = dropped_names(unit.text, pruned) if is_pruned else set()
            if is_pruned and not unit.hints and not may_hold_unknown_macro(pruned):
                machine.patience = _FIRST_PATIENCE
            types = machine.run()
        except Unbalanced as error:
            return Found.failure(*unit.place(error.row), error)
        except (limits.LimitExceeded, RecursionError) as error:
            cause = limits.TooDeep() if isinstance(error, RecursionError) else error
            if decisions:
                raise cause from None
            row = syntax.row(machine.statement) if machine and machine.statement else unit.last_row
            return Found.failure(*unit.place(row), cause)
        if not machine.recorder.problems:
            break
    assert machine is not None
    places = {(name, has_op_add): unit.place(row) for name, row, has_op_add in types}
    return Found(places, machine.recorder.calls, machine.recorder.problems, unit.headers)


def _allows_pruning(program: Program) -> bool:
    """Not if the file has its own `Input` or the like, or a helper class that can register merely by being made."""
    classes = program.classes.values()
    names = [*program.values, *(field.name for of in classes for field in of.fields)]
    if any(name in LOOK_UPS or sdk.DESCRIBING_METHOD.fullmatch(name) for name in names):
        return False
    return not any(program.can_register(of.name) for of in classes if not of.bases)
