"""How a command hands over its edits: as a diff on stdout, or by writing the files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from opscan.cli.output import emit, on_terminal, say
from opscan.editing.diff import as_diff
from opscan.editing.edits import Remark, Rewrite, Unsafe
from opscan.editing.merging import Merger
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
        yield partial(_deliver, repository, False)
        return
    with locked_directory(repository.root, lambda: say("waiting for another opscan that writes")):
        yield partial(_deliver, repository, True)


def _deliver(repository: Repository, is_writing: bool, changes: Changes) -> Failures:
    """Several changes may edit different lines of one file."""
    failures = {}
    merger = Merger()
    tracked = repository.runner.track(changes, "Writing") if is_writing else changes
    for position, rewrites in enumerate(tracked):
        try:
            with merger.merging(rewrites) as rebased:
                if is_writing:
                    write(repository.tree, rebased)
        except Unsafe as unsafe:
            failures[position] = unsafe.remark
    if not is_writing:
        diff = as_diff(merger.total.values())
        emit(coloured(diff) if on_terminal() else diff)
    for file, line, message in failures.values():
        say(f"{file}:{line}: error: {message}")
    return failures
