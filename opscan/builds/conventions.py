"""What the runs of a build show about how it works. Each method answers one question.

To recognise a further convention, add a method here, and a property to `Build`.
"""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import TypeVar

from opscan.builds.facts import Call
from opscan.builds.files import BuildFiles, Fact
from opscan.builds.reading import Reading
from opscan.builds.runs import Runs
from opscan.builds.single_file import read_alone
from opscan.tree.paths import join

T = TypeVar("T")

# The variable through which build.sh hands the names after --ops= to CMake.
NAMES_VARIABLE = "ASCEND_OP_NAME"

SUPPORT_CHECK = "check_op_supported"
_ARGUMENTS_WITHOUT_DIRECTORY = 3
_READING_FILES = ("exists", "glob", "file", "execute_process", "add_custom_command")
_SDK_COMMANDS = ("npu_op_package", "npu_op_code_gen", "ascendc_library")

_NAMES = re.compile(rf"\b{NAMES_VARIABLE}\b")
_DEFINITION_BY_NAME = re.compile(r"\$\{\w*name\w*\}_def\.cpp", re.IGNORECASE)
_CATEGORY_MODULE = re.compile(r"\.common$")
_EXTENSION = re.compile(r"\bMODULE_EXT\b")
_EXTENSION_GLOB = re.compile(r"\$\{MODULE_EXT\}/\S{0,256}_def")
_BINARY_CONFIG_FILE = re.compile(r"_binary\.json")
_BINARY_CONFIG = re.compile(r"binary[._]json", re.IGNORECASE)
_RUNS_DEFINITIONS = re.compile(r"/op_build\b")
_SDK_KERNEL_CMAKE = re.compile(r"\bascendc_kernel_cmake\b")
# Older builds take the names after -n or --op-name.
_PASSES_NAMES = re.compile(r"--ops=\$|\.sh .{0,200}?(?<!\S)(?:-n|--op-name) \$")

# The environment stands for values that are not known, so that every branch runs.
_CHECK_WITH_EXTENSION = f"""
set(MODULE_EXT $ENV{{ANY}}/MODULE_EXT)
{SUPPORT_CHECK}($ENV{{ANY}} $ENV{{ANY}} $ENV{{ANY}} $ENV{{ANY}})
"""


def tells(call: Call, value: T) -> Fact[T]:
    return Fact(value, call.file, call.line)


class Conventions:
    def __init__(self, files: BuildFiles, runs: Runs) -> None:
        self._files = files
        self._runs = runs

    def uses_sdk_tools(self) -> Call | None:
        """Where the build hands its sources to the SDK."""
        for reading in self._readings():
            for call in reading.calls(*_SDK_COMMANDS):
                return call
            for pattern in (_RUNS_DEFINITIONS, _SDK_KERNEL_CMAKE):
                for call in reading.search(pattern, "set", "include", *_READING_FILES):
                    return call
        return None

    def names(self) -> Fact[str | None]:
        """Whether --ops= takes the name of an operator's directory."""
        files = self._files
        # Most builds show it in their top file, which spares a run of the rest.
        for call in read_alone(files.tree, files.directory, files.top).search(_NAMES):
            return tells(call, "directory")
        for call in self._search(_NAMES):
            return tells(call, "directory")
        return Fact(None)

    def finds_definition_by_directory(self, soc: str) -> Fact[bool | None]:
        """Whether the build skips an operator that has no `<directory>_def.cpp`."""
        # A plain configure mostly shows it, and is much quicker than the open runs.
        for reading in chain([self._runs.with_one_operator(soc)], self._readings()):
            for call in reading.calls(SUPPORT_CHECK) or reading.search(_DEFINITION_BY_NAME):
                return tells(call, True)
        if self._runs.has_top and self.is_all_followed:
            return Fact(False, self._files.top)
        return Fact(None)

    @property
    def is_all_followed(self) -> bool:
        """Only then does it mean something that the runs do not show a convention."""
        return not self._files.problems and not self._runs.open_top.unfollowed

    def reads_binary_configs(self) -> Fact[bool | None] | None:
        """Where the build looks for an operator's `<name>_binary.json`."""
        for call in self._search(_BINARY_CONFIG_FILE):
            return tells(call, True)
        for file in self._files.scripts:
            for word in self._files.script(file).words:
                if _BINARY_CONFIG_FILE.search(word.text):
                    return Fact(True, file, word.line)
        return None

    def has_category_modules(self) -> Fact[bool]:
        """Whether `<category>/common` is built under the name `<category>.common`."""
        for call in self._runs.open_top.search(_CATEGORY_MODULE, "compare", "set"):
            return tells(call, True)
        return Fact(False)

    def module_ext(self, soc: str) -> Fact[str | None]:
        """Whether MODULE_EXT answers check_op_supported alone, or only adds definitions."""
        directory = join(self._files.directory, "opscan_trial")
        trial = self._runs.trial(_CHECK_WITH_EXTENSION, directory, soc)
        if fact := _by_support_check(trial):
            return fact
        for reading in self._readings():
            if fact := _by_support_check(reading):
                return fact
        # A build that has adopted opscan no longer defines the function, but still has its glob.
        # Where extensions replace the answer, their names differ from that of the definition.
        for call in self._search(_EXTENSION_GLOB):
            texts = (*call.written, *(word.text for word in call.arguments))
            return tells(call, "replaces" if any("_*_def" in text for text in texts) else "adds")
        # Only the form of the function that takes the operator's directory ever read MODULE_EXT.
        for call in self._support_checks():
            if len(call.written) == _ARGUMENTS_WITHOUT_DIRECTORY:
                return tells(call, "adds")
        return Fact(None)

    def builds_for_soc(self, operator_names: Collection[str]) -> Fact[str | None]:
        """What decides that an operator is built for a SoC."""
        if listed := self._list_of_operators(operator_names):
            return listed
        exempting: Fact[str | None] | None = None
        for call in self._support_checks():
            tests = [
                test
                for test in self._runs.conditions_around(call)
                if any(_BINARY_CONFIG.search(argument.text) for argument in test.arguments)
            ]
            if not tests:
                return tells(call, "registered")
            exempting = exempting or Fact("registered-or-configured", call.file, tests[0].line)
        if exempting:
            return exempting
        # Kernels are compiled for what op_build writes down, which is what definitions register.
        for call in self._search(_RUNS_DEFINITIONS):
            return tells(call, "registered")
        if handing_over := self.uses_sdk_tools():
            return tells(handing_over, "all")
        return Fact(None)

    def _list_of_operators(self, operator_names: Collection[str]) -> Fact[str | None] | None:
        """A list of operators in a script that passes a variable as the names to build."""
        for file in self._files.scripts:
            script = self._files.script(file)
            lines = [" ".join(word.text for word in each.words) for each in script.statements]
            if not any(map(_PASSES_NAMES.search, lines)):
                continue
            for assignment in script.assignments:
                text = " ".join(word.text for word in assignment.words)
                words = re.findall(r"\w+", text)
                known = [word for word in words if word in operator_names]
                is_list = assignment.is_array or re.fullmatch(r"\w+(?:[;,]\w*)+", text)
                if is_list and len(known) * 2 > len(words):
                    return Fact("listed", file, assignment.line)
        return None

    def _readings(self) -> Iterator[Reading]:
        """Some of a build's code runs only once it has an operator. That takes a second run."""
        yield self._runs.open_top
        yield self._runs.open_with_operator

    def _search(self, pattern: re.Pattern[str]) -> Iterator[Call]:
        for reading in self._readings():
            yield from reading.search(pattern)

    def _support_checks(self) -> list[Call]:
        found = (reading.calls(SUPPORT_CHECK) for reading in self._readings())
        return next(filter(None, found), [])


def _by_support_check(reading: Reading) -> Fact[str | None] | None:
    """None unless the reading has a call of a check_op_supported that the tree defines."""
    for check in reading.calls(SUPPORT_CHECK):
        if check.definition:
            for call in reading.search(_EXTENSION):
                if any(caller.name == SUPPORT_CHECK for caller in call.callers):
                    return tells(call, "replaces")
            return Fact("adds", *check.definition)
    return None
