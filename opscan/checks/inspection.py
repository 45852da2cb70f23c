"""One operator directory, as the rules see it. Each of its files is read once, when a rule first asks."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from opscan.cmake.syntax import CMakeSyntaxError, Command, parse
from opscan.cmake.values import Word
from opscan.cpp.text.lexer import BrokenSource, lex
from opscan.facts import Problem, Registration
from opscan.repo.build import Build, read_build
from opscan.repo.kernel_configs import BinaryConfig, Malformed, binary_config_files, read_binary_config
from opscan.repo.layout import HOST_DIR, OperatorDir
from opscan.repo.repository import Repository
from opscan.tree import Unreadable
from opscan.tree.paths import join

_LONGEST_CALL = 8  # lines


class Inspection:
    def __init__(self, repository: Repository, directory: OperatorDir) -> None:
        self.tree, self.table, self.layout = repository.tree, repository.table, repository.layout
        self.path = directory.path
        self.host = join(self.path, HOST_DIR)
        self.readme = join(self.path, "README.md")
        self.operators = repository.operators_in(directory)
        # The one operator that the directory's CMake and README speak of; a flat project has none.
        self.nested = next((each for each in self.operators if not each.is_flat), None)
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._hinted_lines: dict[str, Collection[int]] = {}

    @cached_property
    def build(self) -> Build:
        return read_build(self.tree, self.path)

    @property
    def cmake_keys(self) -> list[Word]:
        return [key for call in self.build.calls for key in call.keys]

    @cached_property
    def binary_files(self) -> dict[str, list[str]]:
        return binary_config_files(self.layout, self.path)

    @cached_property
    def binary_configs(self) -> dict[str, BinaryConfig | Problem]:
        configs: dict[str, BinaryConfig | Problem] = {}
        for files in self.binary_files.values():
            for file in files:
                try:
                    configs[file] = read_binary_config(self.tree, file)
                except Malformed as error:
                    configs[file] = error.problem
        return configs

    def text(self, file: str) -> str:
        """Empty for a file that is missing or unreadable."""
        if file not in self._texts:
            try:
                self._texts[file] = self.tree.text(file)
            except Unreadable:
                self._texts[file] = ""
        return self._texts[file]

    def commands(self, file: str) -> list[Command]:
        """Of a CMake file; empty if it is malformed."""
        try:
            return parse(self.text(file))
        except CMakeSyntaxError:
            return []

    def statement(self, file: str, line: int) -> str:
        """The C++ from the start of a line to the next `;`, without line comments."""
        if file not in self._lines:
            self._lines[file] = self.text(file).split("\n")
        lines = self._lines[file][line - 1 : line - 1 + _LONGEST_CALL]
        return "\n".join(each.partition("//")[0] for each in lines).partition(";")[0]

    def is_answered_by_hand(self, registration: Registration) -> bool:
        """Whether an `opscan: socs=` comment stands for the call."""
        if (file := registration.file) not in self._hinted_lines:
            try:
                self._hinted_lines[file] = lex(self.text(file)).hints
            except BrokenSource:
                self._hinted_lines[file] = ()
        return registration.line in self._hinted_lines[file]

    def places_naming(self, registration: Registration) -> Iterator[tuple[str, int]]:
        """The call, and those of its helpers and macros, that spell out the SoC or arch; the innermost first."""
        name = re.compile(rf"(?<!\w){re.escape(registration.arch or registration.soc)}(?!\w)", re.IGNORECASE)
        steps = ((each.file, each.line) for each in reversed(registration.via))
        for file, line in ((registration.file, registration.line), *steps):
            if name.search(self.statement(file, line)):
                yield file, line
