"""The files that a change touches, from a list or from git."""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.planning.git_changes import WorkTree
from opscan.repo.repository import Repository
from opscan.tree import Tree
from opscan.tree.local import read_input, work_tree_top
from opscan.tree.paths import is_within

# As git status, --name-status and --stat write, and a patch or git's complaint that was saved in place of the list.
_OTHER_OUTPUT = re.compile(r"(?:[MTADRCU]{1,2}|[RC]\d{3}|\?\?) +\S*/|.* \| +\d+ [+-]+$|diff --git |(?:fatal|usage): ")
_BETWEEN_PATHS = re.compile(r"""[\s,;|"'\[\]]+""")


class Changes(NamedTuple):
    files: tuple[str, ...]  # from the root, each once; some may no longer exist, and a directory may end in `/`
    # The contents that a file had before, with None for one that cannot be had.
    earlier: Callable[[str], Iterable[bytes | None]] = lambda _: (None,)


def read_changes(repository: Repository, list_file: str | None, base: str | None) -> Changes:
    if list_file is not None and base is not None:
        raise OpscanError("give either -f or --base, not both")
    return from_list(list_file, repository.tree) if list_file is not None else since(repository, base)


def since(repository: Repository, base: str | None) -> Changes:
    """All that differs from the merge base, committed or not, with untracked files."""
    git = WorkTree(repository.root)
    start = git.merge_base(base, repository.config.ci.base)
    files = {*git.changed(start), *git.changed("--cached", start), *git.untracked()}
    return Changes(tuple(sorted(files)), lambda path: (git.content(start, path),))


def from_list(list_file: str, tree: Tree) -> Changes:
    root = tree.root
    files: dict[str, None] = {}
    # Git lists paths from the top of its work tree, which may lie above the root.
    prefix = os.path.relpath(root, work_tree_top(root) or root) + "/"
    prefix = "" if tree.has_entry(prefix) else prefix
    for number, written in enumerate(read_input(list_file, "the list of changed files").split("\n"), 1):
        line = written.lstrip("\ufeff").strip()  # lists that were joined have a BOM in the middle
        if line and not line.startswith("#"):
            try:
                path = _path(line, tree).removeprefix(prefix)
                if not tree.has_entry(path):
                    _refuse_if_no_path(line, tree, prefix)
                is_directory = line.endswith(("/", "\\")) and path != "."
                files[f"{path}/" if is_directory else path] = None
            except ValueError as error:
                raise OpscanError(f"{list_file}:{number}: {error}") from None
    return Changes(tuple(files))


def _path(line: str, tree: Tree) -> str:
    if "\t" in line:
        raise ValueError("this line holds a tab, as `git diff --name-status` writes; use --name-only")
    if len(line) > 1 and line[0] == line[-1] == '"' and _is_quoted_by_git(line):
        path = os.fsdecode(codecs.escape_decode(line[1:-1].encode())[0])
    else:
        path = line.removeprefix('"').removesuffix('"').replace("\\", "/")
    path = os.path.normpath(path)
    if os.path.isabs(path):
        path = tree.from_root(path)
        if is_within(path, ".."):  # it may reach the root through a link
            path = tree.resolve(path)
    if is_within(path, "..") or path[1:3] == ":/":
        raise ValueError(f"{line} is outside the root; list paths from the root, {tree.root}")
    return path


def _refuse_if_no_path(line: str, tree: Tree, prefix: str) -> None:
    """Any text would pass for a file that was deleted, and select nothing."""
    if _OTHER_OUTPUT.match(line):
        raise ValueError("this line is no path; make the list with `git diff --name-only --no-renames`")
    words = [each.removeprefix("./").removeprefix(prefix) for each in _BETWEEN_PATHS.split(line)]
    found = [each if tree.is_file(each) else "" for each in words]
    # A deleted file may have had spaces in its name, as `x.h - Copy` has.
    if len(words) > 1 and (all(found) or any("/" in each for each in found[1:])):
        raise ValueError("this line holds more than a path; give one path a line, and nothing else")


def _is_quoted_by_git(line: str) -> bool:
    """Git never writes a backslash for a directory, as a quoted path from Windows does."""
    return "/" in line or all(each[:3].isdigit() for each in line.split("\\")[1:])
