"""The SoCs that a build accepts, and those that it names."""

import json
import re
from collections.abc import Iterator

from opscan import shell
from opscan.builds.configure import SOC_VARIABLES
from opscan.builds.files import BuildFiles, Fact
from opscan.builds.runs import Runs
from opscan.builds.soc_table import SOCS_IN_CMAKE, SOCS_IN_SCRIPT
from opscan.cmake import PRESETS_FILE, is_cmake_file
from opscan.socs import SocTable
from opscan.tree.paths import join

Socs = Fact[tuple[str, ...] | None]

SOCS_IN_TILING_TABLE = "SOC_VERSION_LIST"
_SOC_VARIABLE = SOC_VARIABLES[0]
_NO_SOC = "no_such_soc"
_MENTION = re.compile(rf"(?<![\w${{#!]){SOCS_IN_SCRIPT}\b")  # any but one that reads the array
_SORTING = re.compile(rf"{SOCS_IN_SCRIPT}=\(\$\(.*{SOCS_IN_SCRIPT}")
_ASSIGNMENT = re.compile(rf"{SOCS_IN_SCRIPT}\+?=(?:\((?:#.*|[^)#])*\)|.*)")
_COMMENT = re.compile(r"(?:^|\s)#")
_NAME = re.compile(r"\w+")


def accepted_socs(files: BuildFiles, runs: Runs, table: SocTable) -> Socs:
    """A list counts only if all of it is known, and if nothing can get past it."""
    listed = _in_scripts(files) or _in_cmake(runs) or _in_presets(files)
    if listed is None or not listed.value or _has_other_way_in(files, listed.file):
        return Fact(None)
    socs = (table.find_soc(name) or name for name in listed.value)
    return Fact(tuple(dict.fromkeys(socs)), listed.file, listed.line)


def list_without(accepted: Socs, runs: Runs, soc: str, model: str) -> tuple[str, int] | None:
    """The place of a list of the build that lacks a SoC, even if nothing enforces that list."""
    if accepted.value is not None and soc not in accepted.value:
        return accepted.file, accepted.line
    for variable in (SOCS_IN_CMAKE, SOCS_IN_TILING_TABLE):
        words = {word.text: word for word in runs.top_for(_NO_SOC).variable(variable)}
        if model in words and soc not in words:
            return words[model].file, words[model].line
    return None


def named_socs(files: BuildFiles, runs: Runs) -> frozenset[str]:
    texts = [word.text for call in runs.open_top.calls("compare") for word in call.arguments]
    for file in files.scripts:
        # A text with blanks is a message or a pattern, and names nothing that is built.
        words = [text for text in _texts_of(files.script(file)) if " " not in text]
        texts += _NAME.findall(" ".join(words))
    return frozenset(runs.socs_compared(set(texts)).values())


def _has_other_way_in(files: BuildFiles, listing: str) -> bool:
    """Whether another script at the top gives CMake a SoC, which the list would not check."""
    if is_cmake_file(listing):
        return False
    texts = [files.text(script) for script in files.top_scripts]
    return any(f"-D{_SOC_VARIABLE}" in text and SOCS_IN_SCRIPT not in text for text in texts)


def _in_scripts(files: BuildFiles) -> Socs | None:
    """Every SoC that any branch puts into the array."""
    names: list[str] = []
    places = []
    for file in files.scripts:
        text = files.text(file)
        # A build script is long, and takes longer to parse than the rest of a check.
        for mention in _MENTION.finditer(text):
            start = mention.start()
            before = text[text.rfind("\n", 0, start) + 1 : start]
            if _COMMENT.search(before) or _SORTING.match(text, start):
                continue
            statement = _ASSIGNMENT.match(text, start)
            assignments = shell.parse(statement[0]).assignments if statement else []
            places.append((file, text.count("\n", 0, start) + 1))
            if not assignments or assignments[0].is_broken:
                return Fact(None)
            words = [word.text for word in assignments[0].words]
            if not all(map(_NAME.fullmatch, words)):
                return Fact(None)
            names += words
    return Fact(tuple(names), *places[0]) if places else None


def _in_cmake(runs: Runs) -> Socs | None:
    """The list may only serve targets that cover all SoCs.

    So it counts only if CMake stops for a SoC that is not in it.
    """
    words = runs.top_for(_NO_SOC).variable(SOCS_IN_CMAKE)
    if not words or any(word.doubt for word in words):
        return None
    listed = [word.text for word in words]
    stops = [
        {(call.file, call.line) for call in runs.top_for(soc).calls("message") if not call.doubt}
        for soc in (listed[0], _NO_SOC)
    ]
    return Fact(tuple(listed), words[0].file, words[0].line) if stops[1] - stops[0] else None


def _in_presets(files: BuildFiles) -> Socs | None:
    file = join(files.directory, PRESETS_FILE)
    text = files.text(file)
    try:
        document = json.loads(text)
        if "include" in document:
            return None
        presets = document["configurePresets"]
        given = [item for preset in presets for item in preset.get("cacheVariables", {}).items()]
        # A variable such as ASCEND_COMPUTE_UNIT_ARCH35 holds SoCs that are built in another way.
        values = [
            value["value"] if isinstance(value, dict) else value
            for name, value in given
            if name.startswith(_SOC_VARIABLE)
        ]
        names = ";".join(values).split(";")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if not all(map(_NAME.fullmatch, names)) or _may_override_presets(files):
        return None
    return Fact(tuple(names), file, text.count("\n", 0, text.find(f'"{_SOC_VARIABLE}')) + 1)


def _may_override_presets(files: BuildFiles) -> bool:
    """A script may give CMake another SoC, or may edit the presets."""
    for file in files.scripts:
        script = files.script(file)
        texts = [files.text(file)] if script.errors else _texts_of(script)
        if any(_SOC_VARIABLE in text for text in texts):
            return True
        for command in script.commands:
            words = [word.text for word in command.words]
            if words[0] in ("sed", "jq", "cp", "mv") and PRESETS_FILE in " ".join(words):
                return True
            if words[0] == "cmake" and "--build" not in words and {"$@", "$*"}.intersection(words):
                return True
    return False


def _texts_of(script: shell.Script) -> Iterator[str]:
    """The words of a script, and the labels of its `case` branches."""
    for statement in script.statements:
        yield from (word.text for word in statement.words)
        yield from (
            branch.condition.replace(" ", "")
            for branch in statement.branches
            if branch.kind == "case"
        )
