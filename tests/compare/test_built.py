"""An operator that keeps its definition, and that the build no longer compiles."""

import pytest

from tests.compare.test_changes import A2, A5, X
from tests.compare.test_revisions import kinds

EVERY_DIRECTORY = """file(GLOB children ${CMAKE_CURRENT_SOURCE_DIR}/*)
file(STRINGS ${CMAKE_SOURCE_DIR}/skipped.txt skipped)
foreach(child ${children})
  get_filename_component(name ${child} NAME)
  if(EXISTS ${child}/CMakeLists.txt AND NOT name IN_LIST skipped)
    add_subdirectory(${child})
  endif()
endforeach()
"""
LISTS = "# opscan: builds=ascend950,ascend910b\nOPS=({})\n"
BOTH = ("ascend910b", "ascend950")


def own_cmake(name):
    return f"target_sources(host PRIVATE op_host/{name}_def.cpp)\n"


@pytest.fixture
def project(tree):
    tree.write("CMakeLists.txt", "project(p)\nadd_library(host)\nadd_subdirectory(math)\n")
    tree.write("math/CMakeLists.txt", EVERY_DIRECTORY)
    tree.write("skipped.txt", "none\n")
    tree.write("build.sh", "SUPPORT_COMPUTE_UNIT_SHORT=(ascend910b ascend950)\n")
    for name in ("op", "other"):
        tree.operator(f"math/{name}", X + A2 + A5)
        tree.write(f"math/{name}/CMakeLists.txt", own_cmake(name))
    tree.write("math/op/op_kernel/op.cpp")
    tree.write("math/api/op_api/aclnn_api.cpp")
    tree.write("math/api/CMakeLists.txt", "target_sources(host PRIVATE op_api/aclnn_api.cpp)")
    tree.commit()
    return tree


ONLY_A5 = f'if(ASCEND_COMPUTE_UNIT STREQUAL "ascend950")\n{own_cmake("op")}endif()'
LOSSES = {
    "its own file is deleted": ("math/op/CMakeLists.txt", None, [("Op", *BOTH)]),
    "its own file chooses": ("math/op/CMakeLists.txt", ONLY_A5, [("Op", "ascend910b")]),
    "its own file is empty": ("math/op/CMakeLists.txt", "# " + own_cmake("op"), [("Op", *BOTH)]),
    "its own file only looks around": ("math/op/CMakeLists.txt", "file(GLOB below *)", [("Op", *BOTH)]),
    "its kernel is deleted": ("math/op/op_kernel/op.cpp", None, [("Op", *BOTH)]),
    "its API is not compiled": ("math/api/CMakeLists.txt", "file(GLOB below *)", [(None,)]),
    "it has only an API": ("math/api/CMakeLists.txt", None, [(None,)]),
    "the category passes it over": (
        "math/CMakeLists.txt",
        "add_subdirectory(other)\nadd_subdirectory(api)",
        [("Op", *BOTH)],
    ),
    "a file that CMake reads names it": ("skipped.txt", "op\n", [("Op", *BOTH)]),
    "the build drops a SoC": (
        "build.sh",
        "SUPPORT_COMPUTE_UNIT_SHORT=(ascend950)\n",
        [("Op", "ascend910b"), ("Other", "ascend910b")],
    ),
}


@pytest.mark.parametrize("title", LOSSES)
def test_a_loss_and_its_repair(project, title):
    file, text, lost = LOSSES[title]
    if text is None:
        project.git("rm", "-q", file)
    else:
        project.write(file, text)
    assert kinds(project, "HEAD", "--check", status=1) == [(name, "no-longer-built", *socs) for name, *socs in lost]
    project.commit()
    assert kinds(project, "HEAD", "HEAD~1", "--check") == [(name, "newly-built", *socs) for name, *socs in lost]
    project.output("diff", "HEAD~1", "--check", "--released", "HEAD~1", status=1)
    project.output("diff", "HEAD~1", "--check", "--released", "HEAD")


def test_an_edit_that_builds_the_same(project):
    project.write("math/CMakeLists.txt", "foreach(name op other api)\nadd_subdirectory(${name})\nendforeach()")
    assert kinds(project, "HEAD", "--check") == []


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("math/op/CMakeLists.txt", "target_sources(host"),
        ("math/op/CMakeLists.txt", f"if(WITH_OP)\n{own_cmake('op')}endif()"),
    ],
)
def test_a_new_doubt_is_a_problem_and_its_repair_is_none(project, file, text):
    project.git("rm", "-rq", "math/api")
    project.commit()
    project.write(file, text)
    assert "cannot tell whether op is still built" in project.error("diff", "HEAD", "--check", status=3)
    project.commit()
    project.output("diff", "HEAD", "HEAD~1", "--check")


def test_a_doubt_in_shared_cmake_is_told_once(project):
    project.write("math/CMakeLists.txt", f"if(DEFINED ENV{{X}})\n{EVERY_DIRECTORY}endif()")
    assert project.error("diff", "HEAD", "--check", status=3).count("still built") == 1


def test_an_operator_that_only_another_one_adds(project):
    project.write("skipped.txt", "other\n")
    project.write("math/op/CMakeLists.txt", own_cmake("op") + "add_subdirectory(../other other)")
    project.commit()
    project.write("math/op/CMakeLists.txt", own_cmake("op"))
    assert kinds(project, "HEAD", "--check", status=1) == [("Other", "no-longer-built", *BOTH)]


def test_a_shared_macro_that_ceases_to_compile_definitions(project):
    top = "project(p)\nadd_library(host)\nmacro(add_op name)\n{}endmacro()\nadd_subdirectory(math)\n"
    project.write("CMakeLists.txt", top.format(own_cmake("${name}")))
    project.write("math/op/CMakeLists.txt", "add_op(op)")
    assert kinds(project, "HEAD", "--check") == []
    project.commit()
    project.write("CMakeLists.txt", top.format(""))
    assert kinds(project, "HEAD", "--check", status=1) == [("Op", "no-longer-built", *BOTH)]


def test_a_kernel_that_is_renamed_with_its_name_in_the_definition(project):
    project.git("mv", "math/op/op_kernel/op.cpp", "math/op/op_kernel/op_apt.cpp")
    config = 'OpAICoreConfig apt; apt.ExtendCfgInfo("opFile.value", "op_apt");'
    project.operator("math/op", X + config + (A2 + A5).replace('")', '", apt)'))
    project.output("diff", "HEAD", "--check")


def test_a_marked_list(project):
    project.write("opscan.toml", '[ci]\nlist-files = ["ci/ops.sh"]')
    project.write("ci/ops.sh", LISTS.format("op"))
    assert "the marked lists are not compared" in project.error("diff", "HEAD", "--check", status=0)
    project.commit()
    project.write("ci/ops.sh", LISTS.format("other"))
    assert kinds(project, "HEAD", "--check", status=1) == [
        *(("Op", "no-longer-built", soc) for soc in BOTH),
        *(("Other", "newly-built", soc) for soc in BOTH),
    ]
    project.write("ci/ops.sh", LISTS.format("$(cat list)"))
    project.output("diff", "HEAD", "--check", status=3)


def test_kernels_that_the_build_chooses_by_directory(tree):
    top = 'project(p)\nif(SOC_VERSION MATCHES "^ascend910b")\nset(arch {})\nelseif(SOC_VERSION MATCHES "^ascend950")\n'
    top += "set(arch arch35)\nendif()\nfile(GLOB found lib/*/${{arch}}/*.cpp)\nadd_library(kernels ${{found}})"
    tree.write("CMakeLists.txt", top.format("arch22"))
    for directory in ("both/arch22", "both/arch35", "old/arch22"):
        tree.write(f"lib/{directory}/kernel.cpp", "__global__ __aicore__ void kernel() {}")
    tree.commit()
    tree.write("CMakeLists.txt", top.format("arch20"))
    assert kinds(tree, "HEAD") == [(None, "soc-removed", "ascend910b"), (None, "no-longer-built", "ascend910b")]


def test_a_preset_in_a_project_of_one_operator(tree):
    preset = '{{"configurePresets": [{{"cacheVariables": {{"ASCEND_COMPUTE_UNIT": "{}"}}}}]}}'
    tree.operator("samples/op", X + A2 + A5)
    tree.write("samples/op/CMakeLists.txt", "project(op)\nadd_library(host op_host/op_def.cpp)")
    tree.write("samples/op/CMakePresets.json", preset.format("ascend910b;ascend950"))
    tree.commit()
    tree.write("samples/op/CMakePresets.json", preset.format("ascend950"))
    assert kinds(tree, "HEAD") == [("Op", "no-longer-built", "ascend910b")]


def test_a_change_may_repair_the_soc_table(project):
    file = "cmake/soc_arch_variables.cmake"
    table = 'set(ASCEND_ALL_COMPUTE_UNIT ascend910b ascend950)\nset(SOC_TO_ARCH_VALUES "" arch35'
    project.write(file, table)
    project.commit()
    project.write(file, table + ")")
    assert "is read with the settings of the new side" in project.error("diff", "HEAD", "--check", status=0)
