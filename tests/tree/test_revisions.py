"""`--rev` answers as a clean checkout of the commit does."""

import os
import random
import shlex

import pytest

import opscan
from opscan.tree import Kind, Unreadable
from opscan.tree.commit import CommitTree
from opscan.tree.disk import DiskTree
from opscan.tree.overlay import OverlayTree
from tests.support.tree import Tree, add, by_arch, needs_git

QUESTIONS = [
    ("supports", "--soc", "950"),
    ("supports", "--soc", "950", "math/lerp"),
    ("list", "--format", "json"),
    ("scan",),
    ("scan", "math/lerp/op_host/lerp_def.cpp"),
    ("socs",),
    ("tiling", "--soc", "350", "lerp"),
    ("check",),
]


def answer(tree, *arguments):
    done = tree.run(*arguments)
    return done.returncode, done.stdout, done.stderr


def clone(tree, *options):
    tree.git("clone", "-q", *options, f"file://{tree.root}", "../clone")
    return Tree(tree.root.parent / "clone")


@pytest.mark.parametrize("question", QUESTIONS, ids=" ".join)
def test_a_commit_answers_with_its_own_files_and_config(demo, question):
    demo.write("opscan.toml", 'extra-socs = ["ascend970"]\n[check]\nbaseline = "accepted.json"')
    demo.operator("math/typo", add("ascend905"))
    demo.output("check", "--write-baseline", "accepted.json")
    demo.operator("math/other_typo", add("ascend906"))
    demo.commit()
    on_disk = answer(demo, *question)
    demo.git("rm", "-rq", ".")
    demo.write("opscan.toml", "not TOML")
    demo.commit()
    assert answer(demo, *question, "--rev", "HEAD~1") == on_disk
    assert demo.git("status", "--porcelain", "--ignored") == ""


def test_a_root_below_the_top_with_many_operators_and_links(tree):
    for number in range(150):
        tree.operator(f"csrc/math/op{number}", add("ascend950"))
    tree.write("shared/soc.h", '#define SOC "ascend950"')
    tree.operator("elsewhere/linked", "AICore().AddConfig(SOC);", before='#include "soc.h"\n')
    (tree.root / "elsewhere/linked/op_host/soc.h").symlink_to("../../../shared/soc.h")
    (tree.root / "csrc/math/linked").symlink_to("../../elsewhere/linked")
    (tree.root / "csrc/math/up").symlink_to("..")
    tree.commit()
    on_disk = tree.lines("supports", "--soc", "950", "--root", "csrc")
    assert len(on_disk) == 151
    tree.git("rm", "-rq", "csrc", "shared", "elsewhere")
    assert tree.lines("supports", "--soc", "950", "--root", "csrc", "--rev", "HEAD") == on_disk


def test_the_api_takes_a_revision(tree):
    tree.operator("math/a", by_arch("DAV_3510"))
    tree.commit()
    tree.operator("math/a", add("ascend910b"))
    assert opscan.supports("350", tree.root) == []
    assert opscan.supports("350", tree.root, rev="HEAD") == ["a"]
    assert opscan.operators(tree.root, rev="HEAD")[0].socs == ("ascend350", "ascend950")


def everything_about(tree, path):
    try:
        content = tree.read(path)
    except Unreadable:
        content = None
    resolved = tree.resolve(path) if tree.exists(path) else None
    return tree.kind(path), content, resolved, [sorted(names) for names in tree.entries(path)]


@needs_git(2, 29)
@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_commit_follows_links_as_the_disk_does(tree, object_format):
    rng = random.Random(object_format)
    tree.git("init", "-q", f"--object-format={object_format}")
    (tree.root.parent / "outside").write_text("outside")
    names = ["a", "b", "文 件", "f", "l0", "l1", "..", "outside", "root", "repository"]

    def some_path():
        return "/".join(rng.choices(names, k=rng.randint(1, 4)))

    for directory in ["", "root", "root/a", "root/a/b", "root/文 件"]:
        tree.write(os.path.join(directory, "f"), directory)
        for link in ("l0", "l1"):
            target = rng.choice(["f", "a", "../a", "..", "l0", "../../outside", f"{tree.root}/root/a", some_path()])
            (tree.root / directory / link).symlink_to(target)
    tree.commit()
    disk, commit = DiskTree(tree.root / "root"), CommitTree(tree.root / "root", "HEAD")
    disk.allow(["/"])
    commit.allow(["/"])
    kinds = set()
    for path in (some_path() for _ in range(3000)):
        if disk.resolve(path) != "..":  # there the disk also has .git
            assert everything_about(commit, path) == everything_about(disk, path), path
            kinds.add(disk.kind(path))
    assert kinds == {Kind.FILE, Kind.DIRECTORY, Kind.BROKEN_LINK, Kind.MISSING}


def test_an_overlay_changes_a_file_under_each_of_its_names(tree):
    tree.write("a", "old")
    (tree.root / "link").symlink_to("a")
    edited = OverlayTree(DiskTree(tree.root), {"a": b"new"})
    assert [edited.text(path) for path in ("a", "link", "opscan.toml")] == ["new", "new", ""]
    assert tree.read("a") == "old"


def test_a_file_past_the_limit_is_refused_and_the_next_one_is_read(tree):
    tree.write("large", "x" * 200_000)
    tree.write("small", "y")
    tree.commit()
    commit = CommitTree(tree.root, "HEAD")
    with pytest.raises(Unreadable, match="past the limit on file size"):
        commit.read("large", limit=1000)
    assert commit.read("small") == b"y"


def test_outside_git(demo):
    assert "Run it in a clone" in demo.error("list", "--rev", "HEAD")


@pytest.mark.parametrize(
    ("revision", "advice"),
    [
        ("", "the revision is empty"),
        ("nothing", "git fetch origin nothing:nothing"),
        ("HEAD~5", "has no such commit"),
        ("--all", "name one branch"),
        ("HEAD..master", "name one branch"),
        ("^HEAD", "name one branch"),
    ],
)
def test_unknown_revision(demo, revision, advice):
    demo.commit()
    assert advice in demo.error("list", f"--rev={revision}")


def test_root_that_the_commit_lacks(demo):
    demo.commit()
    demo.operator("new/math/a", add("ascend950"))
    assert "HEAD has no directory new" in demo.error("list", "--root", "new", "--rev", "HEAD")


def follow_advice(tree, *question):
    command = tree.error(*question).rpartition("run: git ")[2]
    tree.git(*shlex.split(command))
    return tree.lines(*question)


@pytest.mark.parametrize("revision", ["HEAD~1", "old", "v1.0"])
def test_the_fetch_command_for_a_shallow_clone_works(demo, revision):
    demo.commit()
    demo.git("branch", "old")
    demo.git("tag", "v1.0")
    demo.git("rm", "-rq", "math/lerp")
    demo.commit()
    shallow = clone(demo, "--depth=1")
    assert follow_advice(shallow, "supports", "--soc", "350", "--rev", revision) == ["concat", "lerp"]


@needs_git(2, 36)
def test_a_missing_object_is_an_error_whose_advice_works(demo):
    demo.commit()
    demo.git("rm", "-rq", "math/lerp")
    demo.commit()
    damaged = clone(demo, "--no-local")
    (pack,) = damaged.root.glob(".git/objects/pack/*.pack")
    with open(pack.rename(damaged.root.parent / "pack"), "rb") as objects:
        damaged.git("unpack-objects", "-q", stdin=objects)
    blob = damaged.git("rev-parse", "HEAD~1:math/lerp/op_host/lerp_def.cpp").strip()
    (damaged.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    question = ("supports", "--soc", "350", "--rev", "HEAD~1")
    assert "cannot read math/lerp/op_host/lerp_def.cpp" in damaged.error(*question)
    assert follow_advice(damaged, *question) == ["concat", "lerp"]
