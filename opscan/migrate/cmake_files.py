"""An operator's CMake files as written: where a key stands, and what else depends on it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from opscan.cmake.syntax import Argument, CMakeSyntaxError, Command, parse
from opscan.cmake.values import Word
from opscan.migrate.edits import Edit, as_read, is_linked, read_exact
from opscan.migrate.outcome import Unsafe
from opscan.repo.build import BY_ARCH, BY_SOC, CMAKE_FILE, TILING_DIR, cmake_files
from opscan.repo.layout import HOST_DIR
from opscan.repo.repository import Repository
from opscan.tree import Unreadable
from opscan.tree.paths import join

_KEYWORD = re.compile(r"[A-Z_]+")
_SOC_LIST = "COMPUTE_UNITS"  # of the commands that set kernel options; it takes no arch names


class CMakeFiles:
    def __init__(self, repository: Repository, directory: str, shared_files: frozenset[str]) -> None:
        self._repository, self._directory, self._shared_files = repository, directory, shared_files
        self._calls = {(each.file, each.line) for each in repository.build(directory).calls}
        self.texts: dict[str, str] = {}

    @cached_property
    def _commands(self) -> list[tuple[str, Command]]:
        """Of every CMake file in the operator, as those in subdirectories inherit its variables."""
        commands = []
        for file in self._repository.layout.files(self._directory, frozenset({"build", "third_party"})):
            if file.endswith((CMAKE_FILE, ".cmake")):
                with suppress(Unreadable, CMakeSyntaxError):  # then no build reads it
                    self.texts[file] = read_exact(self._repository.tree, file)
                    commands += [(file, each) for each in parse(as_read(self.texts[file]))]
        return commands

    def replace(self, word: Word, text: str) -> Edit:
        self._check_editable(word)
        return self._edit(word.file, word.start, word.start + len(word.text), text)

    def add_beside(self, word: Word, texts: Sequence[str], is_key: bool) -> Edit:
        """In the word's own style. Other lists of SoCs that read a key's variable gain the names too."""
        written = self._check_editable(word, (_SOC_LIST,) if is_key else ())
        end = word.start + len(word.text)
        if written.text != word.text:
            return self._edit(word.file, end, end, "".join(f";{each}" for each in texts))
        quote = '"' if written.kind == "quoted" else ""
        return self._edit(word.file, end, end, "".join(f"{quote} {quote}{each}" for each in texts))

    def remove(self, words: set[Word]) -> Iterator[tuple[str, Edit]]:
        """An argument goes with its quotes; an element of a `;` list goes with one separator."""
        for word in sorted(words, key=lambda each: (each.file, each.start)):
            written = self._check_editable(word)
            gone = {each.start for each in words if (each.file, each.written) == (word.file, written)}
            starts = [written.start + each.start() for each in re.finditer("[^;]+", written.text)]
            kept = [each for each in starts if each not in gone]
            start, end = word.start, word.start + len(word.text)
            if not kept:
                quote = 1 if written.kind == "quoted" else 0
                start, end = written.start - quote, written.start + len(written.text) + quote
            elif kept[0] < start:
                start -= 1
            else:
                end += 1
            yield word.file, self._edit(word.file, start, end, "")

    def _edit(self, file: str, start: int, end: int, text: str) -> Edit:
        """From places in the text as it was read, which has no BOM and no CRLF."""
        exact = self.texts[file]
        skipped = [0] if exact.startswith("\ufeff") else []
        skipped += (each.end() - 1 for each in re.finditer("\r\n", exact))
        for position in skipped:
            start, end = start + (start >= position), end + (end >= position)
        return Edit(start, end, text)

    def _check_editable(self, word: Word, further_keywords: Sequence[str] = ()) -> Argument:
        written = word.written
        command = next((each for file, each in self._commands if file == word.file and written in each.arguments), None)
        if word.file not in cmake_files(self._directory) or word.file in self._shared_files:
            raise Unsafe(word.file, word.line, f"{word.text} is set in a file that other operators may read")
        if is_linked(self._repository.tree, word.file):
            raise Unsafe(word.file, word.line, "the file is reached through a symbolic link")
        if written is None or command is None or written.kind == "bracket":
            raise Unsafe(word.file, word.line, f"{word.text} is not spelt out here as a plain or quoted word")
        if variable := _assigned(command):
            if _outlives_directory(command):
                raise Unsafe(word.file, word.line, f"{variable} is set for other directories too")
            self._check_uses(variable, further_keywords, set())
        return written

    def _check_uses(self, variable: str, further_keywords: Sequence[str], seen: set[str]) -> None:
        """The variable must serve the tiling keys and directories alone, or follow one of the further keywords."""
        seen.add(variable)
        mention = re.compile(rf"(?<![\w-]){re.escape(variable)}(?![\w-])")
        for file, command in self._commands:
            target, keyword = _assigned(command), ""
            is_call = (file, command.line) in self._calls
            arguments = command.arguments[1 + (command.name == "list") :] if target else command.arguments
            for argument in arguments:
                if _KEYWORD.fullmatch(argument.text) and (is_call or argument.text != variable):
                    keyword = argument.text
                elif not mention.search(argument.text) or command.name in ("message", "unset"):
                    continue
                elif target and not _outlives_directory(command):
                    if target not in seen:
                        self._check_uses(target, further_keywords, seen)
                elif keyword not in ((BY_ARCH, BY_SOC, TILING_DIR) if is_call else further_keywords):
                    raise Unsafe(file, argument.line, f"{command.name}() reads {variable} too")

    def naming_only(self, soc: str, other: str) -> Iterator[tuple[str, Command]]:
        """The commands that name one SoC and not the other, apart from tests."""
        tests = join(self._directory, "tests/")
        for file, command in self._commands:
            if not file.startswith(tests) and _names(command, soc) and not _names(command, other):
                yield file, command

    def tiling_guard(self, soc: str, other: str) -> tuple[str, Command] | None:
        """An if() that tells the two SoCs apart, around a command that decides which tiling is built."""
        guards: list[list[Command]] = []
        for file, command in self._commands:
            if file not in cmake_files(self._directory):
                continue
            if command.name == "if":
                guards.append([command])
            elif command.name == "elseif" and guards:
                guards[-1].append(command)
            elif command.name == "endif":
                del guards[-1:]
            elif (file, command.line) in self._calls or _decides_tiling(command):
                for guard in (each for branches in guards for each in branches):
                    if _names(guard, soc) != _names(guard, other):
                        return file, guard
        return None


def _assigned(command: Command) -> str | None:
    texts = [each.text for each in command.arguments]
    if command.name == "set" and texts:
        return texts[0]
    return texts[1] if command.name == "list" and texts[:1] in (["APPEND"], ["PREPEND"]) and texts[1:] else None


def _outlives_directory(command: Command) -> bool:
    return any(each.text in ("CACHE", "PARENT_SCOPE") for each in command.arguments)


def _names(command: Command, soc: str) -> bool:
    return any(soc in re.findall(r"\w+", each.text.lower()) for each in command.arguments)


def _decides_tiling(command: Command) -> bool:
    texts = " ".join(each.text.lower() for each in command.arguments)
    if command.name == "add_subdirectory":
        return HOST_DIR in texts or "tiling" in texts or texts.startswith("arch")
    return command.name == "return" or (command.name == "target_sources" and "tiling" in texts)
