"""The one way to edit, verify and write, for `migrate`, `port` and `check --fix`.

Make one draft for the files that belong together, such as those of an operator:

    draft = Draft(repository.tree)
    try:
        with draft.step():  # If the block raises Unsafe, its edits are taken back.
            start = draft.tree.text(config).index(wrong)
            draft.edit(config, [Edit(start, start + len(wrong), right)])
            draft.rename(config, new_name)
            # Verify by asking the same question of the edited tree.
            if still_has_the_fault(repository.on(draft.tree)):
                raise Unsafe(config, line, "the edit did not help")
    except Unsafe as unsafe:
        left.append(unsafe.remark)

`draft.tree` is the tree as it would be, so each step sees the steps before it. Make an edit only
where that tree still lacks something. Then a second run changes nothing.

A command plans and delivers inside `opscan.cli.delivery`, which prints the diff or writes:

    with delivery(repository, write) as deliver:
        drafts = plan(repository)
        failures = deliver([draft.rewrites for draft in drafts])

Rewrites are plain data, so they can come back from another process.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from opscan.editing.edits import (
    Edit,
    Rewrite,
    Unsafe,
    apply,
    in_exact_text,
    is_linked,
    read_exact,
    with_rewrites,
)
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import parent

_OUTSIDE = re.compile(r"\.\.(/|$)")


class Draft:
    """Files that are written together or not at all. Every edit may raise Unsafe."""

    def __init__(self, tree: Tree) -> None:
        self._original = tree
        self._rewrites: dict[str, Rewrite] = {}
        self.tree = tree

    @property
    def rewrites(self) -> tuple[Rewrite, ...]:
        """In the order of the first edit of each file, which is the order of writing."""
        return tuple(each for each in self._rewrites.values() if each.old != each.new)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Take back the edits of the block if it raises Unsafe, which is passed on."""
        before = dict(self._rewrites), self.tree
        try:
            yield
        except Unsafe:
            self._rewrites, self.tree = before
            raise

    def edit(self, file: str, edits: Iterable[Edit]) -> None:
        """The offsets count in `self.tree.text(file)`, as those of every reader do.

        The file keeps its BOM, its line ends and its bytes that are not UTF-8.
        A line feed in a new text becomes the file's own line end.
        """
        exact = self._read(file)
        self._put(file, apply(exact, [in_exact_text(exact, edit) for edit in edits]))

    def take(self, rewrites: Iterable[Rewrite]) -> None:
        """Adopt whole texts that were made from `self.tree`."""
        for rewrite in rewrites:
            self._put(rewrite.file, rewrite.new, rewrite.copy_of)

    def copy(self, file: str, new_file: str) -> None:
        if self.tree.has_entry(new_file):
            raise Unsafe(new_file, 1, "a file of this name exists already")
        earlier = self._rewrites.get(file)
        self._put(new_file, self._read(file), (earlier and earlier.copy_of) or file)

    def rename(self, file: str, new_file: str) -> None:
        self.copy(file, new_file)
        self._put(file, None)

    def _read(self, file: str) -> str:
        try:
            self.tree.text(file)  # refuses UTF-16
            return read_exact(self.tree, file)
        except Unreadable as error:
            raise Unsafe(file, 1, f"the file {error}") from None

    def _put(self, file: str, new: str | None, copy_of: str | None = None) -> None:
        self._check_place(file)
        if file in self._rewrites:
            rewrite = self._rewrites[file]._replace(new=new)
        else:
            old = self._read(file) if self.tree.has_entry(file) else None
            rewrite = Rewrite(file, old, new, copy_of)
        self._rewrites[file] = rewrite
        self.tree = with_rewrites(self._original, self.rewrites)

    def _check_place(self, file: str) -> None:
        if is_linked(self._original, file):
            raise Unsafe(file, 1, "the file is reached through a symbolic link")
        if _OUTSIDE.match(self._original.from_root(file)):
            raise Unsafe(file, 1, "the file is outside the root")
        holder = parent(file)
        while not self.tree.has_entry(holder):
            holder = parent(holder)
        if not self.tree.is_directory(holder):
            raise Unsafe(holder, 1, "this is not a directory")
