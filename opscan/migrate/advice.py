"""What a migration leaves to do by hand, in files that it never edits."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from opscan.cmake.syntax import CMakeSyntaxError, Command, parse
from opscan.cpp.opdef import sdk
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.outcome import Move, Remark
from opscan.repo.build import CMAKE_FILE
from opscan.repo.kernel_configs import (
    KERNEL_OPTIONS,
    KernelOptions,
    Malformed,
    binary_config_files,
    read_kernel_options,
)
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree import Unreadable

_SEARCH = "check_op_supported"


class Adviser:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _kernel_options(self) -> list[KernelOptions] | Remark:
        try:
            return read_kernel_options(self._repository.tree)
        except Malformed as error:
            return Remark(*error.problem)

    def for_gains(self, operator: Operator, move: Move, keys: Keys) -> Iterator[Remark]:
        """The places that keep SoC names, and lack the gained SoC."""
        for gained in move.gains:
            configs = binary_config_files(self._repository.layout, operator.directory)
            if gained not in configs and (model := next((configs[soc] for soc in move.socs if soc in configs), None)):
                yield Remark(model[0], 1, f"there is no such binary config in config/{gained}/")
            yield from self._kernel_options_for(operator, move, gained)
            for file, command in keys.files.naming_only(move.socs[0], gained):
                if not _holds_key(keys, file, command):
                    yield Remark(file, command.line, f"this {command.name}() names {move.socs[0]}, but not {gained}")

    def _kernel_options_for(self, operator: Operator, move: Move, gained: str) -> Iterator[Remark]:
        entries = self._kernel_options
        if isinstance(entries, Remark):
            yield entries._replace(message=f"cannot tell whether {gained} has an entry: the file {entries.message}")
            return
        types = operator.types
        own = [each for each in entries if each.type in types]
        if own and not any(gained in each.compute_units for each in own):
            model = next((each for each in own if {*move.socs, move.arch} & {*each.compute_units}), own[0])
            yield Remark(KERNEL_OPTIONS, model.line, f"no entry for {model.type} names {gained}")


def _holds_key(keys: Keys, file: str, command: Command) -> bool:
    return any(key.file == file and key.written in command.arguments for call in keys.before.calls for key in call.keys)


def outdated_search(repository: Repository) -> Remark | None:
    """Where the build decides support by searching for AddConfig alone, unless Opscan.cmake takes that over."""
    found = None
    for file, commands in _build_scripts(repository):
        if any(each.name == "include" and _is_opscan_module(each) for each in commands):
            return None
        for index, command in enumerate(commands):
            name = command.arguments[0].text.lower() if command.arguments else ""
            if command.name in ("function", "macro") and name == _SEARCH:
                body = " ".join(_body(commands[index:]))
                if sdk.BY_NAME in body and sdk.BY_ARCH not in body:
                    found = Remark(
                        file,
                        command.line,
                        f"{_SEARCH} searches for {sdk.BY_NAME} alone, so moved operators would drop out of the build;"
                        " replace it with Opscan.cmake, from the directory that `opscan cmake --module-path` prints",
                    )
    return found


def _build_scripts(repository: Repository) -> Iterator[tuple[str, list[Command]]]:
    for file in (CMAKE_FILE, *(each for each in repository.layout.files("cmake") if each.endswith(".cmake"))):
        with suppress(Unreadable, CMakeSyntaxError):  # then there is no build that could drop an operator
            text = repository.tree.text(file)
            if _SEARCH in text.lower() or "Opscan" in text:
                yield file, parse(text)


def _is_opscan_module(include: Command) -> bool:
    return any(os.path.basename(each.text) in ("Opscan", "Opscan.cmake") for each in include.arguments[:1])


def _body(commands: Iterable[Command]) -> Iterator[str]:
    for command in commands:
        if command.name in ("endfunction", "endmacro"):
            return
        yield from (each.text for each in command.arguments)
