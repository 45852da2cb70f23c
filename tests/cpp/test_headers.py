"""Which file an #include means, and what is reported if that is not known."""

import re

import pytest

from opscan.layout.directories import Layout
from opscan.model import Repository
from opscan.tree.disk import DiskTree
from tests.support.tree import add, definition

FILE = "math/op/op_host/op_def.cpp"
USE_SOC = "AICore().AddConfig(SOC);"
DEFINE_OP = (
    "#define DEFINE_OP(T) struct T : OpDef { T(const char* n) : OpDef(n) { "
    + add("ascend950")[:-1]
    + " } }; OP_ADD(T);"
)
DEFAULT_OFF = "#ifndef WITH_A5\n#define WITH_A5 0\n#endif\n"
IF_A5 = f"#if WITH_A5\n{add('ascend950')}#endif"


def scan(tree, path=FILE):
    return Repository(DiskTree(tree.root)).scanner.scan_if_it_may_define(path)


def socs(tree, path=FILE):
    found = scan(tree, path)
    assert not found.problems
    return {soc for defined in found.definitions for soc in defined.socs}


def problem(tree, path=FILE):
    (only,) = scan(tree, path).problems
    return only


def soc_header(soc):
    return f'#define SOC "{soc}"\n'


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("soc.h", "math/inc/soc.h"),
        ("soc.h", "tools/deep/down/soc.h"),
        ("soc.h", "third_party/lib/include/soc.h"),
        ("soc.h", "math/op/op_host/arch35/soc.h"),
        ("soc.h", "math/utils/op_host/soc.h"),
        ("other_soc.h", "math/other/op_host/other_soc.h"),
        ("other/op_host/soc.h", "math/other/op_host/soc.h"),
        ("../inc/soc.h", "tools/inc/soc.h"),
        ("util/soc.h", "tools/util/soc.h"),
        ("register/soc.h", "tools/register/soc.h"),
        ("log/log.h", "math/common/inc/log/log.h"),
        ("op_def.h", "math/op/op_host/op_def.h"),
        ("op_def.h", "tools/op_def.h"),
        ("socs", "tools/socs"),
    ],
)
def test_header_is_found(tree, name, path):
    tree.operator("math/other")
    tree.operator("math/op", USE_SOC, before=f'#include "{name}"\n')
    tree.write(path, soc_header("ascend950"))
    assert socs(tree) == {"ascend950"}


@pytest.mark.parametrize("directory", ["math/other/op_host", "tests/stubs", "examples/inc", "experimental/inc"])
def test_header_that_is_hardly_on_the_path_is_offered(tree, directory):
    tree.operator("math/other")
    tree.operator("math/op", USE_SOC, before='#include "soc.h"\n')
    tree.write(f"{directory}/soc.h", soc_header("ascend950"))
    assert f"if it is {directory}/soc.h, add {directory} to include-dirs" in problem(tree).message
    tree.write("opscan.toml", f'include-dirs = ["{directory}"]')
    assert socs(tree) == {"ascend950"}


def test_include_directory_outside_the_root(tree):
    tree.write("../outside/soc.h", soc_header("ascend950"))
    tree.operator("math/op", USE_SOC, before="#include <soc.h>\n")
    assert '"soc.h", which was not found' in problem(tree).message
    tree.write("opscan.toml", 'include-dirs = ["../outside"]')
    assert socs(tree) == {"ascend950"}


def test_stand_in_for_the_sdk_is_not_read(tree):
    tree.write("common/inc/register/op_def_registry.h", "#error only for tests\nclass OpDef {};\n#define OP_ADD(T)\n")
    tree.operator("math/op", add("ascend950"))
    assert socs(tree) == {"ascend950"}


def test_wrapper_with_the_name_of_the_sdks_header_is_read(tree):
    wrapper = '#include_next "register/op_def_registry.h"\n' + soc_header("ascend950")
    tree.write("common/inc/register/op_def_registry.h", wrapper)
    tree.operator("math/op", USE_SOC)
    assert socs(tree) == {"ascend950"}


def test_two_headers_that_disagree_are_a_problem_and_both_remedies_work(tree):
    tree.write("common/inc/soc.h", soc_header("ascend910b"))
    tree.write("tools/inc/soc.h", soc_header("ascend950"))
    tree.operator("math/op", USE_SOC, before='#include "soc.h"\n')
    assert tree.error("supports", "--soc", "950", status=3).startswith(
        f'{FILE}:2: problem: "soc.h" may mean common/inc/soc.h or tools/inc/soc.h, and the answer depends on which; '
        "write the path from this file, or put common/inc or tools/inc in include-dirs"
    )
    tree.write("opscan.toml", 'include-dirs = ["tools/inc"]')
    assert socs(tree) == {"ascend950"}
    tree.write("opscan.toml")
    tree.replace(FILE, '"soc.h"', '"../../../tools/inc/soc.h"')
    assert socs(tree) == {"ascend950"}


@pytest.mark.parametrize("other", [soc_header("ascend950") + "int unused;\n", "#error not for hosts\n"])
@pytest.mark.parametrize("directories", [("common", "tools"), ("tools", "common")])
def test_two_headers_that_agree_are_no_problem(tree, other, directories):
    tree.write(f"{directories[0]}/soc.h", soc_header("ascend950"))
    tree.write(f"{directories[1]}/soc.h", other)
    tree.operator("math/op", USE_SOC, before='#include "soc.h"\n')
    assert socs(tree) == {"ascend950"}


def test_answer_that_changes_only_if_two_headers_both_do(tree):
    for name in "ab":
        tree.write(f"common/{name}.h", f"#define {name.upper()}1 0\n")
        tree.write(f"tools/{name}.h", f"#define {name.upper()}1 1\n")
    tree.operator("math/op", f"if (A1 && B1) {add('ascend950')}", before='#include "a.h"\n#include "b.h"\n')
    assert "the answer depends on which" in problem(tree).message


def test_too_many_combinations_of_headers_are_refused(tree):
    for number in range(8):
        tree.write(f"common/h{number}.h", "int a;\n")
        tree.write(f"tools/h{number}.h", "int b;\n")
    tree.operator("math/op", add("ascend950"), before="".join(f'#include "h{number}.h"\n' for number in range(8)))
    assert "past the limit on combinations of headers (64)" in problem(tree).message


def test_copies_count_as_one_header_unless_their_neighbours_differ(tree):
    names = [f"h{number}.h" for number in range(8)]
    for directory, soc in (("common", "ascend910b"), ("tools", "ascend950")):
        for name in names:
            tree.write(f"{directory}/{name}", "int a;\n")
        tree.write(f"{directory}/all.h", '#include "soc.h"\n')
        tree.write(f"{directory}/soc.h", soc_header(soc))
    tree.operator("math/op", add("ascend950"), before="".join(f'#include "{name}"\n' for name in names))
    assert socs(tree) == {"ascend950"}
    tree.operator("math/op", USE_SOC, before='#include "all.h"\n')
    assert "common/all.h or tools/all.h" in problem(tree).message


def test_header_beside_the_file_hides_all_others(tree):
    tree.write("common/inc/soc.h", soc_header("ascend910b"))
    tree.write("math/op/op_host/soc.h", soc_header("ascend950"))
    tree.operator("math/op", USE_SOC, before='#include "soc.h"\n')
    assert socs(tree) == {"ascend950"}


def test_parent_of_a_linked_directory_is_that_of_its_target(tree):
    tree.write("opscan.toml", 'skip-dirs = ["shared"]')
    tree.write("shared/common/soc.h", soc_header("ascend950"))
    tree.write("math/common/soc.h", soc_header("ascend910b"))
    tree.operator("shared/op", USE_SOC, before='#include "../../common/soc.h"\n')
    (tree.root / "math/op").symlink_to("../shared/op")
    tree.commit()
    assert tree.lines("list") == tree.lines("list", "--rev", "HEAD") == ["op\tmath/op\tascend950"]


@pytest.mark.parametrize("name", ["gone.h", "util/gone.h", "register/gone.h"])
@pytest.mark.parametrize("default", [DEFAULT_OFF, ""])
def test_missing_header_may_define_what_an_if_tests(tree, name, default):
    tree.operator("math/op", IF_A5, before=f'#include "{name}"\n{default}')
    assert re.search(rf'may define WITH_A5; .* -D or -U; "{name}" was not found', problem(tree).message)
    assert tree.lines("supports", "--soc", "950", "-DWITH_A5=1") == ["op"]
    assert tree.lines("supports", "--soc", "950", "-UWITH_A5") == []


@pytest.mark.parametrize(
    "parts",
    [
        {"after": "ADD_MORE(Op);"},
        {"after": "ADD_MORE"},
        {"after": "add_more(Op);"},
        {"after": "DEFINE_WITH_BODY(Other) { }"},
        {"after": '#include "late.h"\n'},
        {"members": "MORE_MEMBERS(x);"},
        {"body": "AICore().ADD_A5;"},
        {"body": 'Input("x");\nmore_socs'},
        {"body": "bool ok = ADD_A5(1);"},
    ],
)
def test_missing_header_may_register_from_any_scope(tree, parts):
    tree.operator("math/op", before='#include "gone.h"\n', **parts)
    found = problem(tree)
    assert '"gone.h"' in found.message
    assert "opscan: socs=" in found.message

    lines = tree.read(FILE).split("\n")
    lines.insert(found.line - 1, "// opscan: socs=ascend950")
    tree.write(FILE, "\n".join(lines))
    assert socs(tree) == {"ascend950"}


@pytest.mark.parametrize("path", ["flat/op_host/foo.cpp", "flat/op_host/foo_tiling.cpp", "flat/ophost/foo_def.cpp"])
def test_whole_definition_from_a_header(tree, path):
    tree.write(path, '#include "defs.h"\n// It has the OP_ADD.\nint Tile() { return 0; }\nDEFINE_OP(Foo)\n')
    found = problem(tree, path)
    assert (found.line, "DEFINE_OP" in found.message, '"defs.h" was not found' in found.message) == (4, True, True)

    tree.write("tools/defs.h", DEFINE_OP)
    assert socs(tree, path) == {"ascend950"}


def test_macro_that_defines_nothing_can_be_said_to(tree):
    path = "flat/op_host/foo.cpp"
    tree.write(path, '#include "gone.h"\nint Tile() { return 0; }\nEXPORT(Tile);\n')
    assert "an empty comment `// opscan: socs=`" in problem(tree, path).message
    tree.replace(path, "EXPORT(Tile);", "EXPORT(Tile); // opscan: socs=")
    assert socs(tree, path) == set()


@pytest.mark.parametrize("path", ["flat/op_host/foo.cpp", "flat/op_host/foo_tiling.cpp"])
def test_source_that_is_only_an_include(tree, path):
    tree.write(path, '#include "whole.h"\n')
    assert '"whole.h" was not found' in problem(tree, path).message
    tree.write("tools/whole.h", definition(add("ascend950")))
    assert socs(tree, path) == {"ascend950"}


def test_missing_header_that_nothing_needs_is_no_problem(tree):
    tiling = (
        "#ifndef OP_TILING_H\n#define OP_TILING_H\n#ifndef BLOCK\n#define BLOCK 32\n#endif\n"
        "BEGIN_TILING_DATA_DEF(Data)\nTILING_DATA_FIELD_DEF(int, n);\nEND_TILING_DATA_DEF\n"
        "REGISTER_TILING_DATA_CLASS(Op, Data)\ntypedef struct { int n; } SIZES;\nstatic_assert(true);\n"
        "int Tile() { TRACE(BLOCK); return 0; }\nIMPL_OP_OPTILING(Op).Tiling(Tile);\n#endif\n"
    )
    body = (
        'Input("w").DataType({TYPE_A, TYPE_B});\n'
        'this->Input("x").DataType(ALL_TYPES());\nthis->MC2().HcclGroup("group");\n' + add("ascend950")
    )
    tree.operator("math/op", body, before='#include "gone.h"\n' + tiling)
    assert socs(tree) == {"ascend950"}


@pytest.mark.parametrize("directory", ["op_kernel", "framework", "op_host/op_api", "tests/ut/op_host"])
def test_unknown_macro_where_no_definition_can_be_is_no_problem(tree, directory):
    tree.operator("math/op", add("ascend950"))
    tree.write(f"math/op/{directory}/other.cpp", '#include "gone.h"\nREGISTER_CUSTOM_OP("Op");\n')
    assert tree.json("scan", "math")["problems"] == []
    assert tree.json("scan", FILE, f"math/op/{directory}/other.cpp")["problems"] == []


def test_every_missing_header_is_named(tree):
    tree.operator("math/op", "RegisterAll(*this);", before='#include "one.h"\n#include "two.h"\n')
    assert re.findall(r'"(\w+\.h)"', problem(tree).message) == ["one.h", "two.h"]


def test_default_is_taken_only_without_an_else(tree):
    tree.operator("math/op", IF_A5, before=DEFAULT_OFF)
    assert socs(tree) == set()
    tree.operator("math/op", f"#ifndef WITH_A5\n#define WITH_A5\n#else\n{add('ascend950')}#endif")
    (registration,) = scan(tree).definitions[0].registrations
    assert (registration.soc, registration.condition) == ("ascend950", "defined(WITH_A5)")


def test_ordinary_operators_do_not_list_the_tree(tree, monkeypatch):
    monkeypatch.setattr(Layout, "all_files", lambda _: pytest.fail("the tree was listed"))
    tree.write("math/op/op_host/soc.h", '#include <vector>\n#include "graph/types.h"\n' + soc_header("ascend950"))
    tree.operator("math/op", USE_SOC, before='#include "soc.h"\n')
    tree.write(
        "math/op/op_host/shared_tiling.cpp", '#include "gone.h"\nint Tile() {\nTRACE(1);\n}\nIMPL_OP_OPTILING(Op);'
    )
    (operator,) = Repository(DiskTree(tree.root)).inventory.operators()
    assert operator.socs == {"ascend950"}
    assert scan(tree, "math/op/op_host/shared_tiling.cpp").looked_up == ("gone.h",)
