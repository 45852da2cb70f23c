"""What CMake commands tell before they run: where a block ends, and which variables they may set."""

import re
from collections.abc import Sequence

from opscan.cmake.syntax import CMakeSyntaxError, Command

BLOCKS = {name: f"end{name}" for name in ("if", "foreach", "while", "function", "macro", "block")}
READING_COMMANDS = re.compile(r"message|add_\w+|target_\w+|install|project|cmake_\w+_required|set_\w*propert\w+")
_CONSTANTS = {
    **dict.fromkeys(("1", "ON", "YES", "TRUE", "Y"), True),
    **dict.fromkeys(("0", "OFF", "NO", "FALSE", "N"), False),
}


def constant_truth(branch: Command) -> bool | None:
    """Whether the test of an if(), elseif() or else() holds; None unless it is a constant."""
    if branch.name == "else":
        return True
    return _CONSTANTS.get(branch.arguments[0].text.upper()) if len(branch.arguments) == 1 else None


def results(command: str, arguments: Sequence[str]) -> list[str]:
    """The variables that a command may set: any that it names, except the list that list() merely reads."""
    if command == "list" and arguments[:1] in (["LENGTH"], ["GET"], ["FIND"], ["JOIN"], ["SUBLIST"]):
        arguments = arguments[-1:]
    elif command == "list" and arguments[:1] not in (["POP_BACK"], ["POP_FRONT"], ["TRANSFORM"]):
        arguments = arguments[1:2]
    return [each for each in arguments if re.fullmatch(r"[A-Za-z_][\w.-]*", each)]


def assigned(commands: Sequence[Command]) -> set[str]:
    names = set()
    for each in commands:
        texts = [argument.text for argument in each.arguments]
        if each.name in ("set", "unset") or (each.name == "foreach" and "IN" not in texts):
            names.update(texts[:1])
        elif each.name == "foreach":
            names.update(texts[: texts.index("IN")])
        elif each.name not in ("if", "elseif", "while") and not READING_COMMANDS.fullmatch(each.name):
            names.update(results(each.name, texts))
    return names


def block_marks(commands: Sequence[Command], start: int) -> list[int]:
    """The positions of the command that opens a block, of its elseif() and else(), and of the one that closes it."""
    head = commands[start]
    marks, depth = [start], 0
    for index in range(start + 1, len(commands)):
        name = commands[index].name
        if not depth and (name == BLOCKS[head.name] or (head.name == "if" and name in ("else", "elseif"))):
            marks.append(index)
            if name == BLOCKS[head.name]:
                return marks
        depth += (name in BLOCKS) - (name in BLOCKS.values())
    raise CMakeSyntaxError(head.line, f"this {head.name}() has no {BLOCKS[head.name]}()")


def exported(commands: Sequence[Command]) -> list[Command]:
    """The set() and unset() that reach the calling function or the parent directory."""
    changing = (each for each in commands if each.name in ("set", "unset") and len(each.arguments) > 1)
    return [each for each in changing if each.arguments[-1].text == "PARENT_SCOPE"]
