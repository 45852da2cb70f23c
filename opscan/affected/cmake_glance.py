"""Tells without running it that a CMakeLists.txt needs nothing from outside its operator.

That is true of most such files, and a large repository has thousands of them.
"""

import re
from collections.abc import Collection, Sequence

from opscan.builds.call_arguments import DEPENDENCIES
from opscan.cmake import Opaque, Project
from opscan.layout.roles import is_test_or_example

_LOOKS_OUTSIDE = re.compile(
    r"""
      \.\. | depend
    | \#\[                                            # a bracket comment may be left open
    | _source_dir\} (?<! current_source_dir\} )
    | \b (?: include | string | get_filename_component | cmake_path | cmake_language ) \s* \(
    | \b file \s* \( \s* (?: read | strings )
    """,
    re.VERBOSE,
)
_LICENCE = re.compile(r"\A(?:#(?!\[).*\n)+")
_WORD = re.compile(r"\w+")
_LOOP_OR_GLOB_VARIABLE = re.compile(r"(?:foreach\s*\(|\bglob\s)\s*(\w+)")
_VARIABLE_BEFORE_SLASH = re.compile(r"\$\{(?!cmake_current_)(\w+)\}/")


class Glance:
    """All names are compared in lower case."""

    def __init__(self, project: Project, wrappers: Collection[str]) -> None:
        """`wrappers` are the build's macros that may look outside for their caller."""
        self._project = project
        self._wrappers = wrappers
        # By text, since many files differ only in their licence.
        self._words: dict[str, set[str] | None] = {}
        self._leading_outside: dict[str, set[str]] = {}

    def stays_inside(self, file: str, text: str, parents: Sequence[str]) -> bool:
        if not text:
            return False  # perhaps the file cannot be read, which a run reports
        text = _LICENCE.sub("", text)
        if text not in self._words:
            self._words[text] = _inherited_names(text.lower())
        words = self._words[text]
        if words is None:
            return False
        # The macros for tests add the test framework, and are slow to run.
        if not words.isdisjoint(self._wrappers) and not is_test_or_example(file):
            return False
        return all(words.isdisjoint(self._names_that_lead_outside(above)) for above in parents)

    def _names_that_lead_outside(self, directory: str) -> set[str]:
        """The variables and macros of a parent that can name files or dependencies."""
        if directory not in self._leading_outside:
            script = self._project.parent_run(directory)
            names = set(script.definitions).difference(self._project.definitions)
            for name, value in script.variables.items():
                texts = (
                    value.patterns if isinstance(value, Opaque) else [word.text for word in value]
                )
                if any("/" in text or text == DEPENDENCIES for text in texts):
                    names.add(name.lower())
            self._leading_outside[directory] = names
        return self._leading_outside[directory]


def _inherited_names(text: str) -> set[str] | None:
    """The words that may name a parent's macro or variable.

    None if the file may name other directories.
    """
    if _LOOKS_OUTSIDE.search(text):
        return None
    own_variables = set(_LOOP_OR_GLOB_VARIABLE.findall(text))
    if not own_variables.issuperset(_VARIABLE_BEFORE_SLASH.findall(text)):
        return None
    return set(_WORD.findall(text)) - own_variables
