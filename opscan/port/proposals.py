"""Proposes an edit for each place where an operator's CMake names the model.

Only a run of the build can tell which of them are needed.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.builds.keys import BY_ARCH, keyed_calls
from opscan.builds.reading import Reading
from opscan.cmake import CMakeSyntaxError, Command, Placed, in_blocks, parse
from opscan.cmake.lexer import Token
from opscan.editing.cmake_words import LIST_ELEMENT, FileEdit, separator_in
from opscan.editing.edits import Edit
from opscan.port.job import Job
from opscan.port.mentions import socs_named
from opscan.tree import Unreadable
from opscan.tree.paths import is_within
from opscan.tree.roles import is_test_or_example

_CONDITIONS = ("if", "elseif")
_COMPARISONS = ("STREQUAL", "MATCHES", "IN_LIST")


class Proposal(NamedTuple):
    file: str
    line: int  # of its command
    start: int | None  # of its word; None for a condition
    edits: tuple[FileEdit, ...]
    is_key: bool = False


def _own_commands(job: Job, reading: Reading) -> dict[str, list[Placed]]:
    """The commands of the files that a run has read, and that serve only this operator."""
    directory = job.operator.directory
    is_whole_build = is_within(job.build.directory, directory)
    commands = {}
    for file in reading.files:
        if not is_within(file, directory) or (is_whole_build and file in job.build.files.cmake):
            continue
        if not is_test_or_example(file, directory):
            try:
                commands[file] = in_blocks(parse(job.draft.tree.text(file)))
            except (CMakeSyntaxError, Unreadable):
                continue  # The run has a problem for it.
    return commands


def proposals(job: Job, reading: Reading) -> list[Proposal]:
    """The reading is the model's. It tells which words are tiling keys."""
    commands = _own_commands(job, reading)
    as_keys = _key_proposals(job, reading, commands)
    found = [proposal for proposal in as_keys.values() if proposal]
    for file, own in commands.items():
        for chain in _condition_chains(own):
            # If a branch names the new SoC, somebody has decided what it gets.
            if not any(_names(job, command, job.soc) for command in chain):
                found += [each for command in chain for each in _comparisons(job, file, command)]
        for command, _ in own:
            if command.name not in (*_CONDITIONS, "message") and not _names(job, command, job.soc):
                in_lists = _list_elements(job, file, command)
                found += [each for each in in_lists if (file, each.start) not in as_keys]
    return found


def _names(job: Job, command: Command, soc: str) -> bool:
    text = " ".join(argument.text for argument in command.arguments)
    return soc in socs_named(text, job.repository.table)


def _key_proposals(
    job: Job, reading: Reading, commands: dict[str, list[Placed]]
) -> dict[tuple[str, int | None], Proposal | None]:
    """By the place of each key. A new key needs its directory too, in every call that takes it."""
    table = job.repository.table
    arch = table.arch_of(job.soc)
    found: dict[tuple[str, int | None], Proposal | None] = {}
    for call in keyed_calls(reading):
        has_key = any(key.text in (job.soc, arch) for key in call.keys)
        for key, directory in zip(call.keys, call.directories, strict=False):
            earlier = found.setdefault((key.file, key.start), None)
            is_model = table.find_soc(key.text) == job.model or key.text == table.arch_of(job.model)
            if has_key or not is_model:
                continue
            name = arch if arch and call.keyword == BY_ARCH and key.text != job.model else job.soc
            edits = [
                (word.file, _added(argument, word.start, word.text, text))
                for word, text in ((key, name), (directory, directory.text))
                for command, _ in commands.get(word.file, ())
                for argument in command.arguments
                if word.start is not None and 0 <= word.start - argument.start < len(argument.text)
            ]
            if len(edits) == 2:
                both = (*edits, *(earlier.edits if earlier else ()))
                found[key.file, key.start] = Proposal(key.file, key.line, key.start, both, True)
    return found


def _list_elements(job: Job, file: str, command: Command) -> Iterator[Proposal]:
    table = job.repository.table
    for argument in command.arguments:
        for element in LIST_ELEMENT.finditer(argument.text):
            text, start = element[0], argument.start + element.start()
            is_model = text.isidentifier() and table.find_soc(text) == job.model
            if is_model or text == table.arch_of(job.model) != table.arch_of(job.soc):
                edit = _added(argument, start, text, job.soc)
                yield Proposal(file, command.line, start, ((file, edit),))


def _added(argument: Token, start: int, word: str, new_word: str) -> Edit:
    end = start + len(word)
    return Edit(end, end, separator_in(argument, word) + new_word)


def _condition_chains(placed: Sequence[Placed]) -> list[list[Command]]:
    """Each if() with its elseif()."""
    chains: dict[Command, list[Command]] = {}
    for command, blocks in placed:
        if command.name in _CONDITIONS:
            head = command if command.name == "if" else blocks[-1].head
            chains.setdefault(head, []).append(command)
    return list(chains.values())


def _comparisons(job: Job, file: str, command: Command) -> Iterator[Proposal]:
    """`UNIT STREQUAL "old"` becomes `UNIT STREQUAL "old" OR UNIT STREQUAL "new"`."""
    text = job.draft.tree.text(file)
    arguments = command.arguments
    model = re.compile(rf"(?<!\w){re.escape(job.model)}(?!\w)")
    for left, operator, right in zip(arguments, arguments[1:], arguments[2:], strict=False):
        if operator.text not in _COMPARISONS or "bracket" in (left.kind, right.kind):
            continue
        start = left.start - (left.kind == "quoted")
        end = right.start + len(right.text) + (right.kind == "quoted")
        twin, count = model.subn(job.soc, text[start:end])
        if count:
            either = f"{text[start:end]} OR {twin}"
            is_alone = len(arguments) == 3
            edit = Edit(start, end, either if is_alone else f"({either})")
            yield Proposal(file, command.line, None, ((file, edit),))
