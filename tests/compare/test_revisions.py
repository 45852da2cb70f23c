"""What `diff` compares, what it reports as a problem, and its formats."""

import pytest

import opscan
from tests.compare.test_changes import A5, X
from tests.support.tree import Tree, add, by_arch, definition

OP = "math/op/op_host/op_def.cpp"
BOTH = add("ascend910b", "ascend950")


@pytest.fixture
def repository(tree):
    tree.operator("math/op", X + BOTH)
    tree.operator("math/other", X + by_arch("DAV_3510"))
    tree.commit()
    return tree


def kinds(tree, *arguments, **options):
    found = tree.json("diff", *arguments, **options)["changes"]
    return [(change["type"], change["kind"], *change["socs"]) for change in found]


def test_the_default_is_the_merge_base_against_the_work_tree(repository):
    repository.git("checkout", "-q", "-b", "work")
    repository.operator("math/op", X + A5)
    repository.commit()
    repository.git("checkout", "-q", "master")
    repository.operator("math/later", X + A5)
    repository.commit()
    repository.git("checkout", "-q", "work")
    repository.operator("math/untracked", X + A5)
    lost = ("Op", "soc-removed", "ascend910b")
    assert kinds(repository) == [lost, ("Untracked", "operator-added", "ascend950")]
    assert kinds(repository, "master...work") == [lost]
    assert kinds(repository, "master", "work") == [("Later", "operator-removed", "ascend950"), lost]
    assert kinds(repository, "master..work") == kinds(repository, "master", "work")


def test_a_moved_or_renamed_directory_loses_nothing(repository):
    (repository.root / "conversion").mkdir()
    repository.git("mv", "math/op", "conversion/renamed")
    assert kinds(repository, "HEAD") == [("Op", "operator-moved", "ascend910b", "ascend950")]


def test_a_copy_that_stays_keeps_the_type_supported(repository):
    repository.operator("copies/op", X + A5)
    repository.commit()
    repository.git("rm", "-rq", "math/op")
    assert kinds(repository, "HEAD") == [("Op", "soc-removed", "ascend910b")]


@pytest.fixture
def with_header(repository):
    repository.write("common/inc/socs.h", '#define SOC "ascend950"')
    repository.write("common/inc/later.h", '#define SOC "ascend310p"')
    repository.operator("math/op", X + "AICore().AddConfig(SOC);", before='#include "socs.h"\n')
    repository.commit()
    return repository


SWITCHED = [("Op", "soc-removed", "ascend950"), ("Op", "soc-added", "ascend310p")]


def test_a_changed_header(with_header):
    with_header.write("common/inc/socs.h", '#define SOC "ascend310p"')
    assert kinds(with_header, "HEAD") == SWITCHED


def test_a_header_that_hid_another(with_header):
    with_header.write("math/op/op_host/socs.h", '#define SOC "ascend310p"')
    assert kinds(with_header, "HEAD") == SWITCHED
    with_header.commit()
    assert kinds(with_header, "HEAD", "HEAD~1") == [
        ("Op", "soc-removed", "ascend310p"),
        ("Op", "soc-added", "ascend950"),
    ]


def test_a_header_behind_a_link(with_header):
    link = with_header.root / "math/op/op_host/socs.h"
    link.symlink_to("../../../common/inc/later.h")
    assert kinds(with_header, "HEAD") == SWITCHED
    with_header.commit()
    with_header.write("common/inc/later.h", '#define SOC "ascend950"')
    assert [kind for _, kind, _ in kinds(with_header, "HEAD")] == ["soc-removed", "soc-added"]


def test_each_side_has_its_own_soc_table_and_macros(repository):
    repository.operator("math/op", X + "#ifdef A2\n" + add("ascend910b") + "#endif\n" + A5)
    repository.commit()
    repository.write("opscan.toml", '[archs]\ndav_3510 = ["ascend950"]')
    assert kinds(repository, "HEAD") == [("Other", "soc-removed", "ascend350")]
    repository.write("opscan.toml", 'undefines = ["A2"]')
    assert kinds(repository, "HEAD") == [("Op", "soc-removed", "ascend910b")]


def test_a_soc_that_moves_under_an_open_condition_is_undecided(repository):
    repository.operator("math/op", X + add("ascend910b") + "#ifdef WITH_A5\n" + A5 + "#endif\n")
    assert "depends on defined(WITH_A5)" in repository.error("diff", "HEAD", "--check", status=3)
    assert kinds(repository, "HEAD", "-DWITH_A5") == []
    assert kinds(repository, "HEAD", "-UWITH_A5") == [("Op", "soc-removed", "ascend950")]
    repository.commit()
    assert kinds(repository, "HEAD", "HEAD~1") == []


def test_a_flat_project_below_the_top(tree):
    for name in ("A", "B"):
        tree.write(f"csrc/ops/op_host/{name}.cpp", definition(X + BOTH, type=name))
    tree.commit()
    tree.write("csrc/ops/op_host/B.cpp", definition(X + A5, type="B"))
    assert kinds(tree, "HEAD", "--root", "csrc") == [("B", "soc-removed", "ascend910b")]
    (line,) = tree.lines("diff", "HEAD", "--root", "csrc", "--format", "github")
    assert line.startswith("::error file=csrc/ops/op_host/B.cpp,line=")


def test_both_trees_are_compared_each_by_itself(repository):
    repository.operator("experimental/math/op", X + BOTH)
    repository.commit()
    repository.operator("experimental/math/op", X + A5)
    repository.operator("math/other", X + A5)
    lost = ("Op", "soc-removed", "ascend910b")
    assert kinds(repository, "HEAD") == [lost, ("Other", "soc-removed", "ascend350")]
    assert kinds(repository, "HEAD", "--experimental") == [lost]
    assert "- No longer supported (1): Op (experimental)" in repository.lines("diff", "HEAD", "--format", "markdown")


@pytest.mark.parametrize("form", ["text", "json", "markdown", "github"])
def test_every_format_says_what_was_not_compared(repository, form):
    def report(*arguments):
        done = repository.run("diff", *arguments, "--check", "--format", form)
        assert done.returncode == 0
        return done.stderr if form == "text" else done.stdout

    assert "with itself" in report("HEAD")
    assert "with itself" in report("master", "HEAD")
    repository.operator("math/op", X + A5)
    assert "leave out --experimental" in report("HEAD", "--experimental")


def test_a_type_that_is_renamed(repository):
    repository.write(OP, definition(X + BOTH, type="OP"))
    found = repository.json("diff", "HEAD")["changes"]
    assert [(change["type"], change["kind"], change["message"]) for change in found] == [
        ("OP", "operator-added", "is renamed from Op"),
        ("Op", "operator-removed", "is renamed to OP"),
    ]
    assert "- Removed operators (1): Op (renamed to OP)" in repository.lines("diff", "HEAD", "--format", "markdown")


def test_operators_without_a_definition(repository):
    for name in ("gone", "moved", "declared", "defined"):
        repository.write(f"math/{name}/op_api/aclnn_{name}.cpp")
    repository.write("opscan.toml", '[declared-socs]\n"math/de*" = ["910b", "950"]')
    repository.commit()
    repository.git("rm", "-rq", "math/gone", OP)
    repository.write("math/op/op_api/aclnn_op.cpp")
    (repository.root / "nn").mkdir()
    repository.git("mv", "math/moved", "nn/moved")
    repository.write("opscan.toml", '[declared-socs]\n"math/de*" = ["950"]')
    repository.operator("math/defined", X + A5)
    found = repository.json("diff", "HEAD")["changes"]
    assert [(change["operator"], change["type"], change["kind"], *change["socs"]) for change in found] == [
        ("math/declared", None, "soc-removed", "ascend910b"),
        ("math/defined", "Defined", "soc-removed", "ascend910b"),
        ("math/defined", "Defined", "operator-added", "ascend950"),
        ("math/gone", None, "operator-removed"),
        ("math/op", "Op", "operator-removed", "ascend910b", "ascend950"),
        ("nn/moved", None, "operator-moved"),
    ]
    repository.output("diff", "HEAD", "--check", "--allow", "declared,defined,gone,op")


@pytest.mark.parametrize(("kept", "kind"), [("AB", "operator-moved"), ("A", "operator-removed")])
def test_an_api_that_another_operator_takes_over(repository, kept, kind):
    def header(names):
        return "".join(f"aclnnStatus aclnn{name}(void *workspace);\n" for name in names)

    repository.write("math/api/op_api/aclnn_api.h", header("AB"))
    repository.commit()
    repository.git("rm", "-rq", "math/api")
    repository.write("math/op/op_api/aclnn_api.h", header(kept))
    assert [found[1] for found in kinds(repository, "HEAD")] == [kind]


def test_what_git_ignores_is_no_change(repository):
    repository.write(".gitignore", "scratch/\n")
    repository.operator("scratch/copy", X + A5)
    assert kinds(repository, "HEAD") == []


def test_an_undecided_operator_that_did_not_change_is_no_problem(repository):
    repository.operator("math/odd", 'Input("x").DataType(Types()); AICore().AddConfig(getenv("S"));')
    repository.commit()
    repository.write("math/odd/op_kernel/odd.cpp", "// changed")
    repository.operator("math/op", X + A5)
    assert kinds(repository, "HEAD") == [("Op", "soc-removed", "ascend910b")]


@pytest.mark.parametrize(
    "broken",
    [
        definition(X + BOTH)[:-40],
        "<<<<<<< HEAD\n" + definition(X + BOTH),
        "",
        definition(X + 'AICore().AddConfig(getenv("S"));'),
        definition('Input("x").DataType(Types());' + BOTH),
    ],
    ids=["cut off", "conflict", "emptied", "unknown SoC", "unknown types"],
)
def test_a_broken_side_is_never_a_loss_and_its_repair_passes(repository, broken):
    repository.write(OP, broken)
    repository.commit()
    answer = repository.json("diff", "HEAD~1", "HEAD", "--check", status=3)
    assert answer["changes"] == []
    assert {(problem["file"], problem["message"][:9]) for problem in answer["problems"]} == {(OP, "at HEAD: ")}
    repair = repository.json("diff", "HEAD", "HEAD~1", "--check")
    assert (repair["changes"], repair["problems"]) == ([], [])
    assert f"old side, so not compared: {OP}" in repair["notes"][0]
    with pytest.raises(opscan.IncompleteError, match=OP):
        opscan.diff("HEAD", "HEAD~1", root=repository.root)


def test_a_definition_that_broke_while_it_moved(repository):
    repository.git("mv", "math/op", "math/moved")
    repository.write("math/moved/op_host/op_def.cpp", definition(X + BOTH)[:-40])
    assert kinds(repository, "HEAD", status=3) == []


def test_what_a_sparse_checkout_lacks_is_not_removed(repository):
    repository.operator("math/op", X + A5)
    repository.commit()
    repository.git("sparse-checkout", "set", "math/other")
    assert kinds(repository, "HEAD~1", status=3) == []


def test_the_gate(repository):
    repository.git("rm", "-rq", "math/op")
    repository.operator("math/other", X + A5)
    repository.output("diff", "HEAD")
    repository.output("diff", "HEAD", "--check", status=1)
    repository.output("diff", "HEAD", "--check", "--allow", "op", status=1)
    allowed = repository.json("diff", "HEAD", "--check", "--allow", "math/op,Other")["changes"]
    assert [(change["breaking"], change["allowed"]) for change in allowed] == [(True, True)] * 2
    assert "Did you mean other" in repository.error("diff", "HEAD", "--check", "--allow", "op,othre", status=1)
    repository.commit()
    assert "warning: --allow: unknown operator" in repository.error(
        "diff", "HEAD", "--check", "--allow", "op", status=0
    )


def test_markdown_has_breaking_changes_first_and_then_goes_by_soc(repository):
    repository.operator("math/op", X + add("ascend950", "ascend310p"))
    repository.operator("math/added", X + BOTH)
    assert repository.output("diff", "HEAD", "--format", "markdown").split("\n\n") == [
        "## Operator support",
        "3 changes in 2 operators from HEAD to the work tree; 1 breaking.",
        "### Breaking changes",
        "#### ascend910b",
        "- No longer supported (1): Op",
        "### Compatible changes",
        "#### ascend310p",
        "- Newly supported (1): Op",
        "#### ascend910b",
        "- New operators (1): Added",
        "#### ascend950",
        "- New operators (1): Added\n",
    ]


def test_names_stay_text(repository):
    repository.operator("math/op", X + BOTH + add(r"<b>[x](y)\n::error::z\x1b"))
    assert r"#### \<b\>\[x\](y)\\n::error::z\\x1b" in repository.lines("diff", "HEAD", "--format", "markdown")
    (annotation,) = repository.lines("diff", "HEAD", "--format", "github")
    assert annotation.endswith(r"::Op also supports <b>[x](y)%0A::error::z\x1b")
    assert repository.lines("diff", "HEAD")[1] == r"  + also supports <b>[x](y)\n::error::z\x1b [soc-added]"


def test_no_common_history(repository):
    repository.git("checkout", "-q", "--orphan", "fresh")
    repository.operator("math/op", X + A5)
    repository.commit()
    assert "HEAD and master have no commit in common" in repository.error("diff")
    done = repository.run("diff", "master", "fresh")
    assert "no commit in common" in done.stderr
    assert "soc-removed" in done.stdout


def test_a_ref_that_a_shallow_clone_lacks(repository):
    repository.commit()
    repository.git("clone", "-q", "--depth=1", repository.root.as_uri(), "../shallow")
    assert "git fetch --unshallow" in Tree(repository.root.parent / "shallow").error("diff", "HEAD~1")


def test_a_side_without_operators(repository):
    repository.git("rm", "-rq", "math")
    repository.commit()
    assert "error: in HEAD: no operator" in repository.error("diff", "HEAD~1", "HEAD")
    assert [kind for _, kind, *_ in kinds(repository, "HEAD", "HEAD~1", "--check")] == ["operator-added"] * 2


def test_settings_that_cannot_be_used(repository):
    repository.write("opscan.toml", "skipdirs = []")
    assert "error: in the work tree: " in repository.error("diff", "HEAD")
    repository.commit()
    assert "error: in HEAD: " in repository.error("diff", "HEAD~1", "HEAD")
    repository.write("opscan.toml", "skip-dirs = []")
    assert "HEAD is read with the settings of the new side" in repository.error("diff", "HEAD", "--check", status=0)
    repository.operator("math/op", X + A5)
    repository.output("diff", "HEAD", "--check", status=1)


def test_markdown_leaves_flags_out_unless_asked(repository):
    config = 'OpAICoreConfig c("ascend950"); c.DynamicFormatFlag(false);'
    repository.operator("math/op", X + add("ascend910b") + config + add("ascend950", config="c"))
    short = repository.output("diff", "HEAD", "--format", "markdown")
    assert "dynamicFormat" not in short
    assert "Not listed: 1 change of flags" in short
    assert "dynamicFormat" in repository.output("diff", "HEAD", "--format", "markdown", "--flags")


def test_usage(repository, demo):
    assert "math/op is a path" in repository.error("diff", "math/op")
    assert "not both" in repository.error("diff", "HEAD", "--base", "master")
    assert "Run it in a clone" in demo.error("diff")


def test_the_api(repository):
    repository.operator("math/op", X + A5)
    (change,) = opscan.diff("HEAD", root=repository.root)
    assert (change.operator, change.kind, change.socs, change.breaking) == (
        "math/op",
        "soc-removed",
        ("ascend910b",),
        True,
    )
    assert opscan.diff(root=repository.root, base="master") == [change]
    assert opscan.diff("HEAD", "HEAD", root=repository.root) == []
    repository.write(OP, "")
    with pytest.raises(opscan.IncompleteError, match=OP):
        opscan.diff("HEAD", root=repository.root)
