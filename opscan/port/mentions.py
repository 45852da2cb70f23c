"""Finds the lines that name the model and not the new SoC. A person must judge each."""

import re
from collections.abc import Iterator

from opscan.builds.build import Build
from opscan.cmake import CMAKE_FILE, PRESETS_FILE, without_comments
from opscan.cpp.text.comments import comment_spans
from opscan.editing.edits import Remark
from opscan.layout.directories import KERNEL_DIR, Layout
from opscan.model import Repository
from opscan.port.job import Job
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import NOT_BUILT, NOT_OWN, is_test_or_example
from opscan.tree.suffixes import COMPILED

_NAME = re.compile(r"[a-z]\w*")
_NAME_WITH_DIGIT = re.compile(r"\w*\d\w*")
_TOOL_DIRS = ("cmake", "scripts")
_TOOL_SUFFIXES = (".sh", ".py", ".cmake", ".json", ".yaml", ".yml", ".ini", ".cfg", ".txt", ".in")
_CODE = (*COMPILED, ".h", ".hpp")


def socs_named(text: str, table: SocTable) -> set[str]:
    """In any case and spelling, also as a part of a name such as `build_ascend950_kernels`."""
    found = set()
    for name in _NAME.findall(text.lower()):
        parts = name.split("_")
        for first, part in enumerate(parts):
            if part.isalpha() or len(part) < 3 or not part[0].isalpha():
                continue
            for end in range(len(parts), first, -1):
                is_cut_short = "".join(parts[end : end + 1]).isdigit()
                if not is_cut_short and (soc := table.find_soc("_".join(parts[first:end]))):
                    found.add(soc)
                    break
    return found


def is_named_in_cmake(layout: Layout, tree: Tree, directory: str, soc: str) -> bool:
    """Whether any CMake file of an operator has the name, outside its tests and comments."""
    for file in layout.files(directory, NOT_OWN | NOT_BUILT, (CMAKE_FILE, ".cmake")):
        text = tree.text_or_empty(file).lower()
        if soc in text and soc in without_comments(text):
            return True
    return False


def in_build(repository: Repository, build: Build, soc: str, model: str) -> Iterator[Remark]:
    """The message of each remark is its line of text."""
    layout, tree, table = repository.layout, repository.tree, repository.table
    at_top = (join(build.directory, name) for name in layout.entries(build.directory)[1])
    tools = [file for name in _TOOL_DIRS for file in layout.files(join(build.directory, name))]
    files = {file for file in tools if file.endswith(_TOOL_SUFFIXES)}
    files.update(file for file in at_top if file.endswith((".sh", ".py", PRESETS_FILE)))
    files.update(build.files.cmake, build.files.scripts, build.runs.open_top.files)
    # The entries of operators are ported with the operators.
    for file in sorted(files - {build.kernel_options}):
        if model in socs_named(file, table):
            if not tree.exists(file.replace(model, soc)):
                yield Remark(file, 1, f"(the path names {model})")
        else:
            try:
                yield from _lone_lines(file, tree.text(file), soc, model, table)
            except Unreadable as error:
                yield Remark(file, 1, f"(not searched, as the file {error})")


def in_shared_code(repository: Repository, build: Build, soc: str, model: str) -> list[Remark]:
    """The first place in each C++ file of the build that belongs to no operator."""
    layout = repository.layout
    operators = {directory.path for directory in repository.inventory.directories()}
    found = []
    pending = [build.directory]
    while pending:
        directory = pending.pop()
        below, names = layout.entries(directory)[:2]
        paths = (
            join(directory, name)
            for name in below
            if name not in NOT_OWN and not name.startswith(".")
        )
        pending += [path for path in paths if path not in operators]
        for file in (join(directory, name) for name in names if name.endswith(_CODE)):
            found += _in_code(repository.tree, file, soc, model, repository.table)[:1]
    return sorted(found)


def note_code(job: Job) -> None:
    """Host code may ask for the SoC at run time, and a definition may set things by its name."""
    operator = job.operator
    files = [operator.path]
    if not operator.is_flat:
        files = list(job.repository.layout.files(operator.directory, NOT_OWN, _CODE))
    for file in files:
        below = parent(file).removeprefix(operator.directory).strip("/")
        if is_test_or_example(below) or is_within(below, KERNEL_DIR):
            continue
        places = _in_code(job.draft.tree, file, job.soc, job.model, job.repository.table)
        for _, line, code in places[:1]:
            more = f", and so do {len(places) - 1} more" if len(places) > 1 else ""
            job.note(file, line, f"this line names {job.model} and not {job.soc}{more}: {code}")


def _in_code(tree: Tree, file: str, soc: str, model: str, table: SocTable) -> list[Remark]:
    """Only a whole string or a constant of that name can decide anything."""
    deciding = re.compile(rf'"(?i:{re.escape(model)})\w*"|\b{re.escape(model.upper())}\b')
    text = tree.text_or_empty(file)
    if model not in text.lower() or not deciding.search(text):
        return []
    for start, end in reversed(list(comment_spans(text))):
        text = text[:start] + "\n" * text.count("\n", start, end) + text[end:]
    lines = _lone_lines(file, text, soc, model, table)
    return [remark for remark in lines if deciding.search(remark.message)]


def _lone_lines(file: str, text: str, soc: str, model: str, table: SocTable) -> Iterator[Remark]:
    """A line is not alone if the new SoC has one of the same shape, as in a table."""
    lines = text.split("\n")
    named = {
        number: socs_named(line, table)
        for number, line in enumerate(lines)
        if model in line.lower() or soc in line.lower()
    }
    twins = [number for number, socs in named.items() if soc in socs and model not in socs]
    shapes = {_shape(lines[number]) for number in twins}
    for number, socs in named.items():
        if model in socs and soc not in socs and _shape(lines[number]) not in shapes:
            yield Remark(file, number + 1, lines[number].strip())


def _shape(line: str) -> str:
    return "".join(_NAME_WITH_DIGIT.sub("", line).replace("'", '"').split()).rstrip(",")
