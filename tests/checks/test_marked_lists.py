"""Lists of operators that are kept by hand, and the rules about them."""

import json
import shutil
import subprocess

import pytest

from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository, open_tree
from tests.support.tree import PROJECT, Tree, add

MARKER = "# opscan: builds=ascend950\n"
ABS = "math/abs/op_host/abs_def.cpp"


def write_list(tree, content, file="build.sh"):
    tree.write("opscan.toml", f'[ci]\nlist-files = ["{file}"]')
    return tree.write(file, content)


def names(tree, soc="ascend950"):
    lists = MarkedLists(Repository(open_tree(tree.root)))
    assert lists.problems == []
    return sorted({listed.name for listed in lists.names_for(soc)})


def found(tree, *arguments):
    findings = json.loads(tree.run("check", "--format", "json", *arguments).stdout)["findings"]
    return [f"{finding['file']}:{finding['line']} {finding['rule']}" for finding in findings]


SHELL = [
    MARKER + 'OPS=(\n  "abs"  # 绝对值 (first)\n  # "gone"\n  \'neg\'\n)',
    MARKER + "\n# why\n\n  declare -a OPS=(abs \\\n neg); OTHER=x",
    MARKER + 'export OPS="abs;neg;"',
    MARKER + "OPS=abs,neg # two",
    MARKER + 'OPS="abs \\\n  neg"',
    MARKER + "OPS=abs\\;neg",
    MARKER + "OPS=(abs)\n" + MARKER + "OPS+=(neg)",
    MARKER + 'OPS="abs"\n' + MARKER + 'OPS="${OPS};neg"',
    "COMMON=(abs)\n" + MARKER + 'OPS=("${COMMON[@]}" neg)',
    "case x in\n" + MARKER + 'x) OPS="abs neg" ;;\nesac',
    "cat >/dev/null <<END\nnote=it's\nEND\n" + MARKER + "OPS=('abs' neg)",
    "OPS=(gone)\nOPS=(abs)\n" + MARKER + "OPS+=(neg)",
    MARKER + 'OPS=abs\nOPS="$OPS;neg;"\nOPS=${OPS%;}',
    "A=(abs)\nA+=(neg)\n" + MARKER + 'OPS=("${A[@]}")\nA+=(gone)',
    "more() { OPS+=(neg); }\n" + MARKER + "OPS=(abs)\nmore",
    'OPS=(abs)\n[ -z "$SMALL" ] && OPS+=(neg)\n' + MARKER + "OPS+=()",
    "OPS=(abs)\nif true; then\n" + MARKER + "OPS+=(neg)\nelse OPS+=(gone); fi",
    MARKER + "OPS=(abs)\ncase ascend950 in 910b|A3) OPS+=(gone);; *) OPS+=(neg);; esac",
    MARKER + "OPS=(abs)\n[ x = 910b ] && OPS+=(gone)\n[ x = 910b ] || OPS+=(neg)",
    MARKER + "OPS=(abs)\n[ 950 = 950 ] || [ 950 = 910b ] && OPS+=(neg)",
    "if false; then\n# opscan: builds=A2\nOPS+=(gone)\nOPS+=(lost)\nfi\n" + MARKER + "OPS+=(abs neg)",
    "# opscan: builds=A2\nOPS=(abs)\nif true; then\n" + MARKER + "OPS+=(neg)\nfi",
    "# opscan: builds=A2\nOLD=(abs)\n" + MARKER + 'OPS=("${OLD[@]}" neg)',
]
CMAKE = [
    MARKER + "set(OPS abs # first\n  #[[ gone ]] neg)",
    MARKER + 'SET(OPS "abs;neg" CACHE STRING "The operators")',
    MARKER + "set(OPS abs)\n" + MARKER + "list(APPEND OPS neg)",
    "set(COMMON abs)\n" + MARKER + "set(OPS ${COMMON} neg)",
    f"#[[\n{MARKER}set(OPS gone)\n]]\n{MARKER}set(OPS abs neg)",
    "set(OPS abs)\nif(1)\n" + MARKER + "list(APPEND OPS neg)\nelse()\nlist(APPEND OPS gone)\nendif()",
    MARKER + "set(OPS abs)\nif(NOT SMALL)\nlist(INSERT OPS 0 neg)\nendif()",
    MARKER + 'set(OPS abs neg)\nif(SOC STREQUAL "ascend910b")\nlist(APPEND OPS gone)\nendif()',
]


@pytest.mark.parametrize("script", SHELL)
def test_shell_lists_read_as_bash_reads_them(tree, script):
    write_list(tree, script)
    printed = subprocess.check_output(["bash", "-c", script + '\necho "${OPS[@]}"'], text=True)
    assert names(tree) == sorted(printed.replace(";", " ").replace(",", " ").split()) == ["abs", "neg"]


@pytest.mark.parametrize("script", CMAKE)
def test_cmake_lists_read_as_cmake_reads_them(tree, script):
    file = write_list(tree, script + '\nmessage("${OPS}")', "ops.cmake")
    printed = tree.call("cmake", "-P", file).stderr
    assert names(tree) == sorted(printed.strip().split(";")) == ["abs", "neg"]


def test_a_list_as_windows_saves_it(tree):
    write_list(tree, SHELL[0].replace("\n", "\r\n").encode("utf-8-sig"))
    assert names(tree) == ["abs", "neg"]


@pytest.mark.parametrize(
    "marker", ["builds=A2, 910_93 the older chips", "builds = dav_2201", "builds=910b\n# opscan: builds=A3"]
)
def test_one_list_may_be_for_several_socs(tree, marker):
    write_list(tree, f"# opscan: {marker}\nOPS=(abs)")
    assert names(tree, "ascend910b") == names(tree, "ascend910_93") == ["abs"]
    assert names(tree) == []


def test_a_pattern_takes_the_files_that_have_a_marker(tree):
    tree.write("opscan.toml", '[ci]\nlist-files = ["ci/*"]')
    tree.write("ci/a5/build.sh", SHELL[0])
    tree.write("ci/other.sh", "OPS=(gone)")
    tree.write("ci/README.md", MARKER + "OPS=(example)")
    assert names(tree) == ["abs", "neg"]


@pytest.fixture
def project(tree):
    tree.operator("math/abs", add("ascend950", "ascend910b", "ascend310p"))
    tree.operator("math/neg", add("ascend910b"))
    tree.write("math/plan/op_kernel_aicpu/plan.cpp")
    return tree


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (f"\n{MARKER}echo abs\nOPS=(abs)", 2, "no list below it"),
        (f"OPS=(abs)\n{MARKER}", 2, "no list below it"),
        (f"OPS=(abs) {MARKER}OTHER=(neg)", 1, "alone on its line"),
        ("\n# opscan: builds=ascend905\nOPS=(abs)", 2, "did you mean ascend950"),
        ("# opscan: builds=\nOPS=(abs)", 1, "names no SoC"),
        ("# opscan: build ascend950\nOPS=(abs)", 1, "names no SoC"),
        ("# opscan: builds=910b 910_93\nOPS=(abs)", 1, "put commas"),
        (MARKER + "OPS=(abs $(cat more.txt))", 2, "is computed, from `$(cat` on"),
        (MARKER + "OPS=(abs\n$EXTRA)", 3, "`$EXTRA`"),
        (MARKER + 'OPS="$(cat ops.txt)"', 2, "is computed"),
        ("OPS=($(ls))\n" + MARKER + "OPS+=(abs)", 1, "is computed"),
        (MARKER + "OPS=(abs)\nOPS+=($1)", 3, "`$1`"),
        ("mapfile -t OPS < ops.txt\n" + MARKER + "OPS+=(abs)", 1, "by `mapfile`"),
        ("source common.sh\n" + MARKER + "OPS+=(abs)", 3, "line 1 runs a file that may fill OPS"),
        pytest.param(MARKER + "OPS=(abs)\n" + "a|" * 20_000, 2, "where this list ends", id="pipes"),
        pytest.param(MARKER + "OPS+=(abs)\n" * 2000, 1, "past the limit", id="steps"),
        (MARKER + "OPS=(abs\n", 2, "where this list ends"),
        (MARKER + 'OPS="abs', 2, "where this list ends"),
        ("OPS=(abs)", 1, "no comment such as"),
        ((MARKER + "OPS=(abs)").encode("utf-16"), 1, "UTF-16"),
    ],
)
def test_a_list_that_cannot_be_read_is_a_finding_with_its_line(project, content, line, words):
    write_list(project, content)
    reported = project.lines("check", status=1)
    assert all(text.endswith("[malformed-list]") for text in reported)
    assert reported[0].startswith(f"build.sh:{line}: error: ")
    assert words in reported[0]


def test_a_bad_list_hinders_only_the_rules_about_lists(project):
    project.write("opscan.toml", '\n[ci]\nlist-files = ["gone.sh"]')
    assert found(project) == found(project, "math/neg") == ["opscan.toml:3 malformed-list"]
    assert "matches no file" in project.error("check", "--select", "listed-but-not-registered", status=3)
    assert project.output("check", "--select", "unknown-soc") == ""


def test_lists_that_agree_with_the_registrations(project):
    project.operator("experimental/math/cos", add("ascend950"))
    write_list(project, f"{MARKER}OPS=(abs plan)\n# opscan: builds=910b\nOPS=(ALL)")
    assert "no findings in 4 operators and build.sh" in project.error("check", "--strict", status=0)


def test_each_rule_follows_the_paths(project):
    write_list(project, f"{MARKER}OPS=(\nneg\nplam)")
    not_registered = "build.sh:3 listed-but-not-registered"
    not_listed = f"{ABS}:5 registered-but-not-listed"
    everything = [not_registered, "build.sh:4 unknown-listed-operator", not_listed]
    assert found(project) == found(project, "build.sh") == everything
    assert found(project, "math/neg") == [not_registered]
    assert found(project, "math/abs") == [not_listed]
    assert "did you mean plan?" in project.output("check", status=1)


def test_comments_accept_what_is_on_purpose(project):
    write_list(project, f"{MARKER}OPS=(\nneg  # opscan: ignore=listed-but-not-registered\n)")
    project.replace(ABS, '"ascend950");', '"ascend950"); // opscan: ignore=registered-but-not-listed')
    assert found(project) == found(project, "build.sh") == found(project, "math/abs") == []
    project.replace("build.sh", "neg", "abs")
    assert found(project) == ["build.sh:3 unused-suppression", f"{ABS}:5 unused-suppression"]


def test_a_readme_may_deny_a_soc_whose_list_leaves_the_operator_out(project):
    project.write("math/abs/README.md", "| Ascend 950PR | × |\n| Atlas A2 | × |\n| Atlas 推理系列 | × |")
    write_list(project, f"{MARKER}OPS=()\n# opscan: builds=910b\nOPS=(abs neg)")
    assert found(project, "--select", "readme-denies-support") == ["math/abs/README.md:2 readme-denies-support"]


def test_a_group_is_listed_by_the_name_that_the_build_takes(tmp_path):
    tree = Tree(shutil.copytree(PROJECT / "fixtures/downstream-demo", tmp_path / "demo"))
    write_list(tree, f"{MARKER}OPS=(cache_store sparse_index)", "csrc/lists.sh")
    assert found(tree) == []
    tree.replace("csrc/lists.sh", " sparse_index", "")
    reported = tree.lines("check")
    assert len(reported) == 2
    assert all("lacks sparse_index" in line for line in reported)


def test_a_marker_in_a_build_file_that_the_config_does_not_name(tree):
    tree.operator("math/abs", add("ascend950"))
    tree.write("build.sh", "\n" + MARKER + "OPS=(abs)")
    assert found(tree) == found(tree, "build.sh") == ["build.sh:2 malformed-list"]
    assert 'add "build.sh" to list-files' in tree.output("check")
    assert "this marker has no effect" in tree.output("info")

    write_list(tree, tree.read("build.sh"))
    assert found(tree) == []
    assert "for ascend950  (build.sh)" in tree.output("info")
    assert tree.json("info")["marked_lists"] == [{"soc": "ascend950", "file": "build.sh", "line": 2}]


def test_a_name_that_the_build_does_not_take(tree):
    tree.operator("math/abs", add("ascend950"))
    write_list(tree, MARKER + "OPS=(Abs\nmath/abs\nabs ALL)")
    assert found(tree) == []
    tree.write("CMakeLists.txt", "set(ASCEND_OP_NAME ALL CACHE STRING names)")
    assert found(tree) == [f"build.sh:{line} unknown-listed-operator" for line in (2, 3)]
    assert "ignores the name Abs; write abs" in tree.output("check")


def test_a_list_means_the_operator_of_its_own_build(tree):
    for build, soc in (("old", "ascend910b"), ("new", "ascend950")):
        tree.write(f"{build}/CMakeLists.txt", "project(sample)")
        tree.operator(f"{build}/abs", add(soc))
    write_list(tree, MARKER + "OPS=(abs)", "old/build.sh")
    assert found(tree) == ["old/build.sh:2 listed-but-not-registered"]


def jobs(tree, status=0):
    result = tree.run("matrix")
    assert result.returncode == status
    return {job["soc"]: job["ops"] for job in json.loads(result.stdout)["include"]}


@pytest.mark.parametrize("file", ["old/build.sh", "lists.sh"])
def test_a_list_takes_no_job_from_another_build(tree, file):
    for build in ("old", "new"):
        tree.write(f"{build}/CMakeLists.txt", "project(sample)")
    for path in ("old/abs", "old/neg", "new/cos"):
        tree.operator(path, add("ascend950", "ascend910b"))
    write_list(tree, MARKER + "OPS=(abs)", file)
    assert jobs(tree) == {"ascend910b": "cos", "ascend950": "abs,cos"}
    assert found(tree) == ["old/neg/op_host/neg_def.cpp:5 registered-but-not-listed"]


def test_a_list_that_cannot_be_told_leaves_nothing_out(project):
    content = f"file(STRINGS ops.txt OPS)\n{MARKER}list(APPEND OPS)\n# opscan: builds=A2\nset(OLD neg)"
    write_list(project, content, "ops.cmake")
    assert jobs(project, status=3) == {"ascend910b": "neg", "ascend950": "abs,plan"}


def test_a_name_that_may_not_be_in_the_list_need_not_be_registered(project):
    write_list(project, MARKER + "OPS=(abs)\nif is_old; then OPS+=(neg); fi")
    assert found(project) == []


def test_a_list_in_cmake_whose_blocks_do_not_match(tree):
    tree.operator("math/abs", add("ascend950"))
    tree.write("opscan.toml", '[ci]\nlist-files = ["ops.cmake"]')
    tree.write("ops.cmake", f"if(ALL)\n{MARKER}set(OPS abs)\n")
    assert "ops.cmake:1 malformed-list" in found(tree)
    assert "this if() has no endif()" in tree.run("check").stdout
