"""Runs as much of a CMake file as needs no build: variables, and the arguments that other commands get.

A variable that is computed in any other way, or differently in the branches of an `if`, is `Opaque`.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from opscan import limits
from opscan.cmake.expansion import expand
from opscan.cmake.outline import BLOCKS, READING_COMMANDS, assigned, block_marks, constant_truth, exported, results
from opscan.cmake.syntax import Argument, CMakeSyntaxError, Command, parse
from opscan.cmake.values import (
    MOST_HINTS,
    Elements,
    Opaque,
    Value,
    Variables,
    Word,
    as_value,
    hints_of,
    known_texts,
    merged,
    texts_of,
)
from opscan.facts import Problem
from opscan.tree import Tree, Unreadable

CMAKE_FILE = "CMakeLists.txt"
_IMPLICIT_PARAMETERS = ("ARGC", "ARGN", "ARGV", *(f"ARGV{digit}" for digit in range(10)))


class Invocation(NamedTuple):
    name: str
    arguments: tuple[Word | Opaque, ...]
    file: str
    line: int
    guards: tuple[Command, ...]  # the `if` and other blocks that it stands in


class Script:
    def __init__(self, tree: Tree, wanted: frozenset[str] = frozenset()) -> None:
        self._tree, self._wanted = tree, wanted
        self.variables: Variables = {}
        self.invocations: list[Invocation] = []  # of the wanted commands
        self.errors: list[Problem] = []
        self.inherited: dict[str | None, Variables] = {}  # at the add_subdirectory of a name; None if that is computed
        self.assignments: list[tuple[str, Elements]] = []  # of every set() and append, in any scope
        self.unread_files: list[Opaque] = []  # that an include() names
        self.unfollowed: list[Opaque] = []  # commands that may run any other
        self._unset: Value = ()  # of a variable that was never set; opaque once unseen code may have set it
        self._defined: dict[str, tuple[str, Command, Sequence[Command]]] = {}  # functions and macros: file, head, body
        self._guards: list[Command] = []
        self._files: list[str] = []
        self._steps = limits.Budget("evaluation", limits.EVALUATION_STEPS, "steps")

    def run_file(self, file: str) -> None:
        try:
            self.run(parse(self._tree.text(file)), file)
        except CMakeSyntaxError as error:
            self.errors.append(Problem(file, error.line, str(error)))
        except (Unreadable, limits.LimitExceeded) as error:
            self.errors.append(Problem(file, 1, str(error)))

    def run(self, commands: Sequence[Command], file: str) -> None:
        self._files.append(file)
        try:
            self._run_block(commands)
        finally:
            self._files.pop()

    def _run_block(self, commands: Sequence[Command]) -> None:
        index = 0
        while index < len(commands):
            command = commands[index]
            if command.name in BLOCKS:
                marks = block_marks(commands, index)
                self._steps.spend(marks[-1] - index)
                self._run_compound([(commands[a], commands[a + 1 : b]) for a, b in pairwise(marks)])
                index = marks[-1]
            elif command.name in ("else", "elseif", *BLOCKS.values()):
                raise CMakeSyntaxError(command.line, f"this {command.name}() closes nothing")
            elif command.name == "return" and not self._guards:
                return
            else:
                self._run_command(command)
            index += 1

    def _run_compound(self, branches: Sequence[tuple[Command, Sequence[Command]]]) -> None:
        head, body = branches[0]
        before = self.variables
        self._steps.spend(len(before) // 16)
        if head.name == "if":
            self._run_branches(branches)
        elif head.name in ("function", "macro"):
            self._defined |= {name.text.lower(): (self._files[-1], head, body) for name in head.arguments[:1]}
        else:
            # The body may run any number of times, so what it sets is not known even at its start.
            start = before | self._blurred(assigned([head, *body]), head, body)
            end = self._run_guarded(head, body, dict(start))
            self.variables = start | self._blurred((name for name in end if end[name] != start.get(name)), head, body)

    def _call(self, command: Command, values: Elements) -> None:
        """Runs one of the file's own functions or macros, on the variables of the place that calls it."""
        file, head, body = self._defined[command.name]
        before = self.variables
        passed = Opaque(self._files[-1], command.line, f"it is an argument of {command.name}()", hints_of(values))
        parameters = dict.fromkeys((*(each.text for each in head.arguments[1:]), *_IMPLICIT_PARAMETERS), passed)
        self._steps.spend(len(body) + len(before) // 16)
        self._files.append(file)
        try:
            after = self._run_guarded(head, body, before | parameters)
        finally:
            self._files.pop()
        if head.name == "macro":
            self.variables = {name: value for name, value in after.items() if name not in parameters}
            self.variables |= {name: before[name] for name in parameters if name in before}
        else:
            self.variables = before
            self._take_exports(file, body)

    def _add_subdirectory(self, command: Command) -> None:
        named = self._expand(command.arguments[:1])
        name = _without_start(named[0].text) if named and isinstance(named[0], Word) else None
        self.inherited[name and os.path.normpath(name)] = dict(self.variables)
        self._steps.spend(len(self.variables) // 16)
        if name:
            file = os.path.normpath(os.path.join(os.path.dirname(self._files[0]), name, CMAKE_FILE))
            with suppress(Unreadable, CMakeSyntaxError):  # CMake stops there, so no value comes back
                text = self._tree.text(file)
                self._take_exports(file, parse(text) if "PARENT_SCOPE" in text else ())

    def _take_exports(self, file: str, commands: Sequence[Command]) -> None:
        for each in exported(commands):
            name, *texts = (argument.text for argument in each.arguments)
            cause = Opaque(file, each.line, f"{name} is set here, with PARENT_SCOPE", tuple(texts[:MOST_HINTS]))
            if "$" in name:
                self._forget_all(cause)
            else:
                self.variables[name] = cause

    def _run_guarded(self, guard: Command, body: Sequence[Command], variables: Variables) -> Variables:
        if len(self._guards) >= limits.NESTING:
            raise limits.TooDeep()
        self.variables = variables
        self._guards.append(guard)
        try:
            self._run_block(body)
        finally:
            self._guards.pop()
        return self.variables

    def _run_branches(self, branches: Sequence[tuple[Command, Sequence[Command]]]) -> None:
        before, head = self.variables, branches[0][0]
        outcomes: list[Variables] = []
        for guard, body in branches:
            holds = constant_truth(guard)
            if holds is not False:
                # A later branch depends on the first one's test too.
                shown = guard._replace(arguments=(*head.arguments, *guard.arguments)) if outcomes else guard
                outcomes.append(self._run_guarded(shown, body, dict(before)))
            if holds:
                break
        else:
            outcomes.append(before)
        self.variables = merged(outcomes, self._files[-1], head.line)

    def _run_command(self, command: Command) -> None:
        name = command.name
        if name == "add_subdirectory":
            self._add_subdirectory(command)
        if name not in self._wanted and name not in self._defined and READING_COMMANDS.fullmatch(name):
            return
        values = self._expand(command.arguments)
        self._steps.spend(1 + len(values))
        if name in self._wanted:
            self.invocations.append(Invocation(name, tuple(values), self._files[-1], command.line, tuple(self._guards)))
        elif name in self._defined:
            self._call(command, values)
        elif name in ("set", "unset") and values and isinstance(values[0], Word):
            self._set(values[0].text, values[1:] if name == "set" else [])
        elif name == "include":
            self._include(command, values)
        elif name == "cmake_language" and _runs_code(values):
            cause = Opaque(self._files[-1], command.line, "opscan does not follow cmake_language()")
            self.unfollowed.append(cause)
            self._forget_all(cause)
        elif not (name == "list" and self._list(values)):
            self._step_over(command, values)

    def _step_over(self, command: Command, values: Elements) -> None:
        """A command that is not followed leaves opaque whatever it may set."""
        for target in results(command.name, known_texts(values)):
            reason = f"{target} is computed by {command.name}()"
            self.variables[target] = Opaque(self._files[-1], command.line, reason, hints_of(values))
        naming = {"set": values[:1], "list": values[:2]}.get(command.name, ())
        if any(isinstance(each, Opaque) for each in naming):
            self._forget_all(Opaque(self._files[-1], command.line, "the name of the variable set here is computed"))

    def _set(self, name: str, values: Elements) -> None:
        texts = known_texts(values)
        is_exported, is_cached = texts[-1:] == ["PARENT_SCOPE"], "CACHE" in texts[-4:]
        if is_exported:
            values = values[:-1]
        elif is_cached:
            values = values[: texts.index("CACHE")]
        self.assignments.append((name, values))
        if not (is_exported or (is_cached and name in self.variables and texts[-1] != "FORCE")):
            self.variables[name] = as_value(values)

    def _list(self, values: Elements) -> bool:
        match values:
            case [Word(text="APPEND" | "PREPEND" as operation), Word(text=name), *given]:
                old = self.variables.get(name, self._unset)
                kept: Elements = [old] if isinstance(old, Opaque) else old if any(texts_of(old)) else []
                self._steps.spend(len(kept))
                self.assignments.append((name, given))
                self.variables[name] = as_value([*kept, *given] if operation == "APPEND" else [*given, *kept])
                return True
        return False

    def _include(self, command: Command, values: Elements) -> None:
        name = values[0].text if values and isinstance(values[0], Word) else "$"
        # A variable from outside has left nothing before the `/`. Those that start such a path name the root.
        start = "" if name.startswith("/") else self._files[-1 if "CMAKE_CURRENT_LIST_DIR" in name else 0]
        path = os.path.normpath(os.path.join(os.path.dirname(start), _without_start(name)))
        is_found = self._tree.is_file(path)
        if is_found and path not in self._files and len(self._files) < limits.INCLUDE_DEPTH:
            self.run_file(path)
        else:
            self._unset = unread = Opaque(self._files[-1], command.line, "this include() may set it, and was not found")
            is_module = "$" not in name and "/" not in name and not name.endswith(".cmake")
            if not is_module and "OPTIONAL" not in hints_of(values):
                self.unread_files.append(unread)

    def _forget_all(self, cause: Opaque) -> None:
        self.variables = dict.fromkeys(self.variables, cause)
        self._unset = cause

    def _blurred(self, names: Iterable[str], head: Command, body: Sequence[Command]) -> Variables:
        hints = tuple(argument.text for each in (head, *body[:8]) for argument in each.arguments)[:MOST_HINTS]
        return {
            name: Opaque(self._files[-1], head.line, f"{name} is set within {head.name}()", hints) for name in names
        }

    def _expand(self, arguments: Iterable[Argument]) -> Elements:
        expanded = (expand(each, self._files[-1], self.variables, self._unset, self._steps) for each in arguments)
        return [element for elements in expanded for element in elements]


def _runs_code(values: Elements) -> bool:
    """Whether these arguments of cmake_language() may run or defer a command."""
    return any(isinstance(each, Opaque) or each.text in ("CALL", "EVAL", "DEFER") for each in values[:1])


def _without_start(path: str) -> str:
    return re.sub(r"^\$\{\w+\}/|^/", "", path)
