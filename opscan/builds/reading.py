"""Turns the trace of a run into facts, as far as a question asks for them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from opscan.builds.facts import Call, Glob, NamedPath, Source, Word
from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.commands import ACTIONS
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.evaluator.program import every_step
from opscan.cmake.evaluator.trace import Event, Visit
from opscan.cmake.evaluator.unknowns import as_pattern, mark_in
from opscan.cmake.evaluator.values import Literal
from opscan.facts import Problem
from opscan.tree.paths import is_within
from opscan.tree.patterns import ANYTHING
from opscan.tree.suffixes import COMPILED

ASSUMED_FILE = "<assumed>"  # of the macros that opscan supplies

COMPILING = ("target_sources", "add_library", "add_executable")
_NAMING_NO_FILES = ("set", "compare", "no-target", "project")
_GENERATOR_SYNTAX = re.compile(r"\$<\w*:?|,|>:?")
_PATH_OPTION = re.compile(r"\A(?:SHELL:)?(?:-I|-include|-isystem|-D\w+=|--[\w-]+=)?")
_INPUT = re.compile(r"\$\{([^{}]+)\}")
_ABOVE_UNKNOWN = re.compile(r"\*\*(?:/\.\.)+")


class Reading:
    """The facts of some visits of one run: those of one operator, or those outside all of them."""

    def __init__(self, visits: Sequence[Visit], machine: Machine, settled: int = 0) -> None:
        """The first `settled` conditions around each command are taken to hold."""
        self._visits = visits
        self._machine = machine
        self._unknowns = machine.unknowns
        self._cache = machine.variables.cache
        self._settled = settled
        self._calls: dict[Event, Call] = {}
        self._texts: dict[Event, list[str]] = {}

    def only(self, is_wanted: Callable[[str], bool]) -> "Reading":
        """The facts of some of its directories."""
        visits = [visit for visit in self._visits if is_wanted(visit.directory)]
        return Reading(visits, self._machine, self._settled)

    @property
    def directories(self) -> list[str]:
        return [visit.directory for visit in self._visits]

    @property
    def files(self) -> list[str]:
        """The CMake files that were run."""
        return list(dict.fromkeys(file for visit in self._visits for file in visit.files))

    @property
    def errors(self) -> list[Problem]:
        """The files that could not be run to their end."""
        return list(dict.fromkeys(error for visit in self._visits for error in visit.errors))

    @property
    def unfollowed(self) -> list[Problem]:
        """The commands that were not followed, and that may run any other."""
        found = (problem for visit in self._visits for problem in visit.unfollowed)
        return [
            problem._replace(message=f"{problem.message}; write the commands out")
            for problem in dict.fromkeys(found)
        ]

    @property
    def missing_includes(self) -> list[Problem]:
        """At the top of a project these are the SDK's scripts, and so they are left out."""
        if any(event.name == "project" for _, event in self._events()):
            return []
        found = (problem for visit in self._visits for problem in visit.missing_includes)
        return [
            problem._replace(message=f"{problem.message}; give its path from here")
            for problem in dict.fromkeys(found)
        ]

    @property
    def problems(self) -> list[Problem]:
        """Why any other fact may be missing."""
        return [*self.errors, *self.unfollowed, *self.missing_includes]

    def lines_with(self, name: str) -> set[tuple[str, int]]:
        """The file and line of each such command in `files`, whether or not it was run."""
        programs = map(self._machine.programs.load, self.files)
        steps = [step for each in programs if not isinstance(each, Problem) for step in each]
        return {(step.file, step.line) for step in every_step(steps) if step.name == name}

    def calls(self, *names: str) -> list[Call]:
        """The commands of these names, or else all, in the order of each directory."""
        return self._calls_where(lambda event: not names or event.name in names)

    def calls_with(self, *words: str) -> list[Call]:
        """The commands that have one of these words as an argument, such as a keyword."""

        wanted = frozenset(words)
        return self._calls_where(lambda event: not wanted.isdisjoint(self._texts_of(event)))

    def calls_taking(self, keyword: str) -> list[Call]:
        """The calls of the functions and macros that parse this keyword."""
        return self._calls_where(lambda event: keyword in event.keywords)

    def assignments(self, ending: str) -> list[Call]:
        """Each set() of a variable whose name has this ending. Of a macro's, only the exported."""
        return self._calls_where(
            lambda event: event.name == "set" and event.arguments[0].endswith(ending)
        )

    def search(self, pattern: re.Pattern[str], *names: str) -> Iterator[Call]:
        """Like `calls`, for those with an argument that matches, as written or as expanded."""

        @cache  # A build repeats its long lists in many commands.
        def matches(argument: str) -> bool:
            elements = (self._shown(text) for text, _ in self._unknowns.possible(argument))
            return any(map(pattern.search, elements))

        for visit, event in self._events():
            if names and event.name not in names:
                continue
            written = (argument.text for argument in event.step.command.arguments)
            if any(map(pattern.search, written)) or any(map(matches, event.arguments)):
                yield self._call(visit, event)

    @property
    def macro_calls(self) -> list[Call]:
        """The calls of functions and macros, whether or not they were run."""
        return self._calls_where(lambda event: event.definition is not None)

    @property
    def own_calls(self) -> list[Call]:
        """The commands that stand in the directories' own files, and in no function or macro."""
        return self._calls_where(lambda event: event.caller is None)

    @cached_property
    def own_inputs(self) -> set[str]:
        """The variables from the command line that reach the arguments of `own_calls`."""
        calls = self._calls_where(
            lambda event: event.caller is None and mark_in("".join(event.arguments)) is not None
        )
        return {name for call in calls for name in call.inputs}

    @property
    def undefined_calls(self) -> list[Call]:
        """Those of `own_calls` that the run has no definition of, such as the SDK's commands."""
        return self._calls_where(lambda event: event.caller is None and _is_undefined(event))

    @property
    def calls_into_sdk(self) -> list[Call]:
        """Like `undefined_calls`, with those in functions and macros."""
        return self._calls_where(_is_undefined)

    @property
    def needs_other_operators(self) -> bool:
        """Whether its own files use a command or a target that another operator may make."""
        own = (event for _, event in self._events() if event.caller is None)
        return any(event.name == "no-target" or _is_undefined(event) for event in own)

    @property
    def assumed_calls(self) -> list[Call]:
        """The calls for which opscan has supplied the macro."""
        return self._calls_where(
            lambda event: event.definition is not None and event.definition.file == ASSUMED_FILE
        )

    @cached_property
    def stops(self) -> list[Problem]:
        """The errors that CMake is sure to stop at, each at the directory's own command."""
        stops = []
        for call in self.calls("message"):
            if call.doubt is None:
                text = "".join(word.text for word in call.arguments[1:]).partition("\n")[0]
                stops.append(Problem(call.origin.file, call.origin.line, f"CMake stops: {text}"))
        return stops

    @cached_property
    def sources(self) -> list[Source]:
        sources = []
        for visit, event in self._events():
            is_undefined = _is_undefined(event)
            if event.name not in COMPILING and not is_undefined:
                continue
            origin = event.origin.step
            target = as_pattern("".join(event.arguments[:1]))
            for text, doubt in self._paths_in(event, event.arguments[not is_undefined :]):
                may_be_source = text.endswith(("*", *COMPILED) if not is_undefined else COMPILED)
                if may_be_source and (path := _from_root(text, visit.directory)):
                    sources.append(Source(path, target, origin.file, origin.line, doubt))
        return list(dict.fromkeys(sources))

    @cached_property
    def globs(self) -> list[Glob]:
        globs = []
        for visit, event in self._events():
            if event.name != "glob":
                continue
            for text, doubt in self._paths_in(event, event.arguments[1:]):
                if pattern := _from_root(text, visit.directory):
                    given = posixpath.join(paths.absolute(visit.directory), text)
                    is_recursive = event.arguments[0] == "GLOB_RECURSE"
                    globs.append(Glob(pattern, given.replace(paths.ROOT, ""), is_recursive, doubt))
        return globs

    @cached_property
    def paths(self) -> list[NamedPath]:
        """Every file or directory that a command may name, with the place of that command."""
        return self.paths_outside(None)

    def paths_outside(self, directory: str | None) -> list[NamedPath]:
        """Those of `paths` that do not lie in a directory."""
        found: dict[NamedPath, None] = {}
        for visit, event in self._events():
            # A macro that is not run may read a variable that the directory's own file sets.
            if event.name in _NAMING_NO_FILES and (event.name != "set" or event.caller):
                continue
            if directory and is_within(visit.directory, directory) and _stays(event, directory):
                continue
            place = event.step.file, event.step.line, event.name, visit.directory
            for text, _ in self._paths_in(event, event.arguments):
                for pattern in _patterns_of(event, text):
                    path = _from_root(pattern, visit.directory)
                    if path and not (directory and is_within(path, directory)):
                        found[NamedPath(path, *place)] = None
        return list(found)

    def variable(self, name: str) -> list[Word]:
        """The elements that a variable may have at the end of the first directory."""
        value = self._visits[0].variables.get(name) or self._cache.get(name)
        return list(self._words([value], "".join(self.files[:1]), 1)) if value else []

    def _events(self) -> Iterator[tuple[Visit, Event]]:
        return ((visit, event) for visit in self._visits for event in visit.events)

    def _texts_of(self, event: Event) -> list[str]:
        """Each element that the arguments of a command may have, if it can take keywords."""
        if event not in self._texts:
            together = "" if event.name in _NAMING_NO_FILES else ";".join(event.arguments)
            self._texts[event] = [text for text, _ in self._unknowns.possible(together)]
        return self._texts[event]

    def _calls_where(self, is_wanted: Callable[[Event], bool]) -> list[Call]:
        return [
            self._call(visit, event)
            for visit in self._visits
            for event in filter(is_wanted, visit.events)
        ]

    def _call(self, visit: Visit, event: Event) -> Call:
        if event not in self._calls:
            step, definition = event.step, event.definition
            words = list(self._words(event.arguments, step.file, step.line))
            self._calls[event] = Call(
                name=event.name,
                arguments=tuple(word for word in words if not _INPUT.fullmatch(word.text)),
                inputs=frozenset(name for word in words for name in _INPUT.findall(word.text)),
                written=tuple(argument.text for argument in step.command.arguments),
                file=step.file,
                line=step.line,
                directory=visit.directory,
                doubt=self._doubt_of(event),
                caller=self._call(visit, event.caller) if event.caller else None,
                definition=(definition.file, definition.line) if definition else None,
                keywords=frozenset(event.keywords),
            )
        return self._calls[event]

    def _words(self, arguments: Sequence[str], file: str, line: int) -> Iterator[Word]:
        for argument in arguments:
            for text, mark in self._unknowns.possible(argument):
                doubt = self._unknowns[mark].cause if mark else None
                if isinstance(text, Literal):
                    yield Word(str(text), text.file, text.line, text.start, doubt)
                else:
                    yield Word(self._shown(text), file, line, None, doubt)

    def _shown(self, text: str) -> str:
        while mark := mark_in(text):
            variable = self._unknowns[mark].variable
            text = text.replace(mark, f"${{{variable}}}" if variable else ANYTHING)
        return text.replace(paths.ROOT + "/", "/").replace(paths.ROOT, "/.")

    def _doubt_of(self, event: Event) -> Problem | None:
        doubts = event.doubts[self._settled :]
        return self._unknowns[doubts[0]].cause if doubts else None

    def _paths_in(
        self, event: Event, arguments: Sequence[str]
    ) -> Iterator[tuple[str, Problem | None]]:
        """The elements, and the parts of each generator expression."""
        around = self._doubt_of(event)
        for argument in arguments:
            for text, mark in self._unknowns.possible(argument):
                if text == mark_in(text) and self._unknowns[text].variable:
                    continue  # A variable that no file sets names nothing by itself.
                doubt = self._unknowns[mark].cause if mark else around
                if "$<" not in text:
                    yield as_pattern(text), doubt
                    continue
                message = "opscan does not follow generator expressions"
                doubt = Problem(event.step.file, event.step.line, message)
                for part in filter(None, _GENERATOR_SYNTAX.split(text)):
                    if not mark_in(part) or "/" in part:
                        yield as_pattern(part), doubt


def _is_undefined(event: Event) -> bool:
    return event.definition is None and event.name == event.step.name and event.name not in ACTIONS


def _stays(event: Event, directory: str) -> bool:
    """A quick yes to whether a command that runs in a directory names nothing outside it."""
    text = ";".join([*event.arguments, ""])
    if not text.isascii() or ".." in text or ANYTHING in text:
        return False
    return text.count(paths.ROOT) == text.count(paths.absolute(directory) + "/")


def _patterns_of(event: Event, text: str) -> list[str]:
    """A bare word, with no `/` and no `.`, is taken for something other than a path."""
    if event.name == "add_subdirectory":
        return [f"{text}/CMakeLists.txt"]
    if event.name == "glob" and event.arguments[0] == "GLOB_RECURSE" and text != "GLOB_RECURSE":
        return [posixpath.join(posixpath.dirname(text), ANYTHING, posixpath.basename(text))]
    words = [text]
    if text.startswith(("-", "SHELL:")) or (" " in text and paths.ROOT in text):
        words = [_PATH_OPTION.sub("", word).strip("'\"") for word in text.split()]
    return [word for word in words if "/" in word or "." in word]


def _from_root(pattern: str, directory: str) -> str | None:
    if ANYTHING in pattern:
        pattern = _ABOVE_UNKNOWN.sub(ANYTHING, pattern)
        if pattern.startswith(ANYTHING):
            return posixpath.normpath(pattern)
    return paths.from_root(pattern, as_pattern(directory))
