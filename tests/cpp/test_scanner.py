"""Places, conditions, headers, hints and broken files."""

import pytest

from tests.support.tree import add, by_arch, definition

FILE = "math/op/op_host/op_def.cpp"


def registrations(tree, *flags, status=0):
    definitions = tree.json("scan", *flags, status=status)["definitions"]
    return [registration for found in definitions for registration in found["registrations"]]


def conditions(tree, *flags):
    return {registration["soc"]: registration["condition"] for registration in registrations(tree, *flags)}


def test_json_gives_place_and_arch(tree):
    tree.operator("math/op", add("ascend910b") + "/* two\nlines */\n" + by_arch("DAV_2002"))
    common = {"file": FILE, "condition": None, "via": []}
    expected = [
        {"soc": "ascend310p", "arch": "dav_2002", "line": 8, **common},
        {"soc": "ascend910b", "arch": None, "line": 5, **common},
    ]
    assert tree.json("scan") == {
        "schema": 1,
        "definitions": [{"file": FILE, "type": "Op", "registrations": expected}],
        "problems": [],
    }


def test_class_made_by_macros_of_a_header(tree):
    tree.write(
        "math/shared/op_host/make.h",
        "#ifndef MAKE_H\n#define MAKE_H\n#define ON_new(x) AICore().AddConfig(#x);\n"
        "#define MAKE(Name, kind) struct Each##Name : OpDef { \\\n"
        "  Each##Name(const char* n) : OpDef(n) { ON_##kind(ascend950) } }; OP_ADD(Each##Name)\n#endif\n",
    )
    tree.write(FILE, '#include "../../shared/op_host/make.h"\n\nMAKE(Abs,\n new);\n')
    assert tree.lines("scan") == [f"EachAbs  {FILE}", f"  ascend950  {FILE}:3  via MAKE (line 3)"]


def test_base_constructor_calls_its_own_virtual_method(tree):
    tree.write(
        FILE,
        "struct Base : OpDef { Base(const char* n, const char* soc) : OpDef(n) { Pick(); AICore().AddConfig(soc); }\n"
        'virtual void Pick() { AICore().AddConfig("base"); } void Again() { Pick(); } };\n'
        'struct Op : Base { Op(const char* n); void Pick() override { AICore().AddConfig("derived"); } };\n'
        'Op::Op(const char* n) : Base(n, "given") { Again(); }\nOP_ADD(Op);\n',
    )
    assert set(conditions(tree)) == {"base", "given", "derived"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"#ifdef A\n{add('a')}#else\n{add('b')}#endif", {"a": "defined(A)", "b": "!defined(A)"}),
        (f"#if V >= 2\n#ifndef A\n{add('a')}#endif\n#endif", {"a": "(V >= 2) && !defined(A)"}),
        (f"#ifdef A\n#ifndef A\n{add('a')}#endif\n#endif", {}),
        ('AICore()\n#ifdef A\n.AddConfig("a")\n#endif\n.AddConfig("b");', {"a": "defined(A)", "b": None}),
        ('#ifdef A\n#define S "a"\n#else\n#define S "b"\n#endif\nAICore().AddConfig(S);',
         {"a": "defined(A)", "b": "!defined(A)"}),
        (f"#ifdef A\nreturn;\n#endif\n{add('a')}", {"a": "!defined(A)"}),
        (f"#ifdef A\nif (false) {{\n#else\nif (true) {{\n#endif\n{add('a')}}}", {"a": "!defined(A)"}),
        (f"#ifndef A\n#error needs A\n#endif\n{add('a')}", {"a": None}),
        (f"if (WITH_A5) {add('a')} else {add('b')}", {"a": "WITH_A5", "b": "!WITH_A5"}),
        (f'if (strcmp(CHIP, "x") == 0) {add("a")}', {"a": 'strcmp(CHIP, "x") == 0'}),
    ],
)  # fmt: skip
def test_open_conditions_are_carried(tree, body, expected):
    tree.operator("math/op", body)
    assert conditions(tree) == expected


def test_many_independent_conditions_do_not_multiply(tree):
    tree.operator("math/op", "".join(f"#ifdef M{n}\n{add(f's{n}')}#endif\n" for n in range(40)))
    assert conditions(tree) == {f"s{n}": f"defined(M{n})" for n in range(40)}


def test_flags_settle_conditions_and_win_over_the_config(tree):
    tree.operator("math/op", f"#if V == 2\n{add('a')}#endif\n#ifdef A\n{add('b')}#endif")
    tree.write("opscan.toml", 'defines = ["V=1", "A"]')
    assert conditions(tree) == {"b": None}
    assert conditions(tree, "-D", "V=2", "-U", "A") == {"a": None}
    assert "NAME=VALUE" in tree.error("scan", "-D", "a b")


def test_config_registered_at_file_scope(tree):
    tree.operator("math/op", after="REGISTER_OP_AICORE_CONFIG(Op, ascend950, Make);\n")
    tree.write("math/op/op_host/op_kirin_def.cpp", "REGISTER_OP_AICORE_CONFIG(Op, kirinx90, []() { return C(); });")
    assert tree.lines("list") == ["op\tmath/op\tascend950,kirinx90"]
    tree.write("math/op/op_host/op_kirin_def.cpp", "REGISTER_OP_AICORE_CONFIG(Other, kirinx90, Make);")
    assert "adds a config to Other" in tree.error("list", status=3)


@pytest.mark.parametrize(
    "body",
    [
        '// opscan: socs=ascend910b,dav_3510\nAICore().AddConfig(getenv("S"));',
        'AICore().AddConfig(getenv("S")); // opscan: socs=910b, DAV_3510',
        "/* opscan: socs=ascend910b,dav_3510 */\nRegisterAll(this);",
    ],
)
def test_comment_gives_the_answer(tree, body):
    tree.operator("math/op", body)
    assert set(conditions(tree)) == {"ascend910b", "ascend950", "ascend350"}


def test_comment_answers_only_its_own_call(tree):
    tree.operator("math/op", "AICore().AddConfig(a()); // opscan: socs=ascend950\nAICore().AddConfig(b());")
    assert [problem["line"] for problem in tree.json("scan", status=3)["problems"]] == [6]


def test_comment_with_a_typo_is_a_problem(tree):
    tree.operator("math/op", "AICore().AddConfig(a()); // opscan: socs=ascend905")
    assert "ascend905" in tree.error("scan", status=3)


def test_unknown_arch_registers_nothing_and_says_so(tree):
    tree.operator("math/op", by_arch("DAV_9999") + add("ascend950"))
    assert "DAV_9999" in tree.error("scan", status=3)
    assert "warning: DAV_9999" in tree.error("supports", "--soc", "ascend950", status=0)


def test_errors_in_tiling_code_beside_a_definition_do_not_matter(tree):
    tiling = (
        'BEGIN_DATA(T)\nFIELD(int, n);\nEND_DATA\nint Tile() { LOG("%" PRIu64, if x); CHECK(a, return 1) }\nREG(T)\n'
    )
    tree.operator("math/op", "CHECK_TYPE(unsigned long, x y);\n" + add("ascend950"), before=tiling)
    assert conditions(tree) == {"ascend950": None}


def test_file_cut_off_anywhere_is_a_problem(tree):
    whole = definition(add("ascend950"), before="/* licence */\n")
    for length in range(len(whole.rstrip())):
        tree.write(f"math/op{length}/op_host/op{length}_def.cpp", whole[:length])
    files = {problem["file"] for problem in tree.json("scan", status=3)["problems"]}
    assert len(files) == len(whole.rstrip())


def test_definition_that_is_switched_off_registers_nothing(tree):
    tree.write(FILE, f"#if 0\n{definition(add('ascend950'))}#endif\n")
    tree.operator("math/other")
    assert [found["type"] for found in tree.json("scan")["definitions"]] == ["Other"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("gbk"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_files_as_people_save_them(tree, save):
    text = definition("// 昇腾芯片\nADD(\n ascend950);", before="#define ADD(x) \\\n AICore().AddConfig(#x)\n")
    tree.write(FILE, save(text))
    assert [(registration["soc"], registration["line"]) for registration in registrations(tree)] == [("ascend950", 8)]


def test_utf16_is_named_as_the_cause(tree):
    tree.write(FILE, definition(add("ascend950")).encode("utf-16"))
    assert "UTF-16" in tree.error("scan", status=3)


@pytest.mark.parametrize("include", ['"util/make.h"', "<util/make.h>", '"util\\make.h"'])
def test_flat_definition_that_only_a_header_spells_out(tree, include):
    tree.write(
        "common/inc/util/make.h", "#define MAKE " + definition(add("ascend950")).partition("\n")[2].replace("\n", " ")
    )
    tree.write("op_host/any.cpp", f"#include {include}\nMAKE\n")
    assert tree.lines("supports", "--soc", "ascend950") == ["op"]


def test_a_comment_does_not_answer_for_a_definition_that_cannot_be_read(tree):
    body = 'AICore().AddConfig(getenv("S")); // opscan: socs=ascend950'
    tree.write("op.cpp", definition(body, before="struct Unfinished { int n; }\n"))
    assert "op.cpp:" in tree.error("scan", "op.cpp", status=3)
