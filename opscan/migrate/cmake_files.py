"""An operator's CMake files as written: where a word stands, and what else depends on it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

from opscan.cmake import Argument, CMakeSyntaxError, Command, Visible, Word, is_cmake_file, parse
from opscan.editing.edits import Edit, Unsafe, as_read, is_linked, read_exact
from opscan.layout.roles import Role, names_of
from opscan.migrate.variable_readers import Readers, assigned_variable, outlives_directory
from opscan.model import Repository
from opscan.tree import Unreadable
from opscan.tree.paths import is_within, join, parent

_LIST_ELEMENT = re.compile(r"[^;]+")
_SOC_LIST = "COMPUTE_UNITS"  # a keyword of the commands that set kernel options; it takes no archs

FileEdit = tuple[str, Edit]


class CMakeFiles:
    def __init__(
        self,
        repository: Repository,
        directory: str,
        shared_files: frozenset[str],
    ) -> None:
        self._repository = repository
        self._directory = directory
        self._shared_files = shared_files
        self._build = repository.builds.of(directory)
        self._main_files = repository.layout.cmake_files_of(directory)
        self._module_calls = {
            (call.file, call.line) for call in repository.cmake_of(directory).calls
        }
        self.texts: dict[str, str] = {}

    @cached_property
    def _files(self) -> list[str]:
        return list(
            self._repository.layout.files(
                self._directory, names_of(Role.BUILD_OUTPUT, Role.VENDORED)
            )
        )

    @cached_property
    def _commands(self) -> list[tuple[str, Command]]:
        """The commands of all the operator's CMake files."""
        commands = []
        for file in self._files:
            if is_cmake_file(file):
                with suppress(Unreadable, CMakeSyntaxError):  # then no build reads it
                    self.texts[file] = read_exact(self._repository.tree, file)
                    commands += [(file, command) for command in parse(as_read(self.texts[file]))]
        return commands

    def replace(self, word: Word, text: str) -> FileEdit:
        self._editable_argument(word)
        return self._edit(word.file, word.start, word.start + len(word.text), text)

    def add_after(self, word: Word, texts: Sequence[str], is_key: bool) -> FileEdit:
        """Add words in the style of this one.

        A list of SoCs that reads a key's variable gains them too.
        """
        argument = self._editable_argument(word, harmless_keywords=(_SOC_LIST,) if is_key else ())
        if argument.text != word.text:
            separator = ";"
        elif argument.kind == "quoted":
            separator = '" "'
        else:
            separator = " "
        end = word.start + len(word.text)
        return self._edit(word.file, end, end, "".join(separator + text for text in texts))

    def remove(self, words: set[Word]) -> Iterator[FileEdit]:
        """An argument goes with its quotes. An element of a `;` list goes with one separator."""
        removed = {(word.file, word.start) for word in words}
        for word in sorted(words, key=lambda word: (word.file, word.start)):
            argument = self._editable_argument(word)
            starts = [
                argument.start + element.start()
                for element in _LIST_ELEMENT.finditer(argument.text)
            ]
            kept = [start for start in starts if (word.file, start) not in removed]
            start, end = word.start, word.start + len(word.text)
            if not kept:
                quote_length = int(argument.kind == "quoted")
                start = argument.start - quote_length
                end = argument.start + len(argument.text) + quote_length
            elif kept[0] < start:
                start -= 1
            else:
                end += 1
            yield self._edit(word.file, start, end, "")

    def _edit(self, file: str, start: int, end: int, text: str) -> FileEdit:
        """The offsets are those of the CMake reader, which sees no BOM and no CRLF."""
        exact = self.texts[file]
        unseen = [line_break.end() - 1 for line_break in re.finditer("\r\n", exact)]
        if exact.startswith("\ufeff"):
            unseen.insert(0, 0)
        for position in unseen:
            if start >= position:
                start += 1
            if end >= position:
                end += 1
        return file, Edit(start, end, text)

    def _editable_argument(self, word: Word, harmless_keywords: Sequence[str] = ()) -> Argument:
        """Return the argument that spells the word out.

        Raises Unsafe if an edit could affect more.
        """
        if word.file not in self._main_files or word.file in self._shared_files:
            raise Unsafe(
                word.file,
                word.line,
                f"{word.text} is set in a file that other operators may read",
            )
        if is_linked(self._repository.tree, word.file):
            raise Unsafe(word.file, word.line, "the file is reached through a symbolic link")
        argument = word.written
        command = self._command_with(word)
        if argument is None or command is None or argument.kind == "bracket":
            raise Unsafe(
                word.file,
                word.line,
                f"{word.text} is not spelt out here as a plain or quoted word",
            )
        if variable := assigned_variable(command):
            if outlives_directory(command):
                raise Unsafe(word.file, word.line, f"{variable} is set for other directories too")
            self._check_readers(variable, harmless_keywords)
        return argument

    def _command_with(self, word: Word) -> Command | None:
        for file, command in self._commands:
            if file == word.file and word.written in command.arguments:
                return command
        return None

    def _check_readers(self, variable: str, harmless_keywords: Sequence[str]) -> None:
        for file, line, message in self._visible.unseen:
            raise Unsafe(file, line, f"code that was not read may read {variable} too: {message}")
        Readers(self._visible.commands, self._module_calls).check(variable, harmless_keywords)
        for template in self._files:
            reference = rf"[@{{]{re.escape(variable)}[@}}]"
            if template.endswith(".in") and re.search(reference, self._build.files.text(template)):
                raise Unsafe(template, 1, f"configure_file() may read {variable} here too")

    @cached_property
    def _visible(self) -> Visible:
        return self._build.project.visible_from(self._directory)

    def naming_only(self, soc: str, other_soc: str) -> Iterator[tuple[str, Command]]:
        """Yield the commands outside the tests that name one SoC and not the other."""
        tests = join(self._directory, "tests")
        for file, command in self._commands:
            if (
                not is_within(file, tests)
                and _names(command, soc)
                and not _names(command, other_soc)
            ):
                yield file, command

    def tiling_guard(self, soc: str, other_soc: str) -> tuple[str, Command] | None:
        """Return an if() that tells the two SoCs apart, around a command about tiling."""
        open_ifs: list[list[Command]] = []  # each with its branches so far
        host_dir = self._repository.layout.host_dir(self._directory)
        for file, command in self._commands:
            if parent(file) != self._directory and not is_within(file, host_dir):
                continue
            if command.name == "if":
                open_ifs.append([command])
            elif command.name == "elseif" and open_ifs:
                open_ifs[-1].append(command)
            elif command.name == "endif":
                del open_ifs[-1:]
            elif (file, command.line) in self._module_calls or _decides_tiling(
                command,
                os.path.basename(host_dir),
            ):
                for guard in chain.from_iterable(open_ifs):
                    if _names(guard, soc) != _names(guard, other_soc):
                        return file, guard
        return None


def _names(command: Command, soc: str) -> bool:
    return any(soc in re.findall(r"\w+", argument.text.lower()) for argument in command.arguments)


def _decides_tiling(command: Command, host_name: str) -> bool:
    arguments = " ".join(argument.text.lower() for argument in command.arguments)
    if command.name == "add_subdirectory":
        return host_name in arguments or "tiling" in arguments or arguments.startswith("arch")
    if command.name == "target_sources":
        return "tiling" in arguments
    return command.name == "return"
