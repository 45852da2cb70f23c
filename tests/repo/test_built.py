"""The fact "built": `explain`, `supports --built`, `matrix` and the rule not-built."""

import json

import pytest

from tests.support.tree import add, definition

A2, A3, A5 = "ascend910b", "ascend910_93", "ascend950"
LIBRARY = """project(library)
set(ASCEND_ALL_COMPUTE_UNIT ascend910b ascend910_93 ascend950)
macro(add_modules_sources)
  cmake_parse_arguments(ARG "" "" "COMPUTE_UNIT;TILING_DIR" ${ARGN})
  file(GLOB found op_host/*.cpp)
  list(FIND ARG_COMPUTE_UNIT ${ASCEND_COMPUTE_UNIT} at)
  if(at GREATER -1)
    list(GET ARG_TILING_DIR ${at} picked)
    file(GLOB tiling op_host/${picked}/*_tiling*.cpp)
    list(APPEND found ${tiling})
  endif()
  target_sources(host PRIVATE ${found})
endmacro()
function(add_kernel_sources)
  cmake_parse_arguments(ARG "" "KERNEL_SRC" "COMPUTE_UNITS;OPTIONS" ${ARGN})
  if(ASCEND_COMPUTE_UNIT IN_LIST ARG_COMPUTE_UNITS)
    set_property(GLOBAL APPEND PROPERTY KERNELS ${ARG_KERNEL_SRC})
  endif()
endfunction()
add_subdirectory(math)
"""
CATEGORY = """file(GLOB children *)
{}
foreach(child ${{children}})
  if(EXISTS ${{child}}/CMakeLists.txt)
    add_subdirectory(${{child}})
  endif()
endforeach()
"""


@pytest.fixture
def library(tree):
    tree.write("CMakeLists.txt", LIBRARY)
    tree.write("math/CMakeLists.txt", CATEGORY.format(""))
    for name in ("pick", "other"):
        tree.operator(f"math/{name}", add(A2, A5), "add_modules_sources()")
    return tree


def built(tree, name="pick"):
    return {entry["soc"]: entry["built"] for entry in tree.json("explain", "--lenient", name)["operators"]}


def jobs(tree, *arguments):
    return {job["soc"]: job["ops"] for job in json.loads(tree.output("matrix", *arguments))["include"]}


def not_built(tree):
    findings = json.loads(tree.run("check", "--select", "not-built", "--format", "json").stdout)["findings"]
    return [(finding["operator"], finding["severity"]) for finding in findings]


def test_explain_gives_each_need_with_its_place(library):
    library.write(
        "math/pick/CMakeLists.txt",
        "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)\n"
        "add_kernel_sources(KERNEL_SRC arch35/entry.cpp COMPUTE_UNITS ascend950 OPTIONS -O2)",
    )
    for file in ("op_host/arch35/pick_tiling.cpp", "op_kernel/arch35/entry.cpp"):
        library.write(f"math/pick/{file}")
    library.write("math/pick/op_host/config/ascend950/pick_binary.json", "{}")
    library.write("math/pick/README.md", "| 产品 | 是否支持 |\n|-|-|\n| Ascend 950PR | √ |\n| Atlas A2 | × |")
    assert library.output("explain", "pick") == (
        "pick on ascend910b  (math/pick)\n"
        "  registered     yes  (math/pick/op_host/pick_def.cpp:5)\n"
        "  built          yes: the build compiles its definition  (math/pick/CMakeLists.txt:1)\n"
        "! tiling         none is compiled, not even op_host/arch35/pick_tiling.cpp\n"
        "! kernel         there is no op_kernel/pick.cpp\n"
        "  options        the defaults\n"
        "  binary config  none; it is optional\n"
        "! README         ×  (math/pick/README.md:4)\n"
        "\n"
        "pick on ascend950  (math/pick)\n"
        "  registered     yes  (math/pick/op_host/pick_def.cpp:6)\n"
        "  built          yes: the build compiles its definition  (math/pick/CMakeLists.txt:1)\n"
        "  tiling         op_host/arch35/pick_tiling.cpp  (math/pick/CMakeLists.txt:1)\n"
        "  kernel         op_kernel/arch35/entry.cpp  (math/pick/CMakeLists.txt:2)\n"
        "  options        -O2  (math/pick/CMakeLists.txt:2)\n"
        "  binary config  yes  (math/pick/op_host/config/ascend950/pick_binary.json)\n"
        "  README         √  (math/pick/README.md:3)\n"
    )
    (entry,) = library.json("explain", "--soc", "950", "pick")["operators"]
    assert entry["sources"] == ["math/pick/op_host/arch35/pick_tiling.cpp", "math/pick/op_host/pick_def.cpp"]
    assert entry["kernel"] == "math/pick/op_kernel/arch35/entry.cpp"


def test_definition_may_name_the_kernel_file(library):
    body = 'OpAICoreConfig config;\nconfig.ExtendCfgInfo("opFile.value", "pick_apt");\n' + add(A5, config="config")
    library.operator("math/pick", body + add(A2))
    for name in ("pick", "pick_apt"):
        library.write(f"math/pick/op_kernel/{name}.cpp")
    kernels = [entry["kernel"] for entry in library.json("explain", "pick")["operators"]]
    assert kernels == ["math/pick/op_kernel/pick.cpp", "math/pick/op_kernel/pick_apt.cpp"]


def test_soc_that_is_not_registered(library):
    (entry,) = library.json("explain", "--soc", "A3", "pick")["operators"]
    assert (entry["registered"], entry["built"]) == (False, False)


def test_operator_that_lost_its_cmake_file(library):
    library.commit()
    (library.root / "math/pick/CMakeLists.txt").unlink()
    assert built(library) == {A2: False, A5: False}
    assert not_built(library) == [("math/pick", "error")]
    assert jobs(library) == {A2: "other", A5: "other"}
    assert "pick is left out for ascend910b, ascend950" in library.run("matrix").stderr
    done = library.run("supports", "--soc", "950", "pick")
    assert (done.returncode, done.stdout) == (0, "pick\n")
    assert "it has no CMakeLists.txt" in done.stderr
    assert library.lines("supports", "--built", "--soc", "950") == ["other"]
    assert library.output("supports", "--built", "--soc", "950", "pick", status=1) == ""
    assert library.json("explain", "--rev", "HEAD", "pick")["operators"][0]["built"] is True


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("math/CMakeLists.txt", CATEGORY.format(
            "if(ASCEND_COMPUTE_UNIT MATCHES 950)\nlist(FILTER children EXCLUDE REGEX /pick$)\nendif()")),
        ("math/pick/CMakeLists.txt", "if(ASCEND_COMPUTE_UNIT MATCHES 950)\nreturn()\nendif()\nadd_modules_sources()"),
        ("math/pick/CMakeLists.txt", "if(SOC_VERSION STREQUAL Ascend910B1)\nadd_modules_sources()\nendif()"),
    ],
)  # fmt: skip
def test_operator_that_is_built_only_for_other_socs(library, file, text):
    library.write(file, text)
    assert built(library) == {A2: True, A5: False}
    assert not_built(library) == [("math/pick", "warning")]
    assert jobs(library) == {A2: "other,pick", A5: "other"}


def test_soc_that_the_build_does_not_accept(library):
    library.write("build.sh", 'SUPPORT_COMPUTE_UNIT_SHORT=("ascend910b")\ncmake .')
    assert built(library) == {A2: True, A5: False}
    assert jobs(library) == {A2: "other,pick"}
    assert "build.sh:1" in library.run("supports", "--soc", "950", "pick").stderr


@pytest.mark.parametrize(
    "category",
    [
        'option(WITH_PICK "" OFF)\nif(WITH_PICK)\nadd_subdirectory(pick)\nendif()',
        "if(DEFINED ENV{FULL})\nadd_subdirectory(pick)\nendif()",
        "if(EXISTS /opt/sdk/version.h)\nadd_subdirectory(pick)\nendif()",
        "execute_process(COMMAND list OUTPUT_VARIABLE names)\n"
        "foreach(name ${names})\nadd_subdirectory(${name})\nendforeach()",
        "cmake_language(CALL add_subdirectory pick)",
        "include(${HELPERS}/operators.cmake)",
        "file(COPY pick/op_host/pick_def.cpp DESTINATION ${CMAKE_BINARY_DIR})",
        "while(TRUE)\nendwhile()",
        "function(again)\nagain()\nendfunction()\nagain()",
        'set(A a)\nforeach(round RANGE 99)\nset(A "${A}${A}")\nendforeach()',
    ],
)
def test_what_cannot_be_told_leaves_nothing_out(library, category):
    library.write("math/CMakeLists.txt", f"add_subdirectory(other)\n{category}")
    assert built(library) == {A2: None, A5: None}
    assert not_built(library) == []
    assert jobs(library) == {A2: "other,pick", A5: "other,pick"}


@pytest.mark.parametrize(
    ("cmake", "line"),
    [
        ("\nif(A", 2),
        ("\ninclude(missing.cmake)", 2),
        ("add_modules_sources()\ntarget_sources(host PRIVATE $ENV{MORE})", 2),
        ("if($ENV{FAST})\nadd_modules_sources()\nendif()", 2),
        ("\nwhile(TRUE)\nendwhile()", 2),
    ],
)
def test_cmake_that_cannot_be_followed_is_a_problem_of_its_operator_alone(library, cmake, line):
    library.write("math/pick/CMakeLists.txt", cmake)
    assert f"math/pick/CMakeLists.txt:{line}: problem" in library.error("explain", "pick", status=3)
    assert False not in built(library).values()
    assert library.json("explain", "other")["problems"] == []


def test_operator_that_another_one_adds(library):
    library.write("math/CMakeLists.txt", "add_subdirectory(other)")
    library.write("math/other/CMakeLists.txt", "add_modules_sources()\nadd_subdirectory(../pick pick)")
    assert built(library) == {A2: True, A5: True}


def test_preset_of_a_template_project(tree):
    tree.write("op_host/pick.cpp", definition(add(A2), "Pick"))
    tree.write("CMakeLists.txt", "project(opp)")
    tree.write("build.sh", "cmake -S . -B out --preset=default")
    variables = {"ASCEND_COMPUTE_UNIT": {"type": "STRING", "value": "ascend310b"}}
    tree.write(
        "CMakePresets.json", json.dumps({"configurePresets": [{"name": "default", "cacheVariables": variables}]})
    )
    assert built(tree) == {A2: False}


KERNEL = "__global__ __aicore__ void run() {}"


def test_kernels_that_the_build_lists_by_soc(tree):
    tree.write("build.sh", "case $1 in Ascend910_9382|Ascend950) cmake -DSOC_VERSION=$1 .;; esac")
    tree.write(
        "CMakeLists.txt",
        'project(k)\nset(K both/op_kernel/k.cpp)\nstring(TOLOWER "${SOC_VERSION}" soc)\n'
        'if(NOT soc MATCHES "^ascend950")\nlist(APPEND K older/op_kernel/k.cpp)\nendif()\n'
        "ascendc_library(k STATIC ${K})",
    )
    for name in ("both", "older"):
        tree.write(f"{name}/op_kernel/k.cpp", KERNEL)
    assert jobs(tree) == {A3: "both,older", A5: "both"}
    assert jobs(tree, *tree.changed("older/op_kernel/k.cpp")) == {A3: "older"}
    assert "compiles its kernel only for ascend910_93" in tree.error("supports", "--soc", "950", "older", status=1)


def test_host_code_that_only_the_top_compiles_is_built(tree):
    tree.write("CMakeLists.txt", "project(k)\nadd_library(k copy/op_host/copy.cpp run/op_kernel/run.cpp)")
    for file in ("copy/op_host/copy.cpp", "run/op_kernel/run.cpp"):
        tree.write(file)
    assert jobs(tree, *tree.changed("copy/op_host/copy.cpp")) == {A2: "copy"}


def test_operators_that_are_only_directories_of_archs(tree):
    tree.write(
        "CMakeLists.txt",
        "project(k)\nif(SOC_VERSION MATCHES ^ascend910b)\nset(ARCH arch22)\nelseif(SOC_VERSION MATCHES ^ascend950)\n"
        "set(ARCH arch35)\nendif()\nfile(GLOB_RECURSE found lib/*/${ARCH}/*.cpp)\nadd_library(k ${found})",
    )
    for directory in ("lib/scale/arch22", "lib/scale/arch35", "lib/blend/arch35", "template/name/arch35"):
        tree.write(f"{directory}/run_kernel.cpp", KERNEL)
    assert jobs(tree) == {A2: "scale", A5: "blend,scale"}
    (entry,) = tree.json("explain", "blend")["operators"]
    assert (entry["built"], entry["kernel"]) == (True, "lib/blend/arch35/run_kernel.cpp")


def test_what_stands_beside_a_flat_project_is_no_operator(tree):
    for name in ("Pick", "Sort"):
        tree.write(f"ops/kernels/op_host/{name.lower()}.cpp", definition(add(A2), name))
    tree.write("ops/binding/CMakeLists.txt", "add_library(binding bind.cpp)")
    assert jobs(tree, *tree.changed("ops/binding/CMakeLists.txt")) == {}


@pytest.mark.parametrize(
    ("top", "own", "socs"),
    [
        ("", "", [A2]),
        ("add_compile_definitions(WITH_A5=1)", "", [A2, A5]),
        ("add_compile_definitions(WITH_A5=0 NOT_WITH_A5=1)", "", [A2]),
        ("", "target_compile_options(host PRIVATE -DWITH_A5)", [A2, A5]),
        ("if(NEW_CHIPS)\nadd_definitions(-DWITH_A5=1)\nendif()", "", [A2, A5]),
    ],
)
def test_macro_that_the_build_defines_overrides_a_default(library, top, own, socs):
    library.replace("CMakeLists.txt", "add_subdirectory(math)", f"{top}\nadd_subdirectory(math)")
    body = f"{add(A2)}#if WITH_A5\n{add(A5)}#endif"
    library.operator("math/pick", body, own, before="#ifndef WITH_A5\n#define WITH_A5 0\n#endif\n")
    assert list(built(library)) == socs


BY_NAME = """macro(add_by_name name)
  file(GLOB found op_host/${name}_def.cpp)
  target_sources(host PRIVATE ${found} op_api/api.cpp)
  if("${ARGN}" STREQUAL "wrong")
    message(FATAL_ERROR "wrong kind")
  endif()
endmacro()
"""


@pytest.mark.parametrize(
    ("cmake", "expected"),
    [
        ("add_by_name(pick)", True),
        ("add_by_name(Pick)", False),
        ("add_by_name(other)", False),
        ("# add_by_name(pick)", False),
        (CATEGORY.format(""), False),
        ('if(ASCEND_COMPUTE_UNIT STREQUAL "ascend95")\nadd_by_name(pick)\nendif()', False),
        ("if(ENABLE_PICK)\nadd_by_name(pick)\nendif()", None),
        ("add_by_nmae(pick)", None),
        ("add_by_name(Pick wrong)", None),
        ("add_custom_command(OUTPUT out COMMAND generate op_host/pick_def.cpp)", True),
    ],
)
def test_an_operator_whose_definition_is_not_compiled(library, cmake, expected):
    library.write("CMakeLists.txt", BY_NAME + LIBRARY)
    library.write("math/pick/CMakeLists.txt", cmake)
    assert built(library) == {A2: expected, A5: expected}
    is_left_out = expected is False
    assert not_built(library) == [("math/pick", "warning")] * 2 * is_left_out
    assert jobs(library)[A5] == ("other" if is_left_out else "other,pick")


def test_a_build_that_compiles_no_definition_leaves_none_out(library):
    for name in ("pick", "other"):
        library.write(f"math/{name}/CMakeLists.txt", "target_sources(host PRIVATE op_api/api.cpp)")
    assert built(library) == {A2: True, A5: True}


@pytest.mark.parametrize("command", [("matrix",), ("supports", "--built", "--soc", A5), ("explain", "pick")])
def test_a_syntax_error_is_a_problem_and_leaves_nothing_out(library, command):
    library.write("math/pick/CMakeLists.txt", "\nadd_modules_sources(）")
    done = library.run(*command)
    assert (done.returncode, "pick" in done.stdout) == (3, True)
    assert "math/pick/CMakeLists.txt:2: problem: " in done.stderr


@pytest.mark.parametrize(
    "before",
    [
        "find_type(type)",
        "file(READ ${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt text)",
        "",
    ],
)
def test_only_what_a_macro_leaves_for_the_build_makes_a_kernel_call_count(library, before):
    helper = "function(find_type output)\nset(${output} Pick PARENT_SCOPE)\nendfunction()\n"
    test = "  if(ASCEND_COMPUTE_UNIT IN_LIST"
    library.write("CMakeLists.txt", helper + LIBRARY.replace(test, f"{before}\n{test}"))
    calls = "add_modules_sources()\nadd_kernel_sources(KERNEL_SRC new.cpp COMPUTE_UNITS {})"
    for name in ("pick", "new"):
        library.write(f"math/pick/op_kernel/{name}.cpp")
    for key, names in ((A5, ["pick", "new"]), ("dav_3510", ["pick", "pick"])):
        library.write("math/pick/CMakeLists.txt", calls.format(key))
        kernels = [entry["kernel"] for entry in library.json("explain", "pick")["operators"]]
        assert kernels == [f"math/pick/op_kernel/{name}.cpp" for name in names]


def test_explain_shows_what_makes_cmake_stop(library):
    library.write(
        "math/pick/CMakeLists.txt", "add_modules_sources()\ntarget_sources(host PRIVATE op_host/a_tiling.cpp)"
    )
    assert "! tiling         there is no op_host/a_tiling.cpp" in library.output("explain", "pick")
    library.write("math/pick/CMakeLists.txt", "add_modules_sources(COMPUTE_UNIT ascend950 mc62 TILING_DIR arch35)")
    assert "COMPUTE_UNIT has 2 and TILING_DIR has 1" in library.error("explain", "pick", status=3)
