"""The CMake files of one build, in which a directory can be run without running all the others."""

from collections.abc import Collection
from functools import cached_property

from opscan.cmake import paths
from opscan.cmake.blocks import Definition, definitions_in
from opscan.cmake.expansion import with_doubt
from opscan.cmake.lexer import CMAKE_FILE
from opscan.cmake.machine import Shortcut
from opscan.cmake.outline import Outlines
from opscan.cmake.scope import Scope
from opscan.cmake.script import Script
from opscan.cmake.sources import cmake_files_below, statements_of
from opscan.cmake.values import Opaque, Value
from opscan.cmake.visibility import Visible, visible_commands
from opscan.facts import Problem
from opscan.tree import Tree
from opscan.tree.paths import is_within, join, parent

_SCRIPTS_DIRECTORY = "cmake"


class Project:
    def __init__(self, tree: Tree, top: str = ".") -> None:
        self.tree = tree
        self.top = top
        self._parents: dict[str, Script] = {}
        self._outlines = Outlines()
        self._starts: dict[tuple[str, tuple[int, ...]], Scope] = {}

    def run(
        self,
        directory: str,
        wanted: Collection[str] = (),
        *,
        descend: bool = True,
        skipping: Collection[str] = (),
        tree: Tree | None = None,
    ) -> Script:
        """Runs a directory's CMakeLists.txt, with the variables and macros of its parents.

        The results hold nothing that those directories do themselves. A large function or macro
        from the build's top is run only if it leads to a wanted command other than target_*().
        `tree` may hold edited files of the directory.
        """
        script = Script(tree or self.tree, wanted, top=self.top, descend=descend, skipping=skipping)
        needed = frozenset(name for name in wanted if not name.startswith("target_"))
        script.machine.shortcut = Shortcut(self._is_from_top, needed, self._outlines)
        return self._run_in(directory, script)

    def parent_run(self, directory: str) -> Script:
        """The run that gives the directories below their variables.

        It is made once, and must not be run further.
        """
        if directory not in self._parents:
            script = Script(self.tree, top=self.top, descend=False)
            needed = frozenset({"add_subdirectory", "include"})
            script.machine.shortcut = Shortcut(self._is_from_top, needed, self._outlines)
            if directory == self.top:
                script.machine.shortcut = Shortcut(
                    lambda definition: not definition.is_macro, needed, Outlines()
                )
            self._parents[directory] = self._run_in(directory, script)
        return self._parents[directory]

    def _run_in(self, directory: str, script: Script) -> Script:
        machine = script.machine
        if above := self._parent_of(directory):
            inherited = self.parent_run(above).machine
            machine.scope = self._start(above, directory).copy()
            machine.has_new_cache_policy = inherited.has_new_cache_policy
            machine.definitions = dict(inherited.definitions)
            if cause := self._gap_in(above):
                machine.scope.doubt("*", cause)
        file = join(directory, CMAKE_FILE)
        if machine.settings.tree.has_entry(file):
            script.run_file(file)
        return script

    def _gap_in(self, directory: str | None) -> Opaque | None:
        """The code in this directory or above that was not followed. It may set any variable.

        An include() that was not found does not count: every build includes scripts of the SDK.
        """
        while directory is not None:
            script = self.parent_run(directory)
            if script.errors:
                return Opaque(*script.errors[0])
            if script.unfollowed:
                return script.unfollowed[0]
            directory = self._parent_of(directory)
        return None

    def _is_from_top(self, definition: Definition) -> bool:
        top = self._parents.get(self.top)
        return top is not None and definition.file in top.machine.trace.files

    def _parent_of(self, directory: str) -> str | None:
        """The nearest directory above that has a CMakeLists.txt, within the build."""
        while directory != self.top and directory != "." and is_within(directory, self.top):
            directory = parent(directory)
            if directory in self._parents or self.tree.has_entry(join(directory, CMAKE_FILE)):
                return directory
        return None

    def _start(self, above: str, directory: str) -> Scope:
        """The variables at each add_subdirectory() that may name the directory.

        If there is no such call, they are those at the end of the file.
        """
        machine = self.parent_run(above).machine
        added = machine.trace.subdirectories
        chosen = tuple(
            index
            for index, subdirectory in enumerate(added)
            if any(paths.matches(directory, glob) for glob in subdirectory.globs)
        )
        if (above, chosen) not in self._starts:
            file = join(above, CMAKE_FILE)
            cause = Opaque(
                file, 1, "{} depends on which add_subdirectory() of this file is reached"
            )
            scopes = [added[index].scope for index in chosen] or [machine.scope]
            scope = Scope.merged(scopes, cause, lambda name: machine.never_set(name, 1))
            self._starts[above, chosen] = scope.for_directory_below(
                lambda name, value: _loosened(file, name, value)
            )
        return self._starts[above, chosen]

    @cached_property
    def _build_files(self) -> list[str]:
        top_file = join(self.top, CMAKE_FILE)
        reached = self.parent_run(self.top).files if self.tree.has_entry(top_file) else []
        return list(
            dict.fromkeys(
                [*reached, *cmake_files_below(self.tree, join(self.top, _SCRIPTS_DIRECTORY))]
            )
        )

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """Every function and macro of the top's CMakeLists.txt, its includes, and cmake/."""
        by_name: dict[str, list[Definition]] = {}
        for file in self._build_files:
            statements = statements_of(self.tree, file)
            if not isinstance(statements, Problem):
                for definition in definitions_in(statements, file):
                    by_name.setdefault(definition.name, []).append(definition)
        return by_name

    def visible_from(self, directory: str) -> Visible:
        """Every command that can see the variables which the directory's CMake files set."""
        above = self._parent_of(directory)
        definitions = {name: list(found) for name, found in self.definitions.items()}
        if above is not None:
            for name, found in self.parent_run(above).definitions.items():
                definitions.setdefault(name, []).extend(found)
        return visible_commands(self.tree, directory, definitions, self.run)


def _loosened(file: str, name: str, value: Value) -> Value:
    """The directories that were not run may have changed an entry of the cache."""
    return with_doubt(
        value, Opaque(file, 1, f"{name} is in the cache, which any directory may change")
    )
