"""Finds the registrations of one unit with the evaluator.

The first run sees the pruned code, which is much shorter. If that leaves a problem, a second run
sees the whole code.
"""

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.file_scope import run_unit
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.prune import LOOK_UPS, dropped_names
from opscan.cpp.opdef.sdk_host import LIBRARY_NAMES, SdkHost, can_register
from opscan.cpp.opdef.unknown_macros import may_hold_unknown_macro
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import build_program
from opscan.cpp.parse.program import Program
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.preprocessor import Allowance
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.brackets import Unbalanced

# Past a step budget, the evaluator steps over the loops and calls that cannot register.
# Long work is nearly always about data types.
# If it matters after all, that is a problem, and the second run follows it.
_FIRST_STEP_BUDGET = 50
_STEP_BUDGET = 20_000


def evaluate(
    unit: Unit, pruned: str, decisions: Decisions, allowance: Allowance, is_extension: bool
) -> Found:
    host = None
    try:
        host = _host_for_pruned(unit, pruned, decisions, allowance, is_extension)
        if host is not None and not (found := run(host)).problems:
            return found
        host = None
        program = build_program(unit.text, allowance.syntax, LIBRARY_NAMES)
        host = SdkHost(program, unit, decisions, allowance.steps, _STEP_BUDGET, is_extension)
        return run(host)
    except (Unbalanced, limits.LimitExceeded, RecursionError) as error:
        return failure(error, unit, decisions, host)


def run(host: SdkHost) -> Found:
    unit = host.machine.unit
    places = {
        (mention.name, mention.is_op_add): unit.place(mention.row) for mention in run_unit(host)
    }
    return Found(
        places,
        host.recorder.calls,
        host.recorder.problems,
        unit.headers,
        ai_core_users=frozenset(host.recorder.ai_core_users),
    )


def failure(error: Exception, unit: Unit, decisions: Decisions, host: SdkHost | None) -> Found:
    """The result of a run that an error has ended. There is no host if it ended while parsing."""
    if isinstance(error, Unbalanced):
        return Found.failure(*unit.place(error.row), error)
    if isinstance(error, RecursionError):
        error = limits.TooDeep()
    if decisions:  # The limits hold for all variants together, so the others stop too.
        raise error from None
    row = unit.last_row
    if host and host.machine.statement:
        row = syntax.row(host.machine.statement)
    return Found.failure(*unit.place(row), error)


def _host_for_pruned(
    unit: Unit, pruned: str, decisions: Decisions, allowance: Allowance, is_extension: bool
) -> SdkHost | None:
    """None if the pruned code may not register what the whole code does."""
    program = build_program(pruned, allowance.syntax, LIBRARY_NAMES)
    if unit.missing_headers or not _allows_pruning(program):
        return None
    step_budget = _FIRST_STEP_BUDGET
    if unit.hints or may_hold_unknown_macro(pruned):
        step_budget = _STEP_BUDGET
    pruned_names = dropped_names(unit.text, pruned)
    return SdkHost(
        program, unit, decisions, allowance.steps, step_budget, is_extension, pruned_names
    )


def _allows_pruning(program: Program) -> bool:
    """Whether the pruned text registers the same as the whole unit.

    It may not if the unit has its own `Input` or the like.
    Nor may it if the constructor of a helper class can register.
    """
    names = list(program.values)
    for cls in program.classes.values():
        names += [field.name for field in cls.fields]
        if not cls.bases and can_register(program, cls.name):
            return False
    return not any(name in LOOK_UPS or sdk.DESCRIBING_METHOD.fullmatch(name) for name in names)
