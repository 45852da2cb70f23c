"""The model of a build: what its files tell, and what opscan.toml says in their place."""

import shutil

import pytest

from opscan.model import Repository, open_tree
from tests.support.tree import PROJECT, Tree, add, definition
from tests.test_docs import blocks

A5 = add("ascend950")
MANUAL = PROJECT / "docs" / "reference" / "builds.md"
PROJECT_LINE = "project(sample)\n"


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: Tree(shutil.copytree(PROJECT / "fixtures" / name, tmp_path / name))


def builds_of(tree):
    return Repository(open_tree(tree.root)).builds


def built_with(tree, path):
    return [directory.name for directory in builds_of(tree).built_with(path)]


def build_names(tree):
    repository = Repository(open_tree(tree.root))
    return {operator.name: repository.name_of(operator) for operator in repository.inventory.operators()}


def described(tree, directory="."):
    return next(build for build in tree.json("info")["builds"] if build["directory"] == directory)


@pytest.mark.parametrize(
    ("fixture", "directory", "key", "value", "line_holds"),
    [
        ("nn-demo", ".", "tiling", "keys", "add_modules_sources"),
        ("nn-demo", ".", "names", "directory", "ASCEND_OP_NAME"),
        ("nn-demo", ".", "finds_definition_by_directory", True, "check_op_supported("),
        ("nn-demo", ".", "builds_for_soc", "registered-or-configured", "_binary.json"),
        ("nn-demo", ".", "reads_binary_configs", True, "_binary.json"),
        ("nn-demo", ".", "module_ext", "adds", "function(check_op_supported"),
        ("nn-demo", ".", "has_category_modules", True, "module IN_LIST"),
        ("transformer-demo", ".", "tiling", "table", "ARCH_DIRECTORY_LIST"),
        ("downstream-demo", "csrc", "tiling", "table", "ARCH_DIRECTORY_LIST"),
        ("downstream-demo", "csrc", "builds_for_soc", "listed", "OPERATORS=("),
        ("ops-demo", ".", "tiling", "keys", "modules_sources"),
    ],
)
def test_each_fact_has_the_line_that_told_it(fixture, directory, key, value, line_holds):
    tree = Tree(PROJECT / "fixtures" / fixture)
    fact = getattr(builds_of(tree).of(directory), key)
    assert fact.value == value
    assert line_holds in tree.read(fact.file).splitlines()[fact.line - 1]


CHECK = "function(check_op_supported NAME)\n{}\nendfunction()\n"


@pytest.mark.parametrize(
    ("cmake", "key", "value"),
    [
        (CHECK.format("if(MODULE_EXT)\nfile(GLOB A ${MODULE_EXT}/*)\nendif()"), "module_ext", "replaces"),
        (CHECK.format("set(A b)") + "file(GLOB A ${MODULE_EXT}/${T}_*_def*.cpp)", "module_ext", "adds"),
        (CHECK.format("set(A b)"), "module_ext", "adds"),
        ("check_op_supported(${name} ${soc} result)", "module_ext", "adds"),
        ("check_op_supported(${name} ${directory} ${soc} result)", "module_ext", None),
        ("file(GLOB A ${MODULE_EXT}/op_host/${T}_*_def*.cpp)", "module_ext", "replaces"),
        ("file(GLOB A ${MODULE_EXT}/op_host/${T}*_def*.cpp)", "module_ext", "adds"),
        ("# file(GLOB A ${MODULE_EXT}/op_host/${T}*_def*.cpp)", "module_ext", None),
        ("check_op_supported(${name} ${soc} result)", "builds_for_soc", "registered"),
        ("check_op_supported(${name} ${soc} result)", "finds_definition_by_directory", True),
        ("#[[\nfind(${OP_NAME}_def.cpp)\n]]", "finds_definition_by_directory", False),
        ("npu_op_package(sample TYPE RUN)", "builds_for_soc", "all"),
        ("npu_op_package(sample TYPE RUN)", "tiling", "none"),
        ("execute_process(COMMAND ${SDK}/tools/opbuild/op_build x)", "builds_for_soc", "registered"),
        ("add_library(sample a.cpp)", "tiling", None),
        ("function(never_called)\nnpu_op_package(sample)\nendfunction()", "tiling", None),
        ("if(OPTION)\nnpu_op_package(sample)\nendif()", "tiling", "none"),
        ("set(KIND binary)\nfile(GLOB A ${name}_${KIND}.json)", "reads_binary_configs", True),
        ("cmake_language(CALL ${any})", "finds_definition_by_directory", None),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff# 注释\r\n" + text.replace("\n", "\r\n")])
def test_conventions(tree, cmake, key, value, saved):
    tree.operator("nn/pick", A5)
    tree.write("CMakeLists.txt", PROJECT_LINE + "include(cmake/rules.cmake)")
    tree.write("cmake/rules.cmake", saved(cmake))
    assert getattr(builds_of(tree).of("nn/pick"), key).value == value


def test_build_files_of_a_build_below_the_root(copy_of):
    tree = copy_of("downstream-demo")
    tree.write("csrc/build.sh", 'source "$(dirname "$0")/scripts/options.sh"')
    tree.write("csrc/scripts/options.sh")
    tree.write("csrc/scripts/unrelated.sh")
    everything = ["cache_store", "count_rows", "fill_rows", "lora", "expert_gate"]
    for path in ("CMakeLists.txt", "cmake/func.cmake", "cmake/deleted.py", "build_operators.sh", "scripts/options.sh"):
        assert built_with(tree, f"csrc/{path}") == everything, path
    for path in ("downstream/__init__.py", "csrc/scripts/unrelated.sh", "csrc/moe/expert_gate/op_host/CMakeLists.txt"):
        assert built_with(tree, path) == [], path


def test_outer_build_selects_only_what_it_names(copy_of):
    tree = copy_of("downstream-demo")
    assert built_with(tree, "cmake/python.cmake") == ["lora"]
    tree.write("build.sh", "bash csrc/build.sh")
    assert len(built_with(tree, "cmake/python.cmake")) == 5


def test_builds_side_by_side(tree):
    for name in ("first", "second"):
        tree.write(f"{name}/op_host/{name}.cpp", definition(A5, name.title()))
        tree.write(f"{name}/CMakeLists.txt", PROJECT_LINE + "npu_op_package(sample)")
    assert [build.directory for build in builds_of(tree).all] == ["first", "second"]
    assert built_with(tree, "second/CMakePresets.json") == ["second"]


def test_operator_of_a_library_that_calls_project_is_no_build(copy_of):
    tree = copy_of("nn-demo")
    tree.replace("activation/swish/CMakeLists.txt", "add_modules", PROJECT_LINE + "add_modules")
    assert [build.directory for build in builds_of(tree).all] == ["."]


def test_build_that_is_not_recognised(tree):
    tree.operator("ops/pick", A5)
    tree.write("ops/pick/Makefile")
    tree.write("Makefile")
    assert described(tree)["recognised"] is False
    assert "this build is not recognised" in tree.output("info")
    for path in ("Makefile", "tools/rules.mk", "compile.sh"):
        assert built_with(tree, path) == ["pick"]
    assert built_with(tree, "ops/pick/Makefile") == []


def test_group_is_told_by_its_category(copy_of):
    tree = copy_of("downstream-demo")
    assert build_names(tree)["count_rows"] == "sparse_index"
    tree.write("csrc/attention/sparse_index/shared/op_kernel/rows.h")
    stages = ["csrc/attention/sparse_index/count_rows", "csrc/attention/sparse_index/fill_rows"]
    for file in ("sparse_index_adapter.h", "shared/op_kernel/rows.h"):
        assert tree.lines("affected", *tree.changed(f"csrc/attention/sparse_index/{file}")) == stages
    tree.write("csrc/attention/CMakeLists.txt", "add_subdirectory(sparse_index)")
    assert build_names(tree)["count_rows"] == "count_rows"


def test_names_alone_make_no_group(tree):
    for path in ("nn/plain", "nn/sort/sort_count", "nn/sort/sort_fill", "nn/other"):
        tree.operator(path, A5)
    assert build_names(tree)["sort_count"] == "sort_count"


def test_group_from_a_list_that_the_top_sets(tree):
    tree.operator("nn/sort/count", A5)
    tree.write("CMakeLists.txt", PROJECT_LINE + "set(PARTS sort)\nadd_subdirectory(nn)")
    loop = "foreach(part ${PARTS})\nif(part IN_LIST ASCEND_OP_NAME)\nadd_subdirectory(${part})\nendif()\nendforeach()"
    tree.write("nn/CMakeLists.txt", loop)
    assert build_names(tree) == {"count": "sort"}


ARRAY = 'SUPPORT_COMPUTE_UNIT_SHORT=("ascend950")\n'
CMAKE_LIST = "set(ASCEND_ALL_COMPUTE_UNIT ascend950)\n"
STOP = "if(NOT ASCEND_COMPUTE_UNIT IN_LIST ASCEND_ALL_COMPUTE_UNIT)\nmessage(FATAL_ERROR no)\nendif()"
PRESETS = '{"configurePresets": [{"cacheVariables": {"ASCEND_COMPUTE_UNIT": {"value": "Ascend910B"}}}]}'


@pytest.mark.parametrize(
    ("files", "socs"),
    [
        ({"build.sh": ARRAY + "SUPPORT_COMPUTE_UNIT_SHORT+=(mc62)"}, ("ascend950", "mc62")),
        ({"build.sh": ARRAY + 'SUPPORT_COMPUTE_UNIT_SHORT+=("$MORE")'}, None),
        ({"build.sh": 'source "$TOP/ci/socs.sh"', "ci/socs.sh": ARRAY}, ("ascend950",)),
        ({"CMakeLists.txt": CMAKE_LIST}, None),
        ({"CMakeLists.txt": CMAKE_LIST + STOP}, ("ascend950",)),
        ({"CMakePresets.json": PRESETS}, ("ascend910b",)),
        ({"CMakePresets.json": PRESETS, "build.sh": "cmake -DASCEND_COMPUTE_UNIT=$1 ."}, None),
        ({"CMakePresets.json": '{"configurePresets": [1]}'}, None),
    ],
)
def test_socs_that_a_build_accepts(tree, files, socs):
    for file, text in files.items():
        tree.write(file, text)
    assert builds_of(tree).of(".").socs.value == socs


def test_socs_that_a_build_names(tree):
    tree.write("CMakeLists.txt", 'if(SOC_VERSION MATCHES "^Ascend910B1")\nendif()')
    tree.write("build.sh", "case $1 in ascend950) cmake . ;; esac  # not ascend310p")
    assert builds_of(tree).of(".").named_socs == {"ascend910b", "ascend950"}


def test_build_takes_the_directory_of_a_flat_operator(tree):
    tree.write("nn/pool3d/op_host/anything.cpp", definition(A5, "Pool3D"))
    assert build_names(tree) == {"pool3_d": "pool3_d"}
    tree.write("CMakeLists.txt", PROJECT_LINE + "set(ASCEND_OP_NAME ALL CACHE STRING names)")
    assert build_names(tree) == {"pool3_d": "pool3d"}
    assert tree.lines("supports", "--soc", "950", "pool3d") == ["pool3d"]
    tree.write("opscan.toml", '[[build]]\nnames = "type"')
    assert build_names(tree) == {"pool3_d": "pool3_d"}


def test_soc_table_of_a_build_below_the_root(copy_of):
    tree = copy_of("downstream-demo")
    table = "set(ASCEND_ALL_COMPUTE_UNIT ascend950)\nset(SOC_TO_ARCH_VALUES dav_3510)"
    tree.write("csrc/cmake/soc_arch_variables.cmake", table)
    tree.write("examples/cmake/soc_arch_variables.cmake", table)
    assert tree.lines("socs") == ["ascend950\tdav_3510\tcsrc/cmake/soc_arch_variables.cmake"]


def test_config_overrides_each_part(copy_of):
    tree = copy_of("downstream-demo")
    tree.write(
        "opscan.toml",
        """
        [layout]
        groups = ["csrc/moe"]

        [[build]]
        directory = "csrc"
        files = ["tools/*.mk"]
        tiling-table = { A5 = ["own", "more"] }
        definition-by-directory = true
        builds-for-soc = "all"
        binary-configs = true
        module-ext = "replaces"
        category-modules = true
        """,
    )
    build = described(tree, "csrc")
    overridden = {key: fact["value"] for key, fact in build.items() if "'opscan.toml'" in str(fact) and key != "groups"}
    assert overridden == {
        "tiling": "table",
        "finds_definition_by_directory": True,
        "builds_for_soc": "all",
        "reads_binary_configs": True,
        "module_ext": "replaces",
        "has_category_modules": True,
    }
    assert tree.lines("tiling", "--soc", "950", "cache_store") == ["more", "own"]
    assert (len(built_with(tree, "tools/a.mk")), built_with(tree, "csrc/build.sh")) == (5, [])
    names = build_names(tree)
    assert (names["expert_gate"], names["count_rows"]) == ("moe", "count_rows")


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ('[[build]]\ntiling = "tables"', "must be one of keys, table, none"),
        ('[[build]]\ntiling = "none"\ntiling-keys = "socs"', 'needs tiling = "keys"'),
        ('[[build]]\ndirectory = "absent"', "absent of a [[build]] does not exist"),
        ('[[build]]\ndirectory = "../up"', "from the root"),
        ("[[build]]\n[[build]]", "merge the two"),
        ('[[build]]\ntiling-table = { ascend905 = ["a"] }', "unknown SoC 'ascend905'"),
        ('[[build]]\nmodule_ext = "adds"', "Did you mean module-ext?"),
        ('[layout]\nhost-dirs = ["nn/host"]', "give the name of a directory"),
    ],
)
def test_bad_override_is_refused(tree, config, complaint):
    tree.operator("nn/pick", A5)
    tree.write("opscan.toml", config)
    assert complaint in tree.error("info")


def test_info_at_a_revision(copy_of):
    tree = copy_of("transformer-demo")
    tree.commit()
    before = tree.json("info")
    shutil.rmtree(tree.root / "cmake")
    (tree.root / "CMakeLists.txt").unlink()
    assert tree.json("info", "--rev", "HEAD") == before != tree.json("info")


def test_info_without_operators_still_shows_what_it_knows(tree):
    tree.operator("examples/pick", A5)
    done = tree.run("info")
    assert done.returncode == 2
    assert "examples/pick/op_host/pick_def.cpp" in done.stdout
    assert "operator-dirs" in done.stderr


def test_info_fits_one_screen_and_holds_no_control_characters(copy_of):
    tree = copy_of("nn-demo")
    for number in range(60):
        tree.write(f"examples/\x1b[2J{number}/op_host/sample.cpp", definition(A5))
    text = tree.output("info")
    assert "\x1b" not in text
    assert len(text.splitlines()) <= 45
    assert len(tree.json("info")["uncounted"]) == 60


def test_manuals_config_is_accepted(copy_of):
    tree = copy_of("downstream-demo")
    tree.write("opscan.toml", "\n".join(blocks(MANUAL, "toml")))
    assert described(tree, "csrc")["module_ext"] == {"value": "adds", "file": "opscan.toml", "line": None}
    assert "lora" in tree.lines("supports", "--soc", "910b")


def test_build_file_that_cannot_be_read_is_a_problem(copy_of):
    tree = copy_of("transformer-demo")
    tree.write("cmake/func.cmake", tree.read("cmake/func.cmake").encode("utf-16"))
    for command in (("info",), ("tiling", "--soc", "950", "route_tokens")):
        assert "cmake/func.cmake:1: problem: holds NUL bytes" in tree.error(*command, status=3)


def test_comments_of_a_script_tell_nothing(copy_of):
    tree = copy_of("downstream-demo")
    tree.replace("csrc/build_operators.sh", '"cache_store"', '"cache_store"  # has no cache_store_binary.json as yet')
    build = described(tree, "csrc")
    assert (build["builds_for_soc"]["value"], build["reads_binary_configs"]["value"]) == ("listed", False)


TAKES_NAMES = PROJECT_LINE + 'set(ASCEND_OP_NAME "ALL" CACHE STRING "")\nnpu_op_package(all)\n'


def selected(tree, file):
    return tree.output("affected", "--names", *tree.changed(file)).strip()


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("ops/utils/inc/log.h", "pick"),
        ("ops/adapter/bridge.cpp", ""),
        ("ops/launched/launched.cpp", "launched"),
        ("ops/planned/tests/test.cpp", "planned"),
    ],
)
def test_shared_code_beside_operators_is_no_operator(tree, file, names):
    tree.write("CMakeLists.txt", TAKES_NAMES)
    tree.operator("ops/pick", A5)
    tree.write("ops/pick/op_kernel/pick.cpp", '#include "../../utils/inc/log.h"')
    for other in (file, "ops/utils/CMakeLists.txt", "ops/launched/CMakeLists.txt"):
        tree.write(other)
    assert selected(tree, file) == names


def test_kernel_that_is_launched_directly_is_no_shared_code(tree):
    tree.write("CMakeLists.txt", TAKES_NAMES)
    tree.operator("ops/pick", A5)
    tree.write("ops/kernels/lora.cpp", 'extern "C" __global__ __aicore__ void lora() {}')
    assert selected(tree, "ops/kernels/lora.cpp") == "kernels"


def test_shared_code_is_an_operator_once_it_is_declared(tree):
    tree.write("CMakeLists.txt", TAKES_NAMES)
    tree.operator("ops/pick", A5)
    tree.write("ops/kernels/lora.cpp")
    tree.write("opscan.toml", '[declared-socs]\n"ops/kernels" = ["ascend950"]')
    assert selected(tree, "ops/kernels/lora.cpp") == "kernels"


def test_flat_project_without_cmake_keeps_the_names_of_its_operators(tree):
    tree.write("CMakeLists.txt", TAKES_NAMES)
    for name in ("Pick", "Drop"):
        tree.write(f"old/op_host/{name.lower()}.cpp", definition(A5, name))
    assert build_names(tree) == {"pick": "pick", "drop": "drop"}
    tree.write("old/op_host/CMakeLists.txt")
    assert build_names(tree) == {"pick": "old", "drop": "old"}


@pytest.mark.parametrize(
    ("file", "text", "names"),
    [
        ("scripts/build_kernels.sh", "cd out && cmake ..", ["pick"]),
        ("build/build_ops.sh", "  cmake -S ../csrc -B .", ["pick"]),
        ("scripts/build_old.sh", 'if [ "$v" \\< "3.19" ]; then\n  opts=$(a)\n  cmake .. $opts\nfi', ["pick"]),
        ("scripts/build_docs.sh", "cmake --version\n# cmake ..\nmkdocs build", []),
    ],
)
def test_script_that_runs_cmake_from_a_subdirectory_is_a_build_file(tree, file, text, names):
    tree.write("csrc/CMakeLists.txt", TAKES_NAMES)
    tree.operator("csrc/pick", A5)
    tree.write(file, text)
    assert built_with(tree, file) == names


def test_file_that_is_included_indirectly_is_a_build_file(tree):
    tree.write("CMakeLists.txt", TAKES_NAMES + "include(extra/a.cmake)")
    tree.write("extra/a.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/b.cmake)\n#[[\ninclude(c.cmake)]]")
    tree.write("extra/b.cmake", "include(extra/a.cmake)")
    tree.write("extra/c.cmake")
    tree.operator("math/pick", A5)
    assert (built_with(tree, "extra/b.cmake"), built_with(tree, "extra/c.cmake")) == (["pick"], [])


def test_template_as_a_subdirectory_of_another_build(tree):
    tree.write("CMakeLists.txt", PROJECT_LINE + "add_subdirectory(custom)")
    tree.write("custom/CMakeLists.txt", "include(cmake/func.cmake)")
    tree.write("custom/cmake/func.cmake", "execute_process(COMMAND ${SDK}/op_build all.so)")
    tree.write("custom/op_host/pick.cpp", definition(A5, "Pick"))
    assert described(tree, "custom")["builds_for_soc"]["value"] == "registered"
    assert built_with(tree, "CMakeLists.txt") == ["custom"]


@pytest.mark.parametrize("option", ["--ops=", "-n ", "-c ascend950 --op-name "])
def test_list_of_operators_in_a_string(tree, option):
    tree.write("CMakeLists.txt", TAKES_NAMES)
    tree.operator("pick", A5)
    tree.operator("drop", A5)
    tree.write("build_all.sh", f'\nOPS="pick;drop;"\nbash build.sh {option}"$OPS"')
    assert described(tree)["builds_for_soc"] == {"value": "listed", "file": "build_all.sh", "line": 2}


def test_include_from_the_sdk_hides_no_tiling_in_a_build_without_keys(tree):
    tree.operator("pick", A5, PROJECT_LINE + "include(${SDK}/ascendc.cmake)\nascendc_library(a a.cpp)")
    assert tree.output("tiling", "--soc", "950", "pick") == tree.output("check") == ""


def test_info_describes_builds_that_are_alike_once(tree):
    for number in range(12):
        tree.operator(f"ops/op{number}", A5, PROJECT_LINE + "npu_op_package(all)")
    text = tree.output("info")
    assert "11 more builds with 11 operators: ops/op1/" in text
    assert len(text.splitlines()) <= 45
    assert len(tree.json("info")["builds"]) == 12


def test_info_warns_of_a_pattern_that_matches_no_file(tree):
    tree.operator("math/pick", A5)
    tree.write("build/ops.sh")
    files = '["build/*.sh", "**/pick_def.cpp", "cmak"]'
    tree.write("opscan.toml", f'[layout]\ngroups = ["mat/*"]\n[[build]]\nfiles = {files}')
    assert "'cmak' under files matches no file" in tree.output("info")
    assert [unused["pattern"] for unused in tree.json("info")["unused_patterns"]] == ["mat/*", "cmak"]
