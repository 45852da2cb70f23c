"""The drafts that `migrate`, `port` and `check --fix` share."""

import subprocess

import pytest

from opscan.editing.diff import as_diff
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit, Rewrite, Unsafe
from opscan.editing.merging import Merger
from opscan.editing.writing import write
from opscan.tree.disk import DiskTree

BEFORE = {"a.txt": b"\xef\xbb\xbfone\r\ntwo \xff\r\n", "old.json": b"{}"}
AFTER = {
    "a.txt": b"\xef\xbb\xbfone\r\nmore\r\ntwo \xff\r\n",
    "new.json": b"{}",
    "deep/er/copy.json": b"{}",
}


def files(root):
    found = (path for path in root.rglob("*") if path.is_file())
    return {str(path.relative_to(root)): path.read_bytes() for path in found}


@pytest.fixture
def draft(tmp_path):
    for name, content in BEFORE.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "old.json").chmod(0o755)
    draft = Draft(DiskTree(tmp_path))
    draft.edit("a.txt", [Edit(4, 4, "more\n")])
    draft.rename("old.json", "new.json")
    draft.copy("new.json", "deep/er/copy.json")
    return draft


def test_the_tree_of_a_draft_is_what_gets_written(draft, tmp_path):
    assert {name: draft.tree.read(name) for name in AFTER} == AFTER
    assert sorted(draft.tree.entries(".").files) == ["a.txt", "new.json"]
    assert draft.tree.entries("deep").directories == ["er"]
    assert not draft.tree.exists("old.json")
    write(DiskTree(tmp_path), draft.rewrites)
    assert files(tmp_path) == AFTER
    assert (tmp_path / "new.json").stat().st_mode & 0o777 == 0o755


def test_git_applies_the_diff(draft, tmp_path):
    diff = as_diff(draft.rewrites).encode("utf-8", "surrogateescape")
    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, check=True)
    assert files(tmp_path) == AFTER


def test_nothing_is_written_if_one_file_has_appeared(draft, tmp_path):
    (tmp_path / "new.json").write_bytes(b"mine")
    with pytest.raises(Unsafe, match="has changed"):
        write(DiskTree(tmp_path), draft.rewrites)
    assert files(tmp_path) == BEFORE | {"new.json": b"mine"}
    assert not (tmp_path / "deep").exists()


def test_a_step_that_fails_is_taken_back(draft):
    before = draft.rewrites
    with pytest.raises(Unsafe, match="exists already"), draft.step():
        draft.edit("a.txt", [Edit(0, 3, "1")])
        draft.rename("new.json", "a.txt")
    assert draft.rewrites == before


def test_changes_that_were_planned_apart_share_a_file():
    old = 'one\n["a", "b"]\n'
    merger = Merger()
    for new in ('one\n["a", "x", "b"]\n', 'zero\none\n["a", "b", "y"]\n', 'one\n["a", "x", "b"]\n'):
        with merger.merging([Rewrite("file", old, new)]):
            pass
    assert merger.total["file"] == Rewrite("file", old, 'zero\none\n["a", "x", "b", "y"]\n')
    with pytest.raises(Unsafe, match="same place"), merger.merging([Rewrite("file", old, "minus\n" + old)]):
        pass
