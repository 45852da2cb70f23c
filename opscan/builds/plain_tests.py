"""Spares the open run the tests whose CMake can name nothing outside their own directory.

Most tests only add their subdirectories, or call a macro that the run would not follow anyway.
A large repository has thousands of such files. Any other command makes a file run.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from opscan.builds.stand_ins import StandIns
from opscan.cmake.evaluator.commands import ACTIONS
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.syntax import CMakeSyntaxError, Command, parse
from opscan.tree import Tree, Unreadable

_LICENCE = re.compile(r"\A(?:#(?!\[).*\n)+")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_MAY_LEAD_OUT = re.compile(r"\.\.|\*\*|[$\\]")
_HERE = "CMAKE_CURRENT_SOURCE_DIR"
_SETTING_NOTHING = ("if", "elseif", "else", "endif", "add_subdirectory")


class _Uses(NamedTuple):
    """What a plain file takes from the directories above it."""

    macros: set[str]
    variables: set[str]  # each is a whole argument of one of the macros


class PlainTests:
    def __init__(self, tree: Tree, stand_ins: StandIns) -> None:
        self._tree = tree
        self._stand_ins = stand_ins
        self._by_text: dict[str, _Uses | None] = {}
        self._by_file: dict[str, _Uses | None] = {}

    def stay_inside(self, files: Sequence[str], machine: Machine) -> bool:
        """Whether these files are plain, if the machine enters the first of them now."""
        for file in files:
            uses = self._uses(file)
            if uses is None or not all(self._is_skipped(name, machine) for name in uses.macros):
                return False
            for name in uses.variables:
                words = machine.unknowns.possible(machine.variables.own(name) or "")
                if any("/" in word or "." in word for word, _ in words):
                    return False
        return True

    def _is_skipped(self, macro: str, machine: Machine) -> bool:
        for definition in machine.definitions.get(macro, [])[-1:]:
            summary = self._stand_ins.summaries.get((definition.head.file, definition.head.line))
            return summary is not None and summary.is_enough
        return False

    def _uses(self, file: str) -> _Uses | None:
        if file not in self._by_file:
            try:
                text = _LICENCE.sub("", self._tree.text(file))
                if text not in self._by_text:
                    self._by_text[text] = _uses_of(parse(text))
                self._by_file[file] = self._by_text[text]
            except (Unreadable, CMakeSyntaxError):
                self._by_file[file] = None
        return self._by_file[file]


def _uses_of(commands: Sequence[Command]) -> _Uses | None:
    """None unless the file is plain."""
    uses = _Uses(set(), set())
    inside = [_HERE]  # the variables that hold only paths in the directory
    depth = 0
    for command in commands:
        texts = [argument.text for argument in command.arguments]
        depth += (command.name in ("if", "foreach")) - (command.name in ("endif", "endforeach"))
        known = list(inside)
        match command.name, texts:
            case "message", [first, *_] if not first.endswith("_ERROR"):
                continue
            case "foreach", [variable, items] if _REFERENCE.fullmatch(items):
                inside.append(variable)
            case "endforeach", _ if len(inside) > 1:
                inside.pop()
            case "file", ["GLOB", variable, *rest] if depth == 0 and _is_from_here(rest):
                inside.append(variable)
            case "list", ["REMOVE_ITEM", *_]:
                pass
            case name, _ if name in _SETTING_NOTHING:
                pass
            case name, _ if name not in ACTIONS:
                uses.macros.add(name)
                whole = [match[1] for text in texts if (match := _REFERENCE.fullmatch(text))]
                uses.variables.update(variable for variable in whole if variable not in inside)
                texts = [text for text in texts if not _REFERENCE.fullmatch(text)]
            case _:
                return None
        if any(_may_lead_out(text, known) for text in texts):
            return None
    return uses


def _is_from_here(glob: Sequence[str]) -> bool:
    return "RELATIVE" not in glob or glob[:2] == ["RELATIVE", f"${{{_HERE}}}"]


def _may_lead_out(text: str, inside: Sequence[str]) -> bool:
    rest = _REFERENCE.sub(lambda match: "" if match[1] in inside else "$", text)
    return _MAY_LEAD_OUT.search(rest) is not None
