"""What a migration leaves to do by hand."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from opscan.cmake import CMakeSyntaxError, Command, is_cmake_file, parse
from opscan.definitions.kernel_configs import (
    KernelOptions,
    Malformed,
    binary_config_files,
    read_kernel_options,
)
from opscan.definitions.operator import Operator
from opscan.definitions.readme import read_product_table
from opscan.editing.edits import Remark
from opscan.layout.roles import Role, names_of
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.outcome import Move
from opscan.migrate.source_file import SourceFile
from opscan.model import Repository
from opscan.tree.paths import is_within, join

_NOT_BUILT = names_of(Role.BUILD_OUTPUT, Role.VENDORED)
_WORD = re.compile(r"\w+")
_SERVER_TYPE = "HcclServerType"
_SERVER_TYPE_CALL = re.compile(rf"(?:\.|->)\s*{_SERVER_TYPE}\s*\(")
_TYPE_AND_SOC = re.compile(r'[^,]+(?:,\s*(?:(?P<soc>"+)|nullptr)\s*)?')


class Adviser:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._kernel_options: dict[str, list[KernelOptions] | Remark] = {}

    def notes_on_gains(
        self,
        operator: Operator,
        source: SourceFile,
        move: Move,
        keys: Keys,
    ) -> Iterator[Remark]:
        """Yield the places that keep SoC names, and that lack a gained SoC."""
        if move.gains:
            yield from _server_type_notes(source, move)
        for gained in move.gains:
            yield from self._binary_config_notes(operator, move, gained)
            yield from self._kernel_option_notes(operator, move, gained)
            yield from self._cmake_notes(operator, keys, move.socs[0], gained)
            yield from self._readme_notes(operator, gained)

    def _binary_config_notes(self, operator: Operator, move: Move, gained: str) -> Iterator[Remark]:
        configs = binary_config_files(self._repository.layout, operator.directory)
        of_siblings = [file for soc in move.socs for file in configs.get(soc, ())]
        if of_siblings and gained not in configs:
            yield Remark(of_siblings[0], 1, f"there is no such binary config in config/{gained}/")

    def _read_kernel_options(self, file: str) -> list[KernelOptions] | Remark:
        if file not in self._kernel_options:
            try:
                self._kernel_options[file] = read_kernel_options(self._repository.tree, file)
            except Malformed as error:
                self._kernel_options[file] = Remark(*error.problem)
        return self._kernel_options[file]

    def _kernel_option_notes(self, operator: Operator, move: Move, gained: str) -> Iterator[Remark]:
        file = self._repository.builds.of(operator.directory).kernel_options
        entries = self._read_kernel_options(file)
        if isinstance(entries, Remark):
            message = f"cannot tell whether {gained} has an entry: the file {entries.message}"
            yield entries._replace(message=message)
            return
        types = operator.types
        own = [entry for entry in entries if entry.type in types]
        if not own or any(gained in entry.compute_units for entry in own):
            return
        of_siblings = [
            entry for entry in own if {*move.socs, move.arch}.intersection(entry.compute_units)
        ]
        nearest = (of_siblings or own)[0]
        yield Remark(file, nearest.line, f"no entry for {nearest.type} names {gained}")

    def _readme_notes(self, operator: Operator, gained: str) -> Iterator[Remark]:
        if operator.is_flat:  # the README of a flat project is not about one operator
            return
        table = read_product_table(self._repository.tree, operator.directory)
        if gained in table.denials:
            yield Remark(table.file, table.denials[gained], f"this row denies {gained}; mark it √")
        elif table.problem:
            yield Remark(*table.problem)

    def _cmake_notes(
        self, operator: Operator, keys: Keys, sibling: str, gained: str
    ) -> Iterator[Remark]:
        """The commands outside the tests that name the sibling alone, other than as a key."""
        key_places = {(key.file, key.start) for call in keys.calls for key in call.keys}
        for file, command in self._commands_naming(operator.directory, sibling):
            has_key = any(
                (file, argument.start + word.start()) in key_places
                for argument in command.arguments
                for word in _WORD.finditer(argument.text)
            )
            if not has_key and not _names(command, gained):
                message = f"this {command.name}() names {sibling}, but not {gained}"
                yield Remark(file, command.line, message)

    def _commands_naming(self, directory: str, soc: str) -> Iterator[tuple[str, Command]]:
        build = self._repository.builds.of(directory)
        for file in self._repository.layout.files(directory, _NOT_BUILT):
            if is_cmake_file(file) and not is_within(file, join(directory, "tests")):
                with suppress(CMakeSyntaxError):  # then no build reads it
                    commands = parse(build.files.text(file))
                    yield from ((file, command) for command in commands if _names(command, soc))


def _names(command: Command, soc: str) -> bool:
    return any(soc in _WORD.findall(argument.text.lower()) for argument in command.arguments)


def _server_type_notes(source: SourceFile, move: Move) -> Iterator[Remark]:
    """The SDK looks this setting up by the SoC's exact name, so a gained SoC gets none."""
    named: dict[str, tuple[str, int]] = {}
    for file, outline in source.outlines_with(_SERVER_TYPE_CALL):
        for call in _SERVER_TYPE_CALL.finditer(outline.code):
            line = outline.line(call.start())
            closing = outline.closing_bracket(call.end() - 1, len(outline.code))
            arguments = _TYPE_AND_SOC.fullmatch(outline.code, call.end(), closing or call.end())
            if arguments is None:
                gains = ", ".join(move.gains)
                yield Remark(
                    file,
                    line,
                    f"cannot tell which SoC this {_SERVER_TYPE} is for; {gains} may need one too",
                )
            elif arguments["soc"]:
                named[outline.text[arguments.start("soc") + 1 : arguments.end("soc") - 1]] = (
                    file,
                    line,
                )
    for sibling, gained in product(move.socs, move.gains):
        if sibling in named and gained not in named:
            message = (
                f"{_SERVER_TYPE} is set for {sibling} by name, "
                f'and not for {gained}; repeat it with "{gained}"'
            )
            yield Remark(*named[sibling], message)
