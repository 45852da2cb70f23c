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
from opscan.facts import Problem
from opscan.files import Unreadable, read_source
from opscan.repo.cmake_outline import BLOCKS, READING_COMMANDS, assigned, block_marks, exported, results
from opscan.repo.cmake_syntax import Argument, CMakeSyntaxError, Command, parse

_REFERENCE = re.compile(r"(?<!\\)\$(ENV|CACHE)?\{([^${}]*)\}")
_ESCAPE = re.compile(r"\\(\r?\n|[^;])")
_SEPARATOR = re.compile(r"(?<!\\);")
CMAKE_FILE = "CMakeLists.txt"
_LONGEST_VALUE = 64 * 1024
# These name directories, so they are left as written. NUL stands for their `$` until expansion is over.
_DIRECTORY_VARIABLES = frozenset({"CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"})
_ROOT_VARIABLES = frozenset({"CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"})
_IMPLICIT_PARAMETERS = ("ARGC", "ARGN", "ARGV", *(f"ARGV{digit}" for digit in range(10)))
_CONSTANTS = dict.fromkeys(("1", "ON", "YES", "TRUE", "Y"), True) | dict.fromkeys(
    ("0", "OFF", "NO", "FALSE", "N"), False
)


class Word(NamedTuple):
    """One element of a list."""

    text: str
    file: str
    line: int
    written: Argument | None = None  # the argument that spells it out, if no variable is part of that
    start: int = 0  # of its text, in the file


class Opaque(NamedTuple):
    file: str
    line: int
    reason: str
    hints: tuple[str, ...] = ()  # texts that it may hold or be made from


class Invocation(NamedTuple):
    name: str
    arguments: tuple[Word | Opaque, ...]
    file: str
    line: int
    guards: tuple[Command, ...]  # the `if` and other blocks that it stands in


Variables = dict[str, tuple[Word, ...] | Opaque]


class Script:
    def __init__(self, root: str, wanted: frozenset[str] = frozenset()) -> None:
        self._root, self._wanted = root, wanted
        self.variables: Variables = {}
        self.invocations: list[Invocation] = []  # of the wanted commands
        self.errors: list[Problem] = []
        self.inherited: dict[str | None, Variables] = {}  # at the add_subdirectory of a name; None if that is computed
        self.assignments: list[tuple[str, Sequence[Word | Opaque]]] = []  # of every set() and append, in any scope
        self.unread_files: list[Opaque] = []  # that an include() names
        self.unfollowed: list[Opaque] = []  # commands that may run any other
        self._unread_include: Opaque | None = None
        self._defined: dict[str, tuple[str, Command, Sequence[Command]]] = {}  # functions and macros: file, head, body
        self._guards: list[Command] = []
        self._files: list[str] = []
        self._steps = limits.Budget("evaluation", limits.EVALUATION_STEPS, "steps")

    def run_file(self, file: str, text: str | None = None) -> None:
        try:
            self.run(parse(read_source(os.path.join(self._root, file)) if text is None else text), file)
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

    def _call(self, command: Command, values: Sequence[Word | Opaque]) -> None:
        """Runs one of the file's own functions or macros, on the variables of the place that calls it."""
        file, head, body = self._defined[command.name]
        before = self.variables
        passed = Opaque(self._files[-1], command.line, f"it is an argument of {command.name}()", _hints(values))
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
        named = [each for argument in command.arguments[:1] for each in self._expand(argument)]
        name = _without_start(named[0].text) if named and isinstance(named[0], Word) else None
        self.inherited[name and os.path.normpath(name)] = dict(self.variables)
        self._steps.spend(len(self.variables) // 16)
        if name:
            file = os.path.normpath(os.path.join(os.path.dirname(self._files[0]), name, CMAKE_FILE))
            with suppress(Unreadable, CMakeSyntaxError):  # CMake stops there, so no value comes back
                text = read_source(os.path.join(self._root, file))
                self._take_exports(file, parse(text) if "PARENT_SCOPE" in text else ())

    def _take_exports(self, file: str, commands: Sequence[Command]) -> None:
        for each in exported(commands):
            name, *texts = (argument.text for argument in each.arguments)
            cause = Opaque(file, each.line, f"{name} is set here, with PARENT_SCOPE", tuple(texts[:64]))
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
        before = self.variables
        outcomes: list[Variables] = []
        for guard, body in branches:
            texts = [each.text.upper() for each in guard.arguments]
            holds = True if guard.name == "else" else _CONSTANTS.get(texts[0]) if len(texts) == 1 else None
            if holds is not False:
                shown = guard._replace(arguments=(*branches[0][0].arguments, *guard.arguments)) if outcomes else guard
                outcomes.append(self._run_guarded(shown, body, dict(before)))
            if holds:
                break
        else:
            outcomes.append(before)
        self.variables = outcomes[0]
        for name in {name for each in outcomes for name in each}:
            values = [each.get(name, ()) for each in outcomes]
            if all(value is values[0] for value in values):
                continue
            if any(_texts(value) != _texts(values[0]) or isinstance(value, Opaque) for value in values):
                hints = tuple(dict.fromkeys(text for value in values for text in _texts(value)))
                reason = f"{name} depends on the if() here"
                self.variables[name] = Opaque(self._files[-1], branches[0][0].line, reason, hints)

    def _run_command(self, command: Command) -> None:
        name = command.name
        if name == "add_subdirectory":
            self._add_subdirectory(command)
        if name not in self._wanted and name not in self._defined and READING_COMMANDS.fullmatch(name):
            return
        values = [each for argument in command.arguments for each in self._expand(argument)]
        self._steps.spend(1 + len(values))
        if name in self._wanted:
            self.invocations.append(Invocation(name, tuple(values), self._files[-1], command.line, tuple(self._guards)))
        elif name in self._defined:
            self._call(command, values)
        elif name in ("set", "unset") and values and isinstance(values[0], Word):
            self._set(command, values[0].text, values[1:] if name == "set" else [])
        elif name == "include":
            self._include(command, values)
        elif name == "cmake_language" and _runs_code(values):
            cause = Opaque(self._files[-1], command.line, "opscan does not follow cmake_language()")
            self.unfollowed.append(cause)
            self._forget_all(cause)
        elif not (name == "list" and self._list(values)):
            for target in results(name, [each.text if isinstance(each, Word) else "" for each in values]):
                reason = f"{target} is computed by {name}()"
                self.variables[target] = Opaque(self._files[-1], command.line, reason, _hints(values))
            if name in ("set", "list") and any(isinstance(each, Opaque) for each in values[: 1 + (name == "list")]):
                self._forget_all(Opaque(self._files[-1], command.line, "the name of the variable set here is computed"))

    def _set(self, command: Command, name: str, values: Sequence[Word | Opaque]) -> None:
        texts = [each.text if isinstance(each, Word) else "" for each in values]
        is_exported, is_cached = texts[-1:] == ["PARENT_SCOPE"], "CACHE" in texts[-4:]
        values = values[: -1 if is_exported else texts.index("CACHE") if is_cached else None]
        self.assignments.append((name, values))
        if not (is_exported or (is_cached and name in self.variables and texts[-1] != "FORCE")):
            self._store(name, values)

    def _store(self, name: str, values: Sequence[Word | Opaque]) -> None:
        opaque = next((each for each in values if isinstance(each, Opaque)), None)
        words = tuple(each for each in values if isinstance(each, Word))
        self.variables[name] = opaque._replace(hints=(*opaque.hints, *_texts(words))[:64]) if opaque else words

    def _list(self, values: Sequence[Word | Opaque]) -> bool:
        match values:
            case [Word(text="APPEND" | "PREPEND" as operation), Word(text=name), *given]:
                old = self._value(name)
                kept: Sequence[Word | Opaque] = [old] if isinstance(old, Opaque) else old if any(_texts(old)) else []
                self._steps.spend(len(kept))
                self.assignments.append((name, given))
                self._store(name, [*kept, *given] if operation == "APPEND" else [*given, *kept])
                return True
        return False

    def _include(self, command: Command, values: Sequence[Word | Opaque]) -> None:
        name = values[0].text if values and isinstance(values[0], Word) else "$"
        # A variable from outside has left nothing before the `/`. Those that start such a path name the root.
        start = "" if name.startswith("/") else self._files[-1 if "CMAKE_CURRENT_LIST_DIR" in name else 0]
        path = os.path.normpath(os.path.join(os.path.dirname(start), _without_start(name)))
        is_found = os.path.isfile(f"{self._root}/{path}")
        if is_found and path not in self._files and len(self._files) < limits.INCLUDE_DEPTH:
            self.run_file(path)
        else:
            self._unread_include = Opaque(self._files[-1], command.line, "this include() may set it, and was not found")
            is_module = "$" not in name and "/" not in name and not name.endswith(".cmake")
            self.unread_files += [] if is_module or "OPTIONAL" in _hints(values) else [self._unread_include]

    def _forget_all(self, cause: Opaque) -> None:
        self.variables = dict.fromkeys(self.variables, cause)
        self._unread_include = cause

    def _blurred(self, names: Iterable[str], head: Command, body: Sequence[Command]) -> Variables:
        hints = tuple(argument.text for each in (head, *body[:8]) for argument in each.arguments)[:64]
        return {
            name: Opaque(self._files[-1], head.line, f"{name} is set within {head.name}()", hints) for name in names
        }

    def _value(self, name: str) -> tuple[Word, ...] | Opaque:
        return self.variables.get(name, self._unread_include or ())

    def _expand(self, argument: Argument) -> Sequence[Word | Opaque]:
        """The list elements that an argument stands for. Only a quoted one keeps empty elements."""
        file, text = self._files[-1], argument.text
        if argument.kind != "bracket" and (whole := _REFERENCE.fullmatch(text)) and whole[2] in self.variables:
            value = self.variables[whole[2]]
            if not whole[1]:
                return (
                    [value]
                    if isinstance(value, Opaque)
                    else [each for each in value if each.text or argument.kind == "quoted"]
                )
        if argument.kind != "bracket":
            while reference := _REFERENCE.search(text):
                name = reference[2]
                value = (
                    Opaque(file, argument.line, f"{reference[0]} comes from outside")
                    if reference[1]
                    else self._value(name)
                )
                if name in _DIRECTORY_VARIABLES:
                    replacement = f"\0<{name}>"
                elif isinstance(value, Opaque) and name not in _ROOT_VARIABLES:
                    return [value._replace(hints=(*value.hints, argument.text)[-64:])]
                else:
                    replacement = "" if isinstance(value, Opaque) else ";".join(_texts(value))
                text = text[: reference.start()] + replacement.replace("$", "\0") + text[reference.end() :]
                self._steps.spend(1 + len(text) // 256)
                if len(text) > _LONGEST_VALUE:
                    raise limits.LimitExceeded("the length of a CMake value", _LONGEST_VALUE, "characters")
            text = re.sub(r"\0<(\w+)>", r"${\1}", text).replace("\0", "$") if "\0" in text else text
            text = _ESCAPE.sub(lambda escape: "" if "\n" in escape[1] else escape[1], text) if "\\" in text else text
        written = argument if text == argument.text else None
        words, offset = [], 0
        for element in _SEPARATOR.split(text):
            if element or argument.kind != "unquoted":
                line = argument.line + (text.count("\n", 0, offset) if written else 0)
                words.append(Word(element, file, line, written, argument.start + offset))
            offset += len(element) + 1
        return words


def _runs_code(values: Sequence[Word | Opaque]) -> bool:
    """Whether these arguments of cmake_language() may run or defer a command."""
    return any(isinstance(each, Opaque) or each.text in ("CALL", "EVAL", "DEFER") for each in values[:1])


def _without_start(path: str) -> str:
    return re.sub(r"^\$\{\w+\}/|^/", "", path)


def _hints(values: Sequence[Word | Opaque]) -> tuple[str, ...]:
    return tuple(text for each in values for text in _texts(each if isinstance(each, Opaque) else (each,)))[:64]


def _texts(value: Sequence[Word] | Opaque) -> tuple[str, ...]:
    return value.hints if isinstance(value, Opaque) else tuple(word.text for word in value)
