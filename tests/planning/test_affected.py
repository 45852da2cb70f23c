import random
import shlex
import shutil

import pytest

from opscan.planning.affected import find_affected
from opscan.planning.changes import Changes
from opscan.repo.repository import Repository, open_tree
from tests.support.tree import FLAT, Tree, add

COPY_ROWS = "conversion/concat/op_kernel/arch35/copy_rows.h"
OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"


def affected(tree, *files):
    return tree.lines("affected", *tree.changed(*files))


def socs(tree, file):
    return {each["path"]: each["socs"] for each in tree.json("affected", *tree.changed(file))["operators"]}


def test_own_files_select_their_operator_alone(demo):
    assert affected(demo, "math/lerp/CMakeLists.txt", "math/lerp/op_kernel/gone.h") == ["math/lerp"]
    assert affected(demo, "experimental/math/lerp/") == ["experimental/math/lerp"]
    assert affected(demo, "math/lerp/README.md", "math/lerp/docs/figure.png", "math/gone/op_host/gone_def.cpp") == []


def test_reasons_give_the_chain(demo):
    assert demo.lines("affected", "--why", *demo.changed(COPY_ROWS))[-2:] == [
        "conversion/stack  ascend950",
        f"  {COPY_ROWS}: included by conversion/stack/op_kernel/stack.cpp",
    ]
    assert demo.lines("affected", "--soc", "310p", *demo.changed(COPY_ROWS)) == []


def test_what_builds_read(demo):
    assert len(affected(demo, "cmake/anything.cmake")) == len(affected(demo, "build.sh")) == 11
    assert affected(demo, "conversion/CMakeLists.txt") == ["conversion/concat", "conversion/stack"]
    assert affected(demo, "conversion/common/op_host/CMakeLists.txt") == ["conversion/concat", "conversion/stack"]
    assert len(affected(demo, "common/CMakeLists.txt")) == 11
    assert affected(demo, "cmake/README.md", "common/tests/CMakeLists.txt") == []
    assert "reaches no operator" in demo.error("affected", "--why", *demo.changed("scripts/x.py"), status=0)
    demo.write("opscan.toml", '[ci]\nbuild-files = ["scripts"]')
    assert len(affected(demo, "scripts/x.py")) == 11


@pytest.mark.parametrize(
    ("includer", "line", "is_selected"),
    [
        ("op_kernel/b.cpp", '#include "../a/deep/util.h"', True),
        ("op_kernel/deep/b.h", '#include "../../a/deep/util.h"', True),
        ("op_host/b.h", "\ufeff#  include <math/a/op_kernel/deep/util.h>\r\n", True),
        ("op_host/b.h", '#if NEVER\n#include "..\\..\\a\\op_kernel\\deep\\util.h"\n#endif', True),
        ("op_host/b.h", '#include "a/op_kernel/deep/util.h"', True),
        ("op_host/b.h", '#define FILE "math/a/op_kernel/deep/util.h"\n#include FILE', True),
        ("op_host/b.h", '// a/*\n#include "math/a/op_kernel/deep/util.h"', True),
        ("op_host/b.h", '// #include "math/a/op_kernel/deep/util.h"', False),
        ("op_host/b.h", '/*\n#include "math/a/op_kernel/deep/util.h"\n*/', False),
        ("op_kernel/b.cpp", '#include "util.h"', False),
        ("op_kernel/b.cpp", '#include "deep/util.h"', False),
    ],
)
def test_include_spellings(tree, includer, line, is_selected):
    tree.write("math/a/op_kernel/deep/util.h")
    tree.write(f"math/b/{includer}", line)
    assert affected(tree, "math/a/op_kernel/deep/util.h") == ["math/a", "math/b"][: 1 + is_selected]


def test_cycles_odd_suffixes_links_and_deleted_headers(tree):
    tree.write("common/inc/one.h", '#include "two.tbl"\n#include "gone.h"')
    tree.write("common/inc/two.tbl", '#include "one.h"')
    tree.write("math/a/op_host/a.h", '#include "two.tbl"')
    tree.write("math/b/op_host/b.h")
    (tree.root / "math/b/op_host/linked.h").symlink_to("../../a/op_host/a.h")
    (tree.root / "math/b/op_host/dangling.h").symlink_to("nowhere.h")
    tree.write("math/c/op_host/c.h", '#include "one.h"')
    tree.write("math/c/op_host/one.h")
    assert affected(tree, "common/inc/gone.h") == affected(tree, "common/src/one.cpp") == ["math/a", "math/b"]


def test_a_source_that_cannot_be_read_is_a_problem(demo):
    demo.write("math/outer/op_kernel/wide.h", '#include "x.h"'.encode("utf-16"))
    assert "wide.h:1: problem" in demo.error("affected", *demo.changed(COPY_ROWS), status=3)


def test_dependencies(tree):
    for path, needs in {"m/a": "", "m/b": "a", "m/c": "b", "experimental/m/a": "", "experimental/m/d": "a"}.items():
        tree.operator(path, add("ascend950"), f"add_all_modules_sources(OPTYPE x DEPENDENCIES {needs})")
    assert affected(tree, "m/a/op_kernel/a.cpp") == ["experimental/m/d", "m/a", "m/b", "m/c"]
    assert affected(tree, "experimental/m/a/op_host/a_def.cpp") == ["experimental/m/a", "experimental/m/d"]
    assert affected(tree, "m/a/tests/ut/op_host/test.cpp", "m/a/op_api/a.cpp") == ["m/a"]
    shutil.rmtree(tree.root / "m/b")
    assert affected(tree, "m/b/op_host/b_def.cpp") == ["m/c"]
    tree.operator("m/e", "", "string(TOLOWER A NEEDS)\nadd_all_modules_sources(OPTYPE x DEPENDENCIES ${NEEDS})")
    done = tree.run("affected", *tree.changed("m/c/op_host/c_def.cpp"))
    assert done.stdout.split() == ["m/c", "m/e"]
    assert "m/e/CMakeLists.txt:1: warning" in done.stderr


@pytest.mark.parametrize(
    ("cmake", "file"),
    [
        ("add_modules_sources(DEPENDENCIES m.common)", "m/common/op_host/x.cpp"),
        ('set(b_depends m/a m/common CACHE INTERNAL "")', "m/a/op_kernel/x.cpp"),
        ("if(OPEN)\nset(b_depends m/common PARENT_SCOPE)\nendif()", "m/common/deep/op_host/x.cpp"),
        ("target_sources(t PRIVATE ../a/op_api/x.cpp)", "m/a/op_api/x.cpp"),
        ('file(GLOB S "${CMAKE_CURRENT_SOURCE_DIR}/../common/*.cpp")', "m/common/x.cpp"),
        ("target_sources(t PRIVATE\n${OPS_DIR}/m/a/op_host/x.cpp)", "m/a/op_host/x.cpp"),
        ("target_sources(t PRIVATE ../a/op_host/x.cpp)", "m/a/op_host/x.h"),
        ("include(${PROJECT_SOURCE_DIR}/shared/x.cmake)", "shared/x.cmake"),
        ("add_modules_sources(NPU_ARCH dav_3510 TILING_DIR ../../a/op_host/v)", "m/a/op_host/v/a_tiling.cpp"),
    ],
)
def test_what_cmake_takes_from_elsewhere(tree, cmake, file):
    tree.write(file)
    tree.write("m/a/op_host/x.cpp", '#include "x.h"')
    tree.operator("m/b", add("ascend950"), cmake)
    tree.operator("m/c", "", "# ../a/op_host/x.cpp\nfile(GLOB S ${DIR}/op_host/*.cpp)\nset(c_depends n/a n.common)")
    assert [each for each in affected(tree, file) if each != "m/a"] == ["m/b"]
    assert affected(tree, "m/a/op_graph/other.cpp") == ["m/a"]


def test_an_include_directory_that_cmake_adds(tree):
    tree.write("m/a/op_host/helper.h")
    for name, start in (("b", ""), ("c", "# ")):
        tree.write(f"m/{name}/op_host/x.cpp", '#include "helper.h"')
        tree.write(f"m/{name}/CMakeLists.txt", f"{start}target_include_directories(t PRIVATE ../a/op_host)")
    assert affected(tree, "m/a/op_host/helper.h") == ["m/a", "m/b"]


def test_a_header_that_only_linked_code_includes(tree):
    tree.write("common/src/plan.cpp", '#include "detail.h"')
    tree.write("common/inc/plan.hpp")
    tree.write("m/a/op_host/a.cpp", '#include "plan.hpp"')
    tree.write("m/b/op_host/b.cpp")
    assert affected(tree, "common/src/detail.h") == ["m/a"]


def test_cmake_above_an_operator_counts_within_another_operator_too(tree):
    for path in ("m/outer", "m/outer/inner", "m/other"):
        tree.operator(path, add("ascend950"))
    assert affected(tree, "m/outer/CMakeLists.txt") == ["m/outer", "m/outer/inner"]


@pytest.mark.parametrize(
    "line",
    [
        " M math/lerp/op_kernel/lerp.cpp",
        "?? math/lerp/op_kernel/new.h",
        "D       math/lerp/op_kernel/gone.h",
        " math/lerp/op_kernel/lerp.cpp | 12 ++--",
        "README.md math/lerp/op_kernel/lerp.cpp",
        "math/lerp/op_kernel/lerp.cpp,build.sh",
        '["math/lerp/op_kernel/lerp.cpp"]',
        "fatal: bad revision 'origin/master'",
    ],
)
def test_a_line_that_is_no_path_is_refused(demo, line):
    assert "changes.txt:1: this line" in demo.error("affected", *demo.changed(line))


def test_deleted_files_may_have_had_odd_names(demo):
    assert affected(demo, "math/lerp/op_kernel/lerp.cpp - Copy", "docs/about build.sh") == ["math/lerp"]


def test_a_root_below_the_top_of_git(tree, demo):
    shutil.copytree(demo.root, tree.root / "src/ops")
    tree.commit()
    tree.write("src/ops/math/lerp/op_kernel/lerp.cpp")
    listed = tree.git("diff", "--name-only")
    assert tree.lines("affected", "-f", "-", input=listed, cwd="src/ops") == ["math/lerp"]
    as_in_a_hook = {"GIT_DIR": str(tree.root / ".git")}
    assert tree.lines("affected", "--root", "src/ops", env=as_in_a_hook) == ["math/lerp"]
    shutil.copytree(demo.root, tree.root / "unpacked")
    tree.write(".gitignore", "unpacked")
    assert "git ignores" in tree.error("affected", "--root", "unpacked")


def test_bases_that_name_no_commit(demo):
    demo.git("init", "-q")
    assert "no commit yet" in demo.error("affected")
    demo.commit()
    assert "--base is empty" in demo.error("matrix", "--base", "")
    assert "one branch or commit" in demo.error("affected", "--base", "master...HEAD")


def test_socs_narrow_only_where_that_is_certain(demo):
    host = "math/is_finite/op_host"
    every = socs(demo, f"{host}/is_finite_def.cpp")["math/is_finite"]
    assert socs(demo, f"{host}/config/ascend910b/is_finite_binary.json") == {"math/is_finite": ["ascend910b"]}
    assert socs(demo, f"{host}/arch35/is_finite_tiling.cpp") == {"math/is_finite": ["ascend950"]}
    assert socs(demo, "math/is_finite/op_kernel/arch35/k.h") == {"math/is_finite": every}
    demo.write("math/is_finite/tests/ut/op_host/test.cpp", '#include "../../../op_host/arch35/plan.h"')
    assert socs(demo, f"{host}/arch35/plan.h") == {"math/is_finite": ["ascend950"]}
    demo.write(f"{host}/is_finite_infershape.cpp", '#include "arch35/plan.h"')
    assert socs(demo, f"{host}/arch35/plan.h") == {"math/is_finite": every}


def test_kernel_options(demo):
    demo.write(OPTIONS, '[{"name": "Lerp", "auto_sync": true},\n{"name": "Outer"}]')
    demo.commit()
    demo.write(OPTIONS, '[{"name":"Outer"},\r\n{"name": "Lerp", "auto_sync": false}]')
    assert demo.lines("affected") == ["experimental/math/lerp", "math/lerp"]
    assert len(affected(demo, OPTIONS)) == 11


def test_flat_project(tmp_path):
    flat = Tree(shutil.copytree(FLAT, tmp_path / "flat"))
    names = [each["name"] for each in flat.json("list")["operators"]]

    def selected(file):
        return [each["name"] for each in flat.json("affected", *flat.changed(file))["operators"]]

    assert selected("op_kernel/shared.h") == names
    assert selected(f"op_kernel/{names[-1]}.cpp") == [names[-1]]


def test_base_is_the_merge_base_and_the_work_tree_counts(demo):
    demo.commit()
    demo.git("branch", "work")
    demo.write("math/cumsum/op_kernel/later.h")
    demo.commit()
    demo.git("checkout", "-q", "work")
    demo.git("mv", "math/outer/op_kernel/outer.cpp", "math/square/op_api/moved.cpp")
    demo.commit()
    (demo.root / "math/lerp/op_kernel/lerp.cpp").unlink()
    demo.write("activation/gelu/op_kernel/新.h")
    assert demo.lines("affected") == ["activation/gelu", "math/lerp", "math/outer", "math/square"]


@pytest.mark.parametrize(
    "form", ["origin/master", "master", "refs/remotes/origin/master", "fork/master~0", "HEAD~1", "v1", "{}", "{:.9}"]
)
def test_a_base_that_a_shallow_clone_lacks_gives_a_fetch_that_works(demo, tmp_path, form):
    demo.commit()
    demo.git("tag", "-am", "first", "v1")
    base = form.format(demo.git("rev-parse", "HEAD").strip())
    demo.git("checkout", "-qb", "work")
    demo.write("math/lerp/op_kernel/new.h")
    demo.commit()
    demo.git("clone", "-q", "--depth=1", demo.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Tree(tmp_path / "shallow")
    shallow.git("remote", "add", "fork", demo.root.as_uri())
    advice = shallow.error("affected", "--base", base)
    shallow.git(*shlex.split(advice.partition("run: git ")[2]))
    assert shallow.lines("affected", "--base", base) == ["math/lerp"]
    assert "no --output=x" in shallow.error("affected", "--base=--output=x")


@pytest.mark.parametrize("seed", range(3))
def test_selects_all_that_the_compiler_says_depend_on_a_file(tree, tmp_path, seed):
    chance = random.Random(seed)
    operators = [f"{chance.choice(['math', 'nn/deep'])}/op{number}" for number in range(8)]
    places = [f"{part}/{name}" for part in ("op_host", "op_kernel") for name in ("util.h", "arch35/util.h", "own.h")]
    shared = ["common/inc/util.h", "common/inc/shared/base.h", "common/inc/shared/util.h"]
    files = shared + [f"{operator}/{place}" for operator in operators for place in places]

    def spelling(includer, target):
        if target in shared:
            return chance.choice([target, target.removeprefix("common/inc/")])
        if "/op_kernel/" in includer:
            operator, _, rest = target.partition("/op_kernel/")
            return "../" * (1 + ("arch35" in includer)) + f"{operator.rpartition('/')[2]}/{rest}"
        host = includer.partition("/op_host/")[0] + "/op_host/"
        return chance.choice([target, target.removeprefix(host), "../" * includer.count("/") + target])

    for number, file in enumerate(files):
        near = [each for each in files if each.split("/op_")[0] == file.split("/op_")[0]]
        part = "/op_kernel/" if "/op_kernel/" in file else "/op_host/"
        pool = shared if file in shared else [each for each in chance.choice([near, files]) if part in each] + shared
        lines = [f'#include "{spelling(file, each)}"' for each in chance.sample(pool, chance.randrange(3))]
        tree.write(file, "\n".join([f"#ifndef G{number}", f"#define G{number}", *lines, "#endif", ""]))
    flattened = tmp_path / "flattened"
    flattened.mkdir()
    for operator in operators:
        shutil.copytree(tree.root / operator / "op_kernel", flattened / operator.rpartition("/")[2])

    depending = {file: set() for file in files}
    for operator in operators:
        copy = flattened / operator.rpartition("/")[2]
        sources = [*(tree.root / operator / "op_host").rglob("*.h"), *copy.rglob("*.h")]
        search = [f"-I{operator}/op_host", "-I.", "-Icommon/inc"]
        listed = tree.call("g++", "-MM", "-x", "c++", *search, *sources)
        assert listed.returncode == 0, listed.stderr
        for path in (tree.root / each for each in listed.stdout.split() if each.endswith(".h")):
            path = path.resolve()
            if path.is_relative_to(flattened):
                name, *rest = path.relative_to(flattened).parts
                path = tree.root.joinpath(next(each for each in operators if each.endswith(name)), "op_kernel", *rest)
            depending[str(path.relative_to(tree.root))].add(operator)

    repository, extra = Repository(open_tree(tree.root)), 0
    for file, expected in depending.items():
        selected = {each.operator.path for each in find_affected(repository, Changes((file,))).operators}
        assert selected >= expected, file
        extra += len(selected - expected)
    assert extra <= sum(map(len, depending.values())) / 4
