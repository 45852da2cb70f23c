"""Reads a list of changed files, such as pr_filelist.txt.

Any text could pass for the path of a deleted file, and would then select nothing.
So a line that names no file is looked at closely.
"""

import codecs
import os
import re

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree.git import was_ever_tracked
from opscan.tree.local import read_input, work_tree_top
from opscan.tree.paths import is_within

_LONGEST_LINE = 4096  # no system takes a longer path
_QUOTED_LENGTH = 60
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_OTHER_OUTPUT = re.compile(
    r"""
      (?: [MTADRCU]{1,2} | [RC]\d{3} | \?\? ) [ ]+ \S*/    # git status, or --name-status
    | .* [ ] \| [ ]+ \d+ [ ] [+-]+ $                       # git diff --stat
    | diff [ ] --git [ ]                                   # a patch
    | (?: fatal | usage ): [ ]                             # git's own error
    | <.*>$ | \{.*\}$                                      # a server's error, as HTML or JSON
    """,
    re.VERBOSE,
)
_PLAIN_PATH = re.compile(r"[\w./-]+")
_BETWEEN_PATHS = re.compile(r"""[\s,;|"'\[\]]+""")
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:/")


class _BadLine(Exception):
    pass


class ChangeList:
    def __init__(self, repository: Repository, file: str) -> None:
        self._repository = repository
        self._tree = repository.tree
        self._file = file
        self._prefix = self._way_from_git_top()
        line_numbers = self._read()
        self.paths = tuple(line_numbers)
        self.warnings: list[Problem] = []
        if not line_numbers:
            self.warnings.append(Problem(file, 1, "the list of changed files is empty"))
        elif not any(map(self._tree.has_entry, line_numbers)):
            self._check_deletions(line_numbers)

    def _way_from_git_top(self) -> str:
        """Git lists paths from the top of its work tree, which may lie above the root."""
        root = self._tree.root
        prefix = os.path.relpath(root, work_tree_top(root) or root) + "/"
        if self._tree.has_entry(prefix):
            return ""
        return prefix

    def _read(self) -> dict[str, int]:
        """Each path, with the number of the first line that has it."""
        line_numbers: dict[str, int] = {}
        text = _COLOUR_CODE.sub("", read_input(self._file, "the list of changed files"))
        for number, written in enumerate(text.split("\n"), 1):
            line = written.lstrip("\ufeff").strip()  # joined lists have a BOM in the middle
            if not line or line.startswith("#"):
                continue
            try:
                line_numbers.setdefault(self._path_on(line), number)
            except _BadLine as error:
                raise OpscanError(f"{self._file}:{number}: {error}") from None
        return line_numbers

    def _path_on(self, line: str) -> str:
        if len(line) > _LONGEST_LINE:
            raise _BadLine(f"this line has over {_LONGEST_LINE:,} characters; give one path a line")
        if "\t" in line:
            raise _BadLine(
                "this line holds a tab, as `git diff --name-status` writes; use --name-only"
            )
        path = self._from_root(_unquoted(line)).removeprefix(self._prefix)
        if not self._tree.has_entry(path):
            self._refuse_other_text(line)
        if line.endswith(("/", "\\")) and path != ".":
            return path + "/"
        return path

    def _from_root(self, written: str) -> str:
        path = os.path.normpath(written)
        if os.path.isabs(path):
            path = self._tree.from_root(path)
            if is_within(path, ".."):  # it may reach the root through a link
                path = self._tree.resolve(path)
        if is_within(path, "..") or _WINDOWS_DRIVE.match(path):
            raise _BadLine(
                f"{written} is outside the root; list paths from the root, {self._tree.root}"
            )
        return path

    def _refuse_other_text(self, line: str) -> None:
        if _PLAIN_PATH.fullmatch(line):
            return
        if _OTHER_OUTPUT.match(line):
            start = line[:_QUOTED_LENGTH]
            raise _BadLine(
                f"this line is no path ({start}); "
                "make the list with `git diff --name-only --no-renames`"
            )
        words = [
            word.removeprefix("./").removeprefix(self._prefix)
            for word in _BETWEEN_PATHS.split(line)
        ]
        if len(words) == 1:
            return
        # A deleted file may have had spaces in its name, as `x.h - Copy` has.
        has_second_path = any("/" in word and self._tree.is_file(word) for word in words[1:])
        if has_second_path or all(map(self._tree.is_file, words)):
            raise _BadLine(
                "this line holds more than a path; give one path a line, and nothing else"
            )

    def _check_deletions(self, line_numbers: dict[str, int]) -> None:
        """No listed path exists. The change may only delete files, or the paths may be wrong."""
        first, number = next(iter(line_numbers.items()))
        if was_ever_tracked(self._tree.root, first):
            return
        files_by_end: dict[str, list[str]] = {}
        for file in self._repository.layout.all_files():
            files_by_end.setdefault(_end_of(file), []).append(file)
        for path, line in line_numbers.items():
            files = files_by_end.get(_end_of(path), ())
            has_right_start = bool(files) and self._tree.is_directory(path.partition("/")[0])
            for file in files:
                if path.lower() == file.lower() or (not has_right_start and _end_alike(path, file)):
                    raise OpscanError(
                        f"{self._file}:{line}: no line of this list names a file. "
                        f"{path} looks like {file}; "
                        f"list paths from the root, {self._tree.root}"
                    )
        message = (
            f"no line of this list names a file; {first} and any others are taken for deleted files"
        )
        self.warnings.append(Problem(self._file, number, message))


def _end_of(path: str) -> str:
    return "/".join(path.lower().split("/")[-2:])


def _end_alike(path: str, file: str) -> bool:
    """Whether the path is that of the file, from another directory."""
    return f"/{path}".endswith(f"/{file}") or f"/{file}".endswith(f"/{path}")


def _unquoted(line: str) -> str:
    """The path as git quotes it, or as Windows writes it."""
    if not _is_quoted_by_git(line):
        return line.removeprefix('"').removesuffix('"').replace("\\", "/")
    try:
        return os.fsdecode(codecs.escape_decode(line[1:-1].encode())[0])
    except ValueError:
        raise _BadLine(
            "this quoted path has a broken escape; write it with `/` and no quotes"
        ) from None


def _is_quoted_by_git(line: str) -> bool:
    if len(line) < 2 or line[0] != '"' or line[-1] != '"':
        return False
    # Git writes a backslash before an octal byte, and never between directories.
    return "/" in line or all(escape[:3].isdigit() for escape in line.split("\\")[1:])
