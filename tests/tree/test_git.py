"""The default base, and that no question makes git write."""

import os
import shlex

import pytest

from tests.support.tree import Tree, add

QUESTIONS = [
    ("diff", "HEAD"),
    ("check", "--base", "master"),
    ("affected", "--base", "master"),
    ("matrix", "--base", "master"),
]


def clone(tree, *options):
    tree.git("clone", "-q", *options, tree.root.as_uri(), "../clone")
    return Tree(tree.root.parent / "clone")


def state(tree):
    return {path: path.stat().st_mtime_ns for path in tree.root.rglob("*")}


@pytest.mark.parametrize(
    ("branch", "remote", "config"),
    [("master", "origin", ""), ("main", "gitcode", ""), ("trunk", "origin", '[ci]\nbase = "trunk"')],
)
def test_the_default_base_is_the_newer_of_a_branch_and_its_remote(tree, branch, remote, config):
    tree.write("opscan.toml", config)
    for name in "abc":
        tree.operator(f"math/{name}", add("ascend950"))
    tree.commit(branch)
    mine = clone(tree, "--origin", remote)
    tree.write("math/a/op_kernel/a.cpp")
    tree.commit()
    mine.git("fetch", "-q")
    mine.git("checkout", "-qb", "topic", f"{remote}/{branch}")
    mine.write("math/b/op_kernel/b.cpp")
    mine.commit()
    assert mine.lines("affected") == ["math/b"]
    assert mine.lines("affected", "--base", branch) == ["math/a", "math/b"]

    mine.git("branch", "-f", branch)  # Now the local branch is ahead.
    mine.write("math/c/op_kernel/c.cpp")
    assert mine.lines("affected") == ["math/c"]


def test_a_fork_lags_behind_upstream(tree):
    tree.operator("math/a", add("ascend950"))
    tree.commit()
    mine = clone(tree)
    tree.write("math/a/op_kernel/a.cpp")
    tree.commit()
    mine.git("remote", "add", "upstream", tree.root.as_uri())
    mine.git("fetch", "-q", "upstream")
    mine.git("checkout", "-qb", "topic", "upstream/master")
    assert mine.lines("affected") == []


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question[0])
def test_a_touched_file_is_no_change_and_the_index_stays(tree, question):
    file = tree.operator("math/a", add("ascend950"))
    tree.commit()
    untouched = tree.output(*question)
    os.utime(file, (1, 1))
    before = state(tree)
    assert tree.output(*question) == untouched
    assert state(tree) == before


def test_a_partial_clone_fetches_nothing_until_the_user_does(tree):
    tree.operator("math/a", add("ascend950"))
    tree.commit()
    tree.operator("math/a", add("ascend910b"))
    tree.commit()
    tree.git("config", "uploadpack.allowFilter", "true")
    tree.git("config", "uploadpack.allowAnySHA1InWant", "true")
    partial = clone(tree, "--filter=blob:none")
    question = ("supports", "--soc", "950", "--rev", "HEAD~1")
    before = state(partial)
    advice = partial.error(*question).rpartition("run: git ")[2]
    assert state(partial) == before
    partial.git(*shlex.split(advice))
    assert partial.lines(*question) == ["a"]
