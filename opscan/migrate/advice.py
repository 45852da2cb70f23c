"""What a migration leaves to do by hand, in files that it never edits."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from opscan.cmake import CMAKE_FILE, CMakeSyntaxError, Command, parse
from opscan.cpp.opdef import sdk
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.outcome import Move, Remark
from opscan.repo import Operator, Repository
from opscan.repo.kernel_configs import (
    KERNEL_OPTIONS,
    KernelOptions,
    Malformed,
    binary_config_files,
    read_kernel_options,
)
from opscan.repo.readme import read_product_table
from opscan.tree import Unreadable

_SEARCH = "check_op_supported"


class Adviser:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def notes_on_gains(self, operator: Operator, move: Move, keys: Keys) -> Iterator[Remark]:
        """Yield the places that keep SoC names, and that lack a gained SoC."""
        for gained in move.gains:
            yield from self._binary_config_notes(operator, move, gained)
            yield from self._kernel_option_notes(operator, move, gained)
            yield from _cmake_notes(keys, move.socs[0], gained)
        for gained in move.gains:
            yield from self._readme_notes(operator, gained)

    def _binary_config_notes(self, operator: Operator, move: Move, gained: str) -> Iterator[Remark]:
        configs = binary_config_files(self._repository.layout, operator.directory)
        of_siblings = [file for soc in move.socs for file in configs.get(soc, ())]
        if of_siblings and gained not in configs:
            yield Remark(of_siblings[0], 1, f"there is no such binary config in config/{gained}/")

    @cached_property
    def _kernel_options(self) -> list[KernelOptions] | Remark:
        try:
            return read_kernel_options(self._repository.tree)
        except Malformed as error:
            return Remark(*error.problem)

    def _kernel_option_notes(self, operator: Operator, move: Move, gained: str) -> Iterator[Remark]:
        entries = self._kernel_options
        if isinstance(entries, Remark):
            yield entries._replace(message=f"cannot tell whether {gained} has an entry: the file {entries.message}")
            return
        types = operator.types
        own = [entry for entry in entries if entry.type in types]
        if not own or any(gained in entry.compute_units for entry in own):
            return
        of_siblings = [entry for entry in own if {*move.socs, move.arch}.intersection(entry.compute_units)]
        nearest = (of_siblings or own)[0]
        yield Remark(KERNEL_OPTIONS, nearest.line, f"no entry for {nearest.type} names {gained}")

    def _readme_notes(self, operator: Operator, gained: str) -> Iterator[Remark]:
        if operator.is_flat:  # the README of a flat project is not about one operator
            return
        table = read_product_table(self._repository.tree, operator.directory)
        if gained in table.denials:
            yield Remark(table.file, table.denials[gained], f"this row denies {gained}; mark it √")
        elif table.problem:
            yield Remark(*table.problem)


def _cmake_notes(keys: Keys, sibling: str, gained: str) -> Iterator[Remark]:
    key_arguments = {(key.file, key.written) for call in keys.before.calls for key in call.keys}
    for file, command in keys.files.naming_only(sibling, gained):
        if not any((file, argument) in key_arguments for argument in command.arguments):
            yield Remark(file, command.line, f"this {command.name}() names {sibling}, but not {gained}")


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
