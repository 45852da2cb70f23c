"""Checks that a CMake variable serves only an operator's tiling keys, so that it may be edited."""

import re
from collections.abc import Collection, Iterator, Sequence

from opscan.builds.operator_cmake import BY_ARCH, BY_SOC, TILING_DIR
from opscan.cmake import Argument, Command
from opscan.editing.edits import Unsafe

_TILING_KEYWORDS = (BY_ARCH, BY_SOC, TILING_DIR)
_KEYWORD = re.compile(r"[A-Z_]+")
_INNER_REFERENCE = re.compile(r"\$\{[^${}]*\}")
_COMPUTED_NAME = re.compile(rf"\$\{{((?:[\w.-]*{_INNER_REFERENCE.pattern})+[\w.-]*)\}}")


class Readers:
    """The commands that can see the variables of one operator, each with its file."""

    def __init__(
        self,
        commands: Sequence[tuple[str, Command]],
        module_calls: Collection[tuple[str, int]],
    ) -> None:
        self._commands = commands
        self._module_calls = module_calls

    def check(self, variable: str, harmless_keywords: Sequence[str]) -> None:
        """Raise Unsafe if the variable or a copy is read as anything but keys or directories.

        Any command may also read it after one of the harmless keywords.
        """
        variables = [variable]
        for name in variables:  # The list grows on the way.
            for file, command in self._commands:
                is_module_call = (file, command.line) in self._module_calls
                allowed = _TILING_KEYWORDS if is_module_call else harmless_keywords
                for keyword, argument in _mentions(command, name, is_module_call):
                    copy = assigned_variable(command)
                    if copy and "$" not in copy and not outlives_directory(command):
                        if copy not in variables:
                            variables.append(copy)
                    elif keyword not in allowed:
                        raise Unsafe(file, argument.line, f"{command.name}() reads {name} too")


def assigned_variable(command: Command) -> str | None:
    match command.name, [argument.text for argument in command.arguments[:2]]:
        case ("set", [variable, *_]) | ("list", ["APPEND" | "PREPEND", variable]):
            return str(variable)
    return None


def outlives_directory(command: Command) -> bool:
    return any(argument.text in ("CACHE", "PARENT_SCOPE") for argument in command.arguments)


def _mentions(
    command: Command,
    variable: str,
    is_module_call: bool,
) -> Iterator[tuple[str, Argument]]:
    """Yield each argument that may read the variable, with the last keyword before it."""
    if command.name in ("message", "unset"):
        return
    arguments = command.arguments
    if assigned_variable(command):
        arguments = arguments[2:] if command.name == "list" else arguments[1:]
    # Many commands take a variable by its bare name. But a macro also lists its keywords that way.
    lists_keywords = variable in _TILING_KEYWORDS and command.name in (
        "set",
        "cmake_parse_arguments",
    )
    keyword = ""
    for argument in arguments:
        text = argument.text
        if _KEYWORD.fullmatch(text) and (is_module_call or text != variable):
            keyword = text
        elif _may_read(text, variable, by_bare_name=not lists_keywords):
            yield keyword, argument


def _may_read(text: str, variable: str, by_bare_name: bool) -> bool:
    if f"${{{variable}}}" in text:
        return True
    if by_bare_name and variable in text and variable in re.findall(r"[\w-]+", text):
        return True
    # `${SUPPORT_${KIND}}` may be any variable that starts so.
    # `${${NAME}}` needs the bare name somewhere.
    for name in _COMPUTED_NAME.findall(text):
        fixed_parts = _INNER_REFERENCE.split(name)
        if any(fixed_parts) and re.fullmatch(".*".join(map(re.escape, fixed_parts)), variable):
            return True
    return False
