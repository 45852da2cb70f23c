"""Finds the scripts and the commands of CMake that run, import or read a file."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from opscan.affected.build_commands import mentions_of
from opscan.affected.script_text import Mention, at_a_glance, in_script
from opscan.builds.build import Build
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree import Unreadable, patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import is_test_or_example
from opscan.tree.suffixes import SCRIPTS

_WORD = re.compile(r"\w+")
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

    def __init__(
        self, repository: Repository, ownership: Ownership, is_named: Callable[[str], bool]
    ) -> None:
        """`is_named` tells whether the CMake of an operator names a file."""
        self._is_named = is_named
        self._repository = repository
        self._tree = repository.tree
        self._ownership = ownership
        self._by_name: dict[str, list[_Naming]] = {}
        self._namings: list[_Naming] = []
        self._computed: list[_Naming] = []
        self._parsed: set[str] = set()
        self._searched: dict[str, list[str]] = {}
        self._has_commands = False
        self._is_followed = False

    def commands_with(self, file: str) -> list[Runner]:
        """The commands outside all operators that name the file."""
        self._read_commands()
        return [runner for runner in self._runners(file) if runner.build]

    def _read_commands(self) -> None:
        if not self._has_commands:
            self._has_commands = True
            for build in self._repository.builds.all:
                self._add(self._in_cmake(build))

    def _holder(self, file: str) -> OperatorDir | None:
        """A flat project at the root holds every file, and that tells nothing."""
        holder = self._ownership.holder(file)
        return holder if holder and holder.path != "." else None

    def scripts_with(self, file: str) -> list[Runner]:
        """The scripts that name the file, of those that a build or an operator may run."""
        holder = self._holder(file)
        if holder is None:
            self._parse_all_that_is_run()
        stem = _stem(file)
        if stem not in self._searched:
            self._searched[stem] = self._own_with_word(stem)
        for script in self._searched[stem]:
            # Thousands of tests have scripts of one name, and each can only mean its own.
            if (
                holder is None
                or is_within(script, holder.path)
                or holder.name in self._texts[script]
            ):
                self._parse(script)
        if holder and not is_test_or_example(file):
            self._parse_all_that_is_run()
        return [runner for runner in self._runners(file) if not runner.build]

    def _parse(self, script: str) -> None:
        if script not in self._parsed:
            self._parsed.add(script)
            mentions = in_script(script, self._texts[script])
            self._add(_Naming(each, parent(script), _runner(script, each)) for each in mentions)

    def _parse_all_that_is_run(self) -> None:
        """A script that computes a name has no word to be found by. Most scripts are not run."""
        if self._is_followed:
            return
        self._is_followed = True
        self._read_commands()
        outside: dict[str, list[str]] = {}  # the scripts of no operator, by name
        for script in self._texts:
            if not self._holder(script):
                outside.setdefault(posixpath.basename(script), []).append(script)
                if self._repository.builds.built_with(script) or self._is_named(script):
                    self._parse(script)
            elif not is_test_or_example(script):
                self._parse(script)
        # The tests are too many to parse, so a glance tells which shared scripts they may run.
        by_tests = [
            _Naming(mention, parent(script), _runner(script, mention))
            for script, text in self._texts.items()
            if self._holder(script) and is_test_or_example(script)
            for mention in at_a_glance(text)
            if posixpath.basename(mention.path) in outside
        ]
        for naming in chain(by_tests, self._namings):  # That list grows on the way.
            name = posixpath.basename(naming.mention.path)
            names = [each for each in outside if fnmatchcase(each, name)] if "*" in name else [name]
            for script in chain.from_iterable(outside.get(each, ()) for each in names):
                if script not in self._parsed and self._means(naming, script):
                    self._parse(script)

    def _runners(self, file: str) -> list[Runner]:
        namings = self._by_name.get(posixpath.basename(file), [])
        if file.endswith(SCRIPTS):
            namings = namings + self._computed
        found = [naming.runner for naming in namings if self._means(naming, file)]
        found.sort(key=lambda runner: (runner.doubt is not None, runner.file, runner.line))
        return [runner for runner in found if runner.file != file]

    def _add(self, namings: Iterable[_Naming]) -> None:
        for naming in dict.fromkeys(namings):
            self._namings.append(naming)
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
        is_import = name.endswith(".py") and naming.runner.file.endswith(".py")
        if is_import and written.startswith("./"):
            return False
        return self._may_reach(naming.runner, file, ending)

    def _may_reach(self, runner: Runner, file: str, ending: str) -> bool:
        """Operators and tests have many files of one name, so the path must say whose is meant."""
        holder = self._holder(file)
        if holder and not is_within(runner.file, holder.path):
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

    def _own_with_word(self, stem: str) -> list[str]:
        """The operators' scripts. A search is quicker for a few files, and an index for many."""
        if len(self._searched) < _FEW_FILES:
            is_word = re.compile(rf"{re.escape(stem)}\b(?<!\w{re.escape(stem)})").search
            return [
                script
                for script, text in self._texts.items()
                if self._holder(script) and is_word(text)
            ]
        return self._own_by_word.get("".join(_WORD.findall(stem)[:1]), [])

    @cached_property
    def _own_by_word(self) -> dict[str, list[str]]:
        by_word: dict[str, list[str]] = {}
        for script in filter(self._holder, self._texts):
            for word in set(_WORD.findall(self._texts[script])):
                by_word.setdefault(word, []).append(script)
        return by_word


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file.removesuffix("/__init__.py")))[0]


def _runner(file: str, mention: Mention) -> Runner:
    doubt = None
    if mention.doubt:
        message = f"this {mention.doubt}, so it counts as running any script that fits"
        doubt = Problem(file, mention.line, message)
    return Runner(file, mention.line, doubt)
