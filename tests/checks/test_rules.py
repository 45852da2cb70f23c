"""Each rule on what it must find, and on what it must pass."""

import json

import pytest

from tests.support.tree import DEMO, Tree, add, by_arch, definition

OP = "math/abs"
DEF, CMAKE, README = f"{OP}/op_host/abs_def.cpp", f"{OP}/CMakeLists.txt", f"{OP}/README.md"
OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
A5, A2 = add("ascend950"), add("ascend910b")
ARCH35 = {f"{OP}/op_host/arch35/abs_tiling.cpp": ""}
ARCH22 = {f"{OP}/op_host/arch22/abs_tiling_a2.cpp": ""}
BY_HAND = "target_sources(${OPHOST_NAME}_tiling_obj PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/op_host/arch35/a.cpp)\n"


def cmake(arguments="", before="", after=""):
    return {CMAKE: f"{before}add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn {arguments})\n{after}"}


def config_path(soc, name="abs"):
    return f"{OP}/op_host/config/{soc}/{name}_binary.json"


def config(soc, name="abs", type="Abs"):
    return {config_path(soc, name): json.dumps({"op_type": type, "op_list": []}, indent=2)}


def options(*entries):
    lines = (json.dumps({"name": "Abs", "compute_units": units.split(), **rest}) for units, rest in entries)
    return {OPTIONS: "[\n" + ",\n".join(lines) + "\n]"}


def search(command):
    lines = ["key=$(query get_npu_arch $2)", f"file={OPTIONS}", f"entry=$(grep $1 $file | {command})"]
    return {"scripts/options.sh": "\n".join(lines)}


def kernel(arguments, before=""):
    return {KERNEL: f"{before}add_kernel_sources({arguments})"}


def compile_options(arguments):
    return {HOST_CMAKE: f"add_ops_compile_options({arguments})"}


def readme(*rows):
    return {README: "| 产品 | 是否支持 |\n|---|:-:|\n" + "\n".join(rows)}


def findings(tree, body, files, *arguments):
    tree.operator(OP, body)
    for path, content in files.items():
        tree.write(path, content)
    done = tree.run("check", "--format", "json", *arguments)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "error" for finding in found), done.stderr
    return found


KERNEL, HOST_CMAKE = f"{OP}/op_kernel/CMakeLists.txt", f"{OP}/op_host/CMakeLists.txt"
NEG = {"math/neg/op_host/neg_def.cpp": definition(A5, "Neg")}
IF_CHIP = f"#ifdef CHIP\n{A5}#endif"
DEFINE = "add_definitions(-DCHIP)"
ON, OFF = {"auto_sync": True}, {"auto_sync": False}
HELPER = "void Add(const char* soc) { AICore().AddConfig(soc); }"
SOC_LIST = 'const char* socs[] = {"ascend95"};\nfor (auto soc : socs) {\nAICore().AddConfig(soc);\n}'

FAULTS = [
    ("unknown-soc", add("ascend95"), {}, f"error {DEF}:5", "did you mean ascend950"),
    ("unknown-soc", add("ascend910_95"), {}, f"error {DEF}:5", "new name, ascend950"),
    ("unknown-soc", add("Ascend910B"), {}, f"error {DEF}:5", "did you mean ascend910b?"),
    ("unknown-soc", add("dav_3510"), {}, f"error {DEF}:5", "it is an arch"),
    ("unknown-soc", SOC_LIST, {}, f"error {DEF}:5", "ascend95"),
    (
        "unknown-soc",
        "",
        {DEF: definition('Add("ascend950");\nAdd("x");', "Abs", members=HELPER)},
        f"error {DEF}:6",
        "x",
    ),
    (
        "unknown-soc",
        A5,
        cmake("NPU_ARCH ${A} TILING_DIR a b", "set(A mc62\nkirinx9030)\n"),
        f"error {CMAKE}:2",
        "kirin",
    ),
    ("unknown-arch", by_arch("DAV_3501"), {}, f"error {DEF}:5", "DAV_3510"),
    ("unknown-arch", A5, cmake("NPU_ARCH DAV_3510 TILING_DIR a"), f"error {CMAKE}:1", "write dav_3510"),
    ("unresolved-registration", 'AICore().AddConfig(getenv("S"));', config("mc62"), f"error {DEF}:5", "cannot tell"),
    ("duplicate-registration", A5 + A2 + A5, {}, f"error {DEF}:7", "line 5"),
    ("duplicate-registration", A5 + by_arch("DAV_3510"), {}, f"error {DEF}:6", "register the arch first"),
    ("duplicate-registration", by_arch("DAV_3510") * 2, {}, f"error {DEF}:6", "DAV_3510 is registered again"),
    ("duplicate-registration", by_arch("DAV_3510") + A5, {}, f"warning {DEF}:6", "through DAV_3510 at line 5"),
    ("duplicate-registration", A5 + IF_CHIP, cmake(after=DEFINE), f"error {DEF}:7", "if defined(CHIP)"),
    ("no-tiling-source", A5, cmake() | ARCH35, f"error {CMAKE}:1", "add it to COMPUTE_UNIT"),
    (
        "no-tiling-source",
        by_arch("DAV_3510"),
        cmake("NPU_ARCH ${K} TILING_DIR arch35", "\nset(K ascend950)\n") | ARCH35,
        f"error {CMAKE}:2",
        "ascend350 is registered",
    ),
    ("no-tiling-source", A5, cmake("NPU_ARCH dav_3510 TILING_DIR arch53") | ARCH35, f"error {CMAKE}:1", "holds no"),
    (
        "no-tiling-source",
        A5,
        cmake(after="target_sources(opapi_obj PRIVATE op_api/abs.cpp)") | ARCH35,
        f"error {CMAKE}:1",
        "ascend950",
    ),
    ("tiling-length-mismatch", A5, cmake("COMPUTE_UNIT mc62 ascend950 TILING_DIR a") | ARCH35, f"error {CMAKE}:1", "2"),
    ("shadowed-tiling-entry", A5, cmake("NPU_ARCH dav_3510\nascend350 TILING_DIR a b"), f"error {CMAKE}:2", "a for it"),
    (
        "binary-config-name",
        A5,
        config("ascend950", "abs_950"),
        f"error {config_path('ascend950', 'abs_950')}:1",
        "abs_b",
    ),
    ("binary-config-type", A5, config("ascend950", type="ABS"), f"error {config_path('ascend950')}:2", '"Abs"'),
    ("binary-config-type", A5, {config_path("ascend950"): "{}"}, f"error {config_path('ascend950')}:1", "missing"),
    ("unused-binary-config", A5, config("mc62"), f"warning {config_path('mc62')}:1", "mc62"),
    (
        "conflicting-kernel-options",
        A5,
        options(("ascend950 mc62", OFF), ("ascend310p", ON), ("mc62 ascend950", ON)),
        f"error {OPTIONS}:4",
        "on mc62, ascend950 is true here and false at line 2",
    ),
    (
        "conflicting-kernel-options",
        A5,
        options(("ascend950 mc62", OFF), ("ascend950 mc62", {"auto_sync": {"ascend950": False, "mc62": True}})),
        f"error {OPTIONS}:3",
        "on mc62 is",
    ),
    ("unreachable-kernel-options", A5, options(("dav_3510", OFF)), f"warning {OPTIONS}:2", 'add "ascend950"'),
    (
        "unreachable-kernel-options",
        A5,
        options(("dav_3510", OFF)) | search("grep -w $2"),
        f"warning {OPTIONS}:2",
        "only through",
    ),
    (
        "conflicting-kernel-options",
        A5,
        options(("ascend950", ON), ("dav_3510", OFF)) | search("grep -e $2 -e $key"),
        f"error {OPTIONS}:3",
        "ascend950",
    ),
    (
        "compile-options-type",
        A5,
        {
            "CMakeLists.txt": 'option(OLD "" OFF)\nadd_subdirectory(math/abs)',
            CMAKE: "if(OLD)\nadd_ops_compile_options(OP_NAME abs OPTIONS -O2)\nendif()",
        },
        f"warning {CMAKE}:2",
        "write Abs",
    ),
    ("unpaired-tiling-dir", A5 + A2, cmake(after=BY_HAND) | ARCH35, f"warning {CMAKE}:2", "arch35"),
    (
        "unpaired-tiling-dir",
        A5 + A2,
        cmake(after=f"if(NOT ENABLE_TEST)\n{BY_HAND}endif()") | ARCH35,
        f"warning {CMAKE}:3",
        "arch35",
    ),
    (
        "unpaired-tiling-dir",
        A5 + A2,
        cmake(after="file(GLOB S op_host/arch35/*.cpp)\ntarget_sources(x_tiling_obj PRIVATE ${S})") | ARCH35,
        f"warning {CMAKE}:3",
        "arch35",
    ),
    ("unresolved-tiling", A5, cmake("NPU_ARCH mc62 TILING_DIR $ENV{D}") | ARCH35, f"warning {CMAKE}:1", "TILING_DIR"),
    (
        "readme-denies-support",
        A5,
        readme("| <term>Ascend 950PR/Ascend 950DT</term> | × |"),
        f"warning {README}:3",
        ":5",
    ),
    (
        "readme-denies-support",
        A2,
        readme("|Atlas A3|×|", "|Atlas\xa0A2 训练系列　|x|\r"),
        f"warning {README}:4",
        "910b",
    ),
    ("unknown-soc", A5, kernel("KERNEL_SRC a.cpp COMPUTE_UNITS mc62\nascend905"), f"error {KERNEL}:2", "ascend950"),
    (
        "unknown-soc",
        A5,
        cmake(before="set(UNITS ascend905)\n", after="add_kernel_sources(COMPUTE_UNITS ${UNITS})"),
        f"error {CMAKE}:1",
        "kernel source",
    ),
    (
        "unknown-soc",
        A5,
        kernel("COMPUTE_UNITS ${U}", before="if(NEW)\nset(U ascend905)\nelse()\nset(U mc62)\nendif()\n"),
        f"error {KERNEL}:2",
        "ascend905",
    ),
    ("unknown-soc", A5, options(("ascend950 ascend910_95", ON)), f"warning {OPTIONS}:2", "new name"),
    ("unknown-soc", A5, options(("mc62", {"compile_options": {"mc26": []}})), f"warning {OPTIONS}:2", "mc26"),
    ("unknown-dependency", A5, cmake("DEPENDENCIES neg\nnegg") | NEG, f"error {CMAKE}:2", "did you mean neg?"),
    ("unknown-dependency", A5, cmake(after="add_dependent_ops(gone)"), f"error {CMAKE}:2", "no operator gone"),
    (
        "unknown-dependency",
        A5,
        cmake("DEPENDENCIES cos") | {"experimental/math/cos/op_api/cos.cpp": ""},
        f"error {CMAKE}:1",
        "only in experimental/math/cos",
    ),
    ("compile-options-type", A5, compile_options("OP_NAME\nabs OPTIONS -O2"), f"warning {HOST_CMAKE}:2", "write Abs"),
    ("compile-options-type", A5, compile_options("Neg OPTIONS -O2") | NEG, f"warning {HOST_CMAKE}:1", "Neg is no"),
    ("undefined-condition", A2 + IF_CHIP, {}, f"warning {DEF}:7", "mentions CHIP,"),
    ("undefined-condition", IF_CHIP, cmake(after="# -DCHIP\nset(MY_CHIP 1)"), f"warning {DEF}:6", "CHIP"),
    ("undefined-condition", IF_CHIP, NEG | {"math/neg/CMakeLists.txt": DEFINE}, f"warning {DEF}:6", "CHIP"),
    (
        "undefined-condition",
        f"#if defined(CHIP) && B > 1\n{A5}#endif",
        cmake(after=DEFINE),
        f"warning {DEF}:6",
        "ns B,",
    ),
    (
        "uncounted-definition",
        A5,
        {f"{OP}/op_kernel/old_def.cpp": definition(A2, "Abs")},
        f"warning {OP}/op_kernel/old_def.cpp:10",
        "outside math/abs/op_host/",
    ),
    ("no-soc", "this->AICore().SetTiling(optiling::Tiling);", {}, f"warning {DEF}:9", "Abs sets up the AI Core"),
    ("malformed-file", A5, {CMAKE: "\nset(A b\n"} | ARCH35, f"error {CMAKE}:2", "never closed"),
    (
        "malformed-file",
        A5,
        {config_path("ascend950"): "{\n,}"},
        f"error {config_path('ascend950')}:2",
        "not valid JSON",
    ),
    ("malformed-file", A5, {OPTIONS: '[\n{"name": 1}]'}, f"error {OPTIONS}:2", '"name"'),
]


@pytest.mark.parametrize(("rule", "body", "files", "where", "words"), FAULTS, ids=[case[0] for case in FAULTS])
def test_fault(tree, rule, body, files, where, words):
    found = findings(tree, body, files)
    assert [(finding["rule"], f"{finding['severity']} {finding['file']}:{finding['line']}") for finding in found] == [
        (rule, where)
    ]
    assert words in found[0]["message"]


CHOSEN_BY_SOC = (
    'if("${ASCEND_COMPUTE_UNIT}" STREQUAL "ascend950")\nset(S arch35/abs_tiling.cpp)\n'
    "else()\nset(S arch22/abs_tiling.cpp)\nendif()\ntarget_sources(x_tiling_obj PRIVATE ${S})"
)
DIRECTORY_BY_SOC = 'set(D arch22)\nif(ASCEND_COMPUTE_UNIT STREQUAL "ascend950")\nset(D arch35)\nendif()\n'
OPTIONS_FUNCTION = (
    'function(add_ops_compile_options)\ncmake_parse_arguments(A "" KERNEL_TYPE FLAGS ${ARGN})\nendfunction()'
)
NORMAL = {
    "no tiling of its own": (A5, cmake()),
    "tiling for every SoC": (A5 + A2, cmake() | ARCH35 | {f"{OP}/op_host/abs_tiling.cpp": ""}),
    "op_tiling": (A5, cmake() | ARCH35 | {f"{OP}/op_host/op_tiling/arch35/split.cpp": ""}),
    "tiling tests": (A5, cmake() | {f"{OP}/op_host/tests/test_abs_tiling.cpp": ""}),
    "another CMake command": (A5, {CMAKE: "add_sources_by_soc()"} | ARCH35),
    "directory adds itself": (
        A5,
        cmake(after="add_subdirectory(op_host/arch35)")
        | ARCH35
        | {f"{OP}/op_host/arch35/CMakeLists.txt": "target_sources(tiling PRIVATE abs_tiling.cpp)"},
    ),
    "by hand for its only arch": (A5, cmake(after=BY_HAND) | ARCH35),
    "by hand for the SoCs that it names": (
        A5 + A2,
        cmake(after=f'if(ASCEND_COMPUTE_UNIT MATCHES "950|910b")\n{BY_HAND}endif()') | ARCH35,
    ),
    "keys that the SoC chooses": (
        A5 + A2,
        cmake("COMPUTE_UNIT ascend950 ascend910b TILING_DIR ${D} ${D}", DIRECTORY_BY_SOC) | ARCH35 | ARCH22,
    ),
    "the type after the tree's own keyword": (
        A5,
        compile_options("KERNEL_TYPE Abs FLAGS -O2") | {"cmake/options.cmake": OPTIONS_FUNCTION},
    ),
    "options that the build finds by arch": (A5, options(("dav_3510", OFF)) | search('grep -E "$key|$2"')),
    "tiling chosen by hand": (A5 + A2, cmake(after=CHOSEN_BY_SOC) | ARCH35 | ARCH22),
    "by hand for one SoC": (A5, cmake(after=f"if(ASCEND_COMPUTE_UNIT MATCHES 950)\n{BY_HAND}endif()") | ARCH35),
    "by hand under a flag": (A5, cmake(before='option(NEW "" ON)\n', after=f"if(NEW)\n{BY_HAND}endif()") | ARCH35),
    "another operator's tiling": (
        A5 + A2,
        cmake("COMPUTE_UNIT ascend950 ascend910b TILING_DIR arch35 ../../neg/op_host")
        | ARCH35
        | {"math/neg/op_host/neg_tiling.cpp": ""},
    ),
    "after the move": (
        by_arch("DAV_3510") + by_arch("DAV_2201"),
        cmake("NPU_ARCH dav_3510 ascend910b ascend910_93 TILING_DIR arch35 arch22 arch22") | ARCH35 | ARCH22,
    ),
    "spare key": (A5, cmake("COMPUTE_UNIT ascend950 mc62 TILING_DIR arch35 absent") | ARCH35),
    "hidden key, same directory": (A5, cmake("NPU_ARCH dav_3510 ascend950 TILING_DIR arch35 arch35/") | ARCH35),
    "exclusive branches": (f"#ifdef CHIP\n{A5}#else\n{A5}#endif", cmake(after=DEFINE)),
    "macro of a category": (IF_CHIP, {"math/CMakeLists.txt": DEFINE}),
    "macro of the build": (IF_CHIP, {"cmake/flags.cmake": "target_compile_definitions(host PRIVATE CHIP=1)"}),
    "macro of a script": (IF_CHIP, {"build.sh": "CXXFLAGS=-DCHIP cmake ."}),
    "macro of an included file": (
        IF_CHIP,
        cmake(after="include(../shared/flags.cmake)") | {"math/shared/flags.cmake": DEFINE},
    ),
    "macro with a computed name": (f"#ifdef CHIP_A5\n{A5}#endif", cmake(after="add_definitions(-DCHIP_${KIND})")),
    "macro of the config": (IF_CHIP, {"opscan.toml": 'defines = ["CHIP"]'}),
    "macro of the compiler": (f"#if defined(__aarch64__) || defined(CHIP)\n{A5}#endif", {}),
    "macro that turns a SoC off": (f"#ifndef NO_A5\n{A5}#endif", {}),
    "dependencies": (
        A5,
        cmake("DEPENDENCIES neg relu shared math.common")
        | NEG
        | {"nn/deep/relu/op_api/a.cpp": "", "random/shared/a.h": "", "math/common/a.h": ""},
    ),
    "optional dependency": (A5, cmake(before="set(abs_depends math/gone)\n")),
    "kernel sources": (A5, kernel("COMPUTE_UNITS ascend950 mc62 $ENV{MORE} OPTIONS -O2 AUTO_SYNC false")),
    "compile options": (A5, compile_options("OP_NAME Abs COMPUTE_UNIT Ascend950PR_9599 OPTIONS -O2")),
    "compile options by a variable from above": (
        A5,
        compile_options("OP_NAME ${PREFIX}bs OPTIONS -g") | {"math/CMakeLists.txt": "set(PREFIX A)"},
    ),
    "compile options for all": (A5, compile_options("ALL OPTIONS -g")),
    "definitions that are no fault": (
        A5,
        {
            f"{OP}/{place}": definition("", "Abs")
            for place in ("op_kernel_aicpu/abs_aicpu_def.cpp", "tests/abs_def.cpp")
        },
    ),
    "alternatives": (A5, {f"{OP}/op_host/arch35/abs_def.cpp": definition(A5, "Abs")}),
    "the tree's own SoC": (add("ascend910_55"), {"CMakeLists.txt": 'set(ASCEND_ALL_COMPUTE_UNIT "ascend910_55")'}),
    "another engine": ('this->AICPU().ExtendCfgInfo("a", "b");', {}),
    "tuning data": (A5, {f"{OP}/op_host/config/fuse/abs_runtime_kb.json": "{}\n{}"}),
    "spare binary config": (A5, config("ascend950") | config("ascend950", "abs_old", "Old")),
    "options that agree": (
        A5,
        options(("ascend950", ON), ("ascend950 mc62", ON), ("ascend950", {}), ("kirinx90", OFF)),
    ),
    "options that name the SoC": (A5, options(("dav_3510", {"compile_options": {"ascend950": []}}))),
    "README": (A5, readme("|Ascend 950PR|√|", "|Atlas A3|√|", "|Atlas 200I/500 A2|×|", "<!--\n|Atlas A2|×|\n-->")),
    "README with one supported product of a SoC": (A2, readme("|Atlas A2 训练系列|×|", "|Atlas A2 推理系列|√|")),
}


@pytest.mark.parametrize("case", NORMAL)
def test_normal(tree, case):
    assert findings(tree, *NORMAL[case]) == []


@pytest.mark.parametrize("root", sorted(DEMO.parent.iterdir()), ids=lambda root: root.name)
def test_samples_are_clean(root):
    assert Tree(root).output("check", "--strict") == ""


def test_config_directory_with_an_unknown_name(tree):
    found = findings(tree, A5, config("ascend910_95"))
    assert [finding["rule"] for finding in found] == ["unknown-soc", "unused-binary-config"]


@pytest.mark.parametrize(("encoding", "line", "cause"), [("gbk", 3, "is not UTF-8"), ("utf-16", 1, "UTF-16")])
def test_a_readme_in_another_encoding_is_named_as_the_cause(tree, encoding, line, cause):
    text = "# 绝对值\n\n" + readme("| Ascend 950PR | × |")[README]
    [found] = findings(tree, A5, {README: text.encode(encoding)})
    assert (found["rule"], found["file"], found["line"]) == ("readme-denies-support", README, line)
    assert cause in found["message"]
    tree.operator(OP, add("ascend910b"))
    assert f"note: {README}:{line}: " in tree.error("migrate", "--widen", status=0)


def test_a_stray_byte_outside_the_readmes_table_does_not_matter(tree):
    assert findings(tree, A5, {README: b"caf\xe9\n\n" + readme("| Ascend 950PR | √ |")[README].encode()}) == []


def test_definition_name(tree):
    tree.write("math/abs_v2/op_host/abs_def.cpp", definition(A5, "Abs"))
    [found] = tree.json("check", status=1)["findings"]
    assert (found["rule"], found["operator"]) == ("definition-name", "math/abs_v2")
    assert "abs_v2_def.cpp" in found["message"]
    tree.write("math/abs_v2/op_host/CMakeLists.txt", "target_sources(op_host_aclnn PRIVATE abs_def.cpp)")
    assert tree.output("check") == ""


@pytest.mark.parametrize("file", ["common/neg/op_host/neg_def.cpp", "math/neg/neg_def.cpp"])
def test_a_definition_outside_every_operator_is_named(tree, file):
    [found] = findings(tree, A5, {file: definition(A5, "Neg"), "examples/op_host/a_def.cpp": definition(A5)})
    assert (found["rule"], found["file"]) == ("uncounted-definition", file)
    assert tree.json("check", file)["findings"] == [found]
    assert tree.output("check", OP, "examples") == ""


def test_flat_project_is_checked_by_operator(tree):
    tree.write("op_host/first.cpp", definition(A5, "Abs"))
    tree.write("op_host/second.cpp", definition(add("ascend95"), "Neg"))
    assert [finding["operator"] for finding in tree.json("check", status=1)["findings"]] == ["op_host/second.cpp"]


def test_malformed_files_do_not_stop_other_rules(tree):
    found = findings(tree, add("x"), {CMAKE: "if(A)", OPTIONS: "[", config_path("x"): b"\xff\xfe{\0"})
    assert [finding["file"] for finding in found if finding["rule"] == "malformed-file"] == [
        CMAKE,
        config_path("x"),
        OPTIONS,
    ]
    assert ("unknown-soc", DEF) in [(finding["rule"], finding["file"]) for finding in found]


def test_a_binary_config_may_be_named_after_a_file_of_two_types(tree):
    tree.write(DEF, definition(A5, type="Abs3D") + definition(A5, type="Abs3DGrad"))
    tree.write(*config("ascend950", type="Abs3D").popitem())
    assert tree.output("check") == ""
    tree.write(*config("ascend950", type="Neg").popitem())
    [line] = tree.lines("check", status=1)
    assert 'write "Abs3D"' in line and line.endswith("[binary-config-type]")


def test_calls_answered_by_hand_may_exclude_each_other(tree):
    call = A5.strip() + " // opscan: socs=ascend950\n"
    tree.operator(OP, f'if (getenv("A")) {{\n{call}}} else {{\n{call}}}')
    assert tree.output("check") == ""
    tree.operator(OP, f'{A5}if (getenv("A")) {{\n{call}}}')
    assert "[duplicate-registration]" in tree.output("check", status=1)


def test_only_a_glob_is_sure_to_add_the_files_that_it_names(tree):
    add_them = "target_sources(x_tiling_obj PRIVATE ${S})"
    tree.write(*next(iter(ARCH35.items())))
    tree.operator(OP, A5 + A2, cmake=f"FILE(GLOB_RECURSE\n G op_host/arch35/*.cpp)\nset(S ${{G}})\n{add_them}")
    assert "[unpaired-tiling-dir]" in tree.output("check")
    tree.write(CMAKE, f"file(STRINGS op_host/arch35/list.cpp S)\n{add_them}")
    assert tree.output("check") == ""


def at_file_scope(soc):
    return f"REGISTER_OP_AICORE_CONFIG(Abs, {soc}, []() {{ return OpAICoreConfig(); }});\n"


@pytest.mark.parametrize("call", [A5, by_arch("DAV_3510")])
def test_the_constructor_discards_the_config_of_a_macro_below_it(tree, call):
    tree.operator(OP, call, after=at_file_scope("ascend950"))
    [found] = tree.json("check", status=1)["findings"]
    assert (found["rule"], found["line"]) == ("duplicate-registration", 5)
    assert "discards the config given at line 11" in found["message"]


def test_the_constructor_discards_the_config_of_another_file(tree):
    extra = f"{OP}/op_host/abs_950.cpp"
    [found] = findings(tree, A5, {extra: at_file_scope("ascend950")})
    assert (found["file"], found["line"]) == (extra, 1)
    assert f"again at {DEF}:5, which discards the config given at line 1" in found["message"]
