"""What `affected` selects for an operator's own files and for build files, and how it prints that."""

import shutil

import pytest

from tests.planning.answers import affected, socs
from tests.support.tree import FLAT, Tree, add

COPY_ROWS = "conversion/concat/op_kernel/arch35/copy_rows.h"
OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"


def test_own_files_select_their_operator_alone(demo):
    assert affected(demo, "math/lerp/CMakeLists.txt", "math/lerp/op_kernel/gone.h") == ["math/lerp"]
    assert affected(demo, "experimental/math/lerp/") == ["experimental/math/lerp"]
    assert affected(demo, "math/lerp/README.md", "math/lerp/docs/figure.png", "math/gone/op_host/gone_def.cpp") == []


def test_reasons_give_the_chain(demo):
    assert demo.lines("affected", "--why", *demo.changed(COPY_ROWS))[-2:] == [
        "conversion/stack  ascend950  (kernel)",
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


def test_shared_code_in_a_directory_named_utils(tree):
    for path in ("csrc/moe/a", "csrc/moe/b", "other/c"):
        tree.operator(path, add("ascend950"))
    tree.write("csrc/utils/CMakeLists.txt", "add_library(shared src/fallback.cpp)")
    tree.write("csrc/utils/src/fallback.cpp", "void Fallback() {}")
    for file in ("csrc/utils/CMakeLists.txt", "csrc/utils/src/fallback.cpp"):
        assert affected(tree, file) == ["csrc/moe/a", "csrc/moe/b"]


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
    assert demo.lines("affected", "--base", "master", *demo.changed(OPTIONS)) == ["experimental/math/lerp", "math/lerp"]


def test_a_config_that_changes_socs(demo):
    demo.commit()
    assert "no file differs from the base" in demo.error("affected", status=0)
    demo.write(
        "opscan.toml", '[declared-socs]\n"math/square" = ["950"]\n[archs]\ndav_3510 = ["ascend950", "ascend999"]'
    )
    selected = {operator["path"]: operator["socs"] for operator in demo.json("affected")["operators"]}
    assert selected["math/square"] == ["ascend950"]
    assert selected["conversion/concat"] == ["ascend950", "ascend999"]
    assert "conversion/stack" not in selected


def test_flat_project(tmp_path):
    flat = Tree(shutil.copytree(FLAT, tmp_path / "flat"))
    names = [operator["name"] for operator in flat.json("list")["operators"]]

    def selected(file):
        return [operator["name"] for operator in flat.json("affected", *flat.changed(file))["operators"]]

    assert selected("op_kernel/shared.h") == names
    assert selected(f"op_kernel/{names[-1]}.cpp") == [names[-1]]


def test_names(demo):
    changed = demo.changed(COPY_ROWS, "experimental/math/acos/op_kernel/acos.cpp")
    assert demo.lines("affected", "--names", *changed) == ["concat,stack"]
    assert demo.lines("affected", "--names", "--separator", ";", *changed) == ["concat;stack"]
    assert demo.lines("affected", "--names", "--experimental", *changed) == ["acos"]
    assert demo.lines("affected", "--names", "--experimental=FALSE", *changed) == ["concat,stack"]
    assert "other tree (add --experimental" in demo.error("affected", "--names", *changed, status=0)
    assert demo.output("affected", "--names", *demo.changed("README.md")) == ""


@pytest.mark.parametrize(
    "options",
    [["--names", "--why"], ["--separator", ";"], ["--names", "--separator", ""], ["--names", "--separator", "\n"]],
)
def test_options_that_do_not_go_together(demo, options):
    assert "Usage" in demo.error("affected", *options, *demo.changed(COPY_ROWS))


def test_a_name_that_holds_the_separator_is_refused(tree):
    tree.operator("m/a;b", add("ascend950"), type="A")
    assert "'a;b'" in tree.error("affected", "--names", "--separator", ";", *tree.changed("m/a;b/"))


@pytest.mark.parametrize("command", ["affected", "matrix"])
def test_one_note_on_files_that_reach_no_operator(demo, command):
    scripts = [f"scripts/tool{number}.py" for number in range(7)]
    note = demo.error(command, *demo.changed(*scripts, "README.md", COPY_ROWS), status=0)
    assert note == f"note: 7 changed files reach no operator: {', '.join(scripts[:5])} and 2 more\n"


def test_an_operator_with_no_definition_may_be_affected_on_any_soc(demo):
    assert demo.lines("affected", "--soc", "950", *demo.changed("math/square/op_api/aclnn_square.h")) == ["math/square"]


def test_a_build_below_the_root(sample):
    project = sample("downstream-demo")
    everything = project.lines("affected", "--names", *project.changed("csrc/cmake/func.cmake"))
    assert everything == ["cache_store,expert_gate,lora,sparse_index"]
    assert affected(project, "downstream/__init__.py") == []


def test_a_group_goes_by_one_name(sample):
    project = sample("downstream-demo")
    for file in ("count_rows/op_kernel/count_rows.cpp", "sparse_index_adapter.h"):
        changed = project.changed(f"csrc/attention/sparse_index/{file}")
        assert project.lines("affected", "--names", *changed) == ["sparse_index"]


def test_tiling_by_a_table_and_vendored_operators(sample):
    library = sample("transformer-demo")
    tiling = "attention/window_attention/op_host/arch35/window_attention_tiling.cpp"
    assert socs(library, tiling) == {"attention/window_attention": ["ascend950"]}
    assert affected(library, "moe/3rd/index_add/op_kernel/index_add.h") == ["moe/route_tokens"]
    assert not any("3rd" in path for path in affected(library, "cmake/func.cmake"))


def test_a_build_that_is_not_recognised_never_narrows(tree):
    tree.write("Makefile", "all:")
    tree.operator("m/a", add("ascend910b", "ascend950"))
    for file in ("Makefile", "m/a/op_host/arch35/a_tiling.cpp", "m/a/op_host/config/ascend950/a_binary.json"):
        assert socs(tree, file) == {"m/a": ["ascend910b", "ascend950"]}
