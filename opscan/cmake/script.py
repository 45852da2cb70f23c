"""One run of CMake files, as far as that needs no configure, and what it found."""

from collections.abc import Callable, Collection, Mapping, Sequence

from opscan import limits
from opscan.cmake.blocks import Definition, nested
from opscan.cmake.builtin_commands import run_statement
from opscan.cmake.builtin_commands.call import Call
from opscan.cmake.builtin_commands.functions import call_defined
from opscan.cmake.builtin_commands.includes import run_file
from opscan.cmake.expansion import split
from opscan.cmake.machine import Frame, Machine, Settings
from opscan.cmake.paths import NamedPath
from opscan.cmake.scope import Scope
from opscan.cmake.syntax import CMakeSyntaxError, Command
from opscan.cmake.trace import Invocation, named_paths
from opscan.cmake.values import Elements, Opaque, Operand, Value, settled, texts_of
from opscan.facts import Problem
from opscan.tree import Tree
from opscan.tree.paths import parent

_COMMAND_LINE = "<command line>"


class Script:
    """Runs files one after another, in one scope. What only a configure can tell becomes `Opaque`.

    wanted       the commands to record in `invocations`; a function or macro among them is not run
    given        variables as the command line gives them with -D
    is_sealed    the command line gives nothing else, so conditions on other variables are decided
    top          the directory of the build, which is CMAKE_SOURCE_DIR
    descend      whether add_subdirectory() runs the subdirectory
    skipping     the names of subdirectories that it never runs
    """

    def __init__(
        self,
        tree: Tree,
        wanted: Collection[str] = (),
        *,
        given: Mapping[str, str] | None = None,
        is_sealed: bool = False,
        top: str = ".",
        descend: bool = True,
        skipping: Collection[str] = ("tests",),
    ) -> None:
        settings = Settings(tree, top, frozenset(wanted), is_sealed, descend, frozenset(skipping))
        cache = {name: split(text, _COMMAND_LINE, 1) for name, text in (given or {}).items()}
        self.machine = Machine(settings, Scope(cache), run_statement)
        self._directory = top

    def run_file(self, file: str, directory: str | None = None) -> None:
        """`directory` is CMAKE_CURRENT_SOURCE_DIR. By default that is the file's own."""
        self._directory = directory or parent(file)
        command = Command("include", (), 1)
        self._guarded(file, lambda: run_file(self.machine, file, self._directory, command))

    def run(self, commands: Sequence[Command], file: str, directory: str | None = None) -> None:
        """Runs some commands of a file."""
        self._directory = directory or parent(file)
        frame = Frame(file, file, self._directory, {})
        self._guarded(file, lambda: self.machine.run(nested(commands), frame))

    def call(self, name: str, *arguments: str, directory: str | None = None) -> None:
        """Runs a function or macro, as a CMakeLists.txt in the directory would.

        By default, that of the last run.
        """
        self._directory = directory or self._directory
        machine = self.machine
        first = machine.definitions[name][0]
        operands = [Operand(split(text, first.file, first.line), False) for text in arguments]
        call = Call(machine, Command(name, (), first.line), operands)
        self._guarded(first.file, lambda: call_defined(call))

    def _guarded(self, file: str, action: Callable[[], None]) -> None:
        machine = self.machine
        machine.frame = Frame(file, file, self._directory, {})
        machine.budget = limits.Budget(
            "evaluation", limits.EVALUATION_STEPS, "steps", limits.Clock()
        )
        try:
            with machine.catching(Command("return", (), 1), "return", "break", "continue"):
                action()
        except CMakeSyntaxError as error:
            machine.trace.errors[Problem(file, error.line, str(error))] = None
        except limits.LimitExceeded as error:
            machine.trace.errors[Problem(file, 1, str(error))] = None
            machine.recover(Opaque(file, 1, str(error)))

    def value(self, name: str) -> Value | None:
        """What `${name}` gives after the run, if the command line sets nothing more.

        None if nothing has set it.
        """
        value = self.machine.scope.get(name)
        if value is None:
            return self.machine.scope.doubt_about(name)
        return settled(value)

    def texts(self, name: str) -> list[str] | None:
        """The elements of a variable. None if they are not known, or if nothing has set it."""
        value = self.value(name)
        return None if value is None or isinstance(value, Opaque) else texts_of(value)

    @property
    def variables(self) -> dict[str, Value]:
        values = {name: self.value(name) for name in self.machine.scope.names()}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def definitions(self) -> Mapping[str, Sequence[Definition]]:
        """By name in lower case. A name has several where a condition chooses between them."""
        return self.machine.definitions

    @property
    def invocations(self) -> list[Invocation]:
        return self.machine.trace.invocations

    @property
    def assignments(self) -> list[tuple[str, Elements]]:
        """Every set() and list(APPEND), in any scope. A name that is not known is a glob."""
        return self.machine.trace.assignments

    @property
    def paths(self) -> list[NamedPath]:
        """Every file or directory that a command may name."""
        return named_paths(self.machine.trace.mentions)

    @property
    def files(self) -> list[str]:
        """The files that were run, with the included ones and those of subdirectories."""
        return list(self.machine.trace.files)

    @property
    def errors(self) -> list[Problem]:
        """The files that could not be run."""
        return list(self.machine.trace.errors)

    @property
    def unread_files(self) -> list[Opaque]:
        """Each include() of a file that was not found."""
        return list(self.machine.trace.unread_files)

    @property
    def unfollowed(self) -> list[Opaque]:
        """The commands that were not followed, and that may run any other."""
        return list(self.machine.trace.unfollowed)
