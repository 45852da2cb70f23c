"""Reports what a header that was not found may hide.

The evaluator reports the unknown names that it meets while it follows a constructor. This module
reports what it never meets: macros outside functions, headers that hold code, and `#if` on a macro
that the header may define.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from opscan.cpp.opdef.definition_macros import definition_macros
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.recorder import Call
from opscan.cpp.preprocess.conditions import Condition, describe
from opscan.cpp.preprocess.headers import MissingHeader, include_dir_for
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.literals import words
from opscan.facts import Problem

_MOST_NAMED = 3  # headers in one message


class _Doubt(NamedTuple):
    problem: Problem
    condition: Condition


def add_hidden_code(found: Found, unit: Unit) -> Found:
    """Add a problem for each place in one variant where a missing header may define or register."""
    problems = dict(found.problems)
    calls = dict(found.calls)
    settled = {(problem.file, problem.line) for problem in problems}
    settled |= {(call.file, call.line) for call in calls if call.kind == "hint"}
    types = {name for name, _ in found.types}
    for (file, line, message), condition in _doubts(unit):
        if (file, line) in settled:
            continue
        settled.add((file, line))
        hint = unit.hints.get((file, line))
        if hint is None or (hint and len(types) != 1):
            problems[Problem(file, line, f"{message}; {_hint_advice(types)}")] = None
            continue
        for name in hint:
            calls[Call(min(types), name, "hint", file, line, via=(), repeat=0)] = condition
    return found._replace(problems=problems, calls=calls)


def _doubts(unit: Unit) -> Iterator[_Doubt]:
    code = unit.text
    for header in unit.missing_headers:
        if header.stands_for_code or not code.strip():
            name, file, line = header.include
            yield _Doubt(
                Problem(file, line, "this header may hold a definition or register SoCs"), ()
            )

    first_missing_row = unit.missing_headers[0].row
    row = counted = 0
    for position, name in definition_macros(code):
        row += code.count("\n", counted, position)
        counted = position
        if row >= first_missing_row:
            message = f"{name} may be a macro that makes a definition or registers SoCs"
            yield _Doubt(Problem(*unit.place(row), message), unit.condition(row))


def _hint_advice(types: Collection[str]) -> str:
    if len(types) == 1:
        return "a comment `// opscan: socs=...` here can give the answer"
    return "if it does not, say so with an empty comment `// opscan: socs=` here"


def add_hidden_conditions(found: Found) -> Found:
    """Add a problem for each registration under an `#if` that a missing header may settle."""
    problems = dict(found.problems)
    for call, condition in found.calls.items():
        # Names that start with two underscores are the compiler's.
        names = sorted(
            name
            for name in words(describe(condition) or "") - {"defined"}
            if not name.startswith("__")
        )
        if names:
            message = (
                f"cannot tell whether this call registers {call.name}: "
                f"a header may define {' and '.join(names)}; "
                "if none does, say what the build does with -D or -U"
            )
            problems[Problem(call.file, call.line, message)] = None
    return found._replace(problems=problems)


def name_headers(found: Found, missing: Collection[MissingHeader]) -> Found:
    """Make every problem name the headers that are missing, since any of them may be its cause."""
    doubtful_by_name = {header.include.name: header.doubtful for header in missing}
    problems: dict[Problem, None] = {}
    for problem in found.problems:
        notes = [
            _note(name, doubtful)
            for name, doubtful in doubtful_by_name.items()
            if doubtful or f'"{name}"' not in problem.message
        ]
        if len(notes) > _MOST_NAMED:
            notes[_MOST_NAMED:] = [f"nor were {len(notes) - _MOST_NAMED} more headers"]
        problems[problem._replace(message="; ".join([problem.message, *notes]))] = None
    return found._replace(problems=problems)


def _note(name: str, doubtful: tuple[str, ...]) -> str:
    if doubtful and (directory := include_dir_for(name, doubtful[0])):
        return f'"{name}" was not found (if it is {doubtful[0]}, add {directory} to include-dirs)'
    return f'"{name}" was not found (see include-dirs)'
