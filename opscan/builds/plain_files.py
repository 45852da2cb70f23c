"""Spares the open run the CMake files that can name nothing outside their own operator.

Most operators and tests only add their subdirectories, or call a macro that the run would not
follow anyway. A large repository has thousands of such files. A file is plain if none of its
commands can make a path out of other text, and if none of its words or variables leads out.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from opscan.builds.dependencies import (
    DEPENDENCIES,
    DEPENDS_SUFFIX,
    TAKES_ONLY_DEPENDENCIES,
    Dependency,
)
from opscan.builds.reading import Reading
from opscan.builds.stand_ins import StandIns, Summary
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.syntax import CMakeSyntaxError, Command, in_blocks, parse
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join, parent
from opscan.tree.roles import is_test_or_example

_HERE = "CMAKE_CURRENT_SOURCE_DIR"
_LICENCE = re.compile(r"\A(?:#(?!\[).*\n)+")
_WITHOUT_EFFECT = re.compile(r'\n[ \t]*(?:#(?!\[).*|message\(STATUS "[^"\\\n]*"\))')
_LOOKS_FOR_CMAKE = re.compile(r'EXISTS "\$\{(\w+)\}/CMakeLists\.txt"')
_COMMAND = re.compile(r"\n[ \t]*(\w+)[ \t]*\(\s*(\w*)[ \t]*(\w*)")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_CLIMB = re.compile(rf"\$\{{{_HERE}\}}((?:/\.\.)+)(?=[/\s)\"])")
# Each of these starts with plain text, which makes the search many times quicker than one pattern.
_LEADING_OUT = ("..", "**", "\\", "[[", "[=", ".$", "}.", "CACHE", "PARENT_SCOPE", "_ERROR")
_MAY_LEAD_OUT = [
    re.compile(pattern)
    for pattern in (
        r"\$(?!\{\w+\})",
        rf'\$(?<=[\s(";]\$)\{{(?!{_HERE}\}})\w+\}}[^\s)"]',  # a path that starts at a variable
        rf"RELATIVE(?!\s+\$\{{{_HERE}\}}\s)",
        r"\(\s*CMAKE_",
    )
]
_HARMLESS_FORMS = {"file": ("GLOB",), "list": ("REMOVE_ITEM", "APPEND")}
_HARMLESS = frozenset(
    {"if", "elseif", "else", "endif", "foreach", "endforeach"}
    | {"add_subdirectory", "file", "list", "message", "set"}
)
_DECLARING = re.compile(f"{DEPENDENCIES}|{DEPENDS_SUFFIX}|{TAKES_ONLY_DEPENDENCIES}")
_NAME = re.compile(r"[a-z][\w.]*", re.ASCII)


class PlainOperator(NamedTuple):
    """All that a run of its files would show. Its tests add nothing."""

    dependencies: list[Dependency]
    summaries: list[tuple[str, Reading]]  # of the macros, each with the file that calls it


class _Uses(NamedTuple):
    """What a plain file takes from the directories above it."""

    macros: set[str]
    variables: set[str]
    inherited: set[str]  # those of the variables that the file need not have set itself
    climb: int = 0  # how many directories its paths go up


class PlainFiles:
    def __init__(self, tree: Tree, stand_ins: StandIns) -> None:
        self._tree = tree
        self._stand_ins = stand_ins
        self._texts: dict[str, str | None] = {}
        self._uses_by_text: dict[str, _Uses | None] = {}
        self._commands_by_text: dict[str, list[Command] | None] = {}

    def stay_inside(self, directory: str, files: Sequence[str], machine: Machine) -> bool:
        """Whether an operator's files are plain, if the machine enters the first of them now."""
        uses = self._uses(directory, files)
        if uses is None or not all(self._summary(name, machine) for name in uses.macros):
            return False
        return not any("/" in word or "." in word for word in _given(uses, machine))

    def operator(
        self, directory: str, files: Sequence[str], machine: Machine
    ) -> PlainOperator | None:
        """None unless the files are plain, and spell out each dependency that they declare."""
        code = [file for file in files if not is_test_or_example(file)]
        uses = self._uses(directory, code)
        if uses is None or not self.stay_inside(directory, files, machine):
            return None
        given = " ".join(_given(uses, machine))
        if _DECLARING.search(given) or not given.isascii():
            return None
        plain = PlainOperator([], [])
        for file in code:
            text = self._texts[file] or ""
            if (commands := self._commands(text)) is None:
                return None
            for command in commands:
                if not self._add(plain, command, file, files, uses, machine):
                    return None
        return plain

    def _add(
        self,
        plain: PlainOperator,
        command: Command,
        file: str,
        files: Collection[str],
        uses: _Uses,
        machine: Machine,
    ) -> bool:
        """False if only a run can tell what the command does."""
        words = [argument.text for argument in command.arguments]
        if command.name == "message":
            return True
        if command.name == "add_subdirectory" and "$" not in "".join(words[:1]):
            return join(join(parent(file), "".join(words[:1])), CMAKE_FILE) in files
        summary = None if command.name in _HARMLESS else self._summary(command.name, machine)
        if summary is None:
            return command.name in _HARMLESS and not _DECLARING.search(" ".join(words))
        # A macro that is not run leaves these unknown, and so they might hold anything.
        outputs = [word for word in words if word not in summary.keywords]
        if not uses.variables.isdisjoint((*outputs, *summary.variables)):
            return False
        plain.summaries.append((file, summary.reading))
        is_after = False
        for word in words:
            if word in summary.keywords:
                is_after = word == DEPENDENCIES
            elif _DECLARING.search(word) or (is_after and not _NAME.fullmatch(word)):
                return False
            elif is_after:
                line = self._line_of(word, command, file)
                plain.dependencies.append(Dependency(word, file, line, is_required=True))
        return not _DECLARING.search(command.name)

    def _line_of(self, word: str, command: Command, file: str) -> int:
        """The commands were parsed without the licence, so that copies of a file are equal."""
        skipped = self._tree.text(file).count("\n") - (self._texts[file] or "").count("\n")
        return skipped + [each.line for each in command.arguments if each.text == word][-1]

    def _summary(self, macro: str, machine: Machine) -> Summary | None:
        """None if a call of the macro would be run."""
        for definition in machine.definitions.get(macro, [])[-1:]:
            summary = self._stand_ins.summaries.get((definition.head.file, definition.head.line))
            return summary if summary and summary.is_enough else None
        return None

    def _uses(self, directory: str, files: Sequence[str]) -> _Uses | None:
        together = _Uses(set(), set(), set())
        for file in files:
            if (text := self._text(file)) is None:
                return None
            if text not in self._uses_by_text:
                self._uses_by_text[text] = _uses_of(text)
            if (uses := self._uses_by_text[text]) is None:
                return None
            if uses.climb >= file.removeprefix(directory).count("/"):
                return None
            together.macros.update(uses.macros)
            together.variables.update(uses.variables)
            together.inherited.update(uses.inherited)
        return together

    def _text(self, file: str) -> str | None:
        if file not in self._texts:
            try:
                self._texts[file] = _LICENCE.sub("", self._tree.text(file))
            except Unreadable:
                self._texts[file] = None
        return self._texts[file]

    def _commands(self, text: str) -> list[Command] | None:
        if text not in self._commands_by_text:
            try:
                self._commands_by_text[text] = [command for command, _ in in_blocks(parse(text))]
            except CMakeSyntaxError:
                self._commands_by_text[text] = None
        return self._commands_by_text[text]


def _uses_of(text: str) -> _Uses | None:
    """None unless the file is plain. Any comment that is left can only make it less so."""
    text = _LOOKS_FOR_CMAKE.sub(
        r"EXISTS ${\1}", _WITHOUT_EFFECT.sub("", "\n" + text.removeprefix("\ufeff"))
    )
    climb = max((steps.count("/") for steps in _CLIMB.findall(text)), default=0)
    text = _CLIMB.sub(f"${{{_HERE}}}/up", text) if climb else text
    if any(part in text for part in _LEADING_OUT) or any(
        each.search(text) for each in _MAY_LEAD_OUT
    ):
        return None
    commands = {(name.lower(), first) for name, first, _ in _COMMAND.findall(text)}
    if any(first not in _HARMLESS_FORMS.get(name, (first,)) for name, first in commands):
        return None
    macros = {name for name, _ in commands} - _HARMLESS
    variables = set(_REFERENCE.findall(text)) - {_HERE}
    return _Uses(macros, variables, {name for name in variables if not _is_own(name, text)}, climb)


def _is_own(variable: str, text: str) -> bool:
    """Whether the file is sure to give the variable a value before each use."""
    before, _, after = text.partition(f"${{{variable}}}")
    blocks: list[str] = []
    for name, first, second in _COMMAND.findall(before):
        name = name.lower()
        if not blocks and (name, first, second) == ("file", "GLOB", variable):
            return ")" in before.rpartition(variable)[2]
        if name in ("if", "foreach"):
            blocks.append(first if name == "foreach" else "")
        elif name in ("endif", "endforeach"):
            del blocks[-1:]
    _, end, beyond = after.partition("endforeach")
    return variable in blocks and bool(end) and f"${{{variable}}}" not in beyond


def _given(uses: _Uses, machine: Machine) -> Iterator[str]:
    """The words that the directories above may have put into the variables."""
    for name in uses.inherited:
        value = machine.variables.own(name) or machine.variables.cache.get(name) or ""
        yield from (word for word, _ in machine.unknowns.possible(value))
