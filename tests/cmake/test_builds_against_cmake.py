"""`explain` against the compile_commands.json of real cmake, on seeded small builds."""

import json
import random

import pytest

from opscan.model import Repository
from opscan.tree.disk import DiskTree
from tests.support.tree import add

SOCS = {"ascend910b": "dav_2201", "ascend910_93": "dav_2201", "ascend950": "dav_3510"}
DIRECTORIES = ("arch22", "arch35", "lite")

TOP = """cmake_minimum_required(VERSION 3.16)
project(generated CXX)
option(WITH_EXTRAS "" {extras})
set(ASCEND_ALL_COMPUTE_UNIT ascend910b ascend910_93 ascend950)
set(ARCHS dav_2201 dav_2201 dav_3510)
set(TABLE {table})
list(FIND ASCEND_ALL_COMPUTE_UNIT ${{ASCEND_COMPUTE_UNIT}} row)
list(GET ARCHS ${{row}} ARCH)
list(GET TABLE ${{row}} ARCH_DIRECTORY)
include(cmake/sources.cmake)
add_library(host OBJECT main.cpp)
foreach(category math nn)
  add_subdirectory(${{category}})
endforeach()
get_property(collected GLOBAL PROPERTY COLLECTED)
add_library(rest OBJECT main.cpp ${{collected}} ${{HANDED_UP}})
"""
# Each way to pick directories leaves them in `picked`.
PICKING = [
    'list(FIND ARG_{keys} "${{ASCEND_COMPUTE_UNIT}}" at)\n'
    "if(NOT at EQUAL -1)\nlist(GET ARG_{directories} ${{at}} picked)\nendif()",
    "foreach(key directory IN ZIP_LISTS ARG_{keys} ARG_{directories})\n"
    "if(key STREQUAL ARCH OR key STREQUAL ASCEND_COMPUTE_UNIT)\n"
    "list(APPEND picked ${{directory}})\nendif()\nendforeach()",
    "set(picked ${{ARCH_DIRECTORY}} ${{${{ARG_OPTYPE}}_${{ASCEND_COMPUTE_UNIT}}_more}})",
]
MACROS = """{kind}(add_operator)
  cmake_parse_arguments(ARG "" "OPTYPE" "{keys};{directories}" ${{ARGN}})
  set(picked "")
  {picking}
  set(host ${{CMAKE_CURRENT_SOURCE_DIR}}/op_host)
  file(GLOB found ${{host}}/*.cpp op_api/*.cpp)
  list(FILTER found EXCLUDE REGEX "_test\\\\.cpp$")
  foreach(directory IN LISTS picked)
    file({glob} more ${{host}}/${{directory}}/*_tiling*.cpp)
    list(APPEND found ${{more}})
  endforeach()
  target_sources(host PRIVATE ${{found}})
end{kind}()
macro(add_for_all directory)
  get_filename_component(name ${{CMAKE_CURRENT_SOURCE_DIR}} NAME)
  add_operator(OPTYPE ${{name}} {keys} ascend910b ascend950 {directories} ${{directory}} ${{directory}})
endmacro()
"""
CATEGORY = """file(GLOB children RELATIVE ${{CMAKE_CURRENT_SOURCE_DIR}} *)
{leaving_out}
foreach(child ${{children}})
  if(EXISTS ${{CMAKE_CURRENT_SOURCE_DIR}}/${{child}}/CMakeLists.txt)
    add_subdirectory(${{child}})
  endif()
endforeach()
set(HANDED_UP ${{HANDED_UP}} PARENT_SCOPE)
"""


def operator_cmake(chance, name, keywords):
    soc, other = chance.sample(sorted(SOCS), 2)
    first, second = chance.sample(DIRECTORIES, 2)
    keys = f"{chance.choice([soc, SOCS[soc]])} {other}"
    call = f"add_operator(OPTYPE {name} {keywords[0]} {keys} {keywords[1]} {first} {second})"
    kernel = f"${{CMAKE_CURRENT_SOURCE_DIR}}/op_kernel/{name}.cpp"
    calls = [
        call,
        f"set({name}_{soc}_more lite)\n{call}",
        f"add_for_all({first})",
        f'if(ASCEND_COMPUTE_UNIT STREQUAL "{soc}")\nreturn()\nendif()\n{call}',
        f"if(WITH_EXTRAS)\n{call}\nendif()",
    ]
    additions = [
        "",
        f'if(ARCH MATCHES "^{SOCS[soc]}$")\ntarget_sources(host PRIVATE op_host/{second}/{name}_tiling.cpp)\nendif()',
        f"if(NOT ASCEND_COMPUTE_UNIT STREQUAL {other})\nadd_library({name} OBJECT {kernel})\nendif()",
        f"set_property(GLOBAL APPEND PROPERTY COLLECTED {kernel})",
        f"if(TARGET host)\nset(HANDED_UP ${{HANDED_UP}} {kernel} PARENT_SCOPE)\nendif()",
    ]
    return f"{chance.choice(calls)}\n{chance.choice(additions)}\n"


def write_build(tree, seed):
    chance = random.Random(seed)
    keywords = chance.choice([("COMPUTE_UNIT", "TILING_DIR"), ("CHIPS", "PLACES")])
    names = {"keys": keywords[0], "directories": keywords[1]}
    picking = PICKING[seed % len(PICKING)].format(**names)
    kind, glob = chance.choice(["macro", "function"]), chance.choice(["GLOB", "GLOB_RECURSE"])
    table = " ".join(chance.choices(DIRECTORIES, k=3))
    tree.write("CMakeLists.txt", TOP.format(extras=chance.choice(["ON", "OFF"]), table=table))
    tree.write("cmake/sources.cmake", MACROS.format(kind=kind, glob=glob, picking=picking, **names))
    tree.write("main.cpp")
    for category in ("math", "nn"):
        leaving_out = (
            f"if(ARCH STREQUAL dav_3510)\nlist(REMOVE_ITEM children {category}_{chance.randrange(8)})\nendif()"
        )
        tree.write(f"{category}/CMakeLists.txt", CATEGORY.format(leaving_out=leaving_out))
        for number in range(8):
            name = f"{category}_{number}"
            cmake = operator_cmake(chance, name, keywords) if chance.random() < 0.9 else None
            tree.operator(f"{category}/{name}", add(*SOCS), cmake)
            files = [f"op_host/{directory}/{name}_tiling.cpp" for directory in (*DIRECTORIES, "arch35/deep")]
            for file in (*files, "op_api/api.cpp", "op_api/api_test.cpp", f"op_kernel/{name}.cpp"):
                tree.write(f"{category}/{name}/{file}")


def compiled_by_cmake(tree, soc):
    build = tree.root.parent / "out"
    # Nothing is compiled, so cmake need not try the compiler.
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CXX_COMPILER_WORKS=1", "-DCMAKE_CXX_ABI_COMPILED=1"]
    done = tree.call("cmake", "-Wno-dev", "-S", ".", "-B", str(build), f"-DASCEND_COMPUTE_UNIT={soc}", *options)
    assert done.returncode == 0, done.stderr
    entries = json.loads((build / "compile_commands.json").read_text())
    return {entry["file"].removeprefix(f"{tree.root}/") for entry in entries} - {"main.cpp"}


@pytest.mark.parametrize("seed", range(6))
def test_explain_names_the_sources_that_cmake_compiles(tree, seed):
    write_build(tree, seed)
    compiled = {soc: compiled_by_cmake(tree, soc) for soc in SOCS}
    explained = tree.json("explain")["operators"]
    for soc in SOCS:
        assert {file for entry in explained if entry["soc"] == soc for file in entry["sources"]} == compiled[soc]

    # A run for one operator passes over the others, and `matrix` takes shortcuts. Both must agree.
    for path in random.Random(seed).sample(sorted({entry["path"] for entry in explained}), 4):
        assert tree.json("explain", path)["operators"] == [entry for entry in explained if entry["path"] == path]
    jobs = {
        (job["soc"], name) for job in json.loads(tree.output("matrix"))["include"] for name in job["ops"].split(",")
    }
    assert jobs == {(entry["soc"], entry["name"]) for entry in explained if entry["built"] is not False}

    repository = Repository(DiskTree(tree.root))
    runs = repository.builds.of(".").runs
    for entry in explained:
        quickly = {source.path for source in runs.quickly(entry["path"], entry["soc"]).sources}
        assert quickly == set(entry["sources"])
        summaries = [runs.summary(call) for call in runs.open(entry["path"]).calls()]
        named = [path for reading in (runs.open(entry["path"]), *filter(None, summaries)) for path in reading.paths]
        assert [file for file in entry["sources"] if not any(path.matches(file) for path in named)] == []
        own = {file for file in compiled[entry["soc"]] if file.startswith(entry["path"] + "/")}
        assert entry["built"] is True or not any("/op_kernel/" in file for file in own)
