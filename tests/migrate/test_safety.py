"""No build gets another config for a SoC, and the new text means what it should."""

import pytest

from opscan.migrate import calls, outcome
from opscan.migrate.plan import Migration
from opscan.migrate.selection import select
from opscan.model import Repository, open_tree
from tests.support.compiler import run_definitions
from tests.support.tree import add, by_arch

FILE = "math/op/op_host/op_def.cpp"
HELPER = "op_common/op_host/util/op_arch_helper.h"
CONFIGS = 'OpAICoreConfig c;\nOpAICoreConfig d;\nd.ExtendCfgInfo("other", "yes");\n'
A2, A3, A5 = (add(soc, config="c") for soc in ("ascend910b", "ascend910_93", "ascend950"))
BOTH = add("ascend910b", "ascend910_93")


def only_with_x(code):
    return f"#ifdef X\n{code}#endif\n"


# With -UX each of these looks safe to move. The reason is None where it really is.
HIDDEN_BY_UNDEFINE = {
    "another config between": (A2 + A3 + only_with_x(add("ascend910_93", config="d")) + A3, "another build registers"),
    "the gained SoC has a config": (
        only_with_x(add("ascend350", config="d")) + A5,
        "another build registers ascend350",
    ),
    "the sibling gets another config": (A5 + only_with_x(add("ascend950", config="d")), "another build registers"),
    "a return between": (add("ascend910b") + only_with_x("return;\n") + add("ascend910_93"), "another build"),
    "a change between": (A2 + only_with_x("c = d;\n") + A3, "may change `c`"),
    "a SoC that only the build knows": (only_with_x("AICore().AddConfig(Soc(), d);\n") + A5, "are not known"),
    "another config afterwards": (A2 + A3 + only_with_x(add("ascend910_93", config="d")), None),
    "both in one branch": (f"#ifndef X\n{A2}{A3}#else\n{add('ascend910b', config='d')}#endif\n", None),
    "another arch": (A2 + only_with_x(add("ascend310p")) + A3, None),
}


@pytest.mark.parametrize("given_in", ["the command", "opscan.toml"])
def test_other_builds_keep_their_configs(tree, tmp_path, given_in):
    soc_function = 'extern "C" const char* Soc();\n'
    files = [
        tree.operator(f"math/op{index}", CONFIGS + body, before=soc_function)
        for index, (body, _) in enumerate(HIDDEN_BY_UNDEFINE.values())
    ]
    files.append(tree.write("soc.cpp", 'extern "C" const char* Soc() { return "ascend350"; }'))
    before = [run_definitions(files, tmp_path, defines) for defines in ([], ["X"])]
    if given_in == "opscan.toml":
        tree.write("opscan.toml", 'undefines = ["X"]')
    said = tree.error("migrate", "--widen", "--write", *["-UX"] * (given_in == "the command"), status=0)

    for index, (title, (_, reason)) in enumerate(HIDDEN_BY_UNDEFINE.items()):
        account = next(line for line in said.splitlines() if f" math/op{index}: " in line)
        assert reason in account if reason else account.startswith("moved"), title
    assert [run_definitions(files, tmp_path, defines) for defines in ([], ["X"])] == before


def default(name, value):
    return f"#ifndef {name}\n#define {name} {value}\n#endif\n"


@pytest.mark.parametrize("place", ["file", "header"])
def test_a_build_may_give_another_value_than_a_macros_default(tree, place):
    defaults = default("X", "0") + default("SOC", '"ascend310p"') + default("AXIS", "1")
    before = defaults if place == "file" else '#include "defaults.h"\n'
    bodies = {
        "gain": f"#if X\n{add('ascend350', config='d')}#endif\n{A5}",
        "between": add("ascend910b") + "AICore().AddConfig(SOC, d);\n" + add("ascend910_93"),
        "harmless": f'Attr("axis").AttrType(OPTIONAL).Int(AXIS);\n{A2}{A3}',
    }
    for name, body in bodies.items():
        tree.write(f"math/{name}/op_host/defaults.h", f"#ifndef DEFAULTS_H\n#define DEFAULTS_H\n{defaults}#endif\n")
        tree.operator(f"math/{name}", CONFIGS + body, before=before)
    said = tree.error("migrate", "--widen", status=0)
    assert "ascend950 stays: another build registers ascend350 here too, if X" in said
    assert "ascend910b, ascend910_93 stay: the SoCs of other builds are not known" in said
    assert "moved math/harmless" in said
    assert "3 operators: 1 moved" in said


def test_another_build_may_register_the_gained_soc_in_another_file(tree):
    tree.operator("math/op", add("ascend950"))
    extra = only_with_x("OpAICoreConfig Small();\nREGISTER_OP_AICORE_CONFIG(Op, ascend350, Small);\n")
    tree.write("math/op/op_host/small.cpp", extra)
    done = tree.run("migrate", "--widen", "-UX")
    assert (done.returncode, done.stdout) == (0, "")
    assert "ascend350" in done.stderr


def test_a_macro_from_the_command_line_or_another_build_may_change_a_config(tree):
    tree.operator("math/given", f"{CONFIGS}{A2}tune;\n{A3}")
    tree.operator("math/hidden", f"{CONFIGS}int tune = 0;\n{A2}tune;\n{A3}", before=only_with_x('#include "tune.h"\n'))
    tree.write("math/hidden/op_host/tune.h", "#define tune tuned = 1\n")
    said = tree.error("migrate", "-UX", "-Dtune=c=d", "math/given", status=0)
    assert "may change `c`" in said
    assert "may change `c`" in tree.error("migrate", "-UX", "math/hidden", status=0)


CLASHES = {
    "a nested namespace": ("namespace ops { namespace Ops { namespace NN {} } }\n", "this Ops could hide"),
    "a nested namespace in one word": ("namespace ops::opbase {}\n", "this opbase could hide"),
    "an unnamed namespace": ("namespace { namespace Ops {} }\n", "this Ops could hide"),
    "a class": ("namespace ops { struct Ops {}; }\n", "this Ops could hide"),
    "an alias": ("namespace a {}\nnamespace opbase = a;\n", "this opbase could hide"),
    "a using": ("namespace a { using Ops = int; }\nusing namespace a;\n", "this Ops could hide"),
    "a helper of its own": ("namespace opbase { class ArchConfigHelper {}; }\n", "this ArchConfigHelper could hide"),
    "a type in the SDK's namespace": ("namespace Ops { struct Base; }\n", "this Base could hide"),
    "a namespace in a macro": ("#define BEGIN namespace ops { namespace Ops {\nBEGIN }}\n", "this Ops could hide"),
    "a macro opens the outer one": ("#define BEGIN namespace ops {\nBEGIN namespace Ops {} }\n", "this Ops could"),
    "a macro for the arch": ("#define DAV_2201 2201\n", "the macro DAV_2201"),
    "a macro for a namespace": ("#define Base OpDef\n", "the macro Base"),
}
NO_CLASHES = [
    "namespace Ops { namespace NN { int x; } }\nusing namespace Ops;\nusing namespace Ops::NN;\n",
    "namespace Ops::Math { struct Base; }\n",
    '// namespace ops { struct Ops; }\nstatic const char* name = "Ops";\n',
]


@pytest.mark.parametrize("place", ["file", "header"])
def test_a_name_that_would_capture_the_new_call(tree, place):
    for index, (code, _) in enumerate(CLASHES.values()):
        tree.write(f"math/op{index}/op_host/names.h", code)
        tree.operator(f"math/op{index}", BOTH, before=code if place == "file" else '#include "names.h"\n')
    done = tree.run("migrate")
    assert (done.returncode, done.stdout) == (0, "")
    for index, (title, (_, reason)) in enumerate(CLASHES.items()):
        assert reason in next(line for line in done.stderr.splitlines() if f" math/op{index}: " in line), title


def test_a_header_that_is_included_in_a_namespace(tree):
    tree.write("math/op/op_host/names.h", "namespace Ops {}\n")
    tree.operator("math/op", BOTH, before='namespace ops {\n#include "names.h"\n}\n')
    assert "names.h:1: ascend910b, ascend910_93 stay: this Ops could hide" in tree.error("migrate", status=0)


def test_names_that_capture_nothing(tree, tmp_path):
    files = [tree.operator(f"math/op{index}", BOTH, before=code) for index, code in enumerate(NO_CLASHES)]
    before = run_definitions(files, tmp_path)
    assert f"{len(files)} moved" in tree.error("migrate", "--write", status=0)
    assert run_definitions(files, tmp_path) == before


def test_a_local_header_of_the_same_name_is_not_the_sdks(tree, tmp_path):
    tree.write("math/op/op_host/op_arch_helper.h", "inline int mine() { return 1; }\n")
    file = tree.operator("math/op", BOTH, before='#include "op_arch_helper.h"\n')
    before = run_definitions([file], tmp_path)
    tree.output("migrate", "--write")
    assert by_arch("DAV_2201") in file.read_text()
    assert run_definitions([file], tmp_path) == before


def test_a_local_header_that_would_capture_the_include(tree):
    tree.write(f"math/op/op_host/{HELPER}", "inline int mine() { return 1; }\n")
    tree.operator("math/op", BOTH)
    done = tree.run("migrate")
    assert (done.returncode, done.stdout) == (0, "")
    assert f"the new #include may find math/op/op_host/{HELPER}" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (
            '(HcclServerType::AICPU, "ascend950")',
            'is set for ascend950 by name, and not for ascend350; repeat it with "',
        ),
        ("(HcclServerType::AICPU, soc)", "cannot tell which SoC this HcclServerType is for; ascend350 may need one"),
        ('(HcclServerType::AICPU, "ascend950"); this->MC2().HcclServerType(HcclServerType::CCU, "ascend350")', None),
        ('(HcclServerType::AICPU, "ascend910b")', None),
        ("(HcclServerType::AICPU)", None),
    ],
)
def test_says_when_a_gained_soc_lacks_its_siblings_server_type(tree, arguments, note):
    tree.operator("math/op", f'auto soc = "x";\nthis->MC2().HcclServerType{arguments};\n{add("ascend950")}')
    said = tree.error("migrate", "--widen", status=0)
    assert "widened math/op" in said
    assert f"note: {FILE}:6: " in said and note in said if note else "HcclServerType" not in said


INPUT = 'Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});\n'


@pytest.mark.parametrize(
    "change",
    [
        'c.Input("x").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});',
        'c.Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_NCHW});',
        'c.Input("x").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});',
        "c.DynamicRankSupportFlag(true);",
        'c.ExtendCfgInfo("opFile.value", "other");',
    ],
)
def test_verification_catches_a_change_that_the_planning_missed(tree, monkeypatch, change):
    tree.operator("math/op", f"{INPUT}OpAICoreConfig c;\n{A2}{change}\n{A3}")
    monkeypatch.setattr(calls, "why_configs_may_differ", lambda *_: None)
    repository = Repository(open_tree(tree.root))
    (planned,) = Migration(repository, outcome.Options(False, frozenset(), False)).plan(select(repository, []).selected)
    assert planned.rewrites == ()
    assert "another signature or other flags for ascend910_93" in planned.outcomes[0].left[0].message


def test_a_widened_operator_shows_the_same_signature_for_the_gained_soc(tree):
    config = 'OpAICoreConfig c;\nc.Input("x").DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});\n'
    tree.operator("math/op", INPUT + config + A5 + BOTH)
    (expected,) = [definition["socs"] for definition in tree.json("show")["definitions"]]
    assert "note: math/op" not in tree.error("migrate", "--widen", "--write", status=0)
    assert tree.json("show")["definitions"][0]["socs"] == expected | {"ascend350": expected["ascend950"]}


def test_says_when_a_signature_cannot_be_compared(tree):
    tree.operator("math/op", 'Input("x").DataType(TypesFromElsewhere());\n' + BOTH)
    said = tree.error("migrate", status=0)
    assert "moved math/op" in said
    assert f"note: {FILE}:5: the signatures were not fully compared" in said


def test_widening_takes_no_soc_from_another_definition_of_the_type(tree):
    tree.operator("math/op", BOTH)
    tree.operator("math/op_v2", add("ascend910b"), type="Op")
    tree.operator("experimental/math/op", add("ascend910b"))
    said = tree.error("migrate", "--widen", "--write", status=0)
    assert f"skipped math/op_v2: {FILE}:" in said
    assert "math/op already defines Op for ascend910_93" in said
    assert tree.lines("supports", "--soc", "ascend910_93") == ["op"]
    assert tree.lines("supports", "--soc", "ascend910_93", "--experimental") == ["op"]


def test_two_definitions_of_a_type_may_gain_a_soc_together(tree):
    tree.operator("math/op", add("ascend910b"))
    tree.operator("math/op_v2", add("ascend910b"), type="Op")
    tree.output("migrate", "--widen", "--write")
    assert tree.lines("supports", "--soc", "ascend910_93") == ["op", "op_v2"]
