"""How a command hands over its edits: as a diff on stdout, or by writing the files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain

from opscan.cli.output import emit, on_terminal, say
from opscan.editing.diff import as_diff
from opscan.editing.edits import Remark, Rewrite, Unsafe
from opscan.editing.writing import write
from opscan.model import Repository
from opscan.report.patches import coloured
from opscan.tree.staging import locked_directory

Changes = Sequence[Sequence[Rewrite]]  # the files of each are written together or not at all
Failures = dict[int, Remark]  # why a change was not written, by its position


@contextmanager
def delivery(repository: Repository, is_writing: bool) -> Iterator[Callable[[Changes], Failures]]:
    """Plan inside the block, so that a second process plans on what the first one wrote.

    Each failure has been printed as an error. The command should then exit with BAD_INPUT.
    """
    if not is_writing:
        yield _print_diff
        return
    with locked_directory(repository.root, lambda: say("waiting for another opscan that writes")):
        yield partial(_write, repository)


def _print_diff(changes: Changes) -> Failures:
    diff = as_diff(chain.from_iterable(changes))
    emit(coloured(diff) if on_terminal() else diff)
    return {}


def _write(repository: Repository, changes: Changes) -> Failures:
    failures = {}
    for position, rewrites in enumerate(repository.runner.track(changes, "Writing")):
        try:
            write(repository.tree, rewrites)
        except Unsafe as unsafe:
            failures[position] = unsafe.remark
    for file, line, message in failures.values():
        say(f"{file}:{line}: error: {message}")
    return failures
