"""Finds the scripts and the commands of CMake that run, import or read a file."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from opscan.affected.build_commands import mentions_of
from opscan.affected.script_text import Mention, in_script
from opscan.builds.build import Build
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.roles import is_test_or_example
from opscan.model import Repository
from opscan.tree import Unreadable, patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.suffixes import SCRIPTS

_FEW_FILES = 50
_UNKNOWN_START = re.compile(r"\A(?:.*\*\*[^/]*/)?(?:\.\.?/)*")


class Runner(NamedTuple):
    file: str  # a script, or a CMake file
    line: int
    doubt: Problem | None  # why it is not sure to mean the file
    build: Build | None = None  # whose CMake has the command
    is_for_tests: bool = False


class _Naming(NamedTuple):
    mention: Mention
    directory: str  # where a relative path starts
    runner: Runner


class Scripts:
    """Reads nothing until the first question."""

    def __init__(self, repository: Repository, ownership: Ownership) -> None:
        self._repository = repository
        self._tree = repository.tree
        self._ownership = ownership
        self._by_name: dict[str, list[_Naming]] = {}
        self._computed: list[_Naming] = []
        self._parsed: set[str] = set()
        self._searched: dict[str, list[str]] = {}
        self._has_commands = False

    def commands_with(self, file: str) -> list[Runner]:
        """The commands outside all operators that name the file."""
        if not self._has_commands:
            self._has_commands = True
            for build in self._repository.builds.all:
                self._add(self._in_cmake(build))
        return [runner for runner in self._runners(file) if runner.build]

    def scripts_with(self, file: str) -> list[Runner]:
        """The scripts that name the file. Most other scripts are never parsed."""
        stem = posixpath.splitext(posixpath.basename(file.removesuffix("/__init__.py")))[0]
        if stem not in self._searched:
            self._searched[stem] = self._with_word(stem)
        wanted = list(self._searched[stem])
        # A script that computes a name need not have any part of it.
        holder = self._ownership.holder(file)
        if file.endswith(SCRIPTS) and (holder is None or holder.path == "."):
            wanted += self._outside_tests
        for script in wanted:
            if script not in self._parsed and self._is_worth_parsing(script, file):
                self._parsed.add(script)
                self._add(self._in_script(script))
        return [runner for runner in self._runners(file) if not runner.build]

    def _is_worth_parsing(self, script: str, file: str) -> bool:
        """Thousands of tests have scripts of one name, and each can only mean its own."""
        holder = self._ownership.holder(file)
        if holder is None or is_within(script, holder.path):
            return True
        return holder.name in self._texts[script]

    def _runners(self, file: str) -> list[Runner]:
        namings = self._by_name.get(posixpath.basename(file), [])
        if file.endswith(SCRIPTS):
            namings = namings + self._computed
        found = [naming.runner for naming in namings if self._means(naming, file)]
        found.sort(key=lambda runner: (runner.doubt is not None, runner.file, runner.line))
        return [runner for runner in found if runner.file != file]

    def _add(self, namings: Iterable[_Naming]) -> None:
        for naming in namings:
            name = posixpath.basename(naming.mention.path)
            if "*" in name:
                self._computed.append(naming)
            else:
                self._by_name.setdefault(name, []).append(naming)

    def _means(self, naming: _Naming, file: str) -> bool:
        written = naming.mention.path
        if naming.runner.build and written.startswith("/"):
            return patterns.fits(file, posixpath.normpath(written)[1:])
        directory, name = posixpath.split(written)
        if not fnmatchcase(posixpath.basename(file), name):
            return False
        # Unknown text at the start mostly stands for the script's directory, or for one above it.
        rest = directory.rpartition("*")[2].lstrip("/")
        beside = posixpath.normpath(join(naming.directory, rest or "."))
        if parent(file) == beside:
            return True
        ending = _UNKNOWN_START.sub("", f"{directory}/").lstrip("/")
        if not f"/{parent(file)}/".endswith(f"/{ending}"):
            return False
        if name == "__init__.py" and not ending:
            return False  # Every package has one.
        if "*" in name and not ending:
            return bool(naming.runner.build) or (beside != "." and is_within(file, beside))
        is_sure = not rest.startswith("..") and "*" not in directory
        if is_sure and "*" not in name and self._tree.is_file(join(beside, name)):
            return False
        if directory == "." and name.endswith(".py") and naming.runner.file.endswith(".py"):
            return False
        return self._may_reach(naming.runner, file, ending)

    def _may_reach(self, runner: Runner, file: str, ending: str) -> bool:
        """Operators and tests have many files of one name, so the path must say whose is meant."""
        holder = self._ownership.holder(file)
        if holder and holder.path != "." and not is_within(runner.file, holder.path):
            return holder.name in ending.split("/")
        is_test = runner.is_for_tests or is_test_or_example(runner.file)
        return is_test or not is_test_or_example(file) or is_test_or_example(ending)

    def _in_cmake(self, build: Build) -> Iterator[_Naming]:
        for found in mentions_of(self._repository, self._ownership, build):
            runner = _runner(found.file, found.mention)
            runner = runner._replace(build=build, is_for_tests=found.is_for_tests)
            yield _Naming(found.mention, found.directory, runner)

    def _text(self, file: str) -> str:
        try:
            return self._tree.text(file)
        except Unreadable:
            return "("  # No parser takes this, so a script may run any beside it.

    def _in_script(self, script: str) -> Iterator[_Naming]:
        for mention in in_script(script, self._texts[script]):
            yield _Naming(mention, parent(script), _runner(script, mention))

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for file in self._repository.scanner.header_search.files:
            has_suffix = "." in posixpath.basename(file)
            if file.endswith(SCRIPTS) or not has_suffix:
                text = self._text(file)
                if has_suffix or text.startswith("#!"):
                    texts[file] = text
        return texts

    def _with_word(self, stem: str) -> list[str]:
        """A search of the texts is quicker for a few files, and an index for a long list."""
        if len(self._searched) < _FEW_FILES:
            is_word = re.compile(rf"{re.escape(stem)}\b(?<!\w{re.escape(stem)})").search
            return [script for script, text in self._texts.items() if is_word(text)]
        return self._scripts_by_word.get(_first_word(stem), [])

    @cached_property
    def _scripts_by_word(self) -> dict[str, list[str]]:
        by_word: dict[str, list[str]] = {}
        for script, text in self._texts.items():
            for word in set(re.findall(r"\w+", text)):
                by_word.setdefault(word, []).append(script)
        return by_word

    @cached_property
    def _outside_tests(self) -> list[str]:
        """All scripts but those in the tests of operators."""
        return [
            script
            for script in self._texts
            if not (is_test_or_example(script) and self._ownership.holder(script))
        ]


def _first_word(text: str) -> str:
    return next(iter(re.findall(r"\w+", text)), "")


def _runner(file: str, mention: Mention) -> Runner:
    doubt = None
    if mention.doubt:
        message = f"this {mention.doubt}, so it counts as running any script that fits"
        doubt = Problem(file, mention.line, message)
    return Runner(file, mention.line, doubt)
