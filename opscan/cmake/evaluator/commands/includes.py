"""include(), find_package(), include_guard() and add_subdirectory()."""

from collections.abc import Callable, Sequence
from functools import partial

from opscan import limits
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.machine import Action, Jump, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.trace import Entry, Event, Visit
from opscan.cmake.evaluator.unknowns import mark_in
from opscan.cmake.evaluator.variables import CACHE, Scope
from opscan.facts import Problem
from opscan.tree import Kind
from opscan.tree.paths import join, parent

_CHILD_STEPS_PER_STEP = 20  # So many steps of a directory count as one of the directory above.


def run_file(machine: Machine, file: str, steps: Sequence[Step] | Problem | None = None) -> None:
    """Runs a file in the current scope. A return() ends only this file."""
    machine.visit.files.append(file)
    if steps is None:
        steps = machine.programs.load(file)
    if isinstance(steps, Problem):
        machine.visit.errors.append(steps)
        return
    if machine.active_files.count(file) > 1:  # A guard has had its chance to end the circle.
        machine.visit.errors.append(machine.problem(f"{file} includes itself"))
        return
    scope = machine.variables.current
    places = {
        "CMAKE_CURRENT_LIST_FILE": paths.absolute(file),
        "CMAKE_CURRENT_LIST_DIR": paths.absolute(parent(file)),
    }
    outer_places = {name: scope.get(name) for name in places}
    substitutions, machine.substitutions = machine.substitutions, {}
    depth = len(machine.variables.doubts)
    scope.update(places)
    machine.active_files.append(file)
    if len(machine.active_files) > 1:
        machine.run(steps)
    else:
        for step in steps:
            if machine.run([step]) or machine.settings.is_done(machine):
                break
    machine.active_files.pop()
    machine.land(depth, Jump.RETURN)
    scope.update(outer_places)
    machine.substitutions = substitutions


def visit_directory(
    machine: Machine,
    directory: str,
    inherited: Scope,
    entry: Event | None = None,
    run: Callable[[], None] | None = None,
) -> Visit:
    """Runs a directory in a scope of its own. What goes wrong there stops no other directory."""
    variables = machine.variables
    outer = machine.visit, machine.caller, machine.substitutions, machine.policy_version
    steps_left = machine.steps_left
    scope_count, file_count = len(variables.scopes), len(machine.active_files)
    visit = Visit(directory, machine.visit if entry else None, entry, variables.doubts)
    machine.visits.append(visit)
    machine.entered.add(directory)
    machine.visit, machine.caller, machine.steps_left = visit, None, limits.CMAKE_STEPS
    scope = inherited | {
        "CMAKE_CURRENT_SOURCE_DIR": paths.absolute(directory),
        "CMAKE_CURRENT_BINARY_DIR": f"{paths.OUTSIDE}/{directory}",
    }
    variables.push(scope)
    try:
        if run:
            run()
        else:
            run_file(machine, join(directory, CMAKE_FILE))
    except limits.LimitExceeded as error:
        visit.errors.append(machine.problem(str(error)))
    except RecursionError:
        visit.errors.append(machine.problem("functions or macros call each other too deeply"))
    while len(variables.scopes) > scope_count + 1:
        variables.pop()
    visit.variables = variables.pop()
    del machine.active_files[file_count:]
    machine.land(len(visit.doubts), Jump.RETURN)
    # A directory has steps of its own. A share counts for the one above, which may add it often.
    used = limits.CMAKE_STEPS - machine.steps_left
    machine.steps_left = steps_left - used // _CHILD_STEPS_PER_STEP
    machine.visit, machine.caller, machine.substitutions, machine.policy_version = outer
    return visit


def _for_each_possible(machine: Machine, text: str, action: Callable[[str], None]) -> None:
    for possible, mark in list(machine.unknowns.possible(text)):
        if mark:
            machine.fork([partial(action, possible), lambda: None], mark)
        else:
            action(possible)


def _include(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    machine.record("include", arguments)

    def include(name: str) -> None:
        is_module = "/" not in name and not name.endswith((".cmake", ".txt")) and not mark_in(name)
        if file := _find_include(machine, name, is_module):
            run_file(machine, file)
        elif not is_module and "OPTIONAL" not in arguments:
            missing = Problem(step.file, step.line, "this include() was not found")
            machine.visit.missing_includes.append(missing)
            if not mark_in(name) and (
                name.startswith((paths.ROOT, paths.OUTSIDE)) or not name.startswith("/")
            ):
                machine.visit.missing_own_files.append(missing)

    _for_each_possible(machine, arguments[0] if arguments else "/", include)
    if arguments[-2:-1] == ["RESULT_VARIABLE"]:
        machine.set(arguments[-1], machine.unknown("opscan does not follow RESULT_VARIABLE"))


def _find_package(machine: Machine, step: Step) -> None:
    arguments = machine.record(step.name, machine.arguments(step)).arguments
    for name in arguments[:1]:
        for variable in (f"{name}_FOUND", f"{name.upper()}_FOUND"):
            machine.set(variable, machine.unknown(f"{variable} depends on the machine"))
        takes_modules = not {"CONFIG", "NO_MODULE"}.intersection(arguments)
        if takes_modules and (file := _find_include(machine, f"Find{name}", is_module=True)):
            run_file(machine, file)


def _find_include(machine: Machine, name: str, is_module: bool) -> str | None:
    spellings = [name]
    if is_module:
        places = machine.unknowns.possible(machine.get("CMAKE_MODULE_PATH") or "")
        spellings = [*(f"{place}/{name}.cmake" for place, _ in places), name]
    for spelling in spellings:
        file = paths.from_root(spelling, machine.visit.directory)
        if file and machine.programs.kind(file) is Kind.FILE:
            return file
    return None


def _include_guard(machine: Machine, step: Step) -> Jump | None:
    name = f"include_guard of {machine.active_files[-1]}"
    seen = machine.variables.own(name)
    machine.variables.set(name, "seen", CACHE if "GLOBAL" in machine.arguments(step) else -1)
    if seen and (mark := mark_in(seen)):
        return machine.fork([lambda: Jump.RETURN, lambda: None], mark)
    return Jump.RETURN if seen else None


def _add_subdirectory(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    event = machine.record("add_subdirectory", arguments[:1])

    def add(name: str) -> None:
        directory = paths.from_root(name, machine.visit.directory)
        if directory is None or mark_in(name):
            return
        # Operators may add each other under conditions. One such run of each is enough.
        is_repeated = directory in machine.entered and machine.variables.doubts
        file = join(directory, CMAKE_FILE)
        if is_repeated or file in machine.active_files:
            return
        if machine.programs.kind(file) is Kind.MISSING:
            return
        if machine.settings.is_deferred(directory):
            doubts = machine.variables.doubts
            machine.deferred.append(Entry(directory, machine.visit, event, doubts, machine.state()))
        else:
            _enter(machine, directory, event)

    _for_each_possible(machine, arguments[0] if arguments else "/", add)


def _enter(machine: Machine, directory: str, event: Event) -> None:
    variables = machine.variables
    if machine.settings.is_open:
        visit_directory(machine, directory, variables.current, event)
        return
    before = machine.state()
    visit_directory(machine, directory, variables.current, event)
    # What a directory has read has no say in the rest of the run, unless it leaves a trace.
    if before.variables == variables.current and before.cache == variables.cache:
        variables.read_from_cache = set(before.read_from_cache)


ACTIONS: dict[str, Action] = {
    "include": _include,
    "find_package": _find_package,
    "include_guard": _include_guard,
    "add_subdirectory": _add_subdirectory,
}
