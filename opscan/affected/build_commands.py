"""The files that the commands of a build's CMake may run or read, outside all operators."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.affected.script_text import Mention, in_command
from opscan.builds.build import Build
from opscan.cmake import CMAKE_FILE
from opscan.cmake.bodies import bodies_in, with_callees
from opscan.definitions.ownership import Ownership
from opscan.model import Repository
from opscan.tree.patterns import ANYTHING
from opscan.tree.roles import is_test_or_example

_RUNNING = ("add_custom_command", "add_custom_target", "execute_process", "add_test", "install")
_READING = ("configure_file", "file", "externalproject_add")
_LINKING = ("target_link_options", "add_link_options")  # They may name a script for the linker.
# The other forms of these commands only copy or write files.
_ONLY_AS = {"file": ("READ", "STRINGS"), "install": ("CODE",)}
_CALLED = re.compile(r"\n[ \t]*(\w+)[ \t]*\(")
_VARIABLE = re.compile(r"\$\{[^{}]*\}")


class CommandMention(NamedTuple):
    mention: Mention
    file: str
    directory: str  # whose CMake runs the command
    is_for_tests: bool


def mentions_of(
    repository: Repository, ownership: Ownership, build: Build
) -> Iterator[CommandMention]:
    called: dict[bool, set[str]] = {False: set(), True: set()}  # by code, and by tests
    for directory in repository.builds.directories_of(build):
        for file in repository.layout.files(directory.path, endings=(CMAKE_FILE,)):
            names = _CALLED.findall("\n" + build.files.text(file))
            called[is_test_or_example(file)].update(map(str.lower, names))
    ran = set()
    scripts = []  # of CMake, which a command starts
    # Some commands are only made once the build has an operator.
    for reading in dict.fromkeys([build.runs.open_top, build.runs.open_with_operator]):
        for call in reading.calls(*_RUNNING, *_READING, *_LINKING):
            holder = ownership.holder(call.file)
            # What an operator's own CMake names counts for that operator alone.
            if holder is None or holder.path == build.directory:
                ran.add((call.file, call.line))
                is_for_tests = (
                    is_test_or_example(call.file)
                    or call.origin.name in called[True] - called[False]
                )
                for mention in _in_words(
                    call.name, [word.text for word in call.arguments], call.line
                ):
                    yield CommandMention(mention, call.file, call.directory, is_for_tests)
                    if mention.path.endswith(".cmake"):
                        scripts.append(posixpath.join(f"/{call.directory}", mention.path)[1:])
    files = [
        *build.runs.open_top.files,
        *build.files.cmake,
        *filter(repository.tree.is_file, map(posixpath.normpath, scripts)),
    ]
    yield from _in_other_commands(build, files, ran, called)


def _in_other_commands(
    build: Build, files: list[str], ran: set[tuple[str, int]], called: dict[bool, set[str]]
) -> Iterator[CommandMention]:
    """The commands that the run has not reached are read as they are written.

    Some run only for certain operators. Others are in scripts for `cmake -P` or for CPack.
    """
    commands_of = build.files.commands
    bodies = [body for file in dict.fromkeys(files) for body in bodies_in(file, commands_of(file))]
    by_tests = set(called[True])
    callers = []
    for body in bodies:
        if not body.name and is_test_or_example(body.file):
            by_tests.update(command.name for command in body.commands)
        else:
            callers.append(body)
    by_code = with_callees({"", *called[False]}, callers)
    by_any = by_code | with_callees(by_tests, callers)
    for file, function, _, commands in bodies:
        is_for_tests = function not in by_code or is_test_or_example(file)
        for command in commands:
            if function in by_any and command.name in _RUNNING and (file, command.line) not in ran:
                words = [argument.text for argument in command.arguments]
                for mention in _in_words(command.name, words, command.line):
                    # Without a run, every variable would pass for a computed name.
                    if not mention.path.rpartition("/")[2].startswith(ANYTHING):
                        yield CommandMention(mention, file, build.directory, is_for_tests)


def _in_words(name: str, words: list[str], line: int) -> Iterator[Mention]:
    if name in _ONLY_AS and "".join(words[:1]) not in _ONLY_AS[name]:
        return
    commands: list[list[str]] = [[]]
    for before, word in zip(["", *words], words, strict=False):
        if word == "COMMAND":
            commands.append([])
        elif before != "COMMENT":
            commands[-1].append(_VARIABLE.sub(ANYTHING, word))
    for command in commands:
        if "echo" not in command[:3]:
            yield from in_command(command, line)
