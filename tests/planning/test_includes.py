"""How a change spreads through includes and calls."""

import random
import shutil

import pytest

from opscan.affected.selection import find_affected
from opscan.model import Repository, open_tree
from opscan.tree.changes import Changes
from tests.planning.answers import affected
from tests.support.tree import add

COPY_ROWS = "conversion/concat/op_kernel/arch35/copy_rows.h"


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


def test_a_header_that_only_linked_code_includes(tree):
    tree.write("common/src/plan.cpp", '#include "detail.h"')
    tree.write("common/inc/plan.hpp")
    tree.write("m/a/op_host/a.cpp", '#include "plan.hpp"')
    tree.write("m/b/op_host/b.cpp")
    assert affected(tree, "common/src/detail.h") == ["m/a"]


@pytest.mark.parametrize("part", ["op_api", "op_host/op_api", "op_host"])
def test_callers_of_another_operators_code(tree, part):
    tree.write(f"m/check/{part}/check.h")
    tree.write(f"m/check/{part}/check.cpp", '#include "check.h"')
    tree.write("m/check/op_kernel/check.cpp")
    tree.write("m/check/op_kernel/check.h")
    tree.write("m/put/op_api/put.cpp", f'#include "m/check/{part}/check.h"')
    tree.write("m/put/op_api/put.h")
    tree.write("m/fill/op_api/fill.cpp", '#include "m/put/op_api/put.h"')
    tree.write("m/twin/op_kernel/twin.cpp", '#include "../check/check.h"')
    assert affected(tree, f"m/check/{part}/check.cpp") == ["m/check", "m/fill", "m/put"]
    assert affected(tree, "m/check/op_kernel/check.cpp") == ["m/check"]


@pytest.mark.parametrize("name", ["check.h", "level0/check.h", "aclnnop/level2/check.h"])
def test_callers_whose_include_does_not_name_the_operator(tree, name):
    tree.write("m/check/op_api/check.h")
    tree.write("m/check/op_api/check.cpp", '#include "check.h"')
    tree.write("m/put/op_api/put.cpp", f'#include "{name}"')
    tree.write("m/twin/op_api/twin.cpp", '#include "check.h"')
    tree.write("m/twin/op_api/check.h")
    assert affected(tree, "m/check/op_api/check.cpp") == ["m/check", "m/put"]


@pytest.mark.parametrize("name", ["check.h", "aclnnop/check.h"])
def test_only_experimental_operators_see_experimental_headers(tree, name):
    tree.write("experimental/m/check/op_api/check.h")
    tree.write("experimental/m/fill/op_api/fill.cpp", f'#include "{name}"')
    tree.write("m/put/op_api/put.cpp", f'#include "{name}"')
    selected = affected(tree, "experimental/m/check/op_api/check.h")
    assert selected == ["experimental/m/check", "experimental/m/fill"]


def test_a_source_with_no_header_of_its_name_implements_those_that_it_includes(tree):
    tree.write("m/a/op_api/a.h")
    tree.write("m/a/op_api/other.h")
    tree.write("m/a/op_api/a_impl.cpp", '#include "a.h"')
    tree.write("m/b/op_api/b.cpp", '#include "m/a/op_api/a.h"')
    tree.write("m/c/op_api/c.cpp", '#include "m/a/op_api/other.h"')
    assert affected(tree, "m/a/op_api/a_impl.cpp") == ["m/a", "m/b"]


def test_shared_code_with_no_header_of_its_name_may_be_linked_by_all(tree):
    for file in ("m/a/op_kernel/a.cpp", "n/b/op_kernel/b.cpp", "common/src/util.cpp", "m/common/util.cpp"):
        tree.write(file)
    tree.write("m/a/CMakeLists.txt", "add_modules_sources(OPTYPE a)")
    assert affected(tree, "common/src/util.cpp") == []
    for shared in ("common", "m/common"):
        tree.write(f"{shared}/CMakeLists.txt", "file(GLOB_RECURSE SOURCES *.cpp)")
    assert affected(tree, "common/src/util.cpp") == ["m/a", "n/b"]
    assert affected(tree, "m/common/util.cpp", "common/src/framework/a_onnx_plugin.cpp") == ["m/a"]
    tree.write("common/inc/util.h")
    tree.write("common/inc/all.h", '#include "util.h"')
    assert affected(tree, "common/src/util.cpp") == ["m/a", "n/b"]
    tree.write("n/b/op_host/b_tiling.cpp", '#include "all.h"')
    assert affected(tree, "common/src/util.cpp") == ["n/b"]


def test_callers_of_an_api_that_calls_the_changed_code(tree):
    tree.write("m/a/op_api/inner.h")
    tree.write("m/a/op_api/aclnn_a.cpp", '#include "inner.h"')
    tree.write("m/a/op_api/aclnn_a.h")
    tree.write("m/b/op_api/b.cpp", '#include "m/a/op_api/aclnn_a.h"')
    assert affected(tree, "m/a/op_api/inner.cpp") == ["m/a", "m/b"]


@pytest.mark.parametrize("vendored", ["third_party/lib", "m/3rd/lib", "m/third_party/lib"])
def test_chains_through_vendored_code(tree, vendored):
    tree.write("common/inc/base.h")
    tree.write(f"{vendored}/include/lib/api.h", '#include "common/inc/base.h"')
    tree.write("m/a/op_kernel/a.cpp", "#include <lib/api.h>")
    tree.write("m/b/op_kernel/b.cpp")
    assert affected(tree, "common/inc/base.h") == affected(tree, f"{vendored}/include/lib/api.h") == ["m/a"]


def test_a_long_ring_of_changed_headers_has_short_reasons(tree):
    headers = [f"common/inc/h{number}.h" for number in range(3000)]
    for number, header in enumerate(headers):
        tree.write(header, f'#include "h{(number + 1) % len(headers)}.h"')
    tree.operator("m/a", add("ascend950"))
    tree.write("m/a/op_kernel/a.cpp", '#include "h0.h"')
    (operator,) = tree.json("affected", *tree.changed(*headers))["operators"]
    reasons = {reason["file"]: reason["why"] for reason in operator["reasons"]}
    assert reasons.keys() == set(headers)
    assert reasons[headers[-1]].endswith("h2991.h, and after 2,991 more steps included by m/a/op_kernel/a.cpp")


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
        near = [other for other in files if other.split("/op_")[0] == file.split("/op_")[0]]
        part = "/op_kernel/" if "/op_kernel/" in file else "/op_host/"
        pool = shared
        if file not in shared:
            pool = [other for other in chance.choice([near, files]) if part in other] + shared
        lines = [f'#include "{spelling(file, target)}"' for target in chance.sample(pool, chance.randrange(3))]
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
        for path in (tree.root / word for word in listed.stdout.split() if word.endswith(".h")):
            path = path.resolve()
            if path.is_relative_to(flattened):
                name, *rest = path.relative_to(flattened).parts
                owner = next(other for other in operators if other.endswith(name))
                path = tree.root.joinpath(owner, "op_kernel", *rest)
            depending[str(path.relative_to(tree.root))].add(operator)

    repository, extra = Repository(open_tree(tree.root)), 0
    for file, expected in depending.items():
        selected = {found.operator.path for found in find_affected(repository, Changes((file,))).operators}
        assert selected >= expected, file
        extra += len(selected - expected)
    assert extra <= sum(map(len, depending.values())) / 4
